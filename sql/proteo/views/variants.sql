-- Each variant that ran in each cell (np, nc), with the codes that Proteo used. Every analysis compares these.
SELECT * EXCLUDE (labels, keys), labels.*, keys.coding FROM contenders ORDER BY keys.place ASC, variant_idx ASC;
