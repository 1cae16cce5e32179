//! `allow`, `reject` and `expected.diagnostics`: findings that were foreseen.

use crate::{
    finding::{Code, Finding, Found, Rule, Severity, Subject},
    runner::{check::stream::Stream, work::job::Job},
    spec::Waiver,
    text::{code_list, quote},
};

/// How many of the other events at which a rejected code occurs are named.
const MAX_OTHER_EVENTS: usize = 5;

/// Marks what the waivers foresee as expected, and adds a finding for each waiver that foresaw nothing.
pub(crate) fn apply(job: &Job, stream: &Stream, findings: &mut Vec<Finding>) {
    let of_spec = job.plan().map_or(&[][..], |plan| &plan.waivers);
    let of_fixture = of_fixture(stream);
    let waivers: Vec<_> = of_spec.iter().chain(&of_fixture).collect();

    // This comes first: a category covers only errors, and a waived finding is no longer one.
    let mut unused = Vec::new();
    for waiver in &waivers {
        if !findings.iter().any(|finding| covers(waiver, finding)) {
            unused.push(unused_finding(waiver, stream, findings));
        }
    }
    for finding in findings.iter_mut() {
        if waivers.iter().any(|waiver| covers(waiver, finding)) {
            finding.severity = Severity::Expected;
        }
    }
    // In a stream that could not be read, a finding's absence proves nothing.
    let is_unreadable = stream.fixture.is_broken && findings.iter().any(Finding::is_error);
    if !is_unreadable {
        findings.append(&mut unused);
    }
}

/// The entries of the fixture's `expected.diagnostics` that name a finding. Each must occur.
fn of_fixture(stream: &Stream) -> Vec<Waiver> {
    let Some(expected) = &stream.fixture.expected else {
        return Vec::new();
    };
    let mut waivers = Vec::new();
    for entry in &expected.diagnostics {
        if let Some(code) = Code::waivable(&entry.name) {
            waivers.push(Waiver {
                code,
                is_required: true,
                at: None,
                span: entry.span,
            });
        }
    }
    waivers
}

/// Whether the finding has the waiver's code, and blames its event if it names one.
fn covers(waiver: &Waiver, finding: &Finding) -> bool {
    let is_at_event = match &waiver.at {
        Some((id, _)) => finding.event.as_ref() == Some(id),
        None => true,
    };
    is_at_event && has_code(finding, waiver.code)
}

/// A category stands only for its errors. A warning must be named by its rule.
fn has_code(finding: &Finding, code: Code) -> bool {
    match code {
        Code::Rule(rule) => finding.rule == rule,
        Code::Category(category) => finding.is_error() && finding.rule.category() == Some(category),
    }
}

/// What to report of a waiver that covers none of `findings`.
fn unused_finding(waiver: &Waiver, stream: &Stream, findings: &[Finding]) -> Finding {
    let code = waiver.code;
    if !waiver.is_required {
        let message = format!("`{}` is allowed, but does not occur", code.name());
        return Finding::warning(Rule::AllowUnused, message).at(waiver.span, "not needed");
    }
    if let Some((id, span)) = &waiver.at {
        return not_at_event(code, id, stream, findings).at(*span, "not found here");
    }
    let message = format!("`{}` should occur, but does not", code.name());
    Finding::error(Rule::RejectUnmet, message)
        .at(waiver.span, "not found")
        .keyed(Subject::Rejection { code, at: None }, Found::default())
}

/// For a `reject` whose code does not occur at the event that it names.
fn not_at_event(code: Code, id: &str, stream: &Stream, findings: &[Finding]) -> Finding {
    let mut finding = if stream.event(id).is_some() {
        let name = code.name();
        let message = format!("`{name}` should occur at {}, but does not", quote(id));
        Finding::error(Rule::RejectUnmet, message)
    } else {
        stream.unknown_event(id)
    };
    let other_events = findings
        .iter()
        .filter(|other| has_code(other, code))
        .filter_map(|other| other.event.as_deref());
    let elsewhere = code_list(other_events.take(MAX_OTHER_EVENTS), "and");
    if !elsewhere.is_empty() {
        finding.notes.push(format!("It occurs at {elsewhere}."));
    }
    let at = Some(id.into());
    finding.keyed(Subject::Rejection { code, at }, Found::new(elsewhere))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_category_stands_for_errors_and_a_rule_for_warnings_too() {
        for (name, severity, expected) in [
            ("payload_too_large", Severity::Error, true),
            ("payload_too_large", Severity::Warning, true),
            ("text_too_large", Severity::Error, false),
            ("large_payload_inline", Severity::Error, true),
            ("large_payload_inline", Severity::Warning, false),
            ("schema_mismatch", Severity::Error, false),
        ] {
            let finding = Finding::new(severity, Rule::PayloadTooLarge, "");
            let code = Code::named(name).unwrap();
            assert_eq!(has_code(&finding, code), expected, "{name} {severity:?}");
        }
    }
}
