-- A table for the output of generate.py, and how our reading and writing compare with it.
CREATE TABLE bitmaps (name text, width int, list text, plain bytea, with_runs bytea);

CREATE FUNCTION from_roaring(bytes bytea, width int) RETURNS bitset
RETURN CASE width WHEN 32 THEN bitset_from_roaring(bytes) ELSE bitset_from_roaring64(bytes) END;

CREATE VIEW comparison AS
SELECT count(*) AS bitmaps, count(with_runs) AS with_runs,
       array_agg(name) FILTER (WHERE bitset_to_list(from_roaring(plain, width)) <> list
                                  OR bitset_to_list(from_roaring(with_runs, width)) <> list) AS misread,
       array_agg(name) FILTER (WHERE coalesce(with_runs, plain) <> CASE width
           WHEN 32 THEN bitset_to_roaring(list::bitset) ELSE bitset_to_roaring64(list::bitset) END) AS miswritten
FROM bitmaps;
