-- What bloom_from_parquet takes and bloom_to_parquet gives, byte by byte, and what they refuse.
CREATE FUNCTION pg_temp.filter(header text, size integer, fill text DEFAULT '00') RETURNS bytea
LANGUAGE sql AS $$ SELECT decode(header || repeat(fill, size), 'hex') $$;
\set choices '1c1c0000 1c1c0000 1c1c0000'

-- Any encoding of the header is read, and the shortest is written.
SELECT name, bloom_to_parquet(bloom_from_parquet(pg_temp.filter(header, 32, '01'), 'int64'))
             = pg_temp.filter('1540' || :'choices' || '00', 32, '01') AS same
FROM (VALUES ('shortest', '1540' || :'choices' || '00'),
             ('padded size', '15c08000' || :'choices' || '00'),
             ('reversed', '0c081c0000 0c061c0000 0c041c0000 050240 00'),
             ('unknown fields', '1540' || :'choices' || '11 18026869 1b018c01611100 00')) v (name, header);

-- The key type may be in any case. No bits hold no key, and all bits hold every key.
SELECT fill, f @> 'a' AS found, bloom_fpr(f) AS fpr, bloom_cardinality(f) > 0 AS has_keys
FROM unnest(ARRAY['00', 'ff']) fill,
bloom_from_parquet(pg_temp.filter('1540' || :'choices' || '00', 32, fill), 'STRING') f;

-- Three blocks, of which the second is full: a key's block is (hash >> 32) * 3 >> 32. The hash of
-- '' is ef46db37..., of 'a' d24ec4f1..., of 'abc' 44bc2cf5... and of 'b' 78452aa1....
SELECT bloom_from_parquet(pg_temp.filter('15c001' || :'choices' || '00', 32)
       || pg_temp.filter('', 32, 'ff') || pg_temp.filter('', 32), 'string') AS three \gset
SELECT key, :'three'::bloom @> key AS found FROM unnest(ARRAY['', 'a', 'abc', 'b']) key;

-- A stored filter, and stored bytes that are compressed.
CREATE TEMP TABLE stored AS
SELECT f, bloom_to_parquet(f) AS bytes
FROM (SELECT bloom_agg(n, 0.01, 200000, 'parquet') AS f FROM generate_series(1, 1000) n) a;
SELECT length(bytes), pg_column_size(bytes) < length(bytes) AS compressed,
       bloom_to_parquet(f) = bytes AS same,
       bloom_from_parquet(bytes, 'int64') @> ALL (ARRAY(SELECT generate_series(1, 1000))) AS found
FROM stored;

-- A filter with no family exports whatever its shape.
SELECT bloom_to_parquet(bloom_empty()) = pg_temp.filter('1540' || :'choices' || '00', 32) AS one_block;
SELECT bloom_to_parquet(bloom_agg(n, 0.01, NULL, 'parquet'))
       = pg_temp.filter('158020' || :'choices' || '00', 2048) AS default_capacity
FROM generate_series(1, 0) n;
SELECT bloom_to_parquet(bloom_empty(0.01, 1000, layout => 'parquet'))
       = pg_temp.filter('158020' || :'choices' || '00', 2048) AS keeps_its_size;
SELECT bloom_to_parquet(NULL) IS NULL AND bloom_from_parquet(NULL, 'int64') IS NULL
       AND bloom_from_parquet('\x00', NULL) IS NULL AS nulls;

-- Refused on the way in.
SELECT bloom_from_parquet('\x00', 'bigint'); \echo :SQLSTATE
SELECT bloom_from_parquet('', 'int64'); \echo :SQLSTATE
SELECT bloom_from_parquet(pg_temp.filter('1540' || :'choices' || '00', 31), 'int64'); \echo :SQLSTATE
SELECT bloom_from_parquet(pg_temp.filter('1540' || :'choices' || '00', 64), 'int64');
SELECT bloom_from_parquet(pg_temp.filter('15c0ffffff0f' || :'choices' || '00', 32), 'int64');
SELECT bloom_from_parquet(pg_temp.filter('1542' || :'choices' || '00', 33), 'int64');
SELECT bloom_from_parquet(pg_temp.filter('', 32), 'int64');
SELECT bloom_from_parquet(pg_temp.filter('', 100000, '19'), 'int64');
SELECT bloom_from_parquet('PAR1\025\004', 'int64');
SELECT bloom_from_parquet(bloom_build(ARRAY[1])::bytea, 'int64');
SELECT bloom_from_parquet(pg_temp.filter('1540 1c2c0000 1c1c0000 1c1c0000 00', 32), 'int64'); \echo :SQLSTATE
SELECT bloom_from_parquet(pg_temp.filter('1540 1c1c0000 1c2c0000 1c1c0000 00', 32), 'int64');
SELECT bloom_from_parquet(pg_temp.filter('1540 1c1c0000 1c1c0000 1c2c0000 00', 32), 'int64');

-- Refused on the way out.
SELECT bloom_to_parquet(:'three'); \echo :SQLSTATE
SELECT bloom_to_parquet(bloom_build(ARRAY[1], layout => 'classic'));
SELECT bloom_to_parquet(bloom_build(ARRAY[1], 0.01, 100, 'parquet') | bloom_build(ARRAY[2], 0.01, 1000, 'parquet'));
SELECT bloom_to_parquet(bloom_build(ARRAY[date '2024-01-01'], layout => 'parquet')); \echo :SQLSTATE
SELECT bloom_to_parquet(bloom_build(ARRAY['a'::char(3)], layout => 'parquet'));
SELECT bloom_to_parquet(bloom_agg(ROW(1, 2), 0.01, NULL, 'parquet'));
