\quit
SELECT 1;
