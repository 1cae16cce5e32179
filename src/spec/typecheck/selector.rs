//! Selectors and attribute names, checked against the DOM contract.

use std::ops::Range;

use super::Checker;
use crate::{
    finding::{Finding, Rule},
    spec::{ast::Str, plan::Locator},
    text::{one_typo_from, range_within},
    view::{Selector, Word, vocabulary},
};

impl Checker<'_> {
    /// `None` if it is not valid CSS. A near miss of a contract's word is only a warning.
    pub(super) fn selector(&mut self, written: &Str) -> Option<Locator> {
        let selector = match Selector::parse(&written.value) {
            Ok(selector) => selector,
            Err(error) => {
                let message = format!("invalid selector: {}", error.problem);
                let fix = error
                    .fix
                    .map(|fix| serde_json::Value::from(fix).to_string());
                let finding = Finding::error(Rule::InvalidSelector, message)
                    .at(written.span, "this selector")
                    .suggest(fix.as_deref());
                self.findings.push(finding);
                return None;
            }
        };
        for (word, range) in selector.words() {
            let (found, meant) = match word {
                Word::Class(class) => (class, one_typo_from(class, &vocabulary().classes)),
                Word::Attribute(name, value) => match (vocabulary().attributes.get(name), value) {
                    (Some(known), Some(value)) => (value, one_typo_from(value, known)),
                    _ => (name, attribute_meant_by(name)),
                },
            };
            if let Some(meant) = meant {
                let range = range_within(&selector.text, found).unwrap_or(range);
                self.typo(written, range, meant);
            }
        }
        Some(Locator {
            selector,
            span: written.span,
        })
    }

    /// The string after `attr`.
    pub(super) fn attribute_name(&mut self, written: &Str) {
        if let Some(meant) = attribute_meant_by(&written.value) {
            self.typo(written, 0..written.value.len(), meant);
        }
    }

    /// Warns of the word at `range` in a string's value.
    fn typo(&mut self, written: &Str, range: Range<usize>, meant: &str) {
        let found = &written.value[range.clone()];
        let message = format!("`{found}` is not in the DOM contract");
        let mut finding = Finding::warning(Rule::ProbableTypo, message).suggest(Some(meant));
        let inside_quotes = &written.text[1..written.text.len() - 1];
        let span = if inside_quotes == written.value {
            self.source.span_of(&inside_quotes[range])
        } else {
            // With escapes, a place in the value is no place in the spec.
            finding.fix = None;
            written.span
        };
        self.dom_typos.push(finding.at(span, "probably a typo"));
    }
}

fn attribute_meant_by(name: &str) -> Option<&'static str> {
    let known: Vec<_> = vocabulary().attributes.keys().copied().collect();
    one_typo_from(name, &known)
}
