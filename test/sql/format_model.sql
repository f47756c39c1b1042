\set ECHO none
-- The hash and the cell positions of docs/formats.md, in SQL alone. A numeric stands for 64 bits.

CREATE FUNCTION wrap(n numeric) RETURNS numeric RETURN mod(n, 18446744073709551616);

CREATE FUNCTION two_to(n int) RETURNS numeric RETURN trunc(2::numeric ^ n);

CREATE FUNCTION xor(a numeric, b numeric) RETURNS numeric
	RETURN wrap(((a - 9223372036854775808)::int8 # (b - 9223372036854775808)::int8)
	            + 18446744073709551616);

CREATE FUNCTION rotate(n numeric, bits int) RETURNS numeric
	RETURN wrap(wrap(n) * two_to(bits)) + div(wrap(n), two_to(64 - bits));

CREATE FUNCTION read_number(bytes bytea, start int, size int) RETURNS numeric
	RETURN (SELECT sum(get_byte(bytes, start + i) * two_to(8 * i)) FROM generate_series(0, size - 1) i);

CREATE FUNCTION eight_bytes(n numeric) RETURNS bytea
	RETURN (SELECT string_agg(set_byte('\x00', 0, mod(div(n, two_to(8 * i)), 256)::int), '' ORDER BY i)
	        FROM generate_series(0, 7) i);

CREATE FUNCTION xxh64(bytes bytea) RETURNS numeric LANGUAGE plpgsql AS $$
DECLARE
	p1 CONSTANT numeric := 11400714785074694791;
	p2 CONSTANT numeric := 14029467366897019727;
	p3 CONSTANT numeric := 1609587929392839161;
	p4 CONSTANT numeric := 9650029242287828579;
	p5 CONSTANT numeric := 2870177450012600261;
	lanes numeric[] := ARRAY[wrap(p1 + p2), p2, 0, two_to(64) - p1];
	size int := length(bytes);
	done int := 0;
	h numeric := p5;
BEGIN
	IF size >= 32 THEN
		WHILE size - done >= 32 LOOP
			FOR i IN 1..4 LOOP
				lanes[i] := wrap(rotate(lanes[i] + read_number(bytes, done, 8) * p2, 31) * p1);
				done := done + 8;
			END LOOP;
		END LOOP;
		h := wrap(rotate(lanes[1], 1) + rotate(lanes[2], 7) + rotate(lanes[3], 12) + rotate(lanes[4], 18));
		FOR i IN 1..4 LOOP
			h := wrap(xor(h, wrap(rotate(lanes[i] * p2, 31) * p1)) * p1 + p4);
		END LOOP;
	END IF;
	h := wrap(h + size);
	WHILE size - done >= 8 LOOP
		h := wrap(rotate(xor(h, wrap(rotate(read_number(bytes, done, 8) * p2, 31) * p1)), 27) * p1 + p4);
		done := done + 8;
	END LOOP;
	IF size - done >= 4 THEN
		h := wrap(rotate(xor(h, wrap(read_number(bytes, done, 4) * p1)), 23) * p2 + p3);
		done := done + 4;
	END IF;
	FOR i IN done..size - 1 LOOP
		h := wrap(rotate(xor(h, wrap(get_byte(bytes, i) * p5)), 11) * p1);
	END LOOP;
	h := wrap(xor(h, div(h, two_to(33))) * p2);
	h := wrap(xor(h, div(h, two_to(29))) * p3);
	RETURN xor(h, div(h, two_to(32)));
END $$;

CREATE FUNCTION with_checksum(bytes bytea) RETURNS bytea RETURN bytes || eight_bytes(xxh64(bytes));

CREATE FUNCTION without_checksum(bytes bytea) RETURNS bytea RETURN substr(bytes, 1, length(bytes) - 8);

CREATE FUNCTION model_shard(key bytea, shards int) RETURNS int
	RETURN div(xxh64(eight_bytes(xxh64(key))) * shards, two_to(64));

CREATE FUNCTION model_cells(h numeric, layout text, hashes int, cells int8) RETURNS SETOF int8
LANGUAGE sql AS $$
	SELECT 256 * div(div(h, two_to(32)) * div(cells, 256), two_to(32)) + 32 * (i - 1)
	       + div(mod(h * ('x' || salt)::bit(32)::int8, two_to(32)), two_to(27))
	FROM unnest('{47b6137b,44974d91,8824ad5b,a2b7289d,705495c7,2df1424b,9efc4947,5c6bfb31}'::text[])
	     WITH ORDINALITY AS salts (salt, i)
	WHERE layout <> 'classic'
	UNION ALL
	SELECT div(wrap(h * trunc(11400714819323198485 ^ i::numeric)) * cells, two_to(64))
	FROM generate_series(0, hashes - 1) i
	WHERE layout = 'classic'
$$;
\set ECHO all
