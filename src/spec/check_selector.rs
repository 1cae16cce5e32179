//! Selectors and attribute names, checked against the DOM contract.

use super::ast::Str;
use crate::{
    finding::{Finding, Rule},
    text::{Span, one_typo_from},
    view::{Selector, Word, vocabulary},
};

pub(super) fn selector(written: &Str, findings: &mut Vec<Finding>) -> Option<Selector> {
    // With escapes, a place in the value is no place in the spec.
    let inside =
        Some(&written.text[1..written.text.len() - 1]).filter(|inside| *inside == written.value);
    let selector = Selector::parse(&written.value).map_err(|error| {
        let finding = Finding::error(
            Rule::InvalidSelector,
            format!("invalid selector: {}", error.problem),
        );
        let fix = error
            .fix
            .map(|fix| serde_json::Value::from(fix).to_string());
        findings.push(
            finding
                .at(Span::of(written.text), "this selector")
                .suggest(fix.as_deref()),
        );
    });
    let selector = selector.ok()?;
    for (word, range) in selector.words() {
        let (found, meant) = match word {
            Word::Class(class) => (class, one_typo_from(class, &vocabulary().classes)),
            Word::Attribute(name, value) => match (vocabulary().attributes.get(name), value) {
                (Some(known), Some(value)) => (value, one_typo_from(value, known)),
                _ => (name, attribute_typo(name)),
            },
        };
        let place = inside.and_then(|inside| {
            inside.get(Span::of(found).range_in(&selector.text).unwrap_or(range))
        });
        findings.extend(meant.map(|meant| typo(found, meant, place, written)));
    }
    Some(selector)
}

pub(super) fn attribute_name(written: &Str, findings: &mut Vec<Finding>) {
    let place = written
        .text
        .get(1..=written.value.len())
        .filter(|inside| *inside == written.value);
    findings.extend(
        attribute_typo(&written.value).map(|meant| typo(&written.value, meant, place, written)),
    );
}

fn attribute_typo(name: &str) -> Option<&'static str> {
    one_typo_from(
        name,
        &vocabulary().attributes.keys().copied().collect::<Vec<_>>(),
    )
}

fn typo(found: &str, meant: &str, place: Option<&str>, written: &Str) -> Finding {
    let finding = Finding::warning(
        Rule::ProbableTypo,
        format!("`{found}` is not in the DOM contract"),
    );
    let finding = finding
        .at(Span::of(place.unwrap_or(written.text)), "probably a typo")
        .suggest(Some(meant));
    Finding {
        fix: place.map(|_| meant.into()),
        ..finding
    }
}
