-- The catalog against the listing of the SQL surface. Releases add lines to it, and change none.
\set ECHO none
\i test/frozen/list_surface.sql
\set ECHO all

CREATE TABLE listed (line text);
\copy listed FROM 'test/frozen/surface.txt'

SELECT line AS broken_promise FROM listed EXCEPT SELECT line FROM surface;
SELECT line AS not_listed FROM surface EXCEPT SELECT line FROM listed;

SELECT pg_describe_object(classid, oid, 0) AS without_comment
FROM members WHERE obj_description(oid, catalog) IS NULL;

SELECT oid::regprocedure AS privileged
FROM pg_proc JOIN members USING (oid)
WHERE classid = pg_proc.tableoid AND (proleakproof OR prosecdef);

-- Only the functions named after the extension may look at more than their arguments.
SELECT oid::regprocedure AS not_immutable_and_safe
FROM pg_proc JOIN members USING (oid)
WHERE classid = pg_proc.tableoid AND proname !~ '^bloomtype_' AND (provolatile <> 'i' OR proparallel <> 's');

DROP TABLE listed;
DROP VIEW surface, members;
