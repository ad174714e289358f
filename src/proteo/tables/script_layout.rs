//! `iter_expand(layout := 'proteo')`: the 21 columns of Proteo's own iteration script, with its -1 markers.

use super::columns::{DIST, METHODS, Setting};
use super::scan::Column;
use super::{columns, iterations};
use crate::api::{Type::Integer, Value};
use crate::proteo::model::Field;

const NONE: i64 = -1;

pub fn columns() -> Vec<Column> {
    let [sdr, adr, dr] = columns::data_sizes().map(Column::in_flight);
    let [types, times, bytes] = iterations::stage_lists();
    let mut all = vec![
        columns::np().renamed("NP"),
        columns::nc().in_flight().renamed("NC"),
        iterations::total_stages().renamed("Total_Stages"),
        iterations::granularity().renamed("Granularity"),
        sdr.renamed("SDR"),
        adr.renamed("ADR"),
        dr.renamed("DR"),
    ];
    all.extend(METHODS.map(pair));
    all.extend([
        columns::is_dynamic().renamed("Is_Dynamic"),
        columns::factor_s().renamed("FactorS"),
        pair(DIST),
        types.renamed("Stage_Types"),
        times.renamed("Stage_Times"),
        bytes.renamed("Stage_Bytes"),
        Column::new("N_Parents", Integer, "Processes in the previous group; -1 for group 0", &[Field::Groups], |at| {
            at.parent().map_or(NONE, |parent| at.run.groups[parent].into()).into()
        }),
        columns::is_async().renamed("Asynch_Iters"),
        iterations::t_iter().renamed("T_iter"),
        iterations::t_stages().renamed("T_stages"),
    ]);
    all
}

fn pair(setting @ Setting { field, get, .. }: Setting) -> Column {
    let none = Value::Int(NONE).widen(&setting.ty());
    let meaning = "The group's code and the next group's, which is -1 on sync rows";
    Column::new(field.name(), field.ty(), meaning, &[field], move |at| {
        let next = if at.segment.is_async { get(at.run, at.group() + 1) } else { none.clone() };
        Value::List(vec![get(at.run, at.group()), next])
    })
}
