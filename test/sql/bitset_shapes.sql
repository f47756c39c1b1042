-- Sets of every shape, with their members as rows and as an array, each in both stored formats.
CREATE FUNCTION pg_temp.unchecked(bytea) RETURNS bitset LANGUAGE internal STRICT AS 'byteasend';
CREATE FUNCTION pg_temp.on_disk(bitset) RETURNS bytea LANGUAGE internal STRICT AS 'byteasend';

-- As 0.1.0 stored it: the outside form without its checksum.
CREATE FUNCTION pg_temp.in_format1(s bitset) RETURNS bitset
RETURN pg_temp.unchecked(substr(s::bytea, 1, length(s::bytea) - 8));

CREATE TEMP TABLE members AS
SELECT DISTINCT shape, id
FROM generate_series(1::int8, 3000) i, hashint8extended(i, 5) h, LATERAL (VALUES
    ('dense', h % 4000), ('lists', h % 300000), ('wide lists', h % 100000000), ('anywhere', h),
    ('ranges', i / 30 * 2000 + i - 70000), ('one run', i + 64000), ('few', h % 3 * 70000),
    ('least', -9223372036854775808 + (i - 1) * 40), ('greatest', 9223372036854775807 - (i - 1) * 40),
    ('empty', NULL)) shapes(shape, id);

CREATE TEMP TABLE sets AS
SELECT shape, format, CASE format WHEN 1 THEN pg_temp.in_format1(s) ELSE s END AS s, ids
FROM (SELECT shape, bitset_agg(id) AS s, array_remove(array_agg(id ORDER BY id), NULL) AS ids
      FROM members GROUP BY shape) built, generate_series(1, 2) format;
