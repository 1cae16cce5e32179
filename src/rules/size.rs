//! Large output belongs behind a ref.

use crate::{
    finding::{Finding, Flaw, Rule, Severity},
    model::{Body, Event},
    protocol::lime,
};

/// In UTF-16 units, as JavaScript counts.
const LIMIT: usize = 32_000;
/// Written out again, JSON is at most this many times as long: `1e20` has 21 digits.
const MAX_GROWTH: usize = 6;

pub(crate) fn check(event: &Event, severity: Severity, findings: &mut Vec<Finding>) {
    // The arguments of a call and the output of a command may have been joined from many records.
    let is_joined = matches!(&event.body, Body::Call(change) if change.facts.input.is_some())
        || matches!(event.body, Body::Work(_));
    if event.record().text().len() * MAX_GROWTH <= LIMIT && !is_joined {
        return;
    }
    let length_of = |text: &str| text.encode_utf16().count();
    let detail = event.details.detail.as_deref().unwrap_or_default();
    for (key, rule, length) in [
        ("title", Rule::TextTooLarge, length_of(event.title())),
        ("detail", Rule::TextTooLarge, length_of(detail)),
        (
            "payload",
            Rule::PayloadTooLarge,
            lime::payload_length(event),
        ),
    ] {
        if length > LIMIT {
            let what = if event.is_translated() {
                "content".into()
            } else {
                format!("`{key}`")
            };
            let message = format!(
                "the {what} of {} is {length} UTF-16 units long; the limit is {LIMIT}",
                event.word()
            );
            let finding = Finding::new(severity, rule, message)
                .of_event(&event.id)
                .with_flaws([Flaw::new(".len", length).wanting(LIMIT)]);
            findings.push(finding.at(event.span_of_member(key), "sent inline"));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::LIMIT;
    use crate::rules::check;

    #[test]
    fn length_is_counted_in_utf_16_units() {
        let event = |text: &str, times| format!(r#"run.status "detail": "{}""#, text.repeat(times));
        check(&[&event("潮", LIMIT)], &[]);
        check(&[&event("🚆", LIMIT / 2 + 1)], &["text_too_large at e1"]);
    }
}
