-- A blocklist filter with exceptions, against the exact list.
\set ECHO none
\i examples/recipes/allow_list.sql
\set ECHO all
CREATE FUNCTION hosts(first integer, last integer) RETURNS text[]
RETURN ARRAY(SELECT i || '.example' FROM generate_series(first, last) AS i);
CREATE FUNCTION blocked(hosts text[]) RETURNS bigint
RETURN (SELECT count(*) FROM unnest(hosts) AS host WHERE is_blocked(host));

CALL block_hosts(hosts(1, 10000));
SELECT blocked(hosts(10001, 15000)) AS false_positives \gset
SELECT blocked(hosts(1, 10000)), :false_positives BETWEEN 25 AND 75 AS about_one_percent, is_blocked(NULL);

-- Of 5,000 good hosts only the false positives are stored, and then none is blocked.
CALL allow_hosts(hosts(10001, 15000));
CALL allow_hosts(hosts(10001, 15000) || NULL::text);
SELECT count(*) = :false_positives AS only_false_positives FROM blocklist_exceptions;
SELECT blocked(hosts(1, 10000)) AS bad, blocked(hosts(10001, 15000)) AS good;

-- A host with an exception can still be blocked later.
SELECT min(host) AS host FROM blocklist_exceptions \gset
CALL block_hosts(ARRAY[:'host']);
SELECT is_blocked(:'host'), blocked(hosts(10001, 15000));

-- So can those of a new edition, after which no exception is left that the filter does not need.
CALL replace_blocklist(hosts(5001, 12500));
SELECT blocked(hosts(5001, 12500)) AS bad, blocked(hosts(1, 5000)) < 75 AS unblocked;
SELECT count(*) AS needless FROM blocklist_exceptions, blocklist WHERE NOT f @> host;
