-- Beside the writers, the index is built anew, and takes over from the old one.

DO $$ BEGIN WHILE NOT EXISTS (SELECT FROM upserts) LOOP PERFORM pg_sleep(0.01); END LOOP; END $$;
CREATE UNIQUE INDEX CONCURRENTLY t_new_key ON t USING bloomtype (k, tenant) WITH (bits = 16);
DROP INDEX CONCURRENTLY t_key;
ALTER INDEX t_new_key RENAME TO t_key;
REINDEX INDEX CONCURRENTLY t_key;
SELECT bloomtype_index_check('t_key');
