//! From paths to verdicts. Each part uses only those before it: `work`, `check`, `cause`, `shrink`, `verdict`, `snapshot`, `suite`, `explore`.

mod cause;
mod check;
mod explore;
mod shrink;
mod snapshot;
mod suite;
mod verdict;
mod work;

pub(crate) use check::{
    counts::Counts,
    draft, expectations,
    stream::{Loaded, Stream},
    trace::{FailedField, Place, Trace},
    triggers,
};
#[cfg(test)]
pub(crate) use explore::events_of_seed;
pub(crate) use explore::{Exploration, Progress, explore};
pub(crate) use shrink::{Ending, Failing, ListedCause, Shrinker, Shrunk};
pub(crate) use snapshot::Snapshots;
pub(crate) use suite::{
    commands::command_line,
    options::{Named, Options},
    package_fixtures,
    pool::STACK_SIZE,
    run::{check, check_jobs, compile_all, find_jobs, list, specs_in},
    stages::Stages,
};
pub(crate) use verdict::{
    causes::CauseGroup,
    outcome::{Invocation, Run, Status, Suite, Verdict},
    skips::{Skip, Skipped},
    waivers,
};
pub(crate) use work::{
    discover::{compile_file, is_spec},
    files,
    job::{Job, Spec},
    selection::Shard,
};
