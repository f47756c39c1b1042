SELECT 'the catalog has the version of the library', extversion = bloomtype_version()
FROM pg_extension WHERE extname = 'bloomtype';
