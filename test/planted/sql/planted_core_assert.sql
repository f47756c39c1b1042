-- This passes if assertions are not checked.
CREATE FUNCTION planted(boolean, boolean) RETURNS void AS 'bloomtype', 'blt_planted' LANGUAGE C;
SELECT planted(true, false) \gset
