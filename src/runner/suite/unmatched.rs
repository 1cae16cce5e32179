//! An `after each` that matched no event. Of a spec with several conversations, one match in any is enough.

use super::stages::Stages;
use crate::{
    finding::{Finding, Owner},
    runner::{
        check::{
            stream::{Conversations, Stream},
            triggers::{self, Watched},
        },
        work::job::Job,
    },
    spec::{Fixtures, Trigger},
    target::{Ability, Reference, Target},
};

/// The first conversation of a spec answers for all. It looks at the others by itself, so that the
/// verdict is the same in a shard.
pub(super) fn findings(
    stages: &Stages,
    job: &Job,
    stream: &Stream,
    unmatched: &[Watched],
) -> Result<Vec<Finding>, Box<Finding>> {
    let number_in_file = match job.conversation() {
        None => stream.number,
        Some(_) => None,
    };
    if job.follows_another || number_in_file > Some(1) {
        return Ok(Vec::new());
    }
    let fixtures = job.plan().and_then(|plan| plan.fixtures.as_ref());
    let has_others = number_in_file.is_some() || matches!(fixtures, Some(Fixtures::Each(..)));
    let mut findings = Vec::new();
    for Watched { trigger, case, .. } in unmatched {
        let mut finding = if !has_others {
            trigger.unmatched("of the stream")
        } else if matches_in_any(stages, job, trigger)? {
            continue;
        } else {
            trigger.unmatched("of any of the spec's conversations")
        };
        finding.case = case.map(String::from);
        let is_own_code = stages.target.has(Ability::LimeState) || stages.target.has(Ability::Page);
        if !(is_own_code && trigger.reads_the_target()) {
            finding.owner = Some(Owner::StreamOrSpec);
        }
        findings.push(finding);
    }
    Ok(findings)
}

/// A file that cannot be read or replayed has no match. Its own run says what is wrong with it.
fn matches_in_any(stages: &Stages, job: &Job, trigger: &Trigger) -> Result<bool, Box<Finding>> {
    let target: &dyn Target = if trigger.reads_the_target() {
        stages.target
    } else {
        &Reference
    };
    let Some(spec) = &job.spec else {
        return Ok(false);
    };
    for parts in spec.jobs()?.iter().filter_map(|other| other.read().ok()) {
        for loaded in Conversations::in_parts(parts).load(stages.options.from) {
            let (stream, findings) = loaded.validate(&stages.options.harmless);
            if stream.fixture.is_broken {
                continue;
            }
            let mut session = stream.open(target, &findings)?;
            if let Ok(Some(_)) = triggers::first_match(&stream, trigger, &mut *session) {
                return Ok(true);
            }
        }
    }
    Ok(false)
}
