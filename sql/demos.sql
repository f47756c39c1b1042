-- The demonstrations of examples/demos/ that no other test runs.
\set ECHO none
\i examples/demos/from_roaringbitmap.sql
\i examples/demos/operator_class.sql
