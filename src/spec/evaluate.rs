//! The value of a term. `None` is *unknown*: something that it needs is missing.

use std::cmp::Ordering;

use super::{
    ast::Operator,
    plan::{PathStepKind, Root, Term, TermKind, Test, TestKind, When},
};
use crate::{
    json::{List, Value, ValueSet},
    view::Frame,
};

/// Knows what each [`Root`] stands for.
pub(super) struct Evaluator<'v> {
    frame: &'v dyn Frame,
    item: Option<Value<'v>>,
    /// What a click led to: the `args` of a callback, or a `request`.
    effect: Option<&'v serde_json::Value>,
    /// Only inside `always` does `all` hold of an empty list: every list starts out empty.
    pub all_accepts_empty: bool,
}

impl<'v> Evaluator<'v> {
    pub(super) fn new(frame: &'v dyn Frame, when: &When) -> Self {
        Self {
            frame,
            item: None,
            effect: None,
            all_accepts_empty: matches!(when, When::Always),
        }
    }

    pub(super) fn with_item(&self, item: Value<'v>) -> Self {
        Self {
            item: Some(item),
            ..*self
        }
    }

    pub(super) fn with_effect(self, effect: &'v serde_json::Value) -> Self {
        Self {
            effect: Some(effect),
            ..self
        }
    }

    /// The value of a condition. Anything but a boolean is unknown.
    pub(super) fn truth(&self, term: &'v Term) -> Option<bool> {
        match self.value(term)? {
            Value::Bool(truth) => Some(truth),
            _ => None,
        }
    }

    pub(super) fn value(&self, term: &'v Term) -> Option<Value<'v>> {
        match &term.kind {
            TermKind::Literal(value) => Some(value.into()),
            TermKind::Number(number) => Some(number.clone().into()),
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
            TermKind::Root(Root::Arguments | Root::Request) => self.effect.map(Value::from),
            TermKind::Root(Root::Page) => Some(self.frame.page()?.facts().into()),
            TermKind::Root(Root::Requests) => Some(self.frame.page()?.requests().into()),
            TermKind::Path(start, steps) => {
                let mut value = self.value(start)?;
                for step in steps {
                    value = self.step(value, &step.kind)?;
                }
                Some(value)
            }
            TermKind::Test(subject, test) => {
                let subject = self.value(subject);
                self.test(subject.as_ref(), test).map(Value::Bool)
            }
            TermKind::Not(inner) => Some(Value::Bool(!self.truth(inner)?)),
            TermKind::And(terms) => and(terms.iter().map(|term| self.truth(term))).map(Value::Bool),
            TermKind::Or(terms) => or(terms.iter().map(|term| self.truth(term))).map(Value::Bool),
        }
    }

    /// Where one step of a path leads from `value`.
    pub(super) fn step(&self, value: Value<'v>, step: &'v PathStepKind) -> Option<Value<'v>> {
        match (step, value) {
            (PathStepKind::Field(name), value) => value.get(name),
            (_, Value::List(list)) => self.step_in_list(&list, step),
            (PathStepKind::Len, Value::String(text)) => Some(text.chars().count().into()),
            (PathStepKind::Len, Value::Object(object)) => Some(object.entries().len().into()),
            (PathStepKind::Occurrences(part), Value::String(text)) => {
                let part = self.value(part)?.into_string()?;
                if part.is_empty() {
                    return None;
                }
                Some(text.matches(&*part).count().into())
            }
            _ => None,
        }
    }

    /// Whether a test holds of `subject`, which is `None` if it is missing.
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

    /// The value of `term` for each item, with `null` for what is unknown.
    pub(super) fn map(&self, list: &List<'v>, term: &'v Term) -> Value<'v> {
        list.iter()
            .map(|item| self.with_item(item).value(term).unwrap_or(Value::Null))
            .collect()
    }

    fn step_in_list(&self, list: &List<'v>, step: &'v PathStepKind) -> Option<Value<'v>> {
        let truth = |item: Value<'v>, condition| self.with_item(item).truth(condition);
        Some(match step {
            PathStepKind::Field(_) => return None,
            PathStepKind::Len => list.len().into(),
            PathStepKind::Index(index) => list.get(position(*index, list.len())?)?,
            PathStepKind::Distinct => first_repeat(list).is_none().into(),
            PathStepKind::Where(condition) => list
                .iter()
                .filter(|item| truth(item.clone(), condition) == Some(true))
                .collect(),
            PathStepKind::Map(term) => self.map(list, term),
            PathStepKind::Any(condition) => list
                .iter()
                .any(|item| truth(item, condition) == Some(true))
                .into(),
            PathStepKind::All(_) if list.len() == 0 && !self.all_accepts_empty => return None,
            PathStepKind::All(condition) => {
                and(list.iter().map(|item| truth(item, condition)))?.into()
            }
            PathStepKind::Join(joint) => join(list, &self.value(joint)?.into_string()?)?.into(),
            PathStepKind::Occurrences(wanted) => {
                let wanted = self.value(wanted)?;
                let equal = list.iter().filter(|item| item.is_exactly(&wanted));
                equal.count().into()
            }
        })
    }
}

/// Whether `whole` has each key of `part` with the same value, at any depth.
pub(super) fn is_subset(part: &Value, whole: &Value) -> bool {
    let (Value::Object(part), Value::Object(whole)) = (part, whole) else {
        return part.is_exactly(whole);
    };
    part.entries().iter().all(|(key, wanted)| {
        whole
            .get(key)
            .is_some_and(|found| is_subset(wanted, &found))
    })
}

/// An index counted from the start. `None` if it lies before the start.
pub(super) fn position(index: i64, length: usize) -> Option<usize> {
    let from_start = if index < 0 {
        index + length as i64
    } else {
        index
    };
    usize::try_from(from_start).ok()
}

/// The index of the first item that equals an earlier one.
pub(super) fn first_repeat(list: &List) -> Option<usize> {
    let mut seen = ValueSet::default();
    list.iter().position(|item| !seen.insert(item))
}

/// Three-valued `and`: one false answer settles it, and an unknown one leaves it open.
fn and(answers: impl Iterator<Item = Option<bool>>) -> Option<bool> {
    let mut result = Some(true);
    for answer in answers {
        match answer {
            Some(true) => {}
            Some(false) => return Some(false),
            None => result = None,
        }
    }
    result
}

/// Three-valued `or`, by De Morgan's law.
fn or(answers: impl Iterator<Item = Option<bool>>) -> Option<bool> {
    let none_holds = and(answers.map(|answer| Some(!answer?)))?;
    Some(!none_holds)
}

/// `None` if an item is neither a string nor a number.
fn join(list: &List, joint: &str) -> Option<String> {
    let mut texts = Vec::new();
    for item in list.iter() {
        texts.push(match item {
            Value::Number(_) => item.to_string().into(),
            _ => item.into_string()?,
        });
    }
    Some(texts.join(joint))
}

fn apply(operator: Operator, left: &Value, right: &Value) -> Option<bool> {
    match (operator, left, right) {
        (Operator::Equal, ..) => Some(left.is_exactly(right)),
        (Operator::Less, ..) => order(left, right).map(Ordering::is_lt),
        (Operator::AtMost, ..) => order(left, right).map(Ordering::is_le),
        (Operator::Greater, ..) => order(left, right).map(Ordering::is_gt),
        (Operator::AtLeast, ..) => order(left, right).map(Ordering::is_ge),
        (Operator::Contains, Value::String(text), Value::String(part)) => {
            Some(text.contains(&**part))
        }
        (Operator::Contains, Value::List(list), _) => {
            Some(list.iter().any(|item| item.is_exactly(right)))
        }
        (Operator::Contains, Value::Object(_), Value::Object(_)) => Some(is_subset(right, left)),
        (Operator::StartsWith, Value::String(text), Value::String(part)) => {
            Some(text.starts_with(&**part))
        }
        (Operator::EndsWith, Value::String(text), Value::String(part)) => {
            Some(text.ends_with(&**part))
        }
        (Operator::In, _, Value::List(list)) => Some(list.iter().any(|item| item.is_exactly(left))),
        _ => None,
    }
}

fn order(left: &Value, right: &Value) -> Option<Ordering> {
    match (left, right) {
        (Value::Number(left), Value::Number(right)) => left.compare(right),
        (Value::String(left), Value::String(right)) => Some(left.cmp(right)),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use crate::spec::testing::failure;

    /// A condition is unknown if both it and its negation fail.
    #[track_caller]
    fn check(condition: &str, expected: Option<bool>) {
        let data = serde_json::json!({"n": 1, "text": "渡a渡", "list": [1, 2, 2], "empty": []});
        let holds = failure(condition, &data).is_none();
        let negation_holds = failure(&format!("not ({condition})"), &data).is_none();
        assert_eq!(holds, expected == Some(true));
        assert_eq!(negation_holds, expected == Some(false));
    }

    #[test]
    fn a_decisive_answer_outweighs_an_unknown_one() {
        check("$.missing == 1", None);
        check("$.missing == 1 and true", None);
        check("$.missing == 1 and false", Some(false));
        check("$.missing == 1 or true", Some(true));
        check("$.missing == 1 or false", None);
        check("$.missing exists", Some(false));
    }

    #[test]
    fn a_value_of_the_wrong_kind_is_unknown() {
        check("$.n", None);
        check("$.text < 1", None);
        check("$.n contains 1", None);
        check("$.text == 1", Some(false));
    }

    #[test]
    fn helpers() {
        check("$.text.len == 3", Some(true));
        check("$.text.occurrences('渡') == 2", Some(true));
        check("$.text.occurrences('') == 0", None);
        check("$.list[-3] == 1", Some(true));
        check("$.list[-4] == 1", None);
        check("$.list.distinct", Some(false));
        check("$.list.where(it > 1).join('+') == '2+2'", Some(true));
        check("$.list.map(x) == [null, null, null]", Some(true));
        check("$.empty.all(true)", None);
        check("$.empty.any(true)", Some(false));
    }
}
