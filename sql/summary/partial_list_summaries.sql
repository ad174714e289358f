-- Aggregate: a summary for each position of the lists xs, which must be of one length.
-- Example: SELECT iter.partial_list_summaries(t_stages) FROM iter_expand('examples/sample')
CREATE MACRO partial_list_summaries(xs) AS iter_summarize_lists(list(xs::DOUBLE[]));
