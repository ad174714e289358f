-- A summary's quantile q, from 0 to 1, to within 0.5%.
-- Example: SELECT iter.summary_approx_quantile(iter.partial_summary(t_iter), 0.99) FROM iter_expand('examples/sample')
CREATE MACRO summary_approx_quantile(s, q) AS iter_summary_quantile(s, q::DOUBLE);
