//! The results of seven other benchmark harnesses as tables, and whether they got slower.

mod files;
mod harnesses;
mod outcome;
mod pass;
mod runs;
mod source;
mod values;

use crate::api::{Scalar, Subject, Type::*, scripts};

pub const SUBJECT: Subject = Subject {
    name: "benchmarks",
    functions: &[&values::FUNCTION, &runs::FUNCTION, &files::FUNCTION],
    scalars,
    macros: scripts!("benchmarks": bench_compare),
    ..Subject::EMPTY
};

fn scalars() -> Vec<Scalar> {
    vec![
        Scalar::new("iter_is_rate", [Text, Text], Boolean, |[metric, unit]| {
            Ok([metric, unit].iter().filter_map(|name| name.as_text()).any(outcome::is_rate).into())
        }),
        Scalar::new("iter_go_covers", [Text, Text], Boolean, |[printed, whole]| {
            Ok(harnesses::go_covers(printed.text()?, whole.text()?).into())
        }),
    ]
}
