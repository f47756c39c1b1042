"""One module a topic. Its measure(db) yields tables, for its marked place in docs/."""
