//! Keeps `data/two_level_lists.parquet` what it claims to be: one run, in the legacy encoding of lists.

use std::sync::Arc;

use parquet::data_type::DoubleType;
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::parser::parse_message_type;

/// A column's name, its depth, its values, and its repetition and definition levels.
type Column = (&'static str, usize, Vec<f64>, Vec<i16>, Vec<i16>);

fn columns() -> Vec<Column> {
    let scalar = |name, value| (name, 0, vec![value], vec![], vec![]);
    let pair = |name, values: [f64; 2]| (name, 1, values.to_vec(), vec![0, 1], vec![1, 1]);
    let mut columns = vec![scalar("Total_Groups", 2.0), scalar("Total_Stages", 2.0)];
    columns.extend([pair("Groups", [2.0, 4.0]), pair("Asynch_Iters", [1.0, 0.0])]);
    // The second group is empty.
    columns.push(("T_iter", 2, vec![1.0, 2.0], vec![0, 2, 1], vec![2, 2, 1]));
    columns.push(("T_stages", 3, vec![0.25, 0.75, 0.5, 1.5], vec![0, 3, 2, 3, 1], vec![3, 3, 3, 3, 1]));
    columns
}

fn declare(name: &str, repetition: &str, depth: usize) -> String {
    match depth {
        0 => format!("{repetition} double {name};"),
        _ => format!("{repetition} group {name} (LIST) {{ {} }}", declare("array", "repeated", depth - 1)),
    }
}

#[test]
fn the_stored_file_has_two_level_lists() -> anyhow::Result<()> {
    let fields: String = columns().iter().map(|column| declare(column.0, "required", column.1)).collect();
    let schema = Arc::new(parse_message_type(&format!("message runs {{ {fields} }}"))?);
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/two_level_lists.parquet");
    if !std::fs::exists(path)? {
        let mut file = SerializedFileWriter::new(std::fs::File::create(path)?, schema.clone(), Arc::default())?;
        let mut group = file.next_row_group()?;
        for (_, depth, values, repetition, definition) in columns() {
            let mut column = group.next_column()?.expect("a column for each field");
            let levels = |levels| (depth > 0).then_some(levels);
            column.typed::<DoubleType>().write_batch(&values, levels(&definition[..]), levels(&repetition[..]))?;
            column.close()?;
        }
        group.close()?;
        file.close()?;
    }
    let stored = SerializedFileReader::new(std::fs::File::open(path)?)?;
    assert_eq!(stored.metadata().file_metadata().schema(), schema.as_ref());
    Ok(())
}
