-- Aggregate: the Shapiro-Wilk test of normality, as a struct w, p, n.
-- Example: SELECT variant, iter.shapiro_wilk(t_spawn) FROM resize_expand('examples/sample') GROUP BY variant
CREATE MACRO shapiro_wilk(x) AS iter_shapiro_wilk(list(x::DOUBLE));
