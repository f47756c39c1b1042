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

-- Input of more than 16 kB is stored in format 2, from text and from bytes. Less stays as it comes.
SELECT length(bytes) > 16384 AS large, get_byte(pg_temp.on_disk(s::text::bitset), 1) AS from_text,
       get_byte(pg_temp.on_disk(s::bytea::bitset), 1) AS from_bytes, bool_and(s::bytea::bitset = s) AS same
FROM oracle GROUP BY 1, 2, 3 ORDER BY 1;

-- Format 2 is not an outside form.
SELECT (pg_temp.on_disk('{1, 1000}') || '\x0000000000000000')::bitset;

-- A change that changes nothing keeps the old format. A shift by nothing gives the new one.
SELECT bool_and(get_byte(pg_temp.on_disk(s | '{}'), 1) = 1 AND get_byte(pg_temp.on_disk(bitset_shift(s, 0)), 1) = 2)
FROM sets WHERE format = 1;
