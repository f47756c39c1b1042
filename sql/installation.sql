-- What installing the extension gives, and who may install it.
\i test/sql/filter_helpers.sql

SELECT typname, typstorage, amname, amvalidate(c.oid) AS valid
FROM pg_type t JOIN pg_opclass c ON opcintype = t.oid AND opcdefault JOIN pg_am a ON a.oid = opcmethod
WHERE amname IN ('btree', 'hash') AND t.oid = ANY ('{bloom, cuckoo, counting_bloom, bitset}'::regtype[]) ORDER BY 1, 3;

SELECT bloomtype_version() = extversion AS library_has_the_version_of_the_catalog
FROM pg_extension WHERE extname = 'bloomtype';

-- It is trusted and relocatable: a user who may create things installs it, and it works off the path.
BEGIN;
SET LOCAL client_min_messages = warning;
DROP EXTENSION bloomtype CASCADE;
CREATE ROLE regress_bloomtype_user;
GRANT CREATE ON DATABASE :"DBNAME" TO regress_bloomtype_user;
SET LOCAL ROLE regress_bloomtype_user;
CREATE SCHEMA first_home;
CREATE EXTENSION bloomtype SCHEMA first_home;
RESET ROLE;
CREATE SCHEMA second_home;
ALTER EXTENSION bloomtype SET SCHEMA second_home;
SELECT second_home.cuckoo_agg(k) OPERATOR(second_home.@>) 2 AS found FROM generate_series(1, 3) k;
ROLLBACK;
