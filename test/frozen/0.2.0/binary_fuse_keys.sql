-- The keys of binary_fuse.tsv, besides those of 0.1.0.
INSERT INTO key_sets VALUES
	('a chain', 'bigint', ARRAY(SELECT generate_series(1, 16000)::text)),
	('time', 'time', '{00:00, 12:30:00.000001, 24:00}'),
	('interval', 'interval', '{0, 1 day, -1 month +2 hours, 1 microsecond}'),
	('oid', 'oid', '{0, 5, 4294967295}');
