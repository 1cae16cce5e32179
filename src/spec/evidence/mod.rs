//! Why a condition failed: the smallest part to blame, what it found, and the event that put it there.

mod excerpt;
mod page;
mod quantifier;
mod traced;

pub(super) use traced::Traced;

use super::term::as_code;
use super::{
    ast::Operator,
    evaluate::{Evaluator, is_subset},
    term::{Term, TermKind, Test, TestKind},
};
use crate::{
    finding::{Flaw, Label},
    json::{Mismatch, Value, path_step},
    text::Span,
    view::NodeId,
};

/// The most alternatives that one message lists.
const MAX_ALTERNATIVES: usize = 4;

/// The makings of a failed assertion's finding.
pub(super) struct Evidence {
    pub message: String,
    pub span: Span,
    pub label: String,
    /// The whole value that was found, as one text.
    pub found: String,
    /// Each part of it that is wrong, for a baseline.
    pub flaws: Vec<Flaw>,
    /// The id of the event to blame.
    pub event: Option<String>,
    /// The element that gave the value.
    pub element: Option<NodeId>,
    pub help: Option<String>,
    /// The value that the spec expects, and what would stand there if it expected the one found.
    pub accepted: Option<Label>,
}

/// What a condition should have been. Each `not` around it turns this over.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Wanted {
    True,
    False,
}

impl Wanted {
    fn opposite(self) -> Self {
        match self {
            Self::True => Self::False,
            Self::False => Self::True,
        }
    }

    fn as_bool(self) -> bool {
        self == Self::True
    }
}

impl<'v> Evaluator<'v> {
    /// `term` should have been `wanted`, and was the opposite or unknown.
    pub(super) fn explain(&self, term: &'v Term, wanted: Wanted) -> Evidence {
        let term = term.resolved();
        let evidence = match (&term.kind, wanted) {
            (TermKind::Not(inner), _) => Some(self.explain(inner, wanted.opposite())),
            (TermKind::And(parts), Wanted::True) | (TermKind::Or(parts), Wanted::False) => {
                self.explain_requirements(parts, wanted)
            }
            (TermKind::And(parts) | TermKind::Or(parts), _) => {
                self.explain_alternatives(term.span, parts, wanted)
            }
            (TermKind::Test(subject, test), _) => {
                Some(self.explain_test(self.trace(subject), test, wanted))
            }
            (TermKind::Path(start, steps), _) if let Some((last, before)) = steps.split_last() => {
                let list = self.trace_path(term, start, before);
                self.explain_quantifier(list, &last.kind, wanted)
            }
            _ => None,
        };
        let evidence = evidence.unwrap_or_else(|| {
            let expected = format!("to be {}", wanted.as_bool());
            self.trace(term).against(&expected)
        });
        self.as_seen_on_page(term, wanted, evidence)
    }

    /// `None` unless `expected` is written out, and is compared with one value only.
    fn accepted(&self, expected: &Term, found: Option<&Value>) -> Option<Label> {
        let found = found.filter(|_| expected.is_written_out() && self.looks_once())?;
        Some(Label {
            span: expected.span,
            text: super::value_literal(&found.to_json()),
        })
    }

    /// Explains a failed test of a value that has been evaluated already.
    pub(super) fn explain_test(
        &self,
        mut subject: Traced<'v>,
        test: &'v Test,
        wanted: Wanted,
    ) -> Evidence {
        let is_positive = wanted.as_bool() != test.is_negated;
        let mut bound = None;
        let mut accepted = None;
        let predicate = match &test.kind {
            TestKind::Exists => "exist".into(),
            TestKind::Matches(_, pattern) => format!("match {pattern}"),
            TestKind::Binary(operator, term) => {
                let mut other_side = self.trace(term);
                let Some(operand) = other_side.value.clone() else {
                    return other_side.missing("to exist");
                };
                subject.element = subject.element.or(other_side.element);
                if is_positive && *operator == Operator::Equal {
                    accepted = self.accepted(term, subject.value.as_ref());
                }
                if is_positive
                    && let Some(found) = &subject.value
                    && let Some(difference) = first_difference(*operator, &operand, found)
                {
                    other_side.blame_difference(&difference);
                    subject.element = subject.element.or(other_side.element);
                    return Evidence {
                        flaws: all_differences(*operator, &operand, found),
                        accepted,
                        ..subject.differing(&difference)
                    };
                }
                if let Value::Number(_) = operand
                    && is_positive
                {
                    bound = Some(operand.to_json());
                }
                format!("{} {}", verb(*operator), operand.preview())
            }
        };
        let to = if is_positive { "to" } else { "not to" };
        let mut evidence = subject.against(&format!("{to} {predicate}"));
        evidence.accepted = accepted;
        if let Some(Value::Number(_)) = subject.value {
            evidence.flaws[0].wanted = bound;
        }
        evidence
    }

    /// Each part had to be `wanted`. The first that is not is shown, and a baseline notices the others.
    fn explain_requirements(&self, parts: &'v [Term], wanted: Wanted) -> Option<Evidence> {
        let mut failures = self.failures(parts, wanted);
        let mut evidence = failures.next()?;
        for other in failures {
            evidence.found += ", ";
            evidence.found += &other.found;
            evidence.flaws.extend(other.flaws);
        }
        Some(evidence)
    }

    /// One part that is `wanted` would have been enough.
    fn explain_alternatives(
        &self,
        span: Span,
        parts: &'v [Term],
        wanted: Wanted,
    ) -> Option<Evidence> {
        let mut failures = self.failures(parts, wanted);
        let mut evidence = Evidence {
            span,
            label: "no alternative holds".into(),
            ..failures.next()?
        };
        for (shown, other) in (1..).zip(failures) {
            if shown < MAX_ALTERNATIVES {
                evidence.message += "; or ";
                evidence.message += &other.message;
                evidence.found += &other.found;
            }
            evidence.flaws.extend(other.flaws);
        }
        Some(evidence)
    }

    /// The place of each flaw starts with the number of its part.
    fn failures(&self, parts: &'v [Term], wanted: Wanted) -> impl Iterator<Item = Evidence> {
        let explain = move |(number, part): (usize, _)| {
            let mut evidence = self.explain(part, wanted);
            let step = format!("({number})");
            evidence.flaws = evidence
                .flaws
                .into_iter()
                .map(|it| it.under(&step))
                .collect();
            evidence
        };
        (1..)
            .zip(parts)
            .filter(move |(_, part)| self.truth(part) != Some(wanted.as_bool()))
            .map(explain)
    }
}

/// Where two values part, for the operators that compare them piece by piece.
fn first_difference(operator: Operator, operand: &Value, found: &Value) -> Option<Mismatch> {
    match (operator, operand, found) {
        (Operator::Equal, ..) => Mismatch::between(operand, found),
        (Operator::Contains, Value::Object(_), Value::Object(_)) => {
            let (path, wanted, found) = not_contained(operand, found).into_iter().next()?;
            Some(Mismatch::of_parts(Some(&wanted), found.as_ref())?.under(&path))
        }
        _ => None,
    }
}

/// Every place at which they part, or only their number if there are many.
fn all_differences(operator: Operator, operand: &Value, found: &Value) -> Vec<Flaw> {
    if let (Value::List(operand), Value::List(found)) = (operand, found)
        && let unpaired = operand.len().abs_diff(found.len())
        && unpaired > Flaw::MAX_LISTED
    {
        return vec![Flaw::counted(Flaw::ANYWHERE, unpaired)];
    }
    let flaws = match operator {
        Operator::Contains => not_contained(operand, found)
            .iter()
            .flat_map(|(path, wanted, found)| Flaw::between(path, Some(wanted), found.as_ref()))
            .collect(),
        _ => Flaw::between("", Some(operand), Some(found)),
    };
    if flaws.len() > Flaw::MAX_LISTED {
        return vec![Flaw::counted(Flaw::ANYWHERE, flaws.len())];
    }
    flaws
}

/// The members of `part`, at any depth, that `whole` does not contain. Each comes with its path,
/// and with what `whole` has there.
fn not_contained<'p, 'w>(
    part: &Value<'p>,
    whole: &Value<'w>,
) -> Vec<(String, Value<'p>, Option<Value<'w>>)> {
    let mut members = Vec::new();
    for (key, wanted) in part.entries() {
        match whole.get(&key) {
            Some(found) if is_subset(&wanted, &found) => {}
            Some(found @ Value::Object(_)) if matches!(wanted, Value::Object(_)) => {
                for (path, wanted, found) in not_contained(&wanted, &found) {
                    members.push((path_step(&key) + &path, wanted, found));
                }
            }
            found => members.push((path_step(&key), wanted, found)),
        }
    }
    members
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

#[cfg(test)]
mod tests {
    use crate::spec::testing::failure;

    #[track_caller]
    fn check(condition: &str, expected: &str) {
        let data = serde_json::json!({"n": 1, "list": [1, 2, 2], "empty": [], "deep": {"a": 1}});
        let message = failure(condition, &data).unwrap().message;
        assert_eq!(message.replace("ephemeralUi", "$"), expected);
    }

    #[test]
    fn blames_the_smallest_part() {
        check(
            "$.n > 0 and $.n > 1",
            "expected `$.n` to be more than 1, found 1",
        );
        check(
            "not ($.n == 0 or $.n == 1)",
            "expected `$.n` not to be 1, found 1",
        );
        check(
            "$.list == [1, 2, 3]",
            "expected `$.list[2]` to be 3, found 2",
        );
        check(
            "$.list == [1, 2]",
            "expected `$.list[2]` not to exist, found 2",
        );
        check(
            "$ contains {deep: {a: 2}}",
            "expected `$.deep.a` to be 2, found 1",
        );
        check(
            "$.n == 2 or $.n == 3",
            "expected `$.n` to be 2, found 1; or expected `$.n` to be 3, found 1",
        );
    }

    #[test]
    fn says_where_a_path_ends() {
        check(
            "$.list[5].a == 1",
            "expected `$.list[5].a` to be 1, found nothing: `$.list` has 3 items",
        );
        check(
            "$.n == $.deep.b",
            "expected `$.deep.b` to exist, found nothing: `$.deep` has no `b`",
        );
    }

    #[test]
    fn names_the_item_that_breaks_a_quantifier() {
        check(
            "$.list.all(it == 1)",
            "in `$.list[1]`, expected `it` to be 1, found 2",
        );
        check(
            "$.empty.all(true)",
            "expected `$.empty` to have items, found none",
        );
        check(
            "$.list.distinct",
            "expected `$.list` to have no repeats, found 2 again at [2]",
        );
        check(
            "$.list.any(false)",
            "expected `$.list` to have an item with `false`, found none among 3 items",
        );
    }
}
