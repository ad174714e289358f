//! Reading a stored summary. Fields go by name and types are lenient, as a trip through JSON changes both.

use anyhow::{Context, Result, ensure};

use super::histogram::Histogram;
use super::moments::Summary;
use crate::api::Value;

/// The version of the stored struct. Later releases read every earlier version.
pub const VERSION: i32 = 1;

/// Low enough that sums of counts cannot overflow.
const MOST_VALUES: i64 = 1 << 50;

impl Summary {
    pub fn read(stored: &Value) -> Result<Self> {
        if let Value::Text(json) = stored {
            let parsed: serde_json::Value = serde_json::from_str(json).context("not a summary")?;
            return read_struct(&parsed.into());
        }
        read_struct(stored)
    }
}

fn read_struct(stored: &Value) -> Result<Summary> {
    let version = stored.field("version").as_integer().with_context(|| format!("not a summary: {}", stored.brief()))?;
    ensure!(
        (1..=VERSION.into()).contains(&version),
        "the summary's version is {version}, and this release reads up to {VERSION}"
    );
    read_fields(stored).context("the summary is damaged")
}

fn read_fields(stored: &Value) -> Result<Summary> {
    let count = |value: &Value| {
        value
            .integer()
            .ok()
            .filter(|count| (0..MOST_VALUES).contains(count))
            .context("a count is missing or out of range")
    };
    let counted = |name: &'static str| count(stored.field(name)).context(name);
    let number = |name: &'static str| {
        stored.field(name).present().with_context(|| format!("{name} is missing"))?.number().context(name)
    };
    let buckets = stored.field("buckets").items_or_none()?;
    let counts = stored.field("counts").items_or_none()?;
    let mut histogram = Histogram::default();
    for (bucket, held) in buckets.iter().zip(counts.iter()) {
        histogram.add(bucket.integer()?.try_into()?, count(held)?);
    }
    let finite = histogram.iter().fold(0, |sum: i64, (_, count)| sum.saturating_add(count));
    let summary = Summary {
        nulls: counted("nulls")?,
        nans: counted("nans")?,
        negative_infinities: counted("neg_infs")?,
        positive_infinities: counted("pos_infs")?,
        sum: number("sum")?,
        comp: number("comp")?,
        m2: number("m2")?,
        range: if finite > 0 { Some((number("min")?, number("max")?)) } else { None },
        finite,
        histogram,
    };
    ensure!(buckets.len() == counts.len() && summary.n() == counted("n")?, "its buckets do not add up to n");
    ensure!(summary.range.is_none_or(|(least, greatest)| least <= greatest), "min is above max");
    Ok(summary)
}
