-- The view "surface": a line for each thing in the catalog that a user's SQL can depend on.

LOAD 'bloomtype';

CREATE VIEW members AS
SELECT classid::regclass::text AS catalog, classid, objid AS oid
FROM pg_depend
WHERE deptype = 'e' AND refobjid = (SELECT oid FROM pg_extension WHERE extname = 'bloomtype')
  -- Array types, and the row types of views, are members only from PostgreSQL 17 on.
  AND (classid, objid) NOT IN (SELECT tableoid, typarray FROM pg_type)
  AND (classid, objid) NOT IN (SELECT tableoid, oid FROM pg_type WHERE typrelid <> 0);

CREATE VIEW surface (line) AS
SELECT format('%s %s(%s) RETURNS %s %s', CASE prokind WHEN 'a' THEN 'aggregate' ELSE 'function' END,
              proname, pg_get_function_arguments(oid), pg_get_function_result(oid),
              concat_ws(' ', CASE provolatile WHEN 'i' THEN 'IMMUTABLE' END,
                        CASE WHEN proisstrict THEN 'STRICT' END,
                        CASE proparallel WHEN 's' THEN 'PARALLEL SAFE' END,
                        CASE WHEN proleakproof THEN 'LEAKPROOF' END,
                        CASE WHEN prokind = 'f' THEN 'AS ' || prosrc END))
FROM pg_proc JOIN members USING (oid) WHERE classid = pg_proc.tableoid
UNION ALL
SELECT concat_ws(' ', 'operator', oid::regoperator, 'FUNCTION', oprcode,
                 'COMMUTATOR ' || nullif(oprcom, 0)::regoperator,
                 'NEGATOR ' || nullif(oprnegate, 0)::regoperator,
                 CASE WHEN oprcanhash THEN 'HASHES' END, CASE WHEN oprcanmerge THEN 'MERGES' END)
FROM pg_operator JOIN members USING (oid) WHERE classid = pg_operator.tableoid
UNION ALL
SELECT format('cast %s AS %s FUNCTION %s CONTEXT %s', castsource::regtype, casttarget::regtype,
              castfunc::regproc, castcontext)
FROM pg_cast JOIN members USING (oid) WHERE classid = pg_cast.tableoid
UNION ALL
SELECT format('type %s STORAGE %s ALIGNMENT %s CATEGORY %s', typname, typstorage, typalign, typcategory)
FROM pg_type JOIN members USING (oid) WHERE classid = pg_type.tableoid
UNION ALL
SELECT format('operator class %s USING %s %s OPERATORS %s FUNCTIONS %s', opcname,
              (SELECT amname FROM pg_am WHERE pg_am.oid = opcmethod),
              CASE WHEN opcdefault THEN 'DEFAULT' END,
              (SELECT string_agg(amopstrategy || ' ' || amopopr::regoperator, ', '
                                 ORDER BY amopstrategy, amopopr::regoperator::text COLLATE "C")
               FROM pg_amop WHERE amopfamily = opcfamily),
              (SELECT string_agg(amprocnum || ' ' || amproc, ', ' ORDER BY amprocnum)
               FROM pg_amproc WHERE amprocfamily = opcfamily))
FROM pg_opclass JOIN members USING (oid) WHERE classid = pg_opclass.tableoid
UNION ALL
SELECT pg_describe_object(classid, oid, 0) FROM members
WHERE catalog NOT IN ('pg_proc', 'pg_operator', 'pg_cast', 'pg_type', 'pg_opclass')
UNION ALL
SELECT format('setting %s %s DEFAULT %s CONTEXT %s', name, vartype, boot_val, context)
FROM pg_settings WHERE name LIKE 'bloomtype.%'
UNION ALL
SELECT 'extension bloomtype RELOCATABLE' FROM pg_extension WHERE extname = 'bloomtype' AND extrelocatable;
