//! What a conversation fails by, for the user to choose from.

use indexmap::IndexMap;

use super::run::Shrinker;
use crate::{
    diagnostic::{Diagnostic, Mask},
    finding::{Finding, Severity},
    protocol::Cuttable,
    runner::{
        check::stream::{Conversations, Loaded},
        work::job::Job,
    },
};

/// A conversation that has been checked, and has an error or a warning.
pub(crate) struct Failing {
    pub job: Job,
    pub causes: Vec<ListedCause>,
    pub(super) cuttable: Cuttable,
    pub(super) loaded: Loaded,
    pub(super) findings: Vec<Finding>,
    pub(super) mask: Mask,
}

/// One cause of a conversation.
#[derive(Clone)]
pub(crate) struct ListedCause {
    pub key: String,
    /// Its first failure.
    pub first: Diagnostic,
    pub failures: usize,
    /// Where that stands among the conversation's findings.
    pub(super) index: usize,
}

impl Failing {
    /// Checks each conversation of the job. The error is what kept them from being checked at all.
    pub(crate) fn all_of(job: &Job, shrinker: &Shrinker) -> Result<Vec<Self>, Box<Finding>> {
        let conversations = Conversations::in_parts(job.read()?).choose(job.conversation())?;
        let mut all = Vec::new();
        for (cuttable, loaded) in conversations.load_to_cut(shrinker.format) {
            let findings = (shrinker.on_target)(job, &loaded)?;
            if findings.iter().all(|it| it.severity == Severity::Expected) {
                continue;
            }
            let (stream, _) = loaded.validate(shrinker.harmless);
            let sources = [job.spec_sources(), stream.sources].concat();
            let name = stream.name();
            let mask = stream.mask;
            let describe = |index: usize| {
                Diagnostic::of_run(&findings[index..=index], &name, &sources, &mask).remove(0)
            };
            all.push(Self {
                job: job.clone(),
                causes: causes(&findings, &describe),
                cuttable,
                loaded,
                findings,
                mask,
            });
        }
        Ok(all)
    }

    /// The most files that it can be written as.
    pub(crate) fn most_files(&self) -> usize {
        self.cuttable.most_files()
    }
}

/// There may be a finding for each event, so only the first of a kind is described.
fn causes(findings: &[Finding], describe: &dyn Fn(usize) -> Diagnostic) -> Vec<ListedCause> {
    let mut kinds = IndexMap::<_, Vec<usize>>::new();
    for (index, finding) in findings.iter().enumerate() {
        let kind = (finding.rule, finding.severity as u8, &finding.origin);
        kinds.entry(kind).or_default().push(index);
    }
    let mut causes = Vec::new();
    for indices in kinds.into_values() {
        let first = describe(indices[0]);
        if let Some(cause) = &first.cause {
            causes.push(ListedCause {
                key: cause.key.clone(),
                first,
                failures: indices.len(),
                index: indices[0],
            });
        }
    }
    causes
}
