//! The type that holds the values of two others, where files disagree on a column.

use super::types::{Kept, Type};

/// The most digits of a DECIMAL.
const MOST_DIGITS: u8 = 38;

/// Narrowest first, each with its least and its greatest value.
const WHOLES: [(Type, i128, i128); 8] = [
    (Type::Kept(Kept::UTinyInt), 0, u8::MAX as i128),
    (Type::Kept(Kept::TinyInt), i8::MIN as i128, i8::MAX as i128),
    (Type::Kept(Kept::USmallInt), 0, u16::MAX as i128),
    (Type::Kept(Kept::SmallInt), i16::MIN as i128, i16::MAX as i128),
    (Type::Kept(Kept::UInteger), 0, u32::MAX as i128),
    (Type::Integer, i32::MIN as i128, i32::MAX as i128),
    (Type::UBigInt, 0, u64::MAX as i128),
    (Type::BigInt, i64::MIN as i128, i64::MAX as i128),
];

/// The narrowest type that holds both, if they are one type, two numbers, or two kinds of moment.
pub fn widened(one: &Type, other: &Type) -> Option<Type> {
    match (one, other) {
        (Type::Any, ty) | (ty, Type::Any) => Some(ty.clone()),
        _ if one == other => Some(one.clone()),
        (Type::Kept(Kept::Time | Kept::TimeNs), Type::Kept(Kept::Time | Kept::TimeNs)) => {
            Some(Type::Kept(Kept::TimeNs))
        }
        _ if is_number(one) && is_number(other) => {
            Some(whole_for_both(one, other).or_else(|| decimal_for_both(one, other)).unwrap_or(Type::Double))
        }
        _ => moment_for_both(one, other),
    }
}

pub fn is_number(ty: &Type) -> bool {
    digits(ty).is_some() || matches!(ty, Type::Double | Type::Kept(Kept::Float))
}

fn whole_range(ty: &Type) -> Option<(i128, i128)> {
    WHOLES.into_iter().find(|(whole, ..)| whole == ty).map(|(_, least, greatest)| (least, greatest))
}

fn whole_for_both(one: &Type, other: &Type) -> Option<Type> {
    let (one, other) = whole_range(one).zip(whole_range(other))?;
    let holding =
        WHOLES.into_iter().find(|(_, least, most)| *least <= one.0.min(other.0) && *most >= one.1.max(other.1));
    holding.map(|(ty, ..)| ty)
}

/// The digits of an exact number, before its point and after it.
fn digits(ty: &Type) -> Option<(u8, u8)> {
    match *ty {
        Type::Kept(Kept::Decimal(all, scale)) => Some((all.saturating_sub(scale), scale)),
        _ => whole_range(ty).map(|(_, greatest)| (greatest.ilog10() as u8 + 1, 0)),
    }
}

/// Where the two need more digits than there are, the scale is kept. A value that then does not fit is an error.
fn decimal_for_both(one: &Type, other: &Type) -> Option<Type> {
    let (one, other) = digits(one).zip(digits(other))?;
    let scale = one.1.max(other.1);
    Some(Type::Kept(Kept::Decimal((one.0.max(other.0) + scale).min(MOST_DIGITS), scale)))
}

fn moment_for_both(one: &Type, other: &Type) -> Option<Type> {
    let has_zone_and_nanoseconds = |ty: &Type| match ty {
        Type::Date | Type::Timestamp => Some((false, false)),
        Type::TimestampTz => Some((true, false)),
        Type::Kept(Kept::TimestampNs) => Some((false, true)),
        Type::Kept(Kept::TimestampTzNs) => Some((true, true)),
        _ => None,
    };
    let (one, other) = has_zone_and_nanoseconds(one).zip(has_zone_and_nanoseconds(other))?;
    Some(match (one.0 || other.0, one.1 || other.1) {
        (false, false) => Type::Timestamp,
        (true, false) => Type::TimestampTz,
        (false, true) => Type::Kept(Kept::TimestampNs),
        (true, true) => Type::Kept(Kept::TimestampTzNs),
    })
}
