-- bitset: a set in format 2 is, to all but its table, the same set in format 1.
\set ECHO none
\i test/sql/bitset_shapes.sql
\set ECHO all
SET jit = off;
CREATE FUNCTION pg_temp.hash_of_bytes(bytea, bigint) RETURNS bigint LANGUAGE internal STRICT AS 'hashvarlenaextended';

SELECT shape, get_byte(pg_temp.on_disk(old.s), 1) AS version, pg_column_size(old.s) AS bytes,
       get_byte(pg_temp.on_disk(new.s), 1) AS version, pg_column_size(new.s) AS bytes
FROM sets old JOIN sets new USING (shape) WHERE old.format = 1 AND new.format = 2 ORDER BY shape;

-- Pairs that differ in one member of the middle have the same metadata, so their data decides.
INSERT INTO sets
SELECT shape || ', moved', format, CASE format WHEN 1 THEN pg_temp.in_format1(moved) ELSE moved END
FROM sets, LATERAL (SELECT (s - ids[900]) | (ids[900] # 1)) m(moved) WHERE cardinality(ids) > 900;
CREATE TEMP TABLE oracle AS SELECT *, substr(s::bytea, 1, length(s::bytea) - 8) AS bytes FROM sets;

SELECT count(*), bool_and(bitset_cmp(a.s, b.s) = sign(coalesce(nullif(length(a.bytes) - length(b.bytes), 0),
                                                               byteacmp(a.bytes, b.bytes)))) AS order,
       bool_and(a.s::text = b.s::text) FILTER (WHERE a.shape = b.shape) AS text
FROM oracle a, oracle b;
SELECT bool_and(bitset_hash_extended(s, 7) = pg_temp.hash_of_bytes(bytes, 7)
                AND bitset_hash(s) = pg_temp.hash_of_bytes(bytes, 0)::bit(32)::int) AS hash
FROM oracle;

-- Input of more than 16 kB is stored in format 2, from text and from bytes.
SELECT get_byte(pg_temp.on_disk(s::text::bitset), 1) AS from_text,
       get_byte(pg_temp.on_disk(s::bytea::bitset), 1) AS from_bytes, bool_and(s::bytea::bitset = s) AS same
FROM oracle WHERE length(bytes) > 16384 GROUP BY 1, 2;

-- What a B-tree held, in either format, it holds again after a restore.
CREATE TEMP TABLE dumped AS
SELECT s FROM (SELECT bitset_agg(i * step) FROM unnest('{1, 2, 30, 100, 1000, 100000, 1000000000000}'::int8[]) step,
               unnest('{1, 5, 11, 40, 300, 800, 1300, 10591}'::int[]) n, generate_series(1, n) i
               GROUP BY step, n) built(new),
              LATERAL (VALUES (new), (pg_temp.in_format1(new))) formats(s)
WHERE pg_column_size(s) <= 2696;
CREATE TEMP TABLE restored (s bitset);
CREATE INDEX ON restored (s);
INSERT INTO restored SELECT s::text::bitset FROM dumped UNION ALL SELECT s::bytea::bitset FROM dumped;
SELECT max(pg_column_size(s)) AS largest, max(length(s::bytea)) > 8192 AS far_larger_outside FROM restored;

-- Constants are matched by their bytes. A list has those of its dump, and a short one those of 0.1.0.
SELECT bool_and(pg_temp.on_disk(listed) = pg_temp.on_disk(s::text::bitset)) AS as_dumped,
       bool_and(pg_temp.on_disk(listed) = pg_temp.on_disk(pg_temp.in_format1(s)))
           FILTER (WHERE bitset_cardinality(s) <= 10) AS as_in_first_release
FROM dumped, CAST(bitset_to_list(s) AS bitset) listed;
CREATE TEMP TABLE partly_unique (k integer, s bitset);
SELECT format('CREATE UNIQUE INDEX ON partly_unique (k) WHERE s && %L', '{1, 2, 3}'::bitset) \gexec
INSERT INTO partly_unique VALUES (1, '{1}'), (1, '{2}') ON CONFLICT (k) WHERE s && '{1, 2, 3}' DO NOTHING RETURNING k;

-- Format 2 is not an outside form.
SELECT (pg_temp.on_disk(bitset_build('{1, 1000}'::int8[])) || '\x0000000000000000')::bitset;

-- A change that changes nothing keeps the old format. A shift by nothing gives the new one.
SELECT bool_and(get_byte(pg_temp.on_disk(s | '{}'), 1) = 1 AND get_byte(pg_temp.on_disk(bitset_shift(s, 0)), 1) = 2)
FROM sets WHERE format = 1;
