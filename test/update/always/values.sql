-- The values that 0.1.0 stored, and the indexes and hash partitions that it made of them.
SET search_path = stored, public;
SET enable_seqscan = off;

-- Works out an expression of a row of of_TYPE, whose value is x and whose keys are $1.
CREATE FUNCTION holds(claim text, type text, id bigint, key_set text) RETURNS boolean
RETURN evaluate(format('SELECT %s FROM of_%s WHERE id = %s', claim, type, id), key_set)::boolean;

-- "again" is the same value as the new library reads it in, and would store it.
SELECT replace($$
	CREATE TABLE again_<T> AS SELECT id, small, value::<T> AS x FROM of_<T>;

	SELECT '<T>: prints as it did', bool_and(x::text = value) FROM of_<T>;
	SELECT '<T>: finds its keys', bool_and(holds('x @> ALL ($1)', '<T>', id, key_set)) FROM of_<T>;
	SELECT '<T>: takes its keys again', bool_and(holds('<T>_add_all(x, $1) @> ALL ($1)', '<T>', id, key_set))
	FROM of_<T>;

	SELECT '<T>: the hash index finds it', bool_and(id = ANY (ARRAY(SELECT id FROM of_<T> WHERE x = a.x)))
	FROM again_<T> a;
	SELECT '<T>: the B-tree finds it', bool_and(id = ANY (ARRAY(SELECT id FROM ordered_<T> WHERE x = a.x)))
	FROM again_<T> a WHERE small;
	SELECT '<T>: its partition has it', bool_and(id = ANY (ARRAY(SELECT id FROM parted_<T> WHERE x = a.x)))
	FROM again_<T> a;

	INSERT INTO parted_<T> SELECT id, x FROM again_<T>;
	SELECT '<T>: a new copy goes to the same partition', bool_and(together)
	FROM (SELECT count(DISTINCT tableoid) = 1 AS together FROM parted_<T> GROUP BY id) s;

	INSERT INTO ordered_<T> SELECT id, x FROM again_<T> WHERE small;
	SELECT '<T>: the B-tree takes new copies, and is in order',
	       bt_index_parent_check('ordered_<T>_index', rootdescend => true, heapallindexed => true) IS NOT NULL;
$$, '<T>', type) FROM types ORDER BY type \gexec

SELECT 'bitset: equals the same set built anew', bool_and(holds('x = bitset_build($1)', 'bitset', id, key_set))
FROM of_bitset;

SELECT replace($$
	SELECT '<T>: the aggregate runs in parallel, and a scan finds its keys', count(*) = 20000
	FROM anti_join.signups WHERE (SELECT <T>_agg(id) FROM anti_join.signups) @> id
$$, '<T>', type)
FROM types, set_config('enable_seqscan', 'on', true) a, set_config('parallel_setup_cost', '0', true) b,
     set_config('min_parallel_table_scan_size', '0', true) c
ORDER BY type \gexec
