\echo Use "ALTER EXTENSION bloomtype UPDATE" to load this file. \quit

-- What only an updated database needs. What a new one needs too follows: make appends the files of
-- extension/0.3.0/.
