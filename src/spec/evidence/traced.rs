//! Follows a path, to learn which event gave its value or why it has none.

use std::collections::BTreeSet;

use super::{Evidence, as_code};
use crate::{
    finding::Flaw,
    json::{List, Mismatch, Step, Value},
    projection::origin,
    spec::{
        element,
        evaluate::{Evaluator, position},
        term::{PathStep, PathStepKind, Term, TermKind},
    },
    text::{Span, clip, code_list, count, did_you_mean},
    view::NodeId,
};

/// The most keys that are listed for an object which lacks a field.
const MAX_KEYS: usize = 30;

/// A value that is tested, with what is known of where it came from.
pub(in crate::spec) struct Traced<'v> {
    /// What a message calls it.
    pub(super) name: String,
    span: Span,
    pub(super) value: Option<Value<'v>>,
    pub(super) event: Option<String>,
    pub(super) element: Option<NodeId>,
    /// The items of the state that a list of values was made from.
    items: Option<List<'v>>,
    absence: Option<Absence>,
}

/// Why a path has no value, and what to try.
struct Absence {
    reason: Option<String>,
    help: Option<String>,
}

impl<'v> Evaluator<'v> {
    pub(super) fn trace(&self, term: &'v Term) -> Traced<'v> {
        let traced = match &term.kind {
            TermKind::Path(start, steps) => self.trace_path(term, start, steps),
            TermKind::Named(definition) => self.trace(&definition.term),
            TermKind::ToNumber(inner) => self.trace_number(term, [&**inner]),
            TermKind::Sum(operands) => self.trace_number(term, operands.iter().map(|(_, it)| it)),
            _ => {
                let mut traced = Traced::new(String::new(), term.span, self.value(term));
                traced.items = traced.list();
                traced
            }
        };
        Traced {
            name: as_code(&term.text),
            span: term.span,
            ..traced
        }
    }

    /// A number that is made from others comes from where they do, and is unknown if one is no number.
    fn trace_number(
        &self,
        term: &'v Term,
        operands: impl IntoIterator<Item = &'v Term>,
    ) -> Traced<'v> {
        let mut traced = Traced::new(String::new(), term.span, self.value(term));
        for operand in operands {
            let operand = self.trace(operand);
            traced.event = traced.event.or(operand.event);
            traced.element = traced.element.or(operand.element);
            let absence = match operand.value {
                Some(Value::Number(_)) => None,
                Some(other) => Some(Absence {
                    reason: Some(format!("{} is no number", other.preview())),
                    help: None,
                }),
                None => operand.absence,
            };
            traced.absence = traced.absence.or(absence);
        }
        traced
    }

    /// Walks the first `steps` of a path, noting the event behind each value on the way.
    pub(super) fn trace_path(
        &self,
        path: &Term,
        start: &'v Term,
        steps: &'v [PathStep],
    ) -> Traced<'v> {
        let mut traced = Traced {
            span: path.span,
            ..self.trace(start)
        };
        for step in steps {
            let Some(owner) = traced.value.take() else {
                break;
            };
            let name = as_code(&path.text[..step.end]);
            traced.blame_step(&owner, &step.kind);
            traced.value = self.step(owner.clone(), &step.kind);
            if traced.value.is_none() {
                // A bare name is a step from a root that has no text of its own.
                let owner_name = if name == traced.name {
                    "it"
                } else {
                    &traced.name
                };
                traced.absence = Some(Absence::of(owner_name, &owner, &step.kind));
            }
            // The values that `map` gives are still blamed on the items that they were made from.
            if !matches!(step.kind, PathStepKind::Map(_)) {
                traced.items = traced.list();
            }
            traced.name = name;
        }
        if let Some(value) = &traced.value {
            traced.element = element::node_of(value).or(traced.element);
        }
        traced
    }
}

impl<'v> Traced<'v> {
    pub(in crate::spec) fn new(name: String, span: Span, value: Option<Value<'v>>) -> Self {
        Self {
            name,
            span,
            value,
            event: None,
            element: None,
            items: None,
            absence: None,
        }
    }

    /// "expected `name` {expected}, found {found}".
    pub(super) fn evidence(&self, expected: &str, found: &str) -> Evidence {
        Evidence {
            accepted: None,
            message: format!("expected {} {expected}, found {found}", self.name),
            span: self.span,
            label: format!("found {}", clip(found, 60)),
            found: match &self.value {
                Some(value) => value.canonical(),
                None => "nothing".into(),
            },
            flaws: self.flaws(),
            event: self.event.clone(),
            element: self.element,
            help: None,
        }
    }

    /// A short list of plain values has a flaw for each. Of any other list, the length is kept.
    fn flaws(&self) -> Vec<Flaw> {
        let mut flaws = vec![Flaw::new("", Flaw::LIST)];
        let is_plain = |item: Value| !matches!(item, Value::Object(_) | Value::List(_));
        match self.list() {
            Some(list) if list.len() > Flaw::MAX_LISTED => {
                flaws.push(Flaw::at(Flaw::ANYWHERE).under("["));
            }
            Some(list) if list.iter().all(is_plain) => {
                let steps: BTreeSet<_> = list
                    .iter()
                    .map(|it| Step::to_item(&it, 0).to_string())
                    .collect();
                flaws.extend(steps.into_iter().map(Flaw::at));
            }
            Some(list) => flaws[0].found = list.len().into(),
            None => flaws[0].found = Flaw::brief(self.value.as_ref()),
        }
        flaws
    }

    /// Sets the whole value, or the lack of one, against what was expected.
    pub(super) fn against(&self, expected: &str) -> Evidence {
        match &self.value {
            Some(value) => self.evidence(expected, &value.preview()),
            None => self.missing(expected),
        }
    }

    /// Says that there is no value, and why.
    pub(super) fn missing(&self, expected: &str) -> Evidence {
        let mut evidence = self.evidence(expected, "nothing");
        if let Some(absence) = &self.absence {
            if let Some(reason) = &absence.reason {
                evidence.message += &format!(": {reason}");
            }
            evidence.help.clone_from(&absence.help);
        }
        evidence
    }

    /// Speaks only of the part of the value that differs.
    pub(super) fn differing(mut self, difference: &Mismatch) -> Evidence {
        self.blame_difference(difference);
        if !difference.path.is_empty() {
            self.name = self.name_with(&difference.path);
        }
        let expected = match difference.expected.as_str() {
            "nothing" => "not to exist".into(),
            value => format!("to be {value}"),
        };
        self.evidence(&expected, &difference.found)
    }

    pub(super) fn blame_difference(&mut self, difference: &Mismatch) {
        if let Some(index) = leading_index(&difference.path) {
            self.blame_item(index);
        }
    }

    /// The name of a part of the value, such as `[2].status`.
    pub(super) fn name_with(&self, steps: &str) -> String {
        format!("`{}{steps}`", self.name.trim_matches('`'))
    }

    pub(super) fn list(&self) -> Option<List<'v>> {
        self.value.clone()?.into_list()
    }

    /// Blames the event behind an item of the list, if there is one.
    pub(super) fn blame_item(&mut self, index: usize) {
        let Some(item) = self.items.as_ref().and_then(|items| items.get(index)) else {
            return;
        };
        if let Some(event) = origin(&item, None) {
            self.event = Some(event.into());
        }
        self.element = element::node_of(&item).or(self.element);
    }

    fn blame_step(&mut self, owner: &Value, step: &PathStepKind) {
        self.element = element::node_of(owner).or(self.element);
        match (step, owner) {
            (PathStepKind::Field(field), _) => {
                if let Some(event) = origin(owner, Some(field)) {
                    self.event = Some(event.into());
                }
            }
            (PathStepKind::Index(index), Value::List(list)) => {
                if let Some(index) = position(*index, list.len()) {
                    self.blame_item(index);
                }
            }
            // The newest item is the likeliest to have changed these.
            (PathStepKind::Len | PathStepKind::Join(_), Value::List(list)) => {
                if let Some(last) = list.len().checked_sub(1) {
                    // Of elements, all that match are shown.
                    let element = self.element;
                    self.blame_item(last);
                    self.element = element;
                }
            }
            _ => {}
        }
    }
}

impl Absence {
    /// Why `step` leads nowhere from `owner`.
    fn of(owner_name: &str, owner: &Value, step: &PathStepKind) -> Self {
        let reason = match (step, owner) {
            (PathStepKind::Field(field), Value::Object(_)) => {
                return Self::of_field(owner_name, owner, field);
            }
            (PathStepKind::Index(_), Value::List(list)) => {
                format!("{owner_name} has {}", count(list.len(), "item"))
            }
            (PathStepKind::Attribute(name), _) => format!("the element has no `{name}`"),
            _ => format!("{owner_name} is {}", owner.preview()),
        };
        Self {
            reason: Some(reason),
            help: None,
        }
    }

    fn of_field(owner_name: &str, owner: &Value, field: &str) -> Self {
        let entries = owner.entries();
        let keys: Vec<&str> = entries
            .iter()
            .take(MAX_KEYS)
            .map(|(key, _)| &**key)
            .collect();
        let mut help = did_you_mean(field, keys.iter().copied());
        if help.is_none() && !keys.is_empty() {
            help = Some(format!("It has {}.", code_list(&keys, "and")));
        }
        let reason = match owner_name {
            "it" => None,
            _ => Some(format!("{owner_name} has no `{field}`")),
        };
        Self { reason, help }
    }
}

/// The 2 of `[2].status`.
fn leading_index(path: &str) -> Option<usize> {
    let (index, _) = path.strip_prefix('[')?.split_once(']')?;
    index.parse().ok()
}
