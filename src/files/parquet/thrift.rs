//! As much of Thrift's compact protocol as it takes to pick a few numbers out of a footer or a page header.

use crate::api::limits;

/// Every step gives `None` where the bytes are damaged or end early.
pub struct Thrift<'a> {
    pub rest: &'a [u8],
}

/// The type of a field. A boolean field has its value here.
pub type Kind = u8;
pub const FALSE: Kind = 2;
pub const STRUCT: Kind = 12;

impl Thrift<'_> {
    fn byte(&mut self) -> Option<u8> {
        self.rest.split_off_first().copied()
    }

    #[inline]
    pub fn varint(&mut self) -> Option<u64> {
        let mut number = 0;
        for shift in (0..64).step_by(7) {
            let byte = self.byte()?;
            number |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Some(number);
            }
        }
        None
    }

    pub fn int(&mut self) -> Option<i64> {
        self.varint().map(|zigzag| (zigzag >> 1) as i64 ^ -((zigzag & 1) as i64))
    }

    pub fn count(&mut self) -> Option<usize> {
        self.int()?.try_into().ok()
    }

    pub fn bytes(&mut self) -> Option<&[u8]> {
        let length = usize::try_from(self.varint()?).ok()?;
        self.rest.split_off(..length)
    }

    /// Has `field` read or skip each field of a struct, given its id.
    pub fn fields(&mut self, mut field: impl FnMut(&mut Self, i64, Kind) -> Option<()>) -> Option<()> {
        let mut id = 0_i64;
        while let header @ 1.. = self.byte()? {
            id = if header < 16 { self.int()? } else { id.wrapping_add((header >> 4).into()) };
            field(self, id, header & 15)?;
        }
        Some(())
    }

    pub fn list(&mut self, mut item: impl FnMut(&mut Self, Kind) -> Option<()>) -> Option<()> {
        let header = self.byte()?;
        let length = if header >> 4 == 15 { self.varint()? } else { (header >> 4).into() };
        // In a list, a boolean takes a byte.
        (0..length).try_for_each(|_| item(self, (header & 15).max(3)))
    }

    pub fn skip(&mut self, kind: Kind) -> Option<()> {
        self.skip_within(kind, limits::NESTING)
    }

    fn skip_within(&mut self, kind: Kind, depth: usize) -> Option<()> {
        let length = match kind {
            1 | FALSE => 0,
            3 => 1,
            4..=6 => return self.varint().map(drop),
            7 => 8,
            8 => self.varint()?.try_into().ok()?,
            9 | 10 => return self.list(|list, kind| list.skip_within(kind, depth.checked_sub(1)?)),
            STRUCT => return self.fields(|fields, _, kind| fields.skip_within(kind, depth.checked_sub(1)?)),
            _ => return None,
        };
        self.rest.split_off(..length).map(drop)
    }
}
