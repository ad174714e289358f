//! The texts that a column has made. Raw results come in thousands of small batches, which mostly need the same few.

use std::sync::RwLock;

use foldhash::HashMap;

/// These bound the memory. What is not kept is made again.
const MOST_TEXTS: usize = 1024;
const LONGEST_KEY: usize = 256;

#[derive(Default)]
pub struct KnownTexts(RwLock<HashMap<Vec<i64>, String>>);

impl KnownTexts {
    pub fn get_or_make(&self, key: &[i64], make: impl FnOnce() -> String) -> String {
        let mut has_room = false;
        if let Ok(known) = self.0.read() {
            if let Some(text) = known.get(key) {
                return text.clone();
            }
            has_room = known.len() < MOST_TEXTS && key.len() <= LONGEST_KEY;
        }
        let text = make();
        if has_room && let Ok(mut known) = self.0.write() {
            known.insert(key.to_vec(), text.clone());
        }
        text
    }
}
