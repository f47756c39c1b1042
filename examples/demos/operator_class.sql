-- Lets the bloomtype index take another type of key, here tid. Run this as a superuser.
--
-- A class names the type's equality, and its extended hash function, which is function 2 in a hash
-- index's class. The function is called with the seed 0 and the column's collation. In a family of
-- several types each needs a function, and equal values must have equal hashes. REINDEX if the
-- function's results ever change.

CREATE OPERATOR CLASS tid_ops DEFAULT FOR TYPE tid USING bloomtype AS
    OPERATOR 1 =, FUNCTION 1 hashtidextended(tid, bigint);

-- amvalidate reports an operator that the index cannot serve.
SELECT amvalidate(c.oid) FROM pg_opclass AS c JOIN pg_am AS am ON am.oid = opcmethod
WHERE opcname = 'tid_ops' AND amname = 'bloomtype';
