//! Mergeable summaries: however some values are split, their merged summaries give the figures of all of them.

mod histogram;
mod moments;
mod scalars;
mod stored;

use crate::api::{Subject, scripts};

pub const SUBJECT: Subject = Subject {
    name: "summary",
    scalars: scalars::scalars,
    macros: scripts!("summary":
        partial_summary, merge_summaries, partial_list_summaries, merge_list_summaries,
        summary_stats, summary_approx_quantile,
    ),
    ..Subject::EMPTY
};
