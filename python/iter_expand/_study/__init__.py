"""Answering questions: checks, analyses, comparisons, tables, figures and the report."""
