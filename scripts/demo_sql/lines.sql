-- Makes the table :table of the keys on standard input, and says what it found in :file.
CREATE TEMP TABLE lines (line text);
\copy lines FROM pstdin

-- Beside ASCII's white space, text from a spreadsheet or a web page has spaces that do not break
-- or have no width, and files that were joined have byte order marks inside.
CREATE TEMP VIEW trimmed AS
SELECT line, btrim(line, E' \t\f\013\u00A0\u200B\u202F\u3000\uFEFF') AS k FROM lines;

CREATE TABLE :"table" AS SELECT k FROM trimmed WHERE k <> '';
ANALYZE :"table";

CREATE OR REPLACE FUNCTION counted(n bigint, noun text) RETURNS text
RETURN n || ' ' || noun || CASE n WHEN 1 THEN '' ELSE 's' END;

SELECT concat(:'file', ' has ', counted(count(*) FILTER (WHERE k <> ''), 'key'), '.',
              ' Skipped ' || counted(nullif(count(*) FILTER (WHERE k = ''), 0), 'blank line') || '.',
              ' Trimmed the spaces around '
              || counted(nullif(count(*) FILTER (WHERE k <> '' AND k <> line), 0), 'key') || '.')
FROM trimmed;
