-- The key of each panel.
FROM cast_of ORDER BY panel ASC, position ASC;
