-- Text keys hash as UTF-8, whatever the server's encoding.
\pset footer off
\set home :DBNAME
SELECT bloom_build(ARRAY['é', 'a', '€']) AS of_text, cuckoo_build(ARRAY['é ']::bpchar[]) AS of_char,
       counting_bloom_build(ARRAY[ROW(1, 'é')]) AS of_row, bloom_shard('é', 1000000, 'text') AS shard \gset

CREATE DATABASE regression_bloomtype_latin9 ENCODING LATIN9 LOCALE 'C' TEMPLATE template0;
\c regression_bloomtype_latin9
SET client_encoding = UTF8;
CREATE EXTENSION bloomtype;
SELECT octet_length('€') AS bytes_here,
       bloom_build(ARRAY['é', 'a', '€']) = :'of_text' AS text,
       bloom_build(ARRAY['é', 'a', '€']::name[]) = :'of_text' AS name,
       cuckoo_build(ARRAY['é']::char(5)[]) = :'of_char' AS char,
       :'of_char'::cuckoo @> 'é  ' AS text_as_char,
       counting_bloom_build(ARRAY[ROW(1, 'é')]) = :'of_row' AS row,
       bloom_shard('é', 1000000, 'text') = :shard AS shard;
SELECT count(*) FROM unnest(ARRAY['é', 'a', '€']) key WHERE :'of_text'::bloom @> key;

\c :home
DROP DATABASE regression_bloomtype_latin9;
