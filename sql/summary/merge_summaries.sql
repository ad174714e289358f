-- Aggregate: one summary of all that the summaries s cover.
-- Example: SELECT iter.merge_summaries(s) FROM (SELECT iter.partial_summary(t_iter) AS s FROM iter_expand('examples/sample') GROUP BY np)
CREATE MACRO merge_summaries(s) AS iter_merge_summaries(list(s));
