//! What a spec should assert, so that `auic check` finds a failure again.

use super::trial::{Failure, Trial};
use crate::{
    finding::Subject,
    fixture::Point,
    json::{Value, value_at},
    projection::Projector,
    runner::{shrink::ANY_ASSERTION, suite::stages::Stages},
    spec::{in_block, literal, value_literal},
    target::Ability,
};

/// The assertions to try, the most telling first.
pub(super) fn for_failure(failure: &Failure, trial: &Trial, stages: &Stages) -> Vec<String> {
    if stages.target.has(Ability::Page) {
        return vec![String::new()];
    }
    let subject = failure.finding.key.as_ref().map(|key| &key.subject);
    if let Some(Subject::Difference { after, path }) = subject {
        return for_difference(after, path, trial, stages).unwrap_or_default();
    }
    let mut checks = trial.job.checks().iter();
    match checks.find(|check| Some(&check.subject()) == subject) {
        Some(check) => vec![check.restated(trial.job.spec_sources())],
        None => vec![
            format!(
                "# At the end of any scenario, auic holds the target to the contract.\n{ANY_ASSERTION}"
            ),
            in_block(
                "always",
                r#"dom ".agent-ui-projection" exists because "the view is drawn after each event""#,
            ),
        ],
    }
}

/// Says what the reference has at `path`, or in what holds it, after the event with this id.
fn for_difference(after: &str, path: &str, trial: &Trial, stages: &Stages) -> Option<Vec<String>> {
    let (stream, _) = trial.loaded.validate(&stages.options.harmless);
    let (lacks, point) = (stages.options.lacks, stream.delivery.point_after(after)?);
    let reference = lacks.fold_at(stream.fixture, &stream.delivery, point);
    let reference = reference.unwrap_or_else(|| Projector::of(&stream.delivery.cut(point)));
    let state = lacks.leave_out_of(reference.state());

    let mut assertions = Vec::new();
    if let Some((list, _)) = path.rsplit_once('[').filter(|_| path.ends_with(']'))
        && let Some(items) = value_at(&state, list).and_then(Value::into_list)
    {
        assertions.push(format!("expect {list}.len == {}", items.len()));
    }
    let outer = path.rmatch_indices(['.', '[']).map(|(at, _)| &path[..at]);
    for path in std::iter::once(path).chain(outer) {
        assertions.push(match value_at(&state, path) {
            Some(value) => format!("expect {path} == {}", value_literal(&value.to_json())),
            None => format!("expect {path} absent"),
        });
    }
    if stream
        .delivery
        .event_at(Point::End)
        .is_none_or(|last| last.id != after)
    {
        let header = format!("after {}", literal(after));
        assertions = assertions.iter().map(|it| in_block(&header, it)).collect();
    }
    Some(assertions)
}
