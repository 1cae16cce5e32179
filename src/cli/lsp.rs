//! `auic lsp`.

use std::path::Path;

use super::{
    Outcome, Refusal, config, invocation,
    settings::{Settings, invalid},
};
use crate::{
    diagnostic::Diagnostic,
    lsp::{self, Configured, SessionEnd},
    runner::{Options, Status},
};

pub(super) fn run() -> Outcome {
    let end = lsp::serve(config::harmless(), configured)
        .map_err(|error| invalid(format!("the editor's connection broke: {error}")))?;
    Ok(match end {
        SessionEnd::Orderly => Status::Passed,
        SessionEnd::Abrupt => Status::Failed,
    })
}

/// What `auic check` would use in this folder, less what chooses among specs or writes a file.
fn configured(folder: &Path) -> Result<Configured, Box<Diagnostic>> {
    let read = || -> Result<Configured, Refusal> {
        let settings = Settings::from_config(config::find_above(folder)?);
        let options = Options {
            filter: None,
            shard: None,
            tracer: None,
            fails_fast: false,
            finds_smallest_streams: false,
            ..settings.options()?
        };
        let target = settings.target.filter(|name| name != "reference");
        let target = target.as_deref().map(invocation::shareable_word);
        Ok(Configured { target, options })
    };
    read().map_err(|Refusal(problem)| problem)
}
