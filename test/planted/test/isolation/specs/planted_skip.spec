session only
step skip { DO $$ BEGIN RAISE NOTICE 'skipped: a reason'; END $$; }
