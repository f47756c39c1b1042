"""The benchmarks behind docs/benchmarks.md. Start them with bench/run."""
