"""What the tests of docs/orms.md share: the page's code, the rows, and what the catalog must show.

The tests find the server through PGHOST and the like. Each needs an empty database, as its owner.
"""

import hashlib
import re
import uuid
from pathlib import Path

TEXT = (Path(__file__).parents[2] / "docs/orms.md").read_text("utf-8")

ROWS = 20000
COLUMNS = "id, token, tenant, number, email"
SELECT_ROWS = f"""SELECT i, md5(i::text)::uuid, mod(i, 100), 'n' || i / 100, i || '@example.com'
                  FROM generate_series(1, {ROWS}) i"""

LIST_INDEXES = """SELECT relname, substring(pg_get_indexdef(c.oid), 'USING .*')
                  FROM pg_class c JOIN pg_am a ON a.oid = relam JOIN pg_index ON indexrelid = c.oid
                  WHERE amname = 'bloomtype' AND indisvalid ORDER BY 1"""
INDEXES = [("by_number", "USING bloomtype (tenant, number) WITH (each_column=off)"),
           ("by_token", "USING bloomtype (token)")]
LIST_EXTENSION = "SELECT extname FROM pg_extension WHERE extname = 'bloomtype'"

# This is how a server before PostgreSQL 18 refuses a unique index.
NO_UNIQUE = "needs PostgreSQL 18"

# The plan of a join whose filter is at work.
FILTERED = r"Runtime Filter: .* Removed: [1-9]"


def code(words):
    """The page's one Python block, or span of code, that has these words."""
    pieces = re.findall(r"(?ms)^```python\n(.*?)^```|`([^`\n]+)`", TEXT)
    [found] = [block or span for block, span in pieces if words in block + span]
    return found


def token_of(row):
    return uuid.UUID(hashlib.md5(str(row).encode()).hexdigest())
