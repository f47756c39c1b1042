-- The tables that the writers of scripts/test-unique change. With 16 bits, keys share their entries' bits.

CREATE TABLE t (tenant integer, k bigint, version integer DEFAULT 0) WITH (autovacuum_enabled = off);
INSERT INTO t SELECT 0, -i FROM generate_series(1, 30000) i;
CREATE UNIQUE INDEX t_key ON t USING bloomtype (tenant, k) WITH (bits = 16, each_column = off);
CREATE INDEX ON t (version);

-- Each upsert adds one to a counter and a row to the log.
CREATE TABLE counters (k bigint, hits integer DEFAULT 1) WITH (autovacuum_enabled = off);
CREATE UNIQUE INDEX counters_key ON counters USING bloomtype (k) NULLS NOT DISTINCT;
CREATE TABLE upserts (k bigint);

CREATE TABLE refusals (tenant integer, k bigint);
CREATE PROCEDURE try_insert(tenant integer, k bigint) LANGUAGE plpgsql AS $$
BEGIN
	INSERT INTO t VALUES (tenant, k);
EXCEPTION WHEN unique_violation THEN
	INSERT INTO refusals VALUES (tenant, k);
END $$;

-- All writers go through the same keys at nearly the same time. Each key is drawn four times.
CREATE SEQUENCE tickets;
CREATE FUNCTION next_key() RETURNS bigint RETURN nextval('tickets') / 4;
