-- The iterations that ran while a resize was in flight.
SELECT * FROM iterations WHERE is_async;
