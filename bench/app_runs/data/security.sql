-- The role "application" sees only the tenant in the setting app.tenant, and the tables' owner sees
-- all. A view reads its tables as its owner, so the role makes its own views, in the schema secured.

DO $$
DECLARE
    name text;
BEGIN
    IF to_regrole('application') IS NULL THEN
        CREATE ROLE application;
    END IF;
    FOR name IN SELECT relname FROM pg_class
                WHERE relnamespace = 'public'::regnamespace AND relkind IN ('r', 'p')
                  AND NOT relispartition LOOP
        EXECUTE format('GRANT SELECT, UPDATE ON %I TO application', name);
        EXECUTE format('ALTER TABLE %I ENABLE ROW LEVEL SECURITY', name);
        EXECUTE format('CREATE POLICY tenant ON %I USING (%I = current_setting(%L)::bigint)', name,
                       CASE name WHEN 'tenants' THEN 'id' ELSE 'tenant_id' END, 'app.tenant');
    END LOOP;
END $$;

CREATE SCHEMA secured AUTHORIZATION application;
