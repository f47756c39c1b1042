# The filter of examples/recipes/anti_join.sql lacks no customer, whoever writes or builds it at once.

setup
{
	CREATE SCHEMA shop;
	SET search_path = shop, public;
	DO $$ BEGIN EXECUTE pg_read_file('examples/recipes/anti_join.sql'); END $$;
	CREATE PROCEDURE sign_up(prefix text, how_many integer) LANGUAGE sql
	AS $$ INSERT INTO customers SELECT prefix || generate_series(1, how_many) $$;
}

teardown
{
	SET client_min_messages = warning;
	DROP SCHEMA shop CASCADE;
}

session one
setup { SET search_path = shop, public; BEGIN; }
step one_few { CALL sign_up('a', 5); }
step one_many { CALL sign_up('b', 1500); }
step one_rebuild { CALL rebuild_customer_filter(); }
step one_commit { COMMIT; }

session two
setup { SET search_path = shop, public; }
step two_repeatable { BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT count(*) FROM customers; }
step two_few { CALL sign_up('c', 5); }
step two_many { CALL sign_up('d', 1500); }
step two_rebuild { CALL rebuild_customer_filter(); }
step two_commit { COMMIT; }
step look
{
	SELECT count(*) AS customers, count(*) FILTER (WHERE (SELECT f FROM customer_filter) @> email) AS in_filter,
	       (SELECT count(*) FROM pending_customers) AS pending
	FROM customers;
}

# Writers do not wait for each other, and a customer who commits late stays pending.
permutation one_few two_many look one_commit look
permutation one_many two_many look one_commit look

# A build waits for writers, and writers for a build, even those whose snapshots are older than it.
permutation one_few two_rebuild one_commit look
permutation two_repeatable one_rebuild two_few one_commit two_commit look

# An old snapshot has its own customers, pending or not.
permutation two_few two_repeatable one_many one_commit look two_commit look
