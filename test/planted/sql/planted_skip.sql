\echo skipped: a reason
\quit
