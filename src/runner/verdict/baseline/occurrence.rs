//! The flaws of a run's errors, each under the name that the file knows it by.

use std::{borrow::Cow, sync::LazyLock};

use regex::Regex;
use serde::{Deserialize, Serialize};

use super::{Tested, stored};
use crate::{
    finding::{Category, Finding, Flaw, Subject},
    json::{self, Value},
    secret::is_secret_name,
};

/// The members that say what kind of record an object is.
const KIND_KEYS: [&str; 3] = ["type", "eventClass", "method"];

/// What failed, and where.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(super) struct Name {
    pub rule: String,
    /// The statement of the spec, or the id of the event at which the stream or the target goes wrong.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub check: String,
    /// The place of the flaw.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub at: String,
}

/// One flaw of one error.
pub(super) struct Occurrence {
    pub name: Name,
    /// Where the error is among the findings.
    pub finding: usize,
    /// Its values are hidden, but whole.
    pub flaw: Flaw,
    /// What was found, as the file has it.
    pub stored: serde_json::Value,
}

impl Occurrence {
    pub(super) fn all_in(findings: &[Finding], tested: Tested) -> Vec<Self> {
        let hide = |value: &serde_json::Value| stored::hide(value, tested.mask);
        let store = |text: &str| stored::shorten_text(&stored::hide_text(text, tested.mask));
        let mut occurrences = Vec::new();
        for (index, finding) in findings.iter().enumerate().filter(|(_, it)| it.is_error()) {
            let check = store(&check_of(finding));
            for mut flaw in flaws_of(finding, tested) {
                // The finding of a secret has already left it out.
                if names_a_secret(&flaw.place) && finding.rule.category() != Some(Category::Secret)
                {
                    let type_name = Value::from(&flaw.found).type_name();
                    flaw.found = type_name.into();
                    flaw.wanted = None;
                }
                flaw.found = hide(&flaw.found);
                flaw.wanted = flaw.wanted.as_ref().map(hide);
                let place = if tested.is_live() {
                    without_ids(&flaw.place)
                } else {
                    flaw.place.as_str().into()
                };
                occurrences.push(Self {
                    name: Name {
                        rule: finding.rule.name().into(),
                        check: check.clone(),
                        at: store(&place),
                    },
                    finding: index,
                    stored: stored::shorten(&flaw.found),
                    flaw,
                });
            }
        }
        occurrences
    }
}

fn check_of(finding: &Finding) -> String {
    match finding.key.as_ref().map(|key| &key.subject) {
        Some(subject @ (Subject::Assertion { .. } | Subject::Rejection { .. })) => {
            subject.to_string()
        }
        _ if finding.rule.is_breakdown() => finding.after.as_deref().unwrap_or_default().into(),
        Some(Subject::Named(_) | Subject::Difference { .. }) => String::new(),
        None => finding.event.clone().unwrap_or_default(),
    }
}

/// There is at least one. The flaws of a finding about the stream lie within what its label points at.
fn flaws_of(finding: &Finding, tested: Tested) -> Vec<Flaw> {
    let labelled = match finding.key {
        None if !finding.rule.is_breakdown() => labelled(finding, tested),
        _ => None,
    };
    let labelled = labelled.unwrap_or_else(|| Flaw::at(""));
    if finding.flaws.is_empty() {
        return vec![labelled];
    }
    let within = |flaw: &Flaw| flaw.clone().under(&labelled.place);
    finding.flaws.iter().map(within).collect()
}

/// The member of the stream that a finding points at, with its value. A whole record is known only
/// by its kind, since mending any other of its faults would change it.
fn labelled(finding: &Finding, tested: Tested) -> Option<Flaw> {
    let span = finding.labels.first()?.span;
    let mut sources = tested.stream?.sources.iter();
    let (source, range) = sources.find_map(|source| Some((source, source.range_of(span)?)))?;
    let key = key_at_the_end_of(source.text.get(..range.start)?);
    let text = unescaped(source.text.get(range)?);
    let value = Value::from(json::RawJson::parse(&text)?);
    if let Value::Object(_) = value {
        let kind = KIND_KEYS.iter().find_map(|key| value.string(key));
        return Some(Flaw::at(key.or(kind.as_deref())?));
    }
    let found = match finding.rule.category() {
        // These point at ids, which a server draws anew each time. The event says enough.
        Some(Category::Sequence) => serde_json::Value::Null,
        _ if tested.is_live() => value.type_name().into(),
        _ => Flaw::brief(Some(&value)),
    };
    Some(Flaw::new(key.unwrap_or_default(), found))
}

/// The `name` of a text that ends in `"name": `, even with its quotes escaped.
fn key_at_the_end_of(text: &str) -> Option<&str> {
    let key = text.trim_end().strip_suffix(':')?.trim_end();
    let (_, key) = key.strip_suffix('"')?.rsplit_once('"')?;
    Some(key.trim_end_matches('\\'))
}

/// In a HAR, a record stands inside a string.
fn unescaped(text: &str) -> Cow<'_, str> {
    let inside: Result<String, _> = serde_json::from_str(&format!("\"{text}\""));
    inside.map_or(text.into(), Cow::from)
}

/// A value under such a name is never stored, even if it is too short to be masked.
fn names_a_secret(place: &str) -> bool {
    let name = place.trim_end_matches(['"', ']']).rsplit(['.', '"']).next();
    name.is_some_and(is_secret_name)
}

/// A live agent gives its messages and calls new ids each time.
fn without_ids(place: &str) -> Cow<'_, str> {
    static ID: LazyLock<Regex> = LazyLock::new(|| crate::text::pattern(r"\[#[^\]]*\]"));
    ID.replace_all(place, "[]")
}
