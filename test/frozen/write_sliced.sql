-- Writes a release's pages of a sliced index into the current folder, once, as write_index.sql does.

\set ON_ERROR_STOP on
\i sliced_table.sql
CHECKPOINT;
\copy (SELECT '00000000000000000000' || encode(substr(file, start + 10, 8182), 'hex') FROM pg_read_binary_file(pg_relation_filepath('frozen_index')) file, generate_series(1, length(file), 8192) start ORDER BY start) TO 'sliced_pages.txt'
