//! The databases. Each adapts `tables`, `scalars` and `catalog` to its C API, and holds no rule of its own.

mod duckdb;
mod sqlite;
