-- Wrote 0.2.0/binary_fuse.tsv, from the repository's root.

\set ON_ERROR_STOP on
\ir tables.sql
\copy key_sets FROM 'test/frozen/0.1.0/key_sets.tsv'
\ir 0.2.0/binary_fuse_keys.sql

-- Every family, at a rate at which a key whose bytes changed would not be found.
INSERT INTO frozen (key_set, recipe)
SELECT key_set, 'T_build($1, 1e-6)' FROM key_sets WHERE cardinality(keys) <= 20;

INSERT INTO frozen (key_set, recipe)
SELECT 'numbers', format('T_build($1, %s)', fpr) FROM unnest('{0.5, 0.1, 0.01, 0.00390625, 1e-9}'::text[]) fpr
UNION ALL VALUES ('repeats', 'T_build($1)'), ('a chain', 'T_build($1, 0.125)');

-- The first build of these that needs a seed.
INSERT INTO frozen (key_set, recipe)
SELECT 'numbers', recipe FROM generate_series(1, 5000) n, format('T_build($1 || ARRAY(SELECT generate_series(601::bigint, %s)), 0.1)', 600 + n) recipe
WHERE substr(evaluate(recipe, 'numbers', 'binary_fuse')::bytea, 33, 8) <> '\x0000000000000000' LIMIT 1;

UPDATE frozen SET type = 'binary_fuse', canonical = false, layers = 1, value = evaluate(recipe, key_set, 'binary_fuse');
UPDATE frozen SET family = evaluate('(T_info($2)).key_family', key_set, type, value);
UPDATE frozen SET strangers = strangers_of(type, value) WHERE key_set IN ('numbers', 'a chain');

\copy (SELECT * FROM frozen ORDER BY key_set, recipe) TO 'test/frozen/0.2.0/binary_fuse.tsv'
