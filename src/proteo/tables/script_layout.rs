//! `iter_expand(layout := 'proteo')`: the 21 columns of Proteo's own iteration script, with its -1 markers.

use super::column::Column;
use super::common::{self, DIST, METHODS, Setting};
use crate::api::{Type::Integer, Value};
use crate::proteo::model::Field;

const NONE: i64 = -1;

pub fn columns() -> Vec<Column> {
    let [sdr, adr, dr] = common::data_sizes_in_flight();
    let [types, times, bytes] = common::stage_lists();
    let mut all = vec![
        common::np().renamed("NP"),
        common::nc_in_flight().renamed("NC"),
        common::total_stages().renamed("Total_Stages"),
        common::granularity().renamed("Granularity"),
        sdr.renamed("SDR"),
        adr.renamed("ADR"),
        dr.renamed("DR"),
    ];
    all.extend(METHODS.map(pair));
    all.extend([
        common::is_dynamic().renamed("Is_Dynamic"),
        common::factor_s().renamed("FactorS"),
        pair(DIST),
        types.renamed("Stage_Types"),
        times.renamed("Stage_Times"),
        bytes.renamed("Stage_Bytes"),
        Column::whole(
            "N_Parents",
            Integer,
            "Processes in the previous group; -1 for group 0",
            &[Field::Groups],
            |at| at.parent().map_or(NONE, |parent| at.batch[Field::Groups].wholes[parent]),
        ),
        common::is_async().renamed("Asynch_Iters"),
        common::t_iter().renamed("T_iter"),
        common::t_stages().renamed("T_stages"),
    ]);
    all
}

fn pair(Setting { field, .. }: Setting) -> Column {
    let meaning = "The group's code and the next group's, which is -1 on sync rows";
    Column::values(field.name(), field.ty(), meaning, &[field], move |at| {
        let code = |group: Option<usize>| {
            group.map_or_else(|| Value::Int(NONE).widen(&field.item().ty()), |group| at.batch[field].item(field, group))
        };
        Value::list([at.own(), at.coming()].map(code))
    })
}
