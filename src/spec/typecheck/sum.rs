//! `+` and `-`.

use super::{BROKEN, Checker, as_code};
use crate::{
    finding::{Finding, Rule},
    spec::{
        ast::{Expr, ExprKind, Sign},
        term::{Term, TermKind},
        types::{Kind, Ty},
    },
};

impl Checker<'_> {
    pub(super) fn sum(&mut self, whole: &Expr, operands: &[(Sign, Expr)]) -> (TermKind, Ty) {
        if is_hyphenated(whole, operands) {
            let finding = Finding::error(Rule::SyntaxError, "a name cannot hold a hyphen")
                .at(whole.span, "a key, or a subtraction?")
                .help("Write such a key as `[\"content-type\"]`. To subtract, put spaces around the `-`.".to_owned());
            self.findings.push(finding);
            return BROKEN;
        }
        let mut terms = Vec::new();
        for (sign, operand) in operands {
            terms.push((*sign, self.expr(operand)));
        }
        let mut operands = terms.iter().map(|(_, term)| term);
        if let Some(wrong) = operands.find(|term| !term.ty.may_be(&[Kind::Number])) {
            self.no_number(wrong);
            return BROKEN;
        }
        (TermKind::Sum(terms), Ty::NUMBER)
    }

    fn no_number(&mut self, operand: &Term) {
        let message = format!(
            "`+` and `-` need numbers, but {} is {}",
            as_code(&operand.text),
            operand.ty.described()
        );
        let help = match operand.ty.kind() {
            Kind::String => Some(
                "For the number in a string, write `number(…)`. To join strings, write `[a, b].join(\"\")`.",
            ),
            Kind::List => Some("For the number of items, write `.len`."),
            _ => None,
        };
        self.mismatch(message, operand.span, &operand.ty, help);
    }
}

/// Whether it reads as one key, like `payload.content-type`. `a.len-b.len` does not.
fn is_hyphenated(whole: &Expr, operands: &[(Sign, Expr)]) -> bool {
    let [(_, first), (Sign::Minus, second), ..] = operands else {
        return false;
    };
    let is_closed_up = whole
        .text
        .starts_with(&format!("{}-{}", first.text, second.text));
    let ends_in_a_key = matches!(first.kind, ExprKind::Path(..))
        && first.text.ends_with(char::is_alphabetic)
        && first.text.rsplit('.').next() != Some("len");
    is_closed_up && ends_in_a_key && matches!(second.kind, ExprKind::Name)
}
