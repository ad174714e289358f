//! A column of a table of runs. Each way to declare one compiles its rule into a loop over a window.

use std::ops::Range;

use foldhash::HashMap;

use super::window::{At, Window};
use crate::api::{Cells, Heading, Type, Value};
use crate::proteo::model::{Field, Fields, Item, Store};

type Fill = Box<dyn for<'a> Fn(Window<'a>) -> Cells<'a> + Send + Sync>;

pub struct Column {
    pub heading: Heading,
    /// The fields that `fill` looks at.
    pub needs: Fields,
    /// Whether `fill` gives a cell for each piece, or one for each row.
    pub is_piecewise: bool,
    pub fill: Fill,
    /// Which of the user's own columns it is, if it is one.
    pub extra: Option<usize>,
    /// It looks at the iterations, but is right even if a run has those of another.
    pub survives_mispairing: bool,
}

/// What may be shared between threads and outlive its maker, as every rule must.
pub trait Rule: Send + Sync + 'static {}
impl<T: Send + Sync + 'static> Rule for T {}

impl Column {
    pub fn rowwise(
        name: &str,
        ty: Type,
        meaning: &'static str,
        needs: &[Field],
        fill: impl for<'a> Fn(Window<'a>) -> Cells<'a> + Rule,
    ) -> Self {
        Column { is_piecewise: false, ..Column::piecewise(name, ty, meaning, needs, fill) }
    }

    pub fn piecewise(
        name: &str,
        ty: Type,
        meaning: &'static str,
        needs: &[Field],
        fill: impl for<'a> Fn(Window<'a>) -> Cells<'a> + Rule,
    ) -> Self {
        Column {
            heading: Heading::new(name, ty, meaning),
            needs: Fields::default().with(needs),
            is_piecewise: true,
            fill: Box::new(fill),
            extra: None,
            survives_mispairing: false,
        }
    }

    pub fn whole<T: Into<Option<i64>>>(
        name: &str,
        ty: Type,
        meaning: &'static str,
        needs: &[Field],
        rule: impl Fn(At) -> T + Rule,
    ) -> Self {
        Column::piecewise(name, ty, meaning, needs, move |window| {
            Cells::Wholes(window.each().map(|at| rule(at).into()).collect())
        })
    }

    pub fn flag(name: &str, meaning: &'static str, needs: &[Field], rule: impl Fn(At) -> bool + Rule) -> Self {
        Column::whole(name, Type::Boolean, meaning, needs, move |at| i64::from(rule(at)))
    }

    /// NaN stands for NULL.
    pub fn real(name: &str, meaning: &'static str, needs: &[Field], rule: impl Fn(At) -> f64 + Rule) -> Self {
        Column::piecewise(name, Type::Double, meaning, needs, move |window| {
            Cells::Doubles(window.each().map(&rule).collect())
        })
    }

    /// For what is rare or has no one type.
    pub fn values(
        name: &str,
        ty: Type,
        meaning: &'static str,
        needs: &[Field],
        rule: impl for<'a> Fn(At<'a>) -> Value<'a> + Rule,
    ) -> Self {
        Column::piecewise(name, ty, meaning, needs, move |window| Cells::Each(window.each().map(&rule).collect()))
    }

    /// A text that is made once for all the pieces of a window that have the same `key`. `text` is given that too.
    pub fn label<T: Into<Option<String>>>(
        name: &str,
        meaning: &'static str,
        needs: &[Field],
        key: impl Fn(At, &mut Vec<i64>) + Rule,
        text: impl Fn(At, &[i64]) -> T + Rule,
    ) -> Self {
        Column::piecewise(name, Type::Text, meaning, needs, move |window| {
            let mut words = Vec::new();
            let mut known = HashMap::<Vec<i64>, _>::default();
            let mut own = Vec::new();
            let pick = |at| {
                own.clear();
                key(at, &mut own);
                known.get(&own).copied().unwrap_or_else(|| {
                    let pick = text(at, &own).into().map(|word| words.push(word)).map(|()| words.len() as u32 - 1);
                    *known.entry(own.clone()).or_insert(pick)
                })
            };
            let picks = window.each().map(pick).collect();
            Cells::Words { words: words.into(), picks }
        })
    }

    /// One of a field's items, by its position in the store.
    pub fn item(
        name: &str,
        meaning: &'static str,
        field: Field,
        position: impl Fn(At) -> Option<usize> + Rule,
    ) -> Self {
        Column::piecewise(name, field.item().ty(), meaning, &[field], move |window| {
            picked(&window.batch[field], field, window.each().map(&position))
        })
    }

    /// A stretch of a field's items.
    pub fn list(
        name: &str,
        meaning: &'static str,
        field: Field,
        items: impl Fn(At) -> Option<Range<usize>> + Rule,
    ) -> Self {
        Column::piecewise(name, field.item().ty().list(), meaning, &[field], move |window| {
            lists(&window.batch[field], field, field.depth(), window.each().map(&items).collect())
        })
    }

    /// A field of the run as it stands.
    pub fn field(name: &str, field: Field) -> Self {
        let position = move |at: At| at.run().has(field).then_some(at.piece.run as usize);
        if field.depth() == 0 {
            return Column::item(name, field.meaning(), field, position);
        }
        Column::piecewise(name, field.ty(), field.meaning(), &[field], move |window| {
            let store = &window.batch[field];
            lists(store, field, 1, window.each().map(|at| position(at).map(|run| store.range(0, run))).collect())
        })
    }

    /// A cell for each row of the window.
    pub fn cells<'a>(&self, window: Window<'a>) -> Cells<'a> {
        let cells = (self.fill)(window);
        if self.is_piecewise && window.repeats.rows() > window.pieces.len() {
            Cells::Repeated(Box::new(cells), window.repeats)
        } else {
            cells
        }
    }

    /// Marks a column that looks at how the recorded iterations are cut into segments.
    pub fn counted(self) -> Self {
        Column { needs: self.needs.with_counts(), ..self }
    }

    pub fn surviving_mispairing(self) -> Self {
        Column { survives_mispairing: true, ..self }
    }

    /// Whether it would be wrong for a run that has the iterations of another.
    pub fn needs_sound_pairs(&self) -> bool {
        self.needs.has_counts() && !self.survives_mispairing
    }

    pub fn renamed(mut self, name: &str) -> Self {
        self.heading.name = name.into();
        self
    }

    pub fn meaning(mut self, meaning: &'static str) -> Self {
        self.heading.meaning = meaning;
        self
    }
}

#[inline]
pub fn picked(store: &Store, field: Field, positions: impl Iterator<Item = Option<usize>>) -> Cells<'_> {
    let wholes = &store.wholes[..];
    match field.item() {
        Item::Real => Cells::Doubles(positions.map(|item| item.map_or(f64::NAN, |item| store.reals[item])).collect()),
        Item::Int32 | Item::Int64 => Cells::Wholes(positions.map(|item| item.map(|item| wholes[item])).collect()),
        _ => Cells::Words {
            words: store.words[..].into(),
            picks: positions.map(|item| item.map(|item| wholes[item] as u32)).collect(),
        },
    }
}

/// Lists whose elements are ranges of a store's `level`, which after the last level of lists is its items. All that
/// lies between the ranges is handed over too, which is cheaper than leaving it out.
fn lists(store: &Store, field: Field, level: usize, ranges: Vec<Option<Range<usize>>>) -> Cells<'_> {
    let cover = ranges
        .iter()
        .flatten()
        .cloned()
        .reduce(|all, range| all.start.min(range.start)..all.end.max(range.end))
        .unwrap_or(0..0);
    let rebased = |range: Range<usize>| (range.start - cover.start) as u32..(range.end - cover.start) as u32;
    let ranges = ranges.into_iter().map(|range| range.map(rebased)).collect();
    let items = match field.item() {
        _ if level < field.depth() => {
            lists(store, field, level + 1, cover.map(|list| Some(store.range(level, list))).collect())
        }
        Item::Real => Cells::Doubles(store.reals[cover].into()),
        _ => picked(store, field, cover.map(Some)),
    };
    Cells::Lists { items: Box::new(items), ranges }
}
