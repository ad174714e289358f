//! One column of some runs as a columnar file holds it. Most often it becomes a `Store` without being copied.

use parquet::data_type::ByteArray;

use crate::api::Value;
use crate::files::parquet::{Columnar, Items};
use crate::proteo::model::{Batch, Field, Item, Store};

impl Columnar {
    pub fn add_to(mut self, batch: &mut Batch, field: Field) {
        if field.is_optional() && self.nulls[0].len() == batch.count() {
            return;
        }
        let Some(mut store) = self.has_only_allowed_nulls(field).then(|| self.take_items(field.item())).flatten()
        else {
            // Something is wrong in some run. Cell by cell, the error names it.
            return (0..batch.count()).for_each(|run| batch.push(field, run, &self.value(0, run)));
        };
        store.nulls = vec![false; batch.count()];
        self.nulls[0].iter().for_each(|&run| store.nulls[run as usize] = true);
        if !store.reals.is_empty() {
            self.nulls[field.depth()].iter().for_each(|&item| store.reals[item as usize] = f64::NAN);
        }
        store.offsets = self.offsets;
        batch[field] = store;
    }

    fn has_only_allowed_nulls(&self, field: Field) -> bool {
        let allows =
            |level| if level == 0 { field.is_optional() } else { level == field.depth() && field.item() == Item::Real };
        self.nulls.iter().enumerate().all(|(level, nulls)| nulls.is_empty() || allows(level))
    }

    /// A store that has only its items. `None` if any is not such an item, and then they stay here.
    fn take_items(&mut self, item: Item) -> Option<Store> {
        let mut store = Store::default();
        let is_within = |whole: i64| item == Item::Int64 || i32::try_from(whole).is_ok();
        match (&mut self.items, item) {
            (Items::Unread, _) => {}
            (Items::Reals(reals), Item::Real) => store.reals = std::mem::take(reals),
            (Items::Wholes(wholes), Item::Real) => store.reals = wholes.iter().map(|&whole| whole as f64).collect(),
            (Items::Wholes(wholes), Item::Int32 | Item::Int64)
                if wholes.iter().fold(true, |all, &whole| all & is_within(whole)) =>
            {
                store.wholes = std::mem::take(wholes);
            }
            (Items::Wholes(codes), Item::Strategy) if codes.iter().fold(0, |bits, code| bits | code) as u64 <= 7 => {
                store.words = (0..=7).map(|code| code.to_string()).collect();
                store.wholes = std::mem::take(codes);
            }
            (Items::Texts(texts), Item::Strategy | Item::Dialect | Item::Label) => {
                // What is NULL has no bytes at all.
                let position = |text: &ByteArray| {
                    if *text == ByteArray::new() { Some(0) } else { store.intern(item, text.as_utf8().ok()?).ok() }
                };
                store.wholes = texts.iter().map(position).collect::<Option<_>>()?;
            }
            _ => return None,
        }
        Some(store)
    }

    fn value(&self, level: usize, index: usize) -> Value<'_> {
        if self.nulls[level].binary_search(&(index as u32)).is_ok() {
            return Value::Null;
        }
        match (self.offsets.get(level), &self.items) {
            (Some(offsets), _) => {
                Value::list((offsets[index]..offsets[index + 1]).map(|inner| self.value(level + 1, inner as usize)))
            }
            (None, Items::Unread) => Value::Null,
            (None, Items::Wholes(wholes)) => wholes[index].into(),
            (None, Items::Reals(reals)) => reals[index].into(),
            (None, Items::Texts(texts)) => Value::Text(String::from_utf8_lossy(texts[index].data())),
        }
    }
}
