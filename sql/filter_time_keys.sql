-- Keys of type time, interval and oid: equal ones are found, and no setting changes an answer.
\i test/sql/filter_helpers.sql

-- Intervals that "=" takes for equal are one key, and all others differ.
CREATE TABLE spans AS
SELECT make_interval(months => m, days => d, hours => h) + s AS span
FROM unnest('{-12, -1, 0, 1, 12}'::int[]) m, unnest('{-360, -30, -1, 0, 1, 30}'::int[]) d,
     unnest('{-720, -25, -24, -1, 0, 23, 24}'::int[]) h, unnest('{-1 microsecond, 0}'::interval[]) s
UNION ALL
SELECT unnest('{2147483647 months, -2147483647 months, 2147483647 days, 71582788 months 7 days,
                2147483647 hours, 89478485 days 7 hours, -2147483647 hours, -89478486 days +17 hours}'::interval[]);
SELECT count(*) AS spans, count(DISTINCT span) AS unequal, count(DISTINCT bloom_shard(span, 2147483647, 'interval')) AS hashes
FROM spans;
SELECT * FROM per_type($$bool_and((f @> b.span) = (a.span = b.span))
	FROM (SELECT span, T_build(ARRAY[span], 1e-9) AS f FROM spans OFFSET 0) a, spans b$$);

-- What each IntervalStyle prints is found under every style, or is refused as ambiguous.
CREATE TABLE printed (style text, span interval, spelling text);
CREATE TABLE answers (style text, span interval, spelling text, answer text);
DO $$
DECLARE
	styles text[] := '{postgres, postgres_verbose, sql_standard, iso_8601}';
	chosen text;
BEGIN
	FOREACH chosen IN ARRAY styles LOOP
		PERFORM set_config('IntervalStyle', chosen, true);
		INSERT INTO printed SELECT chosen, span, span::text
		FROM unnest('{1 year 2 days, -1 day +2 hours, -1 day -2 hours, -14 months, -90 minutes, 0}'::interval[]) span;
	END LOOP;
	FOREACH chosen IN ARRAY styles LOOP
		PERFORM set_config('IntervalStyle', chosen, true);
		INSERT INTO answers SELECT *, outcome(format('bloom_build(ARRAY[%L::interval], 1e-9) @> %L', span, spelling)) FROM printed;
		ASSERT current_setting('IntervalStyle') = chosen;
	END LOOP;
END $$;
SELECT answer, count(*), string_agg(DISTINCT spelling, ', ') FILTER (WHERE answer <> 't') AS spellings
FROM answers GROUP BY 1 ORDER BY 1;
SET IntervalStyle = iso_8601;
SELECT bloom_empty(key_type => 'interval') @> '-1 2:00:00';
SELECT outcome($$bloom_empty(key_type => 'interval') @> '-1 fortnight'$$), interval '1 day' AS style_is_kept,
       bloom_build(ARRAY[interval '-22 hours']) @> '-1 day +02:00' AS as_hinted;
RESET IntervalStyle;

SELECT spelling, outcome(format($$bloom_build(ARRAY[time '12:30'], 1e-9) @> %L$$, spelling))
FROM unnest(ARRAY['12:30', ' 12:30:00.000 ', '1230', '123000', '12:30Z', '12:30:00+05:30', '12:30:00.000001', '24:00',
                  'now', 'allballs', '12:30 PM', '12:30 EST', '2024-03-01 12:30', 'infinity', '25:00', '']) spelling;
SELECT bloom_empty(key_type => 'time') @> 'now';

SELECT * FROM per_type(
	$$T_build(ARRAY[time '00:00'], 1e-9) @> time '24:00'$$,
	$$T_build(ARRAY[4294967295::oid], 1e-9) @> ALL ('{4294967295, -1}')$$,
	$$T_build(ARRAY[1259::oid]) @> 'pg_class'::regclass$$,
	$$(T_info(T_agg(ROW(time '12:30', interval '1 day', 5::oid))::text::T)).key_family$$,
	$$T_agg(ROW(time '12:30', interval '1 day', 5::oid), 1e-9) @> ROW('12:30', '24 hours', '5')$$);
