-- Writes bitsets.tsv into the current folder, once: sets in format 2, with every kind of segment.

\set ON_ERROR_STOP on
CREATE FUNCTION on_disk(bitset) RETURNS bytea LANGUAGE internal STRICT AS 'byteasend';

CREATE TABLE lists (name text, list text);
INSERT INTO lists VALUES
	('empty', '{}'),
	('all ids', '{-9223372036854775808..9223372036854775807}'),
	('both ends', '{-9223372036854775808,9223372036854775807}'),
	('a run between ranges', '{-1000000..1000000}'),
	('the example', '{5,300,65536..65600,1000000..2000000}');
INSERT INTO lists
SELECT name, '{' || string_agg(item, ',' ORDER BY i) || '}'
FROM generate_series(1::int8, 2700) i, LATERAL (VALUES
	('a bitmap', 300, (i * 3 - 400)::text),
	('short lists, and a mark', 2700, (i * 100)::text),
	('short lists of ranges', 100, i * 1000 || '..' || i * 1000 + i)) v (name, items, item)
WHERE i <= items GROUP BY name;
INSERT INTO lists
SELECT format('offsets of %s bytes%s', width, CASE WHEN extent > 0 THEN ', with lengths' END),
       '{' || string_agg(low || CASE WHEN extent > 0 THEN '..' || low + extent ELSE '' END, ',' ORDER BY i) || '}'
FROM generate_series(3, 8) width, unnest('{0, 700}'::int[]) extent, generate_series(1::int8, 5) i,
     LATERAL (SELECT (i << (8 * width - 5)) + i) l (low)
GROUP BY width, extent;

\copy (SELECT name, list, on_disk(bitset_shift(list::bitset, 0)), md5(list::bitset::bytea), bitset_hash(list::bitset) FROM lists ORDER BY name) TO 'bitsets.tsv'
