//! Which way a metric is better. It is what the file says, or what the harness documents, and never a guess.

use super::outcome::{Measurements, Scale, TIME};

/// For each harness, its own metrics of which less is better, and those of which more is. One that ends in a dot
/// stands for all that start so.
const OWN_METRICS: [(&str, &[&str], &[&str]); 5] = [
    ("go", &["B/op", "allocs/op"], &["MB/s", "B/s"]),
    (
        "google_benchmark",
        &["allocs_per_iter", "max_bytes_used", "total_allocated_bytes", "net_heap_growth"],
        &["bytes_per_second", "items_per_second"],
    ),
    ("jmh", &["gc.", "compiler.", "safepoints.", "class."], &[]),
    ("pyperf", &["memory"], &[]),
    (
        "hyperfine",
        &["memory_usage_byte", "memory_peak_resident", "cpu_cycles", "instructions", "cache_misses", "branch_misses"],
        &[],
    ),
];

/// Of its values as they are written. `None` if nobody says.
pub fn is_higher_better(harness: &str, series: &Measurements) -> Option<bool> {
    let metric = &*series.metric;
    if series.is_higher_better.is_some() {
        return series.is_higher_better;
    }
    match series.scale {
        Scale::Time(_) => return Some(false),
        Scale::Rate(_) if metric == TIME => return Some(true),
        _ => {}
    }
    let is_among =
        |names: &[&str]| names.iter().any(|&name| name == metric || (name.ends_with('.') && metric.starts_with(name)));
    let (_, costs, gains) = OWN_METRICS.iter().find(|(own, ..)| *own == harness)?;
    (is_among(costs) || is_among(gains)).then(|| is_among(gains))
}
