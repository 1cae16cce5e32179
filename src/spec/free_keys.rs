//! Keys that the compiler cannot check, such as those below `payload`, held against those of the stream.

use foldhash::HashSet;

use super::{
    plan::{Check, When},
    term::{PathStepKind, TermKind, TestKind},
};
use crate::{
    finding::{Finding, Rule, Severity},
    json::Value,
    text::{Span, fold_spelling, one_typo_from},
    view::Frame,
};

/// A key that an assertion reads.
struct FreeKey<'c> {
    name: &'c str,
    span: Span,
    check: &'c Check,
    /// The assertion only asks whether it is there.
    is_presence_test: bool,
}

/// A finding for each key that the data lacks, although it has one that is spelt nearly the same.
/// `end` is the frame at the end of the stream.
pub(crate) fn misspelt_keys(checks: &[&Check], end: &dyn Frame) -> Vec<Finding> {
    let keys: Vec<_> = checks.iter().flat_map(|check| free_keys(check)).collect();
    let mut unseen: HashSet<_> = keys.iter().map(|key| key.name).collect();
    if unseen.is_empty() {
        return Vec::new();
    }
    let mut seen = HashSet::default();
    for value in free_values(end) {
        add_keys(&value, &mut seen);
        unseen.retain(|name| !seen.contains(*name));
        if unseen.is_empty() {
            return Vec::new();
        }
    }
    let mut seen: Vec<_> = seen.iter().map(String::as_str).collect();
    // A spec that names both spellings means both.
    let named: HashSet<_> = keys.iter().map(|key| key.name).collect();
    seen.retain(|name| !named.contains(name));

    let mut reported = HashSet::default();
    let mut findings = Vec::new();
    for key in keys.iter().filter(|key| unseen.contains(key.name)) {
        if reported.insert(key.span)
            && let Some(meant) = one_typo_from(key.name, &seen)
        {
            findings.push(key.misspelt(meant));
        }
    }
    findings
}

/// None for a check that reads a click or a page, whose keys do not come from the stream.
fn free_keys(check: &Check) -> Vec<FreeKey<'_>> {
    if check.is_about_page() || check.assertion.clicks() {
        return Vec::new();
    }
    let mut terms = check.assertion.terms();
    if let When::AfterEach(trigger) = &check.when {
        trigger.condition.gather(&mut terms);
    }
    let mut presence_tests = HashSet::default();
    for term in &terms {
        if let TermKind::Test(subject, test) = &term.kind
            && matches!(test.kind, TestKind::Exists)
        {
            presence_tests.insert(subject.resolved().span);
        }
    }
    let mut keys = Vec::new();
    for term in terms {
        if let TermKind::Test(subject, test) = &term.kind
            && subject.ty.has_free_keys()
            && let Some(TermKind::Object(members)) = test.operand().map(|it| &it.resolved().kind)
        {
            let bare = members.iter().filter(|it| !it.is_key_quoted);
            keys.extend(bare.map(|member| FreeKey {
                name: &member.key,
                span: member.key_span,
                check,
                is_presence_test: false,
            }));
        }
        let TermKind::Path(_, steps) = &term.kind else {
            continue;
        };
        for step in steps {
            if let (PathStepKind::Field(name), Some(span)) = (&step.kind, step.free_key) {
                keys.push(FreeKey {
                    name,
                    span,
                    check,
                    is_presence_test: presence_tests.contains(&term.span),
                });
            }
        }
    }
    keys
}

/// The values in which any key is allowed.
fn free_values(frame: &dyn Frame) -> impl Iterator<Item = Value<'_>> {
    let state = frame.state();
    let of_state = ["ephemeralUi", "toolCalls.byFamily"].map(|path| state.at(path));
    let refs = state.items("artifacts").chain(state.items("evidence"));
    let events = frame.events().into_list().into_iter();
    let payloads = events.flat_map(|it| it.iter()).map(|it| it.get("payload"));
    let values = payloads.chain(refs.map(|it| it.get("metadata")));
    values.chain(of_state).flatten()
}

fn add_keys(value: &Value, keys: &mut HashSet<String>) {
    if let Value::List(items) = value {
        for item in items.iter() {
            add_keys(&item, keys);
        }
    }
    for (key, member) in value.entries() {
        add_keys(&member, keys);
        if !keys.contains(&*key) {
            keys.insert(key.into());
        }
    }
}

impl FreeKey<'_> {
    /// It is an error only if the two have the same letters. `text` and `next` may be two real keys.
    fn misspelt(&self, meant: &str) -> Finding {
        let letters = |word| {
            let mut letters: Vec<_> = fold_spelling(word).chars().collect();
            letters.sort_unstable();
            letters
        };
        let severity = if letters(self.name) == letters(meant) && !self.is_presence_test {
            Severity::Error
        } else {
            Severity::Warning
        };
        let name = self.name;
        let message = format!("the stream has no key `{name}`, but it has `{meant}`");
        let mut finding = Finding::new(severity, Rule::UnknownKey, message)
            .at(self.span, "never there")
            .note(format!("If you do mean it, write it as `[\"{name}\"]`."))
            .suggest(Some(meant))
            .about(name, meant);
        finding.case.clone_from(&self.check.case);
        finding
    }
}
