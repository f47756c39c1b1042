"""One module a topic. Its measure(db) yields the tables for its place in docs/benchmarks.md."""
