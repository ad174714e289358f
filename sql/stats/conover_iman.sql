-- Aggregate: the Conover-Iman test of each pair of groups, as a list of structs a, b, t, p, p_holm.
-- Example: SELECT iter.conover_iman(t_spawn, variant) FROM resize_expand('examples/sample')
CREATE MACRO conover_iman(x, label) AS iter_conover_iman(list(x::DOUBLE), list(label::VARCHAR));
