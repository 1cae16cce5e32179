//! `allow`, `reject` and `expected.diagnostics`: findings that were foreseen.

use super::{Job, Stream};
use crate::{
    finding::{Code, Finding, Rule, Severity},
    spec::Waiver,
    text::{code_list, quote},
};

/// The entries of the fixture's `expected.diagnostics` that name a finding. Each must occur.
fn of_fixture(stream: &Stream) -> Vec<Waiver> {
    let entries = stream
        .fixture
        .expected
        .iter()
        .flat_map(|expected| &expected.diagnostics);
    entries
        .filter_map(|entry| {
            Some(Waiver {
                code: Code::waivable(&entry.name)?,
                is_required: true,
                at: None,
                span: entry.span,
            })
        })
        .collect()
}

/// Marks what the waivers foresee as expected, and adds a finding for each waiver that foresaw nothing.
pub(crate) fn apply(job: &Job, stream: &Stream, findings: &mut Vec<Finding>) {
    let own = of_fixture(stream);
    let waivers: Vec<_> = job
        .plan()
        .iter()
        .flat_map(|plan| &plan.waivers)
        .chain(&own)
        .collect();
    let unused: Vec<_> = waivers
        .iter()
        .filter(|waiver| !findings.iter().any(|finding| covers(waiver, finding)))
        .collect();
    let unmet: Vec<_> = unused
        .into_iter()
        .map(|waiver| unused_finding(waiver, stream, findings))
        .collect();
    for finding in findings
        .iter_mut()
        .filter(|finding| waivers.iter().any(|waiver| covers(waiver, finding)))
    {
        finding.severity = Severity::Expected;
    }
    // In a stream that could not be read, a finding's absence proves nothing.
    if !(stream.fixture.is_broken && findings.iter().any(Finding::is_error)) {
        findings.extend(unmet);
    }
}

fn covers(waiver: &Waiver, finding: &Finding) -> bool {
    names(waiver.code, finding)
        && waiver
            .at
            .as_ref()
            .is_none_or(|(id, _)| finding.event.as_ref() == Some(id))
}

fn names(code: Code, finding: &Finding) -> bool {
    match code {
        Code::Rule(rule) => finding.rule == rule,
        Code::Category(category) => finding.is_error() && finding.rule.category() == Some(category),
    }
}

fn unused_finding(waiver: &Waiver, stream: &Stream, findings: &[Finding]) -> Finding {
    let code = waiver.code.name();
    if !waiver.is_required {
        return Finding::warning(
            Rule::AllowUnused,
            format!("`{code}` is allowed, but does not occur"),
        )
        .at(waiver.span, "not needed");
    }
    let Some((id, span)) = &waiver.at else {
        return Finding::error(
            Rule::RejectUnmet,
            format!("`{code}` should occur, but does not"),
        )
        .at(waiver.span, "not found")
        .about(code, "");
    };
    let elsewhere = findings
        .iter()
        .filter(|finding| names(waiver.code, finding))
        .filter_map(|finding| finding.event.as_deref());
    let elsewhere = code_list(elsewhere.take(5), "and");
    let mut finding = match stream.event(id) {
        Some(_) => Finding::error(
            Rule::RejectUnmet,
            format!("`{code}` should occur at {}, but does not", quote(id)),
        ),
        None => stream.unknown_event(id),
    };
    finding
        .notes
        .extend((!elsewhere.is_empty()).then(|| format!("It occurs at {elsewhere}.")));
    finding
        .at(*span, "not found here")
        .about(format!("{code} at {id}"), elsewhere)
}
