-- A stable function or operator may give another result after a cursor's next command, or after
-- set_config. A filter must not remove a row for what it gave before.
SELECT bloomtype_version() IS NOT NULL AS is_loaded;
SET bloomtype.debug_force_runtime_filters = on;
SET max_parallel_workers_per_gather = 0;
SET jit = off;
SET enable_mergejoin = off;
SET enable_memoize = off;
SET TimeZone = 'UTC';
CREATE SCHEMA stable;
SET search_path = stable, public;

-- Counts the rows. The day changes once some have been fetched, unless the query changes it itself.
CREATE FUNCTION count_rows(query text, fetched int, filters text) RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
    reader refcursor;
    early bigint := 0;
    late bigint;
BEGIN
    SET LOCAL TimeZone = 'UTC';
    PERFORM set_config('bloomtype.enable_runtime_filters', filters, true);
    OPEN reader NO SCROLL FOR EXECUTE query;
    IF fetched > 0 THEN
        MOVE FORWARD fetched FROM reader;
        GET DIAGNOSTICS early = ROW_COUNT;
        SET LOCAL TimeZone = 'Asia/Tokyo';
    END IF;
    MOVE FORWARD ALL FROM reader;
    GET DIAGNOSTICS late = ROW_COUNT;
    CLOSE reader;
    RETURN early + late;
END $$;
CREATE FUNCTION compare(query text, fetched int, OUT plain bigint, OUT filtered bigint) LANGUAGE sql
AS $$SELECT count_rows(query, fetched, 'off'), count_rows(query, fetched, 'on')$$;

-- The visits are on the first two days in UTC, and a day later in Tokyo.
CREATE TABLE visits AS
SELECT i AS id, timestamptz '2020-01-01 20:00+00' + i % 2 * interval '24 hours' AS at,
       date '2020-01-01' + i % 2 AS day
FROM generate_series(1, 1000) i;
CREATE TABLE wanted AS SELECT i AS id FROM generate_series(1, 100) i;
CREATE TABLE moments AS SELECT timestamptz '2020-01-01 20:00+00' AS at;
CREATE TABLE days AS SELECT date '2020-01-02' AS day;
CREATE INDEX visits_by_id ON visits (id);
ANALYZE visits, wanted, moments, days;

-- A loop's own scan has the conditions of its lookups.
SET enable_hashjoin = off;
SET enable_material = off;
SELECT * FROM compare($$SELECT FROM (SELECT id FROM wanted LIMIT 10) w JOIN visits v USING (id)
    WHERE v.at::date <> '2020-01-01'$$, 2);
RESET enable_material;

-- A loop computes the keys of its inner side in each pass.
SELECT * FROM compare($$SELECT FROM visits v WHERE v.day IN (SELECT at::date FROM moments)$$, 5);
RESET enable_hashjoin;
SET enable_nestloop = off;

-- A join computes its key long after a sort has read the row.
SELECT * FROM compare($$SELECT set_config('TimeZone', 'Asia/Tokyo', true)
    FROM (SELECT * FROM visits ORDER BY day DESC OFFSET 0) v JOIN days d ON v.at::date = d.day$$, 0);
SELECT * FROM compare($$SELECT v.id FROM (SELECT * FROM visits ORDER BY day DESC OFFSET 0) v
    JOIN days d ON v.at::date = d.day$$, 5);

-- A scrolling cursor may be rewound after it has given all of its rows, and a hash join keeps its table.
\set rewinding 'BEGIN; DECLARE rewound SCROLL CURSOR FOR SELECT (SELECT min(v.id + n) '
\set rewinding :rewinding 'FROM (SELECT w.id, w.at FROM generate_series(1, 5000) g '
\set rewinding :rewinding 'LEFT JOIN wanted u ON u.id = g JOIN visits w ON w.id = g + 0 OFFSET 0) v JOIN days d ON v.at::date = d.day) '
\set rewinding :rewinding 'FROM generate_series(0, 0) n; MOVE ALL rewound; SET LOCAL TimeZone = ''Asia/Tokyo''; '
\set rewinding :rewinding 'FETCH FIRST rewound; ROLLBACK;'
SET bloomtype.enable_runtime_filters = off;
:rewinding
SET bloomtype.enable_runtime_filters = on;
:rewinding

-- The table's own conditions are given to an index, and tested a page at a time.
DROP INDEX visits_by_id;
CREATE INDEX ON visits (id, day);
SET enable_indexscan = off;
SELECT * FROM compare($$SELECT v.at FROM visits v JOIN wanted USING (id)
    WHERE v.day <= timestamptz '2020-01-01 20:00+00'$$, 5);
SELECT * FROM compare($$SELECT v.at, set_config('TimeZone', 'Asia/Tokyo', true) FROM visits v JOIN wanted USING (id)
    WHERE v.day <= timestamptz '2020-01-01 20:00+00'$$, 0);
SELECT * FROM compare($$SELECT v.at FROM visits v JOIN wanted USING (id)
    WHERE v.day <= (timestamptz '2020-01-01 20:00+00')::date$$, 5);

-- A plain bitmap scan does not test its conditions again.
CREATE INDEX ON visits (day);
SET enable_seqscan = off;
SELECT * FROM compare($$SELECT v.at FROM visits v LEFT JOIN wanted USING (id) JOIN days d ON v.day < d.day
    WHERE v.day >= timestamptz '2020-01-01 00:00+00' AND v.id > 0$$, 5);
-- It does compute its other conditions for each row.
SELECT * FROM compare($$SELECT v.at FROM visits v JOIN wanted w ON v.id + 0 = w.id
    WHERE v.day > '2019-01-01' AND v.at > (date '2020-01-02')::timestamptz$$, 5);
RESET enable_seqscan;

-- A CTE's filter computes the keys of its readers' joins before they do.
SELECT * FROM compare($$WITH v AS MATERIALIZED (SELECT * FROM visits WHERE id < 900)
    SELECT set_config('TimeZone', 'Asia/Tokyo', true) FROM v JOIN moments m ON v.day = m.at::date
    UNION ALL SELECT '' FROM v JOIN moments m ON v.day = m.at::date$$, 0);

SET client_min_messages = warning;
DROP SCHEMA stable CASCADE;
