-- Aggregate: lists of summaries, merged position by position.
-- Example: SELECT iter.merge_list_summaries(s) FROM (SELECT iter.partial_list_summaries(t_stages) AS s FROM iter_expand('examples/sample') GROUP BY np)
CREATE MACRO merge_list_summaries(ss) AS iter_merge_list_summaries(list(ss));
