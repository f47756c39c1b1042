\echo Use "ALTER EXTENSION bloomtype UPDATE" to load this file. \quit

-- Changes to the objects of 0.1.0. The new objects follow: make appends the files of extension/0.2.0/.

COMMENT ON EXTENSION bloomtype IS
  'Runtime join filters, a compact index, membership filters and exact integer sets';
