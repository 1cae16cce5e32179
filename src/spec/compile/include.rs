//! `use`: another file's statements, compiled as if they stood here.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use super::{Blocks, Compiler, MAX_SPEC_SIZE};
use crate::{
    finding::{Finding, Rule},
    spec::ast::Str,
    text::{Source, Span},
};

const MAX_USE_DEPTH: usize = 16;
/// A few files that each `use` the next many times would otherwise add up without end.
const MAX_TOTAL_SIZE: usize = 16 * MAX_SPEC_SIZE;
/// What a `use` counts for at the least, since even a tiny file takes time.
const MIN_COUNTED_SIZE: usize = 1024;

impl Compiler<'_> {
    pub(super) fn include(&mut self, written: &Str, blocks: &Blocks) {
        let path = self.resolve(&written.value);
        let source = match self.open(&path, written.span) {
            Ok(source) => source,
            Err(finding) => {
                self.report(*finding);
                return;
            }
        };
        // Only the `use` that passes the limit reports it.
        if self.used_size > MAX_TOTAL_SIZE {
            return;
        }
        self.used_size += source.text.len().max(MIN_COUNTED_SIZE);
        if self.used_size > MAX_TOTAL_SIZE {
            let message = "the files that this spec uses add up to more than the limit of 16 MiB";
            self.error(Rule::SpecLimit, message, written.span, "here");
            return;
        }
        self.open_files.push(path);
        self.used_file(&source, blocks);
        self.open_files.pop();
    }

    /// A `needs` at its top holds for its own assertions and scenarios, and for no others.
    fn used_file(&mut self, source: &Source, outer: &Blocks) {
        let checks_before = self.compiled.plan.checks.len();
        let scenarios_before = self.scenarios.len();
        let typos_before = self.dom_typos.len();
        let blocks = Blocks {
            is_top_of_file: true,
            ..outer.clone()
        };
        self.file_needs.push(Vec::new());
        self.file(source, &blocks);
        let mut needs = self.file_needs.pop().unwrap_or_default();
        needs.sort_by_key(|need| need.part.name());
        needs.dedup_by_key(|need| need.part);
        if needs.iter().any(|need| need.part.is_of_a_page()) {
            self.dom_typos.truncate(typos_before);
        }
        for compiled in &mut self.scenarios[scenarios_before..] {
            compiled.scenario.plan.needs.extend_from_slice(&needs);
        }
        let checks = self.compiled.plan.checks[checks_before..].iter_mut();
        for check in checks.filter_map(Arc::get_mut) {
            check.file_needs.extend_from_slice(&needs);
            check.is_shared = outer.is_top_level;
        }
    }

    /// A path is relative to the file that it is written in.
    pub(super) fn resolve(&self, written: &str) -> PathBuf {
        let folder = self.open_files.last().and_then(|file| file.parent());
        (self.tidy)(&folder.unwrap_or(Path::new("")).join(written))
    }

    /// The text of the file that the `use` at `span` names. Each file is loaded once.
    fn open(&mut self, path: &Path, span: Span) -> Result<Arc<Source>, Box<Finding>> {
        if let Some(start) = self.open_files.iter().position(|open| open == path) {
            return Err(Box::new(cycle(&self.open_files[start..], span)));
        }
        if self.open_files.len() > MAX_USE_DEPTH {
            let message = format!("`use` goes deeper than the limit of {MAX_USE_DEPTH}");
            return Err(Box::new(
                Finding::error(Rule::SpecLimit, message).at(span, "here"),
            ));
        }
        if let Some(source) = self.loaded.get(path) {
            return Ok(Arc::clone(source));
        }
        let source = (self.load)(path).map_err(|mut finding| {
            finding.labels.clear();
            Box::new(finding.at(span, "used here"))
        })?;
        self.loaded.insert(path.into(), Arc::clone(&source));
        self.compiled.sources.push(Arc::clone(&source));
        Ok(source)
    }
}

/// Each of `files` uses the next, and at `span` the last uses the first.
fn cycle(files: &[PathBuf], span: Span) -> Finding {
    let names: Vec<_> = files
        .iter()
        .chain(files.first())
        .map(|file| file.file_name().unwrap_or_default().to_string_lossy())
        .collect();
    let message = format!(
        "these files use each other in a cycle: {}",
        names.join(" → ")
    );
    Finding::error(Rule::UseCycle, message).at(span, "this closes the cycle")
}
