//! A table's rows as nested values, for runs that are already in the database.
//!
//! A run gives a list with a struct for each of its pieces. A column that changes within a piece is a list in that
//! struct, and any other is stated once. Two UNNESTs make the rows, so they are never all in memory.

use std::ops::Range;
use std::sync::LazyLock;

use super::column::Column;
use super::grain::Grain;
use super::window::Window;
use super::{facts, groups, iterations, parents, progress, resizes, runs, stages, timings};
use crate::api::{Cells, Repeats, Selection, Type, quote};
use crate::proteo::model::{Batch, Segment};

/// Each relation that views read through a function.
pub static RELATIONS: LazyLock<Vec<AsStructs>> = LazyLock::new(|| {
    vec![
        AsStructs::new("runs", Grain::Run, runs::columns()),
        AsStructs::new("groups", Grain::Group, groups::columns()),
        AsStructs::new("run_facts", Grain::Facts, facts::columns()),
        AsStructs::new("resizes", Grain::Resize, resizes::columns()),
        AsStructs::new("parent_groups", Grain::Resize, parents::columns()),
        AsStructs::new("iterations", Grain::Iteration, iterations::columns()),
        AsStructs::new("sync_iterations", Grain::Side { is_async: false }, iterations::columns()),
        AsStructs::new("async_iterations", Grain::Side { is_async: true }, iterations::columns()),
        AsStructs::new("progress", Grain::Iteration, progress::columns()),
        AsStructs::new("stages", Grain::Stage, stages::columns()),
        AsStructs::new("timings", Grain::Series, timings::columns()),
    ]
});

pub struct AsStructs {
    pub name: &'static str,
    grain: Grain,
    /// Without `run_id`, which is known only once the whole table has been read.
    columns: Vec<Column>,
}

/// A batch, cut into the pieces of one relation.
pub struct Cut {
    pieces: Vec<Segment>,
    repeats: Repeats,
}

impl AsStructs {
    fn new(name: &'static str, grain: Grain, mut columns: Vec<Column>) -> Self {
        let is_unused = |own: &str| own == Selection::RUN_ID || (own == "filename" && name != "run_facts");
        columns.retain(|column| !is_unused(&column.heading.name));
        AsStructs { name, grain, columns }
    }

    pub fn ty(&self) -> Type {
        let field = |column: &Column| {
            let ty = column.heading.ty.clone();
            (column.heading.name.clone(), if column.is_piecewise { ty } else { ty.list() })
        };
        Type::Struct(self.columns.iter().map(field).collect()).list()
    }

    /// The relation, from a table that has `run_id` and, under the relation's name, a piece or NULL.
    pub fn query(&self, table: &str) -> String {
        let mut selected = vec![Selection::RUN_ID.to_owned()];
        for column in &self.columns {
            let name = quote::name(&column.heading.name);
            let value = if column.is_piecewise { format!("piece.{name}") } else { format!("unnest(piece.{name})") };
            selected.push(format!("{value} AS {name}"));
        }
        let pieces = format!("SELECT run_id, {} AS piece FROM {table}", self.name);
        format!("SELECT {} FROM ({pieces}) WHERE piece IS NOT NULL", selected.join(", "))
    }

    pub fn cut(&self, batch: &Batch) -> Cut {
        let mut cut = Cut { pieces: Vec::new(), repeats: Repeats::default() };
        self.grain.pieces(batch, 0..batch.count(), &mut cut.pieces);
        for piece in &cut.pieces {
            cut.repeats.push(self.grain.rows(piece));
        }
        cut
    }

    /// A list for each of these runs. That of a run which is not in the batch is empty.
    pub fn lists<'a>(&self, batch: &'a Batch, cut: &'a Cut, ids: Range<i64>) -> Cells<'a> {
        let before = |id| cut.pieces.partition_point(|piece| batch.ids[piece.run as usize] < id) as u32;
        let ranges = ids.map(|id| Some(before(id)..before(id + 1))).collect();
        if cut.pieces.is_empty() {
            return Cells::Lists { items: Box::new(Cells::Each(Vec::new())), ranges };
        }
        let window = Window { batch, pieces: &cut.pieces, given: 0, repeats: &cut.repeats };
        let field = |column: &Column| {
            let cells = (column.fill)(window);
            if column.is_piecewise {
                return cells;
            }
            let ranges = cut.repeats.ranges().map(|rows| Some(rows.start as u32..rows.end as u32)).collect();
            Cells::Lists { items: Box::new(cells), ranges }
        };
        Cells::Lists { items: Box::new(Cells::Structs(self.columns.iter().map(field).collect())), ranges }
    }
}
