//! The results of seven other benchmark harnesses as tables, and whether they got slower.

mod direction;
mod files;
mod harnesses;
mod outcome;
mod pass;
mod runs;
mod source;
mod values;

use crate::api::{Scalar, Subject, Type::*, scripts};
use crate::files::{Storage, absolute};

pub const SUBJECT: Subject = Subject {
    name: "benchmarks",
    functions: &[&values::FUNCTION, &runs::FUNCTION, &files::FUNCTION],
    scalars,
    macros: scripts!("benchmarks": bench_compare),
    ..Subject::EMPTY
};

fn scalars() -> Vec<Scalar> {
    vec![
        // The same for every way to write the path of one file.
        Scalar::of_caller("iter_file_identity", [Text], Text, |caller, [path]| {
            let storage = Storage::for_planning(&caller.files());
            let path = absolute(&storage, path.text()?)?;
            Ok(storage.unique_name(&path).unwrap_or(path).into())
        }),
        // Harnesses have their own names for some metrics.
        Scalar::new("iter_metric_name", [Text], Text, |[metric]| {
            let name = match metric.text()? {
                "ns/op" | "real_time" | "time_wall_clock" => outcome::TIME,
                "time_user" => "user",
                "time_system" => "system",
                other => other,
            };
            Ok(name.to_owned().into())
        }),
        Scalar::new("iter_go_covers", [Text, Text], Boolean, |[printed, whole]| {
            Ok(harnesses::go_covers(printed.text()?, whole.text()?).into())
        }),
    ]
}
