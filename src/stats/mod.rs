//! Statistics that several subjects use.

mod change;
mod contest;
mod describe;
mod holm;
mod means;
mod median;
mod placings;
mod ranks;
mod sample;
mod scalars;
mod shapiro;

pub use median::median;

use crate::api::{Subject, scripts};

pub const SUBJECT: Subject = Subject {
    name: "stats",
    scalars: scalars::scalars,
    macros: scripts!("stats": contest, kruskal_wallis, conover_iman, shapiro_wilk),
    ..Subject::EMPTY
};
