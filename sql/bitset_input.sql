-- bitset: lists as people and drivers write them, and the outside forms.
SELECT list, list::bitset::bigint[] FROM unnest(ARRAY[
    '{}', ' { } ', '5', ' -5 ', '+5', '007', '1..3', '-3..-1', '{1, 3, 10..12}', '{ 3 , 1 .. 2 , 3 }',
    '{"1","5"}', '{" 1 ", "2..3"}', '{''1'', ''5''}', '{1,NULL,null}', '{-0}', '{5..5}',
    '{9223372036854775807,-9223372036854775808}', '{9223372036854775806..9223372036854775807}']) list;
SELECT E'\t{\r\n1,\r\n2\r\n}\n'::bitset = '{1,2}' AS line_ends,
       '{1..5000, 20, 4000..9000, 9001}'::bitset = bitset_range(1, 9001) AS overlapping;

CREATE FUNCTION pg_temp.refusal(list text, OUT state text, OUT message text, OUT detail text)
LANGUAGE plpgsql AS $$
BEGIN
    PERFORM list::bitset;
EXCEPTION WHEN OTHERS THEN
    GET STACKED DIAGNOSTICS state = RETURNED_SQLSTATE, message = MESSAGE_TEXT, detail = PG_EXCEPTION_DETAIL;
    message := replace(message, 'invalid input for type bitset ', '');
END $$;
SELECT list, r.* FROM unnest(ARRAY[
    '', '{', '{1', '{1,}', '{,1}', '{1 2}', '{1;2}', '{1-5}', '{1}}', '{{1}}', '[1,2]', '1,000', '{1.5}',
    '{1e3}', '{0x10}', '{1..}', '{..5}', '{1...5}', '{5..1}', '{1..2..3}', '{"1}', '{"1''}', '{""}',
    '{- 1}', '{nul}', 'NULL', '{9223372036854775808}', '{1..99999999999999999999}',
    '-9223372036854775809']) list, pg_temp.refusal(list) r;

-- A group of thousands that begins with 0 is no member, unless the first number is padded too.
SELECT list, r.state, r.message FROM unnest(ARRAY[
    '{1,000,000}', '{12,050}', '{-1,000}', '{0,001}', '{5, 1,000}', '{1 ,000}', '{1,234,056}', '{1..2,000}',
    '{1,500..2,000}', '{"1,000"}', '{"1",000}', '{1,NULL,007}', '1,000,000', '[01:02]={1,000}'])
    list, pg_temp.refusal(list) r;
SELECT '{1,000,000}'::bitset;
SELECT list, list::bitset::bigint[] FROM unnest(ARRAY[
    '{1,234,567}', '{001,002,010}', '{01,002}', '{-01,002}', '{"001",002}', '{NULL,007,008}', '{1, 000}',
    '{1,"000"}', '{1,00}', '{1,0000}', '{1,+000}', '{1,0}']) list;

-- An array's text may have bounds. The server's own reading of it is the answer.
SELECT list, list::bitset::bigint[], list::bitset = list::bigint[]::bitset AS as_the_array FROM unnest(ARRAY[
    '[0:1]={1,2}', '[-3:-1]={7,NULL,"5"}', '[2]={4,3}', ' [5:5] = { 9 } ',
    array_fill(8, '{3}', '{-2147483648}')::text]) list;
SELECT list, r.* FROM unnest(ARRAY[
    '[0:2]={1,2}', '[1:1]={1,2}', '[1:0]={}', '[2:1]={1,2}', '[1:2][1:1]={{1},{2}}', '[0:1]{1,2}', '[0:1]=1',
    '[0:1]={1,2}x', '[0:]={1}', '[]', '[5]', '[99999999999999999999]']) list, pg_temp.refusal(list) r;

-- A long list is shown only at its fault, and never cut inside a character.
SELECT ('{' || repeat('1, ', 1000) || 'x' || repeat(', 1', 1000) || '}')::bitset;
SELECT ('{1,' || repeat('−1', 20) || '}')::bitset;

-- A long list of ids and ranges, out of order.
WITH items AS (SELECT hashint4(i) % 3000000 AS low, i % 40 AS more FROM generate_series(1, 10000) i)
SELECT ('{' || string_agg(low || '..' || low + more, ',') || '}')::bitset::bigint[]
       = ARRAY(SELECT DISTINCT generate_series(low, low + more)::int8 FROM items ORDER BY 1) AS same
FROM items;

SELECT s::text::bitset = s AS text, (' ' || s::text)::bitset = s AS indented, s::bytea::bitset = s AS bytes
FROM (VALUES ('{}'::bitset), ('{-70, 1, 1000..3000}')) sets(s);
SELECT (pg_temp.refusal(left('{1}'::bitset::text, -2))).state AS cut_short;

-- Arrays and lists can be assigned to a column.
CREATE TEMP TABLE assigned (s bitset);
INSERT INTO assigned VALUES (ARRAY[1, 2]), (ARRAY[2::int8, 1]), ('{1..2}');
SELECT s::bigint[], count(*) FROM assigned GROUP BY s;
