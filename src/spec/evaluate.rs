//! The value of a term. `None` is *unknown*: something that it needs is missing.

mod memory;

use std::{cmp::Ordering, rc::Rc};

use self::memory::Memory;
use super::{
    ast::{Operator, Sign},
    element,
    plan::When,
    term::{PathStepKind, Root, Term, TermKind, Test, TestKind},
};
use crate::{
    json::{List, Number, Value, ValueSet},
    model::Event,
    protocol::lime,
    view::{Dom, Frame},
};

/// Knows what each [`Root`] stands for.
#[derive(Clone)]
pub(super) struct Evaluator<'v> {
    /// `None` for a term that reads nothing of a target.
    frame: Option<&'v dyn Frame>,
    event: Option<&'v Event>,
    item: Option<Value<'v>>,
    /// The evaluator of the helper around the innermost one.
    outer: Option<Rc<Self>>,
    /// What a click led to: the `args` of a callback, or a `request`.
    effect: Option<&'v serde_json::Value>,
    memory: Rc<Memory<'v>>,
    /// Only inside `always` does `all` hold of an empty list: every list starts out empty.
    pub all_accepts_empty: bool,
}

impl<'v> Evaluator<'v> {
    pub(super) fn new(frame: &'v dyn Frame, event: Option<&'v Event>, when: &When) -> Self {
        Self {
            frame: Some(frame),
            all_accepts_empty: matches!(when, When::Always),
            ..Self::without_frame(event)
        }
    }

    pub(super) fn without_frame(event: Option<&'v Event>) -> Self {
        Self {
            frame: None,
            event,
            item: None,
            outer: None,
            effect: None,
            memory: Rc::default(),
            all_accepts_empty: false,
        }
    }

    pub(super) fn with_item(&self, item: Value<'v>) -> Self {
        Self {
            item: Some(item),
            outer: self.item.is_some().then(|| Rc::new(self.clone())),
            memory: self.memory.clone(),
            ..*self
        }
    }

    pub(super) fn with_effect(self, effect: &'v serde_json::Value) -> Self {
        Self {
            effect: Some(effect),
            ..self
        }
    }

    /// Whether it is outside any `always`, `after each` and helper, each of which looks at many values.
    pub(super) fn looks_once(&self) -> bool {
        !self.all_accepts_empty && self.event.is_none() && self.item.is_none()
    }

    /// The value of a condition. Anything but a boolean is unknown.
    pub(super) fn truth(&self, term: &'v Term) -> Option<bool> {
        match self.value(term)? {
            Value::Bool(truth) => Some(truth),
            _ => None,
        }
    }

    pub(super) fn value(&self, term: &'v Term) -> Option<Value<'v>> {
        if self.is_the_same_for_each_item(term) {
            return self.memory.value(term, || self.compute(term));
        }
        self.compute(term)
    }

    fn is_the_same_for_each_item(&self, term: &Term) -> bool {
        let is_scalar = matches!(term.kind, TermKind::Literal(_) | TermKind::Number(_));
        self.item.is_some() && !term.reads_an_item && !is_scalar
    }

    fn compute(&self, term: &'v Term) -> Option<Value<'v>> {
        match &term.kind {
            TermKind::Literal(value) => Some(value.into()),
            TermKind::Number(number) => Some(number.clone().into()),
            TermKind::List(items) => items.iter().map(|item| self.value(item)).collect(),
            TermKind::Object(members) => {
                let entries = members
                    .iter()
                    .map(|member| Some((member.key.as_str().into(), self.value(&member.value)?)));
                entries.collect::<Option<_>>().map(Value::from_entries)
            }
            TermKind::Root(root) => self.root(*root),
            TermKind::Named(definition) => self.value(&definition.term),
            TermKind::Dom(locator) => {
                let elements = locator.selector.select(self.dom()?);
                Some(elements.into_iter().map(element::value_of).collect())
            }
            TermKind::ToNumber(inner) => to_number(self.value(inner)?).map(Value::from),
            TermKind::Sum(operands) => self.sum(operands).map(Value::from),
            TermKind::Path(start, steps) => {
                let mut value = self.value(start)?;
                for step in steps {
                    value = self.step(value, &step.kind)?;
                }
                Some(value)
            }
            TermKind::Test(subject, test) => {
                if let TestKind::Binary(Operator::Contains, part) = &test.kind
                    && let Some(set) = self.as_set(subject)
                {
                    return Some(Value::Bool(
                        set.contains(&self.value(part)?) != test.is_negated,
                    ));
                }
                let subject = self.value(subject);
                self.test(subject.as_ref(), test).map(Value::Bool)
            }
            TermKind::Not(inner) => Some(Value::Bool(!self.truth(inner)?)),
            TermKind::And(terms) => and(terms.iter().map(|term| self.truth(term))).map(Value::Bool),
            TermKind::Or(terms) => or(terms.iter().map(|term| self.truth(term))).map(Value::Bool),
        }
    }

    fn root(&self, root: Root) -> Option<Value<'v>> {
        match root {
            Root::State => Some(self.frame?.state()),
            Root::Events => Some(self.frame?.events()),
            Root::Event => self.event.map(lime::value_of),
            Root::Item(0) => self.item.clone(),
            Root::Item(distance) => self.outer.as_ref()?.root(Root::Item(distance - 1)),
            Root::Arguments | Root::Request => self.effect.map(Value::from),
            Root::Page => Some(self.frame?.page()?.facts().into()),
            Root::Requests => Some(self.frame?.page()?.requests().into()),
        }
    }

    /// A view that throws has been reported before any term is evaluated.
    fn dom(&self) -> Option<&'v Dom> {
        self.frame?.dom().ok()
    }

    fn sum(&self, operands: &'v [(Sign, Term)]) -> Option<Number> {
        let mut sum = Number::Float(0.0);
        for (sign, operand) in operands {
            let Value::Number(number) = self.value(operand)? else {
                return None;
            };
            sum = match sign {
                Sign::Plus => sum.plus(&number)?,
                Sign::Minus => sum.plus(&number.negated())?,
            };
        }
        Some(sum)
    }

    /// The items of a long list that is searched again for each item of a helper.
    fn as_set(&self, list: &'v Term) -> Option<Rc<ValueSet<'v>>> {
        if !self.is_the_same_for_each_item(list) {
            return None;
        }
        self.memory.set(list, &self.value(list)?.into_list()?)
    }

    /// Where one step of a path leads from `value`.
    pub(super) fn step(&self, value: Value<'v>, step: &'v PathStepKind) -> Option<Value<'v>> {
        match (step, value) {
            (PathStepKind::Field(name), value) => value.get(name),
            (PathStepKind::Attribute(name), value) => {
                let element = self.dom()?.element(element::node_of(&value)?)?;
                element.attribute(name).map(Value::from)
            }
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
            (TestKind::Binary(Operator::In, list), Some(subject))
                if let Some(set) = self.as_set(list) =>
            {
                set.contains(subject)
            }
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
            PathStepKind::Field(_) | PathStepKind::Attribute(_) => return None,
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

/// A string must be a decimal number, with at most white space around it.
fn to_number(value: Value) -> Option<Number> {
    let text = match value {
        Value::Number(number) => return Some(number),
        other => other.into_string()?,
    };
    let text = text.trim();
    // Rust would also read `inf` and `NaN`.
    if !text.ends_with(|c: char| c.is_ascii_digit()) {
        return None;
    }
    match Number::parse(text)? {
        Number::Float(float) if !float.is_finite() => None,
        number => Some(number),
    }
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
    fn only_a_decimal_number_is_a_number() {
        for text in ["12", " 12\\n", "12.0", "1.2e1", "+12", "012"] {
            check(&format!("number(\"{text}\") == 12"), Some(true));
        }
        for text in [
            "", " ", "12px", "1,200", "0x12", "NaN", "inf", "1e999", "1 2", "--12",
        ] {
            check(&format!("number('{text}') == 12"), None);
        }
        check("number($.n) == 1", Some(true));
        check("number($.list) == 1", None);
        check("number($.text) absent", Some(true));
    }

    #[test]
    fn a_sum_goes_from_the_left_and_needs_numbers() {
        check("5 - 2 - 1 + $.n == $.list.len-0", Some(true));
        check("5 - (2 - -1) == 2", Some(true));
        check("$.text + 1 == 1", None);
        check("$.missing - 1 == 1", None);
    }

    #[test]
    fn long_integers_are_exact() {
        check("1234567890123456700 == 1234567890123456789", Some(false));
        check("1234567890123456700 < 1234567890123456789", Some(true));
        check(
            "1234567890123456700 + 89 in [1234567890123456789]",
            Some(true),
        );
        check(
            "[1234567890123456700, 1234567890123456789].distinct",
            Some(true),
        );
        check(
            "{a: 9007199254740993} contains {a: 9007199254740992}",
            Some(false),
        );
        check(
            "number('+9007199254740993') == 9007199254740993",
            Some(true),
        );
    }

    #[test]
    fn a_named_item_is_seen_from_the_helpers_inside() {
        check("$.list.all(a => $.list.any(it == a))", Some(true));
        check("$.list.all(a => $.list.any(b => b > a))", Some(false));
        check(
            "$.list.map(a => $.list.where(it == a).len) == [1, 2, 2]",
            Some(true),
        );
        check(
            "$.list.map([10].map(b => b + it)) == [[11], [12], [12]]",
            Some(true),
        );
        check(
            "$.list.map(a => [0].map([0].map(it + a))) == [[[1]], [[2]], [[2]]]",
            Some(true),
        );
    }

    #[test]
    fn a_long_list_is_searched_with_the_same_answers() {
        let long = format!("[{}9007199254740993, {{a: 1, b: 2}}]", "0, ".repeat(40));
        let each =
            |test: &str| format!("[0.0, 1, '0', 9007199254740992, {{b: 2, a: 1}}].map({test})");
        let answers = "[true, false, false, false, true]";
        check(
            &format!("{} == {answers}", each(&format!("it in {long}"))),
            Some(true),
        );
        check(
            &format!("{} == {answers}", each(&format!("{long} contains it"))),
            Some(true),
        );
        check(&format!("$.list.all(missing not in {long})"), None);
        check(&format!("$.list.all({long} not contains missing)"), None);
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
