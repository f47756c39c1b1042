-- Joins the tables :probes and :keys on k, without a filter and with one, then measures the filter.
SELECT compare(plain, format(E'%s\nWHERE (SELECT bloom_agg(k) FROM %I) @> %I.k', plain, :'keys', :'probes'))
FROM format('SELECT %s FROM %I JOIN %I USING (k)', :'columns', :'probes', :'keys') AS plain;

CREATE TABLE filter AS SELECT bloom_agg(k) AS f FROM :"keys";

SELECT count(*) AS key_count, count(*) FILTER (WHERE NOT (SELECT f FROM filter) @> k) AS missed
FROM :"keys" \gset

-- A probe that passes the filter either is a key or is a false positive.
SELECT count(*) FILTER (WHERE NOT is_key) AS false_positives, count(*) FILTER (WHERE is_key) AS hits,
       (SELECT count(*) FROM :"probes") AS probe_count
FROM (SELECT key.k IS NOT NULL AS is_key
      FROM :"probes" AS probe LEFT JOIN (SELECT DISTINCT k FROM :"keys") AS key USING (k)
      WHERE (SELECT f FROM filter) @> probe.k) AS passed \gset

SELECT format(E'The filter of %s keys takes %s, and misses %s of them.\n',
              :key_count, pg_size_pretty(bytes::bigint), :missed)
    || format('Of %s probes that are not keys it passes %s: %s, for a target of %s%%.',
              :probe_count - :hits, :false_positives,
              coalesce(round(100.0 * :false_positives / nullif(:probe_count - :hits, 0), 2) || '%',
                       'no rate to measure'),
              100 * target_fpr)
FROM filter, bloom_info(f);

DROP TABLE filter;

SELECT :missed > 0 AS any_missed \gset
\if :any_missed
DO $$ BEGIN RAISE 'the filter hides keys'; END $$;
\endif
