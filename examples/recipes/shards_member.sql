-- Run on each shard, before examples/recipes/shards.sql runs on the coordinator.

-- In the same schema as on the coordinator, which names it in the SQL that it sends.
CREATE EXTENSION IF NOT EXISTS bloomtype;

CREATE TABLE orders (
	region   text NOT NULL,
	store    integer NOT NULL,
	customer bigint NOT NULL,
	amount   numeric NOT NULL
);
