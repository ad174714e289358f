//! `read_arff`: a row for each instance of an ARFF file.

use anyhow::{Result, bail, ensure};

use super::arff::Arff;
use crate::api::rows::column;
use crate::api::{Arguments, Files, Function, Parameter, Table, Type, Value, rows};
use crate::files::{Storage, text_files};

const WEIGHT: Parameter = Parameter { name: "weight", ty: || Type::Boolean };

pub const FUNCTION: Function = Function {
    name: "read_arff",
    help: "An ARFF file: numeric attributes as DOUBLE, nominal ones as ENUM, strings as VARCHAR.",
    example: "FROM read_arff('examples/weather.arff')",
    options: &[WEIGHT],
    headings: |_| Ok(Vec::new()),
    bind,
    fixed_shapes: &[],
};

fn bind(files: &Files, arguments: &Arguments) -> Result<Box<dyn Table>> {
    let storage = Storage::for_planning(files);
    let [path] = &text_files(&storage, &arguments.source)?[..] else { bail!("read_arff reads one file at a time") };
    let path = path.clone();
    let declared = Arff::open(&storage, &path)?.columns();
    let attribute = |(index, (name, ty)): (usize, &(String, Type))| {
        column(name, ty.clone(), "", move |row: &Vec<Value>| row[index].clone())
    };
    let weight = arguments.flag(WEIGHT)?.then(|| ("instance_weight".to_owned(), Type::Double));
    Ok(rows::table(declared.iter().chain(&weight).enumerate().map(attribute).collect(), move |statement| {
        let mut arff = Arff::open(&storage.during(statement), &path)?;
        ensure!(arff.columns() == declared, "{path}: its attributes have changed since the query was prepared");
        Ok(Box::new(std::iter::from_fn(move || arff.next_row().transpose())))
    }))
}
