//! The time for which one record held its allocation, from whichever of its times the output has.

use super::entry::Entry;

#[derive(Clone, Copy)]
pub struct Span {
    pub start: Option<f64>,
    /// Paused time included.
    pub seconds: Option<f64>,
    pub paused: f64,
}

impl Span {
    pub fn of(record: &Entry) -> Self {
        let numbers = record.numbers;
        let between = numbers.end.zip(numbers.start).map(|(end, start)| end - start).filter(|&seconds| seconds >= 0.0);
        let unaccounted = between.zip(numbers.elapsed).map(|(whole, running)| (whole - running).max(0.0));
        // Without the zone, exactly an hour is the clocks going forward.
        let unaccounted = unaccounted.filter(|seconds| record.has_zone || (seconds - 3600.0).abs() > 1.0);
        let paused = numbers.suspended.or(unaccounted).unwrap_or(0.0);
        // Elapsed stays right across a change of the clocks, which End - Start does not.
        let seconds = numbers.elapsed.map(|running| running + paused).or(between);
        Span { start: numbers.start.or(numbers.end.zip(seconds).map(|(end, seconds)| end - seconds)), seconds, paused }
    }

    /// After a resize, Start may still be the job's first, and then the durations count from there too.
    pub fn since_resize(self, resize: Option<f64>, paused_before: f64) -> Self {
        match (self.start, resize) {
            (Some(start), Some(resize)) if start < resize => Span {
                start: Some(resize),
                seconds: self.seconds.map(|seconds| seconds - (resize - start)).filter(|&seconds| seconds >= 0.0),
                paused: (self.paused - paused_before).max(0.0),
            },
            (Some(_), Some(_)) => self,
            _ => Span { start: None, seconds: None, ..self },
        }
    }
}
