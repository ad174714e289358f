//! How DuckDB lays out the types that only a user's own files bring.

use anyhow::{Context, Result, bail, ensure};
use arrow::compute::kernels::cast_utils::parse_decimal;
use arrow::datatypes::Decimal128Type;
use jiff::civil::{DateTime, Time};
use jiff::tz::Offset;

use super::{Output, Pair, Vector};
use crate::api::cells::{interval, uuid};
use crate::api::{Kept, Value};

pub fn wide(bits: i128) -> Pair {
    [bits as u64, (bits >> 64) as u64]
}

impl<V: Vector> Output<'_, V> {
    pub(super) fn set_kept(&mut self, row: usize, value: &Value, kept: Kept) -> Result<()> {
        if kept == Kept::Json {
            let entry = self.string(row, value.text()?.as_bytes())?;
            return self.put_one(row, entry);
        }
        let bits =
            bits_of(value, kept).with_context(|| format!("{} does not fit a column of {kept}", value.brief()))?;
        match self.ty.width() {
            1 => self.put_one(row, bits as u8),
            2 => self.put_one(row, bits as u16),
            4 => self.put_one(row, bits as i32),
            8 => self.put_one(row, bits as i64),
            _ => self.put_one(row, wide(bits)),
        }
    }
}

/// The value's entry, as an integer that is at least as wide.
fn bits_of(value: &Value, kept: Kept) -> Result<i128> {
    Ok(match kept {
        Kept::TinyInt => i8::try_from(value.integer()?)?.into(),
        Kept::SmallInt => i16::try_from(value.integer()?)?.into(),
        Kept::UTinyInt => u8::try_from(value.integer()?)?.into(),
        Kept::USmallInt => u16::try_from(value.integer()?)?.into(),
        Kept::UInteger => u32::try_from(value.integer()?)?.into(),
        Kept::Float => (value.number()? as f32).to_bits().into(),
        Kept::Decimal(digits, scale) => {
            parse_decimal::<Decimal128Type>(&value.to_string(), digits, scale.cast_signed())?
        }
        Kept::Time => nanoseconds_of_day(value.text()?)? / 1000,
        Kept::TimeNs => nanoseconds_of_day(value.text()?)?,
        Kept::TimestampNs | Kept::TimestampTzNs => {
            let moment = Offset::UTC.to_timestamp(value.to_string().parse::<DateTime>()?)?;
            i64::try_from(moment.as_nanosecond())?.into()
        }
        Kept::Uuid => uuid(u128::from_str_radix(&value.text()?.replace('-', ""), 16)?),
        Kept::Interval => {
            let words: Vec<&str> = value.text()?.split(' ').collect();
            let [months, "months", days, "days", seconds, "seconds"] = words[..] else { bail!("it is no interval") };
            let nanoseconds = parse_decimal::<Decimal128Type>(seconds, 38, 9)?;
            ensure!(nanoseconds % 1000 == 0, "its nanoseconds would be lost");
            interval(months.parse()?, days.parse()?, (nanoseconds / 1000).try_into()?)
        }
        Kept::Json => bail!("it is text"),
    })
}

fn nanoseconds_of_day(time: &str) -> Result<i128> {
    Ok(time.parse::<Time>()?.duration_since(Time::midnight()).as_nanos())
}
