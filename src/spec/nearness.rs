//! How near a condition that fails came to holding, so that the nearest miss can be shown.

use super::{
    ast::Operator,
    evaluate::Evaluator,
    term::{Term, TermKind, TestKind},
};
use crate::json::Value;

/// The score of a failed comparison whose two values have nothing in common.
const FAR: f64 = 0.1;

impl<'v> Evaluator<'v> {
    /// 1 if the condition holds, 0 if it is unknown, and else between them.
    pub(super) fn nearness(&self, condition: &'v Term) -> f64 {
        let truth = self.truth(condition);
        if truth == Some(true) {
            return 1.0;
        }
        match &condition.resolved().kind {
            TermKind::And(parts) => {
                parts.iter().map(|it| self.nearness(it)).sum::<f64>() / parts.len() as f64
            }
            TermKind::Or(parts) => parts.iter().map(|it| self.nearness(it)).fold(0.0, f64::max),
            _ if truth.is_none() => 0.0,
            TermKind::Test(subject, test)
                if !test.is_negated
                    && let TestKind::Binary(operator, operand) = &test.kind
                    && let (Some(found), Some(wanted)) =
                        (self.value(subject), self.value(operand)) =>
            {
                FAR + likeness(*operator, &found, &wanted) / 2.0
            }
            _ => FAR,
        }
    }
}

/// From 0 to 1. It takes no longer than the value that is wanted is long.
fn likeness(operator: Operator, found: &Value, wanted: &Value) -> f64 {
    let share = |alike: usize, all: usize| alike as f64 / all.max(1) as f64;
    match (operator, found, wanted) {
        (_, Value::Number(found), Value::Number(wanted)) => {
            1.0 / (1.0 + (found.rounded() - wanted.rounded()).abs())
        }
        (Operator::Equal | Operator::StartsWith, Value::String(found), Value::String(wanted)) => {
            let shared = found
                .bytes()
                .zip(wanted.bytes())
                .take_while(|(a, b)| a == b);
            share(shared.count(), wanted.len())
        }
        (Operator::Equal, Value::List(found), Value::List(wanted)) => {
            let alike = found
                .iter()
                .zip(wanted.iter())
                .filter(|(a, b)| a.is_exactly(b));
            share(alike.count(), wanted.len().max(found.len()))
        }
        (Operator::Equal | Operator::Contains, Value::Object(_), Value::Object(_)) => {
            let members = wanted.entries();
            let alike = members
                .iter()
                .filter(|(key, value)| found.get(key).is_some_and(|it| it.is_exactly(value)));
            share(alike.count(), members.len())
        }
        _ => 0.0,
    }
}
