-- Joins the tables :probes and :keys on k, without a filter and with one.
SELECT compare(plain, format(E'%s\nWHERE (SELECT bloom_agg(k) FROM %I) @> %I.k', plain, :'keys', :'probes'))
FROM format('SELECT %s FROM %I JOIN %I USING (k)', :'columns', :'probes', :'keys') AS plain;
