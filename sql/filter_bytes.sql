-- The bytes of keys and filters, against docs/formats.md and a model of it in SQL.
\i test/sql/filter_helpers.sql
\i test/sql/format_model.sql

-- The model's hash gives XXH64's published values.
SELECT input, xxh64(input::bytea) = wrap(('x' || hash)::bit(64)::int8 + two_to(64)) AS right
FROM (VALUES ('', 'ef46db3751d8e999'), ('a', 'd24ec4f1a98c6e5b'), ('abc', '44bc2cf5ad770999'),
             ('Nobody inspects the spammish repetition', 'fbcea83c8a378bf1')) v (input, hash);

CREATE TYPE pair AS (id int, name text);
CREATE TABLE specified (type text, literal text, family int, bytes bytea);
INSERT INTO specified VALUES
	('smallint', '-2', 1, '\xfeffffffffffffff'),
	('integer', '258', 1, '\x0201000000000000'),
	('integer', '-2', 1, '\xfeffffffffffffff'),
	('bigint', '-9223372036854775808', 1, '\x0000000000000080'),
	('numeric', '258.00', 1, '\x0201000000000000'),
	('numeric', '9223372036854775808', 1, '9223372036854775808'),
	('numeric', '-.250', 1, '-0.25'),
	('numeric', '1e20', 1, '100000000000000000000'),
	('numeric', 'nan', 1, 'NaN'),
	('numeric', '-inf', 1, '-Infinity'),
	('text', '', 2, ''),
	('text', 'é ', 2, '\xc3a920'),
	('text', 'a key that is longer than one stripe of XXH64', 2, 'a key that is longer than one stripe of XXH64'),
	('varchar', 'é ', 2, '\xc3a920'),
	('name', 'é ', 2, '\xc3a920'),
	('bpchar', ' é  ', 3, '\x20c3a9'),
	('real', '1.5', 4, '\x0000c03f'),
	('real', '-0', 4, '\x00000000'),
	('real', '-NaN', 4, '\x0000c07f'),
	('float8', '1.5', 5, '\x000000000000f83f'),
	('float8', '-0', 5, '\x0000000000000000'),
	('float8', '-NaN', 5, '\x000000000000f87f'),
	('bytea', '\x00ff', 6, '\x00ff'),
	('uuid', 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11', 7, '\xa0eebc999c0b4ef8bb6d6bb9bd380a11'),
	('inet', '10.0.0.1', 8, '\x04200a000001'),
	('cidr', '10/8', 8, '\x04080a000000'),
	('inet', '2001:db8::1/64', 8, '\x064020010db8000000000000000000000001'),
	('macaddr', '08:00:2b:01:02:03', 9, '\x08002b010203'),
	('boolean', 'true', 10, '\x01'),
	('boolean', 'false', 10, '\x00'),
	('date', '1999-12-31', 11, '\xffffffff'),
	('date', 'infinity', 11, '\xffffff7f'),
	('timestamp', '2000-01-01 00:00:01', 12, '\x40420f0000000000'),
	('timestamp', '-infinity', 12, '\x0000000000000080'),
	('timestamptz', '2000-01-01 01:00:01+01', 13, '\x40420f0000000000'),
	('time', '00:00:01', 16, '\x40420f0000000000'),
	('interval', '1 mon 25:00:01', 17, '\x1f00000000000000 40e6a2d600000000'),
	('interval', '-23:59:59', 17, '\xffffffffffffffff 40420f0000000000'),
	('oid', '4294967294', 18, '\xfeffffff'),
	('pair', '(1,ab)', 14, '\x01 08000000 0100000000000000 01 02000000 6162'),
	('pair', '(,"")', 14, '\x00 01 00000000');

-- The most shards show 31 bits of a key's hash. In each type, the key and its bytes fill one body.
SELECT type, left(literal, 24) AS literal,
       outcome(format('bloom_shard(%L::%s, 2147483647, %2$L) = model_shard(%L, 2147483647)',
                      literal, type, bytes)) AS hash,
       p.bloom, p.cuckoo, p.counting_bloom
FROM specified, per_type(format($$
	get_byte(of_key, 3) = %s
	AND substr(without_checksum(of_key), 9 + length(of_key) - length(of_bytes))
	    = substr(without_checksum(of_bytes), 9)
	FROM CAST(T_build(ARRAY[%L::%s], 1e-9) AS bytea) of_key,
	     CAST(T_build(ARRAY[%L::bytea], 1e-9) AS bytea) of_bytes
$$, family, literal, type, bytes)) p;

-- Each layout sets the model's cells and no others, and counters hold how often each was hit.
CREATE TABLE key_hashes AS SELECT xxh64(eight_bytes(k)) AS h FROM generate_series(1, 40) k;
CREATE FUNCTION cells_of(outside bytea, cells int8, width int) RETURNS text[]
	RETURN ARRAY(SELECT i || ':' || n
	             FROM generate_series(0, cells::int - 1) i,
	                  LATERAL (SELECT get_byte(outside, 64 + i * width / 8) >> i * width % 8 & (1 << width) - 1) c (n)
	             WHERE n > 0 ORDER BY i);
CREATE FUNCTION model_of(layout text, hashes int, cells int8, ceiling int) RETURNS text[]
	RETURN ARRAY(SELECT c || ':' || least(count(*), ceiling)
	             FROM key_hashes, model_cells(h, layout, hashes, cells) c GROUP BY c ORDER BY c);

SELECT rate, layout, hashes, bits, cells_of(f::bytea, bits, 1) = model_of(layout, hashes, bits, 1) AS as_modelled
FROM (VALUES (0.01, 'blocked'), (0.01, 'parquet'), (0.01, 'classic'), (0.5, NULL), (1e-6, NULL)) v (rate, asked),
     bloom_build(ints(1, 40), rate, 100, asked) f, bloom_info(f);
SELECT rate, layout, hashes, counters,
       cells_of(f::bytea, counters, 4) = model_of(layout, hashes, counters, 15) AS as_modelled
FROM (VALUES (0.01), (1e-6)) v (rate), counting_bloom_build(ints(1, 40), rate, 100) f, counting_bloom_info(f);

-- Whole values, which no release may change. The first of each type is the format's worked example.
\pset format unaligned
SELECT f, f = with_checksum(without_checksum(f)) AS checksum_as_modelled FROM unnest(ARRAY[
	bloom_build(ARRAY[1, 2, 3])::bytea,
	bloom_build(ARRAY[1, 2, 3], layout => 'classic')::bytea,
	bloom_build(ARRAY[1, 2, 3], layout => 'parquet')::bytea,
	bloom_build(ARRAY[ROW(1, 'ab')::pair])::bytea,
	cuckoo_build(ARRAY[1, 2, 3, 3])::bytea,
	counting_bloom_build(ARRAY[1, 2, 3, 3])::bytea]) f;
