-- bitset: a GIN index gives the rows of a scan.
SET jit = off;
CREATE TABLE posts (id int, kind int, tags bitset) WITH (autovacuum_enabled = off);
CREATE VIEW some_posts AS
SELECT i, i % 3, CASE i % 500
    WHEN 0 THEN NULL WHEN 1 THEN '{}'
    WHEN 2 THEN bitset_range(i, i + 100)
    WHEN 3 THEN bitset_range(i, 9223372036854775807) - (i + 5)
    WHEN 4 THEN '{-9223372036854775808, 9223372036854775807}'
    ELSE bitset_build(ARRAY[i % 7, 10 + hashint4(i) % 300, i * 100000::int8, -i]) END
FROM generate_series(1, 4000) i;
INSERT INTO posts TABLE some_posts;
CREATE INDEX posts_tags ON posts USING gin (tags);
ANALYZE posts;
SELECT amvalidate(c.oid) FROM pg_opclass c JOIN pg_am a ON a.oid = opcmethod WHERE opcname = 'bitset_ops' AND amname = 'gin';

CREATE TABLE conditions (condition text);
INSERT INTO conditions
SELECT 'tags @> ' || id FROM unnest('{3, 8, 509, -7, -100000, 9223372036854775807}'::bigint[]) id
UNION ALL
SELECT format('tags %s %L', operator, other)
FROM unnest('{@>, &&}'::text[]) operator, unnest(ARRAY[
    '{}', '3', '{3, 20}', '{-9223372036854775808}', '502..533', '502..534', '504..590', '{510..590, 700}', '-3000..-2745',
    '{-3000..-2744}', '{-9223372036854775808, 1000..2000, 300000000}', '4000..9223372036854775807',
    '-9223372036854775808..9223372036854775807']) other
UNION ALL
VALUES ('3 <@ tags'), ('tags @> ANY (ARRAY[-8, -9])'), ('tags @> 3 AND tags && ''10..30'''),
       ('tags @> ''{}'' AND tags @> 4'), ('bitset_contains_all(tags, ARRAY[3, 20])'),
       ('bitset_contains_any(tags, ARRAY[-8, NULL])');

CREATE FUNCTION pg_temp.found(condition text, by_index bool, OUT ids int[], OUT used_index bool) LANGUAGE plpgsql AS $$
DECLARE
    query text := 'SELECT array_agg(id ORDER BY id) FROM posts WHERE ' || condition;
    plan json;
BEGIN
    PERFORM set_config('enable_seqscan', (NOT by_index)::text, true), set_config('enable_bitmapscan', by_index::text, true);
    EXECUTE query INTO ids;
    EXECUTE 'EXPLAIN (FORMAT json) ' || query INTO plan;
    used_index := plan::text ~ 'posts_tags';
END $$;
CREATE TEMP VIEW verdict AS
SELECT count(*) AS conditions, count(scan.ids) AS with_rows, bool_and(index.used_index AND NOT scan.used_index) AS plans,
       array_agg(condition) FILTER (WHERE index.ids IS DISTINCT FROM scan.ids) AS wrong
FROM conditions, pg_temp.found(condition, true) index, pg_temp.found(condition, false) scan;
TABLE verdict;

-- With rows in the pending list, and after they and deletions have been vacuumed.
INSERT INTO posts SELECT * FROM some_posts WHERE i % 500 < 40;
UPDATE posts SET tags = tags - 3 WHERE id % 50 = 3;
TABLE verdict;
DELETE FROM posts WHERE id % 4 = 1;
VACUUM posts;
TABLE verdict;

-- The planner takes the index by itself, also for the inner side of a join.
EXPLAIN (COSTS off) SELECT id FROM posts WHERE tags @> -7;
EXPLAIN (COSTS off) SELECT n, id FROM generate_series(-8, -7) n JOIN posts ON tags @> n;
SELECT n, id FROM generate_series(-8, -7) n JOIN posts ON tags @> n ORDER BY 1, 2;

DROP VIEW verdict, some_posts;
DROP TABLE posts, conditions;
