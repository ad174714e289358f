//! The configuration lines, with which both kinds of block begin.

use anyhow::{Context, Result, bail, ensure};

use super::blocks::{Line, Pairs};
use crate::api::limits;
use crate::proteo::model::Record;

/// Reads the keys that the first line has in both kinds of block.
pub fn header(pairs: &Pairs, record: &mut Record) -> Result<()> {
    refuse_old_dialects(pairs)?;
    record.granularity = pairs.optional("granularity")?;
    record.sdr = pairs.get("SDR")?;
    record.adr = pairs.get("ADR")?;
    record.dr = record.sdr.checked_add(record.adr).context("SDR + ADR is past the limit of 64 bits")?;
    record.rigid = pairs.optional("Rigid")?;
    record.capture_method = pairs.optional("Capture_Method")?;
    Ok(())
}

fn refuse_old_dialects(pairs: &Pairs) -> Result<()> {
    if pairs.has("resizes") || pairs.has("matrix") {
        bail!("this is dialect A (legacy), which is not supported; dialects C, D and E are");
    }
    ensure!(!pairs.has("AT"), "this is dialect B (transitional), which is not supported; dialects C, D and E are");
    Ok(())
}

pub fn phase(line: Line, record: &mut Record) -> Result<()> {
    let pairs = line.pairs()?;
    let phases = record.phase_stages.get_or_insert_default();
    line.expect_index(phases.len())?;
    phases.push(pairs.count("Qty_Stages", limits::STAGES)?);
    record.phase_iters.get_or_insert_default().push(pairs.get("Qty_Iters")?);
    Ok(())
}

/// `first` is the position of the current phase's first stage, since stage numbers restart in each phase.
pub fn stage(line: Line, first: usize, record: &mut Record) -> Result<()> {
    let pairs = line.pairs()?;
    line.expect_index(record.stage_types.len() - first)?;
    record.stage_types.push(pairs.get("PT")?);
    record.stage_times.push(pairs.get("T_stage")?);
    record.stage_bytes.push(pairs.get("bytes")?);
    push_present(&mut record.stage_capped, pairs.optional("T_capped")?);
    push_present(&mut record.stage_granularity, pairs.optional("Granularity")?);
    push_present(&mut record.stage_involved_procs, pairs.optional("Involved_Procs")?);
    Ok(())
}

fn push_present<T>(list: &mut Option<Vec<T>>, value: Option<T>) {
    if let Some(value) = value {
        list.get_or_insert_default().push(value);
    }
}

pub fn group(pairs: &Pairs, record: &mut Record) -> Result<()> {
    refuse_old_dialects(pairs)?;
    record.iters.push(pairs.get("Iters")?);
    record.groups.push(pairs.get("Procs")?);
    record.factor_s.push(pairs.get("Factors")?);
    record.dist.push(pairs.get("Dist")?);
    record.redistribution_method.push(pairs.get("RM")?);
    record.redistribution_strategy.push(pairs.get("RS")?);
    record.spawn_method.push(pairs.get("SM")?);
    record.spawn_strategy.push(pairs.get("SS")?);
    Ok(())
}
