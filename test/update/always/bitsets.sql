-- The indexes and hash partitions that 0.1.0 made of bitsets, with the same sets built anew in format 2.
SET search_path = stored, public;
SET enable_seqscan = off;

CREATE TABLE anew AS
SELECT id, small, bitset_build(keys::bigint[]) AS x FROM of_bitset JOIN key_sets USING (key_set);
SELECT 'bitset: the old sets are in format 1, and the new in format 2',
       bool_and(get_byte(on_disk(o.x), 1) = 1 AND get_byte(on_disk(n.x), 1) = 2)
FROM of_bitset o JOIN anew n USING (id);

INSERT INTO of_bitset (id, x) SELECT -id, x FROM anew;
INSERT INTO ordered_bitset SELECT -id, x FROM anew WHERE small;
INSERT INTO parted_bitset SELECT -id, x FROM anew;

-- Each set is sought in both formats, and must be found in both.
CREATE VIEW sought AS SELECT abs(id) AS id, x, abs(id) IN (SELECT id FROM anew WHERE small) AS small FROM of_bitset;
SELECT 'bitset: the hash index finds old and new',
       bool_and(ARRAY(SELECT id FROM of_bitset WHERE x = s.x ORDER BY id) = ARRAY[-id, id]) FROM sought s;
SELECT 'bitset: the B-tree finds old and new',
       bool_and(ARRAY(SELECT id FROM ordered_bitset WHERE x = s.x ORDER BY id) = ARRAY[-id, id])
FROM sought s WHERE small;
SELECT 'bitset: one partition has old and new',
       bool_and(ARRAY(SELECT id FROM parted_bitset WHERE x = s.x ORDER BY id) = ARRAY[-id, id]) FROM sought s;
SELECT 'bitset: the B-tree is in order with both formats',
       bt_index_parent_check('ordered_bitset_index', rootdescend => true, heapallindexed => true) IS NOT NULL;
SELECT 'bitset: old and new make one group', bool_and(copies = 2)
FROM (SELECT count(*) AS copies FROM of_bitset GROUP BY x) groups;
