-- Removal gives up a cuckoo's last layer once the layers before it can hold its keys.
\i test/sql/filter_helpers.sql

-- Added to and then removed from, it is as small as it was, whichever keys go.
SELECT rate, gone[1] AS first_gone, (cuckoo_info(grown)).layers > 1 AS grew, layers,
       bytes < 1.03 * (cuckoo_info(built)).bytes AS as_small, f @> ALL (kept) AS has_all, fpr < rate AS within_target,
       f::text::cuckoo = f AS valid
FROM unnest('{0.001, 1e-9}'::float8[]) rate, cuckoo_build(ints(1, 5000), rate) built,
     (VALUES (ints(5001, 5500), ints(5001, 5500), ints(1, 5000)),
             (ints(5001, 5500), ints(1, 500), ints(501, 5500)),
             (ints(5001, 60000), ints(1, 55000), ints(55001, 60000))) v (added, gone, kept),
     cuckoo_add_all(built, added) grown, cuckoo_remove_all(grown, gone) f, cuckoo_info(f)
ORDER BY 1, 2;

-- Copies move with their keys. At this rate many keys look alike, and none may be lost.
CREATE TABLE steps AS
WITH RECURSIVE step (low, f) AS (
	SELECT 1, cuckoo_add_all(cuckoo_empty(0.5, 10), ints(1, 6000) || ints(3001, 6000))
	UNION ALL
	SELECT low + 100, cuckoo_remove_all(f, ints(low, low + 99) || ints(greatest(low, 3001), low + 99))
	FROM step WHERE low < 6000)
TABLE step;
SELECT bool_and(cuckoo_count(f, k) >= 1 + (k > 3000)::int) AS has_all_copies FROM steps, generate_series(low, 6000) k;
SELECT bool_and(f::text::cuckoo = f) AS valid, count(DISTINCT layers) > 3 AS shrank_by_steps FROM steps, cuckoo_info(f);
SELECT f = cuckoo_empty(0.5, 10, 'int') AS back_to_empty FROM steps WHERE low > 6000;
