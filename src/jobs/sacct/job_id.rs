//! A JobID as printed: `123`, `123_4`, `123_[1-5]`, `123+1`, and after any but a list of tasks `.step`.

/// The job and its step. Slurm cuts a long list of tasks and ends it in dots, which start no step.
pub fn split(id: &str) -> (&str, Option<&str>) {
    id.split_once('.').filter(|(job, _)| !is_task_list(job)).map_or((id, None), |(job, step)| (job, Some(step)))
}

/// Whether it stands for all of an array's tasks that have not started.
pub fn is_task_list(id: &str) -> bool {
    id.contains('[')
}

pub fn array(id: &str) -> Option<&str> {
    id.split_once('_').map(|(array, _)| array)
}
