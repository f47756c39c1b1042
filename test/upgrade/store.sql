-- Values of each type, in line and out of line, with both kinds of index. An earlier release stores
-- what it has.

SELECT format('CREATE TABLE of_%1$s AS SELECT held, %1$s_agg(n * n) AS x
               FROM unnest(ARRAY[1, 10, 100, 100000]) held, generate_series(1::bigint, held) n
               GROUP BY held', type),
       format('CREATE INDEX ON of_%s USING hash (x)', type),
       format('CREATE INDEX ON of_%s (x) WHERE held <= 100', type)
FROM unnest(ARRAY['bloom', 'cuckoo', 'counting_bloom', 'binary_fuse', 'bitset']) type
WHERE to_regtype(type) IS NOT NULL
\gexec

SELECT to_regtype('binary_fuse') IS NOT NULL AS has_index,
       EXISTS (SELECT FROM pg_am WHERE amname = 'bloomtype_sliced') AS has_sliced_index \gset

\if :has_sliced_index
CREATE TABLE files AS SELECT n, bloom_build(ARRAY[n, -n], 0.001, 10 + n % 3 * 100) AS f FROM generate_series(1, 500) n;
CREATE INDEX files_by_key ON files USING bloomtype_sliced (f);
INSERT INTO files VALUES (501, bloom_build(ARRAY[501, -7], 0.001, 10));
\endif

\if :has_index
-- Indexes of our own: of every type, with several runs and pending entries; and of an enum, whose
-- labels are hashed by their OIDs.
\ir ../frozen/0.2.0/index_table.sql
CREATE TYPE mood AS ENUM ('sad', 'fine', 'glad');
CREATE TABLE moods (m mood, CONSTRAINT one_mood EXCLUDE USING bloomtype (m WITH =));
INSERT INTO moods VALUES ('sad'), ('glad');
\endif
