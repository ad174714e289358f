-- Aggregate: a mergeable summary of the numbers x.
-- Example: SELECT np, iter.partial_summary(t_iter) FROM iter_expand('examples/sample') GROUP BY np
CREATE MACRO partial_summary(x) AS iter_summary({
    'version': 1,
    'n': count(x),
    'nulls': count(*) - count(x),
    'nans': count(if(isnan(x::DOUBLE), 1, NULL)),
    'neg_infs': count(if(x::DOUBLE = '-inf'::DOUBLE, 1, NULL)),
    'pos_infs': count(if(x::DOUBLE = 'inf'::DOUBLE, 1, NULL)),
    'sum': coalesce(fsum(if(isfinite(x::DOUBLE), x::DOUBLE, NULL)), 0),
    'comp': 0,
    'm2': coalesce(var_pop(if(isfinite(x::DOUBLE), x::DOUBLE, NULL)) * count(if(isfinite(x::DOUBLE), x::DOUBLE, NULL)), 0),
    'min': min(if(isfinite(x::DOUBLE), x::DOUBLE, NULL)),
    'max': max(if(isfinite(x::DOUBLE), x::DOUBLE, NULL)),
    'buckets': map_keys(histogram(iter_bucket(x::DOUBLE))),
    'counts': map_values(histogram(iter_bucket(x::DOUBLE)))
});
