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
    spec::{self, When, in_block, literal, value_literal},
    text::Source,
};

/// For a failure that needs no assertion, since a spec must have one and a target is looked at only where it does.
pub(crate) const ANY_ASSERTION: &str = "expect events.len > 0";

/// What is kept of a spec.
pub(super) struct CutSpec {
    path: PathBuf,
    statement: String,
    /// The id of the original's event after which the failure shows.
    after: Option<String>,
    case: Option<String>,
    needs: Vec<&'static str>,
    props: serde_json::Map<String, serde_json::Value>,
    /// The fixture says which findings are foreseen, so the spec need not.
    has_expected: bool,
}

impl CutSpec {
    /// `None` if the job has no spec.
    pub(super) fn of(job: &Job, finding: &Finding, original: &Original) -> Option<Self> {
        let spec = job.spec.as_ref()?;
        let plan = job.plan()?;
        let mut cut = Self {
            path: spec.path.clone(),
            statement: ANY_ASSERTION.into(),
            after: finding.after.as_deref().map(String::from),
            case: None,
            needs: Vec::new(),
            props: plan.props.clone(),
            has_expected: original.cuttable.expected.is_some(),
        };
        let mut surfaces = plan.surfaces.iter();
        let is_named_at = |place| finding.labels.iter().any(|label| label.span == place);
        let check = plan.checks.iter().find(|check| check.gave(finding));
        if let Some(check) = check {
            cut.statement = check.restated(&spec.compiled.sources);
            cut.case.clone_from(&check.case);
            cut.after = match &check.when {
                When::After(id, _) => Some(id.clone()),
                _ => None,
            };
        } else if let Some((surface, _)) = surfaces.find(|(_, place)| is_named_at(*place)) {
            cut.statement = format!("transport offers {}", surface.name());
        }
        let of_files = check.into_iter().flat_map(|check| &check.file_needs);
        for need in plan.needs.iter().chain(of_files) {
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
        if !self.props.is_empty() {
            text += &format!("props {}\n", value_literal(&self.props.clone().into()));
        }
        if !self.has_expected {
            for rule in &draft.foreseen {
                text += &format!("allow {}\n", rule.name());
            }
        }
        let mut statement = self.statement.clone();
        if let Some(id) = &self.after {
            let id = literal(&draft.id_of(id, original)?);
            statement = in_block(&format!("after {id}"), &statement);
        }
        if let Some(case) = &self.case {
            statement = in_block(&format!("case {}", literal(case)), &statement);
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
