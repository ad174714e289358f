"""`make cross` and `make clients`: building for other systems, and trying other DuckDB clients."""
