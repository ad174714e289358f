//! Proteo run records as SQL tables, and what their users do next. `docs/architecture.md` is the map.

// What only SQLite and the pinned file use is left out of the browser's build.
#![cfg_attr(target_family = "wasm", allow(dead_code, unused_imports))]

pub mod api;
mod benchmarks;
mod catalog;
mod encode;
mod files;
#[allow(unsafe_code)]
mod hosts;
mod jobs;
mod nested;
pub mod proteo;
mod stats;
mod summary;

/// All that the extension offers. A new subject is one folder and one line here.
const SUBJECTS: &[api::Subject] = &[
    proteo::SUBJECT,
    nested::SUBJECT,
    stats::SUBJECT,
    encode::SUBJECT,
    summary::SUBJECT,
    jobs::SUBJECT,
    benchmarks::SUBJECT,
];

hosts::entry_points!(SUBJECTS);
