-- Builds filters of the table "keys", and measures them on it and on the table "probes".
SET work_mem = '128MB';

CREATE TEMP TABLE absent AS SELECT k FROM probes WHERE NOT EXISTS (SELECT FROM keys WHERE k = probes.k);

SELECT (SELECT count(*) FROM probes) AS probes, (SELECT count(*) FROM absent) AS absent \gset
SELECT format('Probes that are keys: %s of %s.', :probes - :absent, :probes);

-- Files that share nothing often differ in case, quotes or columns, which a sample shows.
SELECT format('Lines are compared whole, and case counts. The first key is %s, and the first probe %s.',
              (SELECT to_json(left(k, 60)) FROM keys LIMIT 1), (SELECT to_json(left(k, 60)) FROM probes LIMIT 1))
WHERE :probes = :absent;

CREATE FUNCTION pg_temp.measure(type text, fpr numeric, OUT bytes bigint, OUT missed bigint, OUT passed bigint)
LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE format('WITH filter AS MATERIALIZED (SELECT %1$s_agg(k, %2$s) AS f FROM keys)
                    SELECT (SELECT (%1$s_info(f)).bytes FROM filter),
                           (SELECT count(*) FROM keys WHERE NOT (TABLE filter) @> k),
                           (SELECT count(*) FROM absent WHERE (TABLE filter) @> k)', type, fpr)
    INTO bytes, missed, passed;
    IF missed > 0 THEN
        RAISE 'the % filter hides % keys', type, missed;
    END IF;
END $$;

\echo
\pset format aligned
\pset tuples_only off
\pset footer off
SELECT 'text' AS "the keys as", pg_size_pretty(sum(octet_length(k) + 1)) AS size,
       NULL AS "keys missed", NULL AS "other probes passed"
FROM keys
UNION ALL
SELECT format('%s_agg(k, %s)', type, fpr), pg_size_pretty(bytes), missed,
       passed || coalesce(' (' || round(100.0 * passed / nullif(:absent, 0), 3) || '%)', '')
FROM (VALUES ('bloom', 0.01), ('bloom', 0.0001), ('cuckoo', 0.0001), ('binary_fuse', 0.0001))
         AS filters (type, fpr),
     pg_temp.measure(type, fpr);
