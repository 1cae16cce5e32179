//! The spec for a cut stream: the one assertion that fails, at the id that its event now has.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use super::{draft::Draft, original::Original};
use crate::{
    finding::Finding,
    runner::work::{
        files::{self, name_of},
        job::{Job, Spec},
    },
    spec::{self, Check, When, literal},
    text::Source,
};

/// For a failure that needs no assertion, since a spec must have one and a target is looked at only where it does.
const ANY_ASSERTION: &str = "expect events.len > 0";

/// What is kept of a spec.
pub(super) struct CutSpec {
    path: PathBuf,
    statement: String,
    /// The id of the original's event after which the failure shows.
    after: Option<String>,
    is_always: bool,
    case: Option<String>,
    needs: Vec<&'static str>,
    /// The fixture says which findings are foreseen, so the spec need not.
    has_expected: bool,
}

impl CutSpec {
    /// `None` if the job has no spec.
    pub(super) fn of(job: &Job, finding: &Finding, original: &Original) -> Option<Self> {
        let spec = job.spec.as_ref()?;
        let plan = &spec.compiled.plan;
        let mut cut = Self {
            path: spec.path.clone(),
            statement: ANY_ASSERTION.into(),
            after: finding.after.as_deref().map(String::from),
            is_always: false,
            case: None,
            needs: Vec::new(),
            has_expected: original.cuttable.expected.is_some(),
        };
        let mut surfaces = plan.surfaces.iter();
        let is_named_at = |place| finding.labels.iter().any(|label| label.span == place);
        if let Some(check) = plan.checks.iter().find(|check| gave(check, finding)) {
            cut.statement = statement_of(check, &spec.compiled.sources);
            cut.case.clone_from(&check.case);
            (cut.after, cut.is_always) = match &check.when {
                When::End => (None, false),
                When::After(id, _) => (Some(id.clone()), false),
                When::Always => (None, true),
            };
        } else if let Some((surface, _)) = surfaces.find(|(_, place)| is_named_at(*place)) {
            cut.statement = format!("transport offers {}", surface.name());
        }
        for need in &plan.needs {
            let applies = need.case.is_none() || need.case == cut.case;
            if applies && !cut.needs.contains(&need.part.name()) {
                cut.needs.push(need.part.name());
            }
        }
        Some(cut)
    }

    /// All but its `fixture` statement. `None` if the draft lacks the event that it looks after.
    pub(super) fn text(&self, draft: &Draft, original: &Original) -> Option<String> {
        let mut text = String::new();
        if !self.needs.is_empty() {
            text += &format!("needs {}\n", self.needs.join(", "));
        }
        if !self.has_expected {
            for rule in &draft.foreseen {
                text += &format!("allow {}\n", rule.name());
            }
        }
        let mut statement = self.statement.clone();
        if let Some(id) = &self.after {
            let id = literal(&draft.id_of(id, original)?);
            statement = block(&format!("after {id}"), &statement);
        } else if self.is_always {
            statement = block("always", &statement);
        }
        if let Some(case) = &self.case {
            statement = block(&format!("case {}", literal(case)), &statement);
        }
        Some(format!("{text}\n{statement}\n"))
    }

    pub(super) fn compile(&self, text: String) -> Arc<Spec> {
        let source = Source::new(name_of(&self.path), text);
        Arc::new(Spec {
            path: self.path.clone(),
            compiled: spec::compile(&self.path, source, &files::read_text, Path::to_path_buf),
        })
    }
}

/// One assertion may stand in several blocks, by way of `use`.
fn gave(check: &Check, finding: &Finding) -> bool {
    let subject = finding.key.as_ref().map(|key| &key.subject);
    subject == Some(&check.subject()) && check.case == finding.case
}

/// As it was written: `Check::text` has lost the spacing within its strings.
fn statement_of(check: &Check, sources: &[Arc<Source>]) -> String {
    let mut sources = sources.iter();
    let written = sources.find_map(|source| Some(&source.text[source.range_of(check.span)?]));
    let written = written.unwrap_or(&check.text);
    match &check.because {
        Some(because) => format!("{written} because {}", literal(because)),
        None => written.into(),
    }
}

fn block(header: &str, content: &str) -> String {
    format!("{header} {{\n  {}\n}}", content.replace('\n', "\n  "))
}
