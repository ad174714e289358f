-- Aggregate: the Kruskal-Wallis test of x across the groups named by label, as a struct h, p, n.
-- Example: SELECT iter.kruskal_wallis(t_spawn, variant) FROM resize_expand('examples/sample')
CREATE MACRO kruskal_wallis(x, label) AS iter_kruskal_wallis(list(x::DOUBLE), list(label::VARCHAR));
