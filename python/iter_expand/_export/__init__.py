"""Writing runs and their tables as files: parts, runs, databases, summaries and the extension repository."""
