-- The iterations that ran outside a resize.
SELECT * FROM iterations WHERE NOT is_async;
