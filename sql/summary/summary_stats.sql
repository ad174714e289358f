-- A summary's figures, as a struct n, nulls, sum, mean, min, max, var_samp, var_pop, approx_median.
-- Example: SELECT unnest(iter.summary_stats(iter.partial_summary(t_iter))) FROM iter_expand('examples/sample')
CREATE MACRO summary_stats(s) AS iter_summary_stats(s);
