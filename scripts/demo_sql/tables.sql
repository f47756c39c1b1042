-- The benchmark's join at a fifth of its size.
CREATE TABLE fact AS
SELECT i::int8 AS id, (hashint8extended(i, 1) & 9223372036854775807) % 20000000 AS k,
       i % 1000 AS amount, lpad(i::text, 32, '0') AS payload
FROM (SELECT generate_series(1, 2000000)) AS s (i);

CREATE TABLE dim AS
SELECT i * 100::int8 AS k, lpad(i::text, 32, '0') AS name FROM generate_series(1, 200000) AS i;

VACUUM ANALYZE fact, dim;
