//! The sizes past which input is refused. `docs/limits.md` states them for users.

/// A browser gives all of DuckDB 4 GB at most, so there some limits are a quarter.
const ROOM: usize = if usize::BITS > 32 { 4 } else { 1 };

/// Bytes in one line of a text file, or in one JSON record.
pub const LINE_BYTES: usize = 128 << 20;
/// Bytes in one JSON document of nested records.
pub const DOCUMENT_BYTES: usize = ROOM * (256 << 20);
/// Process groups in a run.
pub const GROUPS: usize = 10_000;
/// The same for the analyses. Each resize carries its run's setup, whose text names every group.
pub const ANALYSED_GROUPS: usize = 1_000;
/// Variants of one cell in `speedups`, which has a row for each pair.
pub const PAIRED_VARIANTS: usize = 250;
/// Stages in a run, over all its phases; also the number of phases.
pub const STAGES: usize = 100_000;
/// Measured times in one timing column of a run.
pub const TIMES_PER_RUN: usize = ROOM * 62_500_000;
/// Runs that one file may declare.
pub const RUNS_PER_FILE: usize = 100_000_000;
/// Levels of nesting in a pickle, a cell or a Parquet schema, where a list takes two.
pub const NESTING: usize = 64;
/// How many times its own size an archive or a pickle may take once unpacked, shared parts counted at each use.
pub const EXPANSION: usize = 200;
/// Bytes that any such file may take, however small it is.
pub const FREE_BYTES: usize = ROOM * (128 << 20);
/// Ways to pair the blocks of one set of raw results that a repair tries.
pub const PAIRINGS: usize = 1_000_000;
/// Names that one node list may expand to.
pub const NODES: usize = 1_000_000;
/// Bytes in one node list's names, once expanded.
pub const NODE_LIST_BYTES: usize = 64 << 20;
/// Columns of an encoded or an expanded table, and attributes of an ARFF file.
pub const COLUMNS: usize = 10_000;
/// Bins of one column.
pub const BINS: usize = 1_000_000;
/// Groups in one rank test, which compares every pair.
pub const COMPARED: usize = 2_000;
