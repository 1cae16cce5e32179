//! Selectors and attribute names, checked against the DOM contract.

use std::ops::Range;

use super::{Checker, as_code, fit::impossible_value};
use crate::{
    finding::{Finding, Rule},
    spec::{ast::Str, term::Locator, types::Ty},
    text::{Span, one_typo_from, range_within},
    view::{Selector, Word, vocabulary},
};

impl Checker<'_> {
    /// `None` if it is not valid CSS. A near miss of a contract's word is only a warning.
    pub(in crate::spec) fn selector(&mut self, written: &Str) -> Option<Locator> {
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
            let place_of = |found| range_within(&selector.text, found).unwrap_or(range.clone());
            let (found, meant) = match word {
                Word::Class(class) => (class, one_typo_from(class, &vocabulary().classes)),
                Word::Attribute(name, Some(value))
                    if let Some(values) = vocabulary().attributes.get(name) =>
                {
                    let meant = one_typo_from(value, &values.usual);
                    if meant.is_none() && !values.is_open && !values.usual.contains(&value) {
                        let span = self
                            .span_in(written, place_of(value))
                            .unwrap_or(written.span);
                        let finding = impossible_value(&as_code(name), value, &values.usual, span);
                        self.dom_typos.push(finding);
                    }
                    (value, meant)
                }
                Word::Attribute(name, _) => (name, attribute_meant_by(name)),
            };
            if let Some(meant) = meant {
                self.typo(written, place_of(found), meant);
            }
        }
        Some(Locator {
            selector,
            span: written.span,
        })
    }

    /// The type of the attribute that the string after `attr` names.
    pub(super) fn attribute_type(&mut self, name: &Str) -> Ty {
        if let Some(meant) = attribute_meant_by(&name.value) {
            self.typo(name, 0..name.value.len(), meant);
        }
        let values = vocabulary().attributes.get(name.value.as_str());
        values.map_or(Ty::STRING, Ty::Attribute)
    }

    /// Warns of the word at `range` in a string's value.
    fn typo(&mut self, written: &Str, range: Range<usize>, meant: &str) {
        let found = &written.value[range.clone()];
        let message = format!("`{found}` is not in the DOM contract");
        let mut finding = Finding::warning(Rule::ProbableTypo, message).suggest(Some(meant));
        let span = self.span_in(written, range);
        if span.is_none() {
            finding.fix = None;
        }
        self.dom_typos
            .push(finding.at(span.unwrap_or(written.span), "probably a typo"));
    }

    /// `None` if the string has escapes, so that a place in its value is no place in the spec.
    fn span_in(&self, written: &Str, range: Range<usize>) -> Option<Span> {
        let inside_quotes = &written.text[1..written.text.len() - 1];
        (inside_quotes == written.value).then(|| self.source.span_of(&inside_quotes[range]))
    }
}

fn attribute_meant_by(name: &str) -> Option<&'static str> {
    let known: Vec<_> = vocabulary().attributes.keys().copied().collect();
    one_typo_from(name, &known)
}
