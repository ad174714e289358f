//! Scheduler jobs, after the task model of the DCworms simulator. Events and both kinds of log drive one `Lifecycle`.

mod dcworms;
mod figures;
mod history;
mod lifecycle;
pub mod nodelist;
mod state;

pub use figures::Figures;
pub use history::{Event, History, Stretch};
pub use lifecycle::Lifecycle;
pub use state::State;
