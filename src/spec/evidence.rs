//! Why a condition failed: the smallest part to blame, what it found, and the event that put it there.

use super::{
    ast::Operator,
    evaluate::{Scope, first_repeat, is_subset, position},
    plan::{Step, StepKind, Term, TermKind, Test, TestKind},
};
use crate::{
    json::{Difference, List, Value, path_step},
    projection::origin,
    text::{Span, clip, code_list, collapse_space, count, did_you_mean},
};

pub(super) struct Evidence {
    pub message: String,
    pub span: Span,
    pub label: String,
    /// The whole value that was found, for a baseline.
    pub found: String,
    pub event: Option<String>,
    pub help: Option<String>,
}

/// What is tested, and how far the path to it led.
pub(super) struct Subject<'v> {
    pub name: String,
    pub span: Span,
    pub value: Option<Value<'v>>,
    pub event: Option<String>,
    /// The items of the state that a list of values was made from.
    items: Option<List<'v>>,
    /// Why there is no value, and what to try.
    absence: Option<(String, Option<String>)>,
}

impl<'v> Subject<'v> {
    pub(super) fn new(name: String, span: Span, value: Option<Value<'v>>) -> Self {
        Self {
            name,
            span,
            value,
            event: None,
            items: None,
            absence: None,
        }
    }

    fn evidence(&self, expected: &str, found: &str) -> Evidence {
        Evidence {
            message: format!("expected {} {expected}, found {found}", self.name),
            span: self.span,
            label: format!("found {}", clip(found, 60)),
            found: self
                .value
                .as_ref()
                .map_or("nothing".into(), Value::canonical),
            event: self.event.clone(),
            help: None,
        }
    }

    fn blame_item(&mut self, index: usize) {
        let item = self.items.as_ref().and_then(|items| items.get(index));
        self.event = item
            .and_then(|item| origin(&item, None))
            .map(String::from)
            .or(self.event.take());
    }
}

impl<'v> Scope<'v> {
    /// `term` should have been `wanted`, and was the opposite or unknown.
    pub(super) fn explain(&self, term: &'v Term, wanted: bool) -> Evidence {
        match &term.kind {
            TermKind::Not(inner) => self.explain(inner, !wanted),
            TermKind::And(all) | TermKind::Or(all) => {
                let mut failing = all
                    .iter()
                    .filter(|term| self.truth(term) != Some(wanted))
                    .map(|term| self.explain(term, wanted));
                let first = failing
                    .next()
                    .unwrap_or_else(|| self.trace(term).evidence("to hold", "that it does not"));
                if matches!(term.kind, TermKind::And(_)) == wanted {
                    return failing.fold(first, |all, next| Evidence {
                        found: all.found + ", " + &next.found,
                        ..all
                    });
                }
                failing.take(3).fold(
                    Evidence {
                        span: term.span,
                        label: "no alternative holds".into(),
                        ..first
                    },
                    |all, next| Evidence {
                        message: format!("{}; or {}", all.message, next.message),
                        found: all.found + &next.found,
                        ..all
                    },
                )
            }
            TermKind::Test(subject, test) => self.explain_test(self.trace(subject), test, wanted),
            TermKind::Path(start, steps) if let Some((last, before)) = steps.split_last() => {
                let list = self.trace_path(term, start, before);
                self.explain_quantifier(term, list, &last.kind, wanted)
                    .unwrap_or_else(|| self.explain_flag(term, wanted))
            }
            _ => self.explain_flag(term, wanted),
        }
    }

    pub(super) fn explain_test(
        &self,
        mut subject: Subject<'v>,
        test: &'v Test,
        wanted: bool,
    ) -> Evidence {
        let is_positive = wanted != test.is_negated;
        let (verb, operand) = match &test.kind {
            TestKind::Exists => ("exist".into(), None),
            TestKind::Matches(_, text) => (format!("match {text}"), None),
            TestKind::Binary(operator, operand) => match self.value(operand) {
                Some(value) => (
                    format!("{} {}", verb(*operator), value.preview()),
                    Some((*operator, value)),
                ),
                None => return missing(&self.trace(operand), "to exist"),
            },
        };
        let expected = format!("{} {verb}", if is_positive { "to" } else { "not to" });
        let Some(found) = subject.value.clone() else {
            return missing(&subject, &expected);
        };
        let difference = match &operand {
            Some((Operator::Equal, wanted)) if is_positive => Difference::between(wanted, &found),
            Some((Operator::Contains, wanted @ Value::Object(_)))
                if is_positive && matches!(found, Value::Object(_)) =>
            {
                subset_difference(wanted, &found)
            }
            _ => None,
        };
        let Some(difference) = difference else {
            return subject.evidence(&expected, &found.preview());
        };
        let index = difference
            .path
            .strip_prefix('[')
            .and_then(|rest| rest.split_once(']')?.0.parse().ok());
        index
            .into_iter()
            .for_each(|index| subject.blame_item(index));
        if !difference.path.is_empty() {
            subject.name = format!("`{}{}`", subject.name.trim_matches('`'), difference.path);
        }
        let expected = if difference.expected == "nothing" {
            "not to exist".into()
        } else {
            format!("to be {}", difference.expected)
        };
        subject.evidence(&expected, &difference.found)
    }

    fn explain_flag(&self, term: &'v Term, wanted: bool) -> Evidence {
        let (subject, expected) = (self.trace(term), format!("to be {wanted}"));
        subject.value.as_ref().map_or_else(
            || missing(&subject, &expected),
            |found| subject.evidence(&expected, &found.preview()),
        )
    }

    fn explain_quantifier(
        &self,
        term: &Term,
        mut subject: Subject<'v>,
        step: &'v StepKind,
        wanted: bool,
    ) -> Option<Evidence> {
        let list = subject.value.clone()?.into_list()?;
        subject.span = term.span;
        let condition = match step {
            StepKind::Distinct if wanted => {
                let index = first_repeat(&list)?;
                subject.blame_item(index);
                return Some(subject.evidence(
                    "to have no repeats",
                    &format!("{} again at [{index}]", list.get(index)?.preview()),
                ));
            }
            StepKind::All(_) if list.len() == 0 && !self.is_always => {
                let help = Some(
                    "`all` fails on an empty list. If that is what you mean, write `.len == 0`."
                        .into(),
                );
                return Some(Evidence {
                    help,
                    ..subject.evidence("to have items", "none")
                });
            }
            StepKind::All(condition) | StepKind::Any(condition) => condition,
            _ => return None,
        };
        let truth = |item| self.with_item(item).truth(condition);
        let culprit = match (step, wanted) {
            (StepKind::All(_), true) => list.iter().position(|item| truth(item) != Some(true)),
            (StepKind::All(_), false) => list.iter().position(|item| truth(item).is_none()),
            (_, false) => list.iter().position(|item| truth(item) == Some(true)),
            (_, true) => None,
        };
        let Some(index) = culprit else {
            let expected = format!(
                "to have an item {} {}",
                if wanted { "with" } else { "without" },
                name(&condition.text)
            );
            let tested = if let TermKind::Test(tested, _) = &condition.kind {
                Some(tested)
            } else {
                None
            };
            let values = tested.map(|tested| {
                list.iter()
                    .map(|item| self.with_item(item).value(tested).unwrap_or(Value::Null))
            });
            subject.value = Some(values.map_or(list.len().into(), Value::from_iter));
            let found = subject
                .value
                .as_ref()
                .filter(|_| tested.is_some())
                .map(Value::preview);
            return Some(subject.evidence(
                &expected,
                &found.unwrap_or(format!("none among {}", count(list.len(), "item"))),
            ));
        };
        subject.blame_item(index);
        let inner = self.with_item(list.get(index)?).explain(condition, wanted);
        let message = format!(
            "in `{}[{index}]`, {}",
            subject.name.trim_matches('`'),
            inner.message
        );
        // A baseline must notice when more items fail.
        let verdict = truth(list.get(index)?);
        let others = list
            .iter()
            .skip(index + 1)
            .filter(|item| truth(item.clone()) == verdict)
            .count();
        let found = if others == 0 {
            inner.found
        } else {
            format!("{} and {others} more", inner.found)
        };
        Some(Evidence {
            message,
            found,
            event: inner.event.or(subject.event),
            ..inner
        })
    }

    fn trace(&self, term: &'v Term) -> Subject<'v> {
        match &term.kind {
            TermKind::Path(start, steps) => Subject {
                name: name(&term.text),
                ..self.trace_path(term, start, steps)
            },
            _ => Subject::new(name(&term.text), term.span, self.value(term)),
        }
    }

    /// Walks a path step by step, noting the event behind each value on the way.
    fn trace_path(&self, term: &Term, start: &'v Term, steps: &'v [Step]) -> Subject<'v> {
        let mut subject = Subject::new(name(&start.text), term.span, self.value(start));
        subject.items = subject.value.clone().and_then(Value::into_list);
        for step in steps {
            let Some(value) = subject.value.take() else {
                break;
            };
            match (&step.kind, &value) {
                (StepKind::Field(field), _) => {
                    subject.event = origin(&value, Some(field))
                        .map(String::from)
                        .or(subject.event.take())
                }
                (StepKind::Index(index), Value::List(list)) => {
                    subject.blame_item(position(*index, list).unwrap_or(usize::MAX))
                }
                (StepKind::Len | StepKind::Join(_), Value::List(list)) => {
                    subject.blame_item(list.len().wrapping_sub(1))
                }
                _ => {}
            }
            subject.value = self.step(value.clone(), &step.kind);
            if subject.value.is_none() {
                let owner = if name(&term.text[..step.end]) == subject.name {
                    "it"
                } else {
                    &subject.name
                };
                subject.absence = Some(absence(owner, &value, &step.kind));
            }
            if !matches!(step.kind, StepKind::Map(_)) {
                subject.items = subject.value.clone().and_then(Value::into_list);
            }
            subject.name = name(&term.text[..step.end]);
        }
        subject
    }
}

fn missing(subject: &Subject, expected: &str) -> Evidence {
    let mut evidence = subject.evidence(expected, "nothing");
    if let Some((why, help)) = &subject.absence {
        evidence.message += why;
        evidence.help = help.clone();
    }
    evidence
}

fn absence(owner: &str, value: &Value, step: &StepKind) -> (String, Option<String>) {
    match (step, value) {
        (StepKind::Index(_), Value::List(list)) => {
            (format!(": {owner} has {}", count(list.len(), "item")), None)
        }
        (StepKind::Field(field), Value::Object(object)) => {
            let keys: Vec<_> = object
                .entries()
                .into_iter()
                .map(|(key, _)| key)
                .take(30)
                .collect();
            let listed = (!keys.is_empty()).then(|| format!("It has {}.", code_list(&keys, "and")));
            let why = if owner == "it" {
                String::new()
            } else {
                format!(": {owner} has no `{field}`")
            };
            (
                why,
                did_you_mean(field, keys.iter().map(|key| &**key)).or(listed),
            )
        }
        _ => (format!(": {owner} is {}", value.preview()), None),
    }
}

fn subset_difference(part: &Value, whole: &Value) -> Option<Difference> {
    part.entries().into_iter().find_map(|(key, wanted)| {
        let difference = match whole.get(&key) {
            Some(found) if is_subset(&wanted, &found) => None,
            Some(found @ Value::Object(_)) if matches!(wanted, Value::Object(_)) => {
                subset_difference(&wanted, &found)
            }
            found => Difference::of_parts(Some(&wanted), found.as_ref()),
        };
        Some(difference?.under(&path_step(&key)))
    })
}

fn name(text: &str) -> String {
    format!("`{}`", clip(&collapse_space(text), 100))
}

fn verb(operator: Operator) -> &'static str {
    match operator {
        Operator::Equal => "be",
        Operator::Less => "be less than",
        Operator::AtMost => "be at most",
        Operator::Greater => "be more than",
        Operator::AtLeast => "be at least",
        Operator::Contains => "contain",
        Operator::StartsWith => "start with",
        Operator::EndsWith => "end with",
        Operator::In => "be one of",
    }
}
