-- Writes a release's index pages into the current folder, once: a line for each, with the name of its
-- index and its bytes in hex, less the LSN.

\set ON_ERROR_STOP on
\i index_table.sql
CHECKPOINT;
\copy (SELECT indexrelid::regclass, '00000000000000000000' || encode(substr(file, start + 10, 8182), 'hex') FROM pg_index, pg_read_binary_file(pg_relation_filepath(indexrelid)) file, generate_series(1, length(file), 8192) start WHERE indrelid = 'frozen'::regclass ORDER BY indexrelid, start) TO 'index_pages.txt'
