//! The value of a term. `None` is *unknown*: something that it needs is missing.

use std::cmp::Ordering;

use super::{
    ast::Operator,
    plan::{Root, StepKind, Term, TermKind, Test, TestKind},
};
use crate::{
    json::{List, Value},
    view::Frame,
};

#[derive(Clone)]
pub(super) struct Scope<'v> {
    pub frame: &'v dyn Frame,
    pub item: Option<Value<'v>>,
    pub arguments: Option<&'v serde_json::Value>,
    /// Inside `always`, `all` holds of an empty list: every list starts out empty.
    pub is_always: bool,
}

impl<'v> Scope<'v> {
    pub(super) fn with_item(&self, item: Value<'v>) -> Self {
        Self {
            item: Some(item),
            ..*self
        }
    }

    pub(super) fn truth(&self, term: &'v Term) -> Option<bool> {
        match self.value(term)? {
            Value::Bool(truth) => Some(truth),
            _ => None,
        }
    }

    pub(super) fn value(&self, term: &'v Term) -> Option<Value<'v>> {
        match &term.kind {
            TermKind::Literal(value) => Some(value.into()),
            TermKind::List(items) => items.iter().map(|item| self.value(item)).collect(),
            TermKind::Object(members) => {
                let entries = members
                    .iter()
                    .map(|(key, value)| Some((key.into(), self.value(value)?)));
                entries.collect::<Option<_>>().map(Value::from_entries)
            }
            TermKind::Root(Root::State) => Some(self.frame.state()),
            TermKind::Root(Root::Events) => Some(self.frame.events()),
            TermKind::Root(Root::Item) => self.item.clone(),
            TermKind::Root(Root::Arguments) => self.arguments.map(Value::from),
            TermKind::Path(start, steps) => {
                steps.iter().try_fold(self.value(start)?, |value, step| {
                    self.step(value, &step.kind)
                })
            }
            TermKind::Test(subject, test) => self
                .test(self.value(subject).as_ref(), test)
                .map(Value::Bool),
            TermKind::Not(inner) => Some(Value::Bool(!self.truth(inner)?)),
            TermKind::And(all) => {
                decide(all.iter().map(|term| self.truth(term)), false).map(Value::Bool)
            }
            TermKind::Or(all) => {
                decide(all.iter().map(|term| self.truth(term)), true).map(Value::Bool)
            }
        }
    }

    pub(super) fn step(&self, value: Value<'v>, step: &'v StepKind) -> Option<Value<'v>> {
        let holds = |item: Value<'v>, condition| self.with_item(item).truth(condition);
        Some(match (step, value) {
            (StepKind::Field(name), value) => value.get(name)?,
            (StepKind::Len, Value::String(text)) => text.chars().count().into(),
            (StepKind::Len, Value::Object(object)) => object.entries().len().into(),
            (StepKind::Occurrences(part), Value::String(text)) => text
                .matches(
                    &*self
                        .value(part)?
                        .into_string()
                        .filter(|part| !part.is_empty())?,
                )
                .count()
                .into(),
            (StepKind::Len, Value::List(list)) => list.len().into(),
            (StepKind::Index(index), Value::List(list)) => list.get(position(*index, &list)?)?,
            (StepKind::Distinct, Value::List(list)) => first_repeat(&list).is_none().into(),
            (StepKind::Where(condition), Value::List(list)) => list
                .iter()
                .filter(|item| holds(item.clone(), condition) == Some(true))
                .collect(),
            (StepKind::Map(term), Value::List(list)) => list
                .iter()
                .map(|item| self.with_item(item).value(term).unwrap_or(Value::Null))
                .collect(),
            (StepKind::Any(condition), Value::List(list)) => list
                .iter()
                .any(|item| holds(item, condition) == Some(true))
                .into(),
            (StepKind::All(condition), Value::List(list)) if list.len() > 0 || self.is_always => {
                decide(list.iter().map(|item| holds(item, condition)), false)?.into()
            }
            (StepKind::Join(joint), Value::List(list)) => {
                let text = |item: Value<'v>| {
                    if let Value::Number(_) = item {
                        Some(item.to_string().into())
                    } else {
                        item.into_string()
                    }
                };
                list.iter()
                    .map(text)
                    .collect::<Option<Vec<_>>>()?
                    .join(&self.value(joint)?.into_string()?)
                    .into()
            }
            (StepKind::Occurrences(wanted), Value::List(list)) => {
                let wanted = self.value(wanted)?;
                list.iter()
                    .filter(|item| item.equals(&wanted))
                    .count()
                    .into()
            }
            _ => return None,
        })
    }

    pub(super) fn test(&self, subject: Option<&Value>, test: &'v Test) -> Option<bool> {
        let holds = match (&test.kind, subject) {
            (TestKind::Exists, subject) => subject.is_some(),
            (TestKind::Matches(regex, _), Some(Value::String(text))) => regex.is_match(text),
            (TestKind::Binary(operator, operand), Some(subject)) => {
                apply(*operator, subject, &self.value(operand)?)?
            }
            _ => return None,
        };
        Some(holds != test.is_negated)
    }
}

/// Three-valued `and` and `or`: one `decisive` answer settles it, and an unknown one leaves it open.
fn decide(answers: impl Iterator<Item = Option<bool>>, decisive: bool) -> Option<bool> {
    let mut otherwise = Some(!decisive);
    for answer in answers {
        match answer {
            Some(answer) if answer == decisive => return Some(decisive),
            Some(_) => {}
            None => otherwise = None,
        }
    }
    otherwise
}

fn apply(operator: Operator, left: &Value, right: &Value) -> Option<bool> {
    let order = || match (left, right) {
        (Value::Number(left), Value::Number(right)) => left.partial_cmp(right),
        (Value::String(left), Value::String(right)) => Some(left.cmp(right)),
        _ => None,
    };
    match (operator, left, right) {
        (Operator::Equal, ..) => Some(left.equals(right)),
        (Operator::Less, ..) => order().map(Ordering::is_lt),
        (Operator::AtMost, ..) => order().map(Ordering::is_le),
        (Operator::Greater, ..) => order().map(Ordering::is_gt),
        (Operator::AtLeast, ..) => order().map(Ordering::is_ge),
        (Operator::Contains, Value::String(text), Value::String(part)) => {
            Some(text.contains(&**part))
        }
        (Operator::Contains, Value::List(list), _) => {
            Some(list.iter().any(|item| item.equals(right)))
        }
        (Operator::Contains, Value::Object(_), Value::Object(_)) => Some(is_subset(right, left)),
        (Operator::StartsWith, Value::String(text), Value::String(part)) => {
            Some(text.starts_with(&**part))
        }
        (Operator::EndsWith, Value::String(text), Value::String(part)) => {
            Some(text.ends_with(&**part))
        }
        (Operator::In, _, Value::List(list)) => Some(list.iter().any(|item| item.equals(left))),
        _ => None,
    }
}

pub(super) fn is_subset(part: &Value, whole: &Value) -> bool {
    match (part, whole) {
        (Value::Object(part), Value::Object(whole)) => {
            part.entries().iter().all(|(key, wanted)| {
                whole
                    .get(key)
                    .is_some_and(|found| is_subset(wanted, &found))
            })
        }
        _ => part.equals(whole),
    }
}

pub(super) fn position(index: i64, list: &List) -> Option<usize> {
    usize::try_from(if index < 0 {
        index + list.len() as i64
    } else {
        index
    })
    .ok()
}

pub(super) fn first_repeat(list: &List) -> Option<usize> {
    let mut seen = foldhash::HashSet::default();
    list.iter().position(|item| !seen.insert(item.canonical()))
}
