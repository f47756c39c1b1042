-- The index, with the operator classes and functions of 0.2.0.

CREATE SCHEMA indexed;
SET search_path = indexed, public;
\i test/frozen/0.2.0/index_table.sql

SET enable_seqscan = off;
SELECT 'index: finds a key of another width', array_agg(i4) = '{490000}' FROM frozen WHERE i2 = -7::bigint;
SELECT 'index: finds an element', array_agg(i2) = '{-565}' FROM frozen WHERE words @> '{w565}';
SELECT 'index: was used for both', pg_stat_get_xact_numscans('frozen_index'::regclass) = 2;
SELECT 'index: has every row', entries = (SELECT sum(22 + greatest(cardinality(numbers), 1)) FROM frozen)
FROM bloomtype_index_check('frozen_index'), bloomtype_index_info('frozen_index');
