-- Writes a release's index pages into the current folder, once: a line of hex for each, with no LSN.

\set ON_ERROR_STOP on
\i index_table.sql
CHECKPOINT;
\copy (SELECT '00000000000000000000' || encode(substr(file, start + 10, 8182), 'hex') FROM pg_read_binary_file(pg_relation_filepath('frozen_index')) file, generate_series(1, length(file), 8192) start ORDER BY start) TO 'index_pages.txt'
