# TRUNCATE removes rows of the Parquet catalog that its snapshot lacks, so their lists of columns must go too.

setup { DO $$ BEGIN EXECUTE pg_read_file('examples/recipes/parquet_catalog.sql'); END $$; }

teardown
{
	DROP TABLE parquet_catalog, parquet_columns, parquet_listing;
	DROP ROUTINE parquet_row_groups, parquet_catalog_load, parquet_catalog_changed, parquet_catalog_replicated,
		parquet_columns_unchanged;
}

session emptier
step snapshot { BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1 AS begun; }
step empty { TRUNCATE parquet_catalog; COMMIT; }
step empty_both { TRUNCATE parquet_catalog, parquet_columns; COMMIT; }

session loader
step list_a { INSERT INTO parquet_catalog VALUES ('f', 0, 'a'); }
step list_b { INSERT INTO parquet_catalog VALUES ('f', 0, 'b'); }
step find_a { SELECT * FROM parquet_row_groups('a', 1); }

permutation snapshot list_a empty list_b find_a
permutation snapshot list_a empty_both list_b find_a
