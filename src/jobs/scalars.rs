//! The functions behind the job macros, and `expand_nodelist`.

use anyhow::{Context, Result, bail};

use super::history::{Event, History, Stretch};
use super::nodelist;
use super::state::State;
use crate::api::rows::{RowColumn, column, struct_type, to_struct};
use crate::api::{Scalar, Type, Type::*, Usage, Value};

const EXPAND_NODELIST: Usage = Usage {
    parameters: "(text)",
    help: "The names in a Slurm node list, in order.",
    example: "SELECT expand_nodelist('r[1-2]n[01,03-04]')",
};

pub fn scalars() -> Vec<Scalar> {
    let fields = job_fields();
    vec![
        Scalar::new("expand_nodelist", [Text], Text.list(), |[list]| {
            list.present().map_or(Ok(Value::Null), |list| Ok(Value::list(nodelist::expand(list.text()?)?)))
        })
        .public(EXPAND_NODELIST),
        Scalar::new("iter_lifecycle", [Any], struct_type(&fields), move |[rows]| {
            let rows = rows.items()?;
            let job = EventJob::new(&rows)
                .with_context(|| format!("job {}", rows.first().unwrap_or(&Value::Null).field("job_id").brief()))?;
            Ok(to_struct(&fields, &job))
        }),
    ]
}

struct EventJob {
    history: History,
    /// For each event in order: its time, and its row's place in the list given, from 1.
    /// Times go back as places, so that the macro can return them in the user's own type.
    places: Vec<(f64, usize)>,
    length: Option<f64>,
}

impl EventJob {
    fn new(rows: &[Value]) -> Result<Self> {
        // Timestamps count from a nearby whole second, or a double would blur their microseconds.
        let origin = match rows.first().map(|row| row.field("time")) {
            Some(Value::Timestamp(micros)) => micros.div_euclid(1_000_000),
            _ => 0,
        };
        let read = |(row, place): (&Value, usize)| Ok((event(row, origin)?, row.field("__iter_row").integer()?, place));
        let mut events = rows.iter().zip(1..).map(read).collect::<Result<Vec<_>>>()?;
        events.sort_by(|a, b| a.0.time.total_cmp(&b.0.time).then(a.1.cmp(&b.1)));
        let length =
            events.iter().find_map(|&(.., place)| rows[place - 1].field("length").present()).map(Value::number);
        let places = events.iter().map(|(event, _, place)| (event.time, *place)).collect();
        let events: Vec<Event> = events.into_iter().map(|(event, ..)| event).collect();
        Ok(EventJob {
            history: History::new(&events, origin as f64),
            places,
            length: length.transpose().context("length")?,
        })
    }

    fn place_of(&self, time: Option<f64>) -> Value<'static> {
        self.places.iter().find(|event| Some(event.0) == time).map(|event| event.1).into()
    }

    fn stretch(&self, stretch: &Stretch) -> Value<'static> {
        Value::tuple([
            stretch.phase.into(),
            stretch.state.name().into(),
            self.places[stretch.first].1.into(),
            stretch.last.map(|event| self.places[event].1).into(),
            stretch.seconds.into(),
            stretch.resources.as_deref().map(|names| Value::list(names.to_vec())).into(),
        ])
    }
}

fn event(row: &Value, origin: i64) -> Result<Event> {
    let time = match *row.field("time") {
        Value::Timestamp(micros) => micros.saturating_sub(origin * 1_000_000) as f64 / 1e6,
        Value::Date(days) => f64::from(days) * 86_400.0,
        Value::Int(seconds) => seconds as f64,
        Value::Double(seconds) if seconds.is_finite() => seconds,
        ref other => bail!("time must be a number of seconds or a timestamp, found {}", other.brief()),
    };
    let state = row.field("state");
    let label = row.field("time").to_string();
    let name = state.integer().map_or_else(|_| state.to_string(), |number| number.to_string());
    let state = State::parse(&name).with_context(|| format!("unknown state {} at {label}", state.brief()))?;
    let resources = row.field("resources").present().map(|resources| match resources {
        Value::Text(list) => nodelist::expand(list),
        _ => resources.texts(),
    });
    Ok(Event { time, state, resources: resources.transpose().context("resources")?.map(Into::into), label })
}

fn job_fields() -> Vec<RowColumn<EventJob>> {
    let field = |name, ty: Type, get: fn(&EventJob) -> Value| column(name, ty, "", get);
    let stretch = [
        ("phase_idx", Integer),
        ("state", Text),
        ("first_at", BigInt),
        ("last_at", BigInt),
        ("duration_s", Double),
        ("resources", Text.list()),
    ];
    vec![
        field("state", Text, |job| job.history.lifecycle.state.map(State::name).into()),
        field("submit_at", BigInt, |job| job.place_of(job.history.lifecycle.submit)),
        field("start_at", BigInt, |job| job.place_of(job.history.lifecycle.start)),
        field("end_at", BigInt, |job| job.place_of(job.history.lifecycle.end)),
        field("wait_s", Double, |job| job.history.lifecycle.wait().into()),
        field("run_s", Double, |job| job.history.lifecycle.run.into()),
        field("paused_s", Double, |job| job.history.lifecycle.paused.into()),
        field("requeued_s", Double, |job| job.history.lifecycle.requeued.into()),
        field("turnaround_s", Double, |job| job.history.lifecycle.turnaround().into()),
        field("phases", Integer, |job| job.history.lifecycle.phases.into()),
        field("visited_resources", Text.list(), |job| Value::list(job.history.visited())),
        field("started_on", Text.list(), |job| Value::list(&job.history.started_on)),
        field("invalid_transitions", Text.list(), |job| Value::list(&job.history.invalid)),
        field("dcworms_wait_s", Double, |job| job.history.dcworms.wait().into()),
        field("dcworms_completion_s", Double, |job| job.history.dcworms.total.into()),
        field("length", Double, |job| job.length.into()),
        field("stretches", Struct(stretch.map(|(name, ty)| (name.into(), ty)).into()).list(), |job| {
            Value::list(job.history.stretches.iter().map(|stretch| job.stretch(stretch)))
        }),
    ]
}
