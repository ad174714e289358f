-- What `make demo` shows. The sample is synthetic.
.print 'Iterations of one run around its first resize, from 2 to 8 processes:'
SELECT run_id, group_idx, iter_idx, is_async, np, nc, t_iter, t_stages
FROM iter_expand('examples/sample')
WHERE run_id = 0
LIMIT 12;

.print 'The fastest way to resize, in each cell:'
SELECT cell, variant_name, n, median
FROM iter.best_variants('examples/sample')
WHERE metric = 't_malleability' AND chosen;

.print 'For a page to explore: make wheel, install dist/*.whl, then run: iter-expand report examples/sample report.html'
.print "Try your own results: FROM iter_expand('path/to/results'); or see FROM iter.functions();"
