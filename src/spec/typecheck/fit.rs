//! Whether an expression could ever be like a value of some type.

use super::{Checker, as_code, field::FieldName};
use crate::{
    contract::Type,
    finding::{Finding, Rule},
    spec::{
        ast::{Expr, ExprKind, Str},
        note::{Access, Note},
        types::{Kind, Ty},
    },
    text::{one_typo_from, quote},
};

/// How closely two values must agree.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Likeness {
    Equal,
    /// An object may leave out fields, as after `contains`.
    Subset,
}

impl Checker<'_> {
    /// Holds `expr`, which has been checked, to the type `wanted`. A message calls the other side `name`.
    pub(super) fn fit(&mut self, expr: &Expr, wanted: &Ty, name: &str, likeness: Likeness) {
        let given = self.type_of(expr);
        // A list literal is held to it item by item, which gives a finer message.
        let are_lists = wanted.kind() == Kind::List && matches!(expr.kind, ExprKind::List(_));
        let are_objects = wanted.kind() == Kind::Object && given.kind() == Kind::Object;
        let may_be_subset = are_objects && likeness == Likeness::Subset;
        if !(could_equal(wanted, &given) || are_lists || may_be_subset) {
            self.misfit(expr, wanted, name);
            return;
        }
        match &expr.kind {
            ExprKind::Literal(serde_json::Value::String(word)) => {
                self.fit_word(expr, word, wanted, name);
            }
            ExprKind::List(items) => {
                for item in items {
                    self.fit(item, &wanted.item(), "each item", Likeness::Equal);
                }
            }
            ExprKind::Object(members) => {
                self.fit_members(members, wanted, name, likeness);
                if likeness == Likeness::Equal {
                    self.require_fields(expr, members, wanted);
                }
            }
            _ => {}
        }
    }

    fn misfit(&mut self, expr: &Expr, wanted: &Ty, name: &str) {
        let given = self.type_of(expr);
        let help = match (wanted.kind(), given.kind()) {
            (Kind::Number | Kind::Bool, Kind::String) => Some("Remove the quotes."),
            (Kind::String, Kind::Number | Kind::Bool) => Some("Put it in quotes."),
            (Kind::List, Kind::Number) => Some("For the number of items, write `.len`."),
            (Kind::List, _) => Some("Pick an item, as in `[0]`, or compare with a list."),
            _ => None,
        };
        let written = as_code(expr.text);
        // Two lists would both be described as "a list".
        let message = if wanted.kind() == given.kind() {
            format!("{name} is a {wanted}, but {written} is a {given}")
        } else {
            format!(
                "{name} is {}, but {written} is {}",
                wanted.described(),
                given.described()
            )
        };
        self.mismatch(message, expr.span, &given, help);
    }

    /// Warns of a string that just misses one of the type's usual values.
    fn fit_word(&mut self, expr: &Expr, word: &str, wanted: &Ty, name: &str) {
        let Ty::Of(Type::Word(usual)) = wanted else {
            return;
        };
        self.notes.push(Note {
            span: expr.span,
            owner: wanted.clone(),
            ty: wanted.clone(),
            access: Access::Bare,
            path: None,
        });
        if let Some(meant) = one_typo_from(word, usual) {
            let message = format!("{} is not a usual value of {name}", quote(word));
            let finding = Finding::warning(Rule::ProbableTypo, message)
                .at(expr.span, "probably a typo")
                .suggest(Some(&quote(meant)));
            self.findings.push(finding);
        }
    }

    fn fit_members(
        &mut self,
        members: &[(Str, Expr)],
        wanted: &Ty,
        name: &str,
        likeness: Likeness,
    ) {
        for (key, value) in members {
            let field = self.field(name, wanted, &FieldName::key(key));
            self.notes.push(Note {
                span: key.span,
                owner: wanted.clone(),
                ty: field.clone(),
                access: Access::Member,
                path: None,
            });
            self.fit(value, &field, &as_code(&key.value), likeness);
        }
    }

    /// An object that leaves out a field which is always there equals nothing, so its negation would always hold.
    fn require_fields(&mut self, object: &Expr, members: &[(Str, Expr)], wanted: &Ty) {
        let is_given = |name: &str| members.iter().any(|(key, _)| key.value == name);
        let mut fields = wanted.fields().iter();
        let Some(missing) = fields.find(|field| field.is_required && !is_given(field.name)) else {
            return;
        };
        let message = format!(
            "this object can never equal {}, which always has `{}`",
            wanted.described(),
            missing.name
        );
        let help =
            "To match some fields, write `item contains {…}` or `list.any(it contains {…})`.";
        let finding = Finding::error(Rule::TypeMismatch, message)
            .at(object.span, "only some of the fields")
            .help(help.to_owned());
        self.findings.push(finding);
    }
}

fn could_equal(a: &Ty, b: &Ty) -> bool {
    if let (Ty::Of(Type::Record(a)), Ty::Of(Type::Record(b))) = (a, b) {
        return std::ptr::eq(*a, *b);
    }
    match (a.kind(), b.kind()) {
        (Kind::Any | Kind::Null, _) | (_, Kind::Any | Kind::Null) => true,
        (Kind::List, Kind::List) => could_equal(&a.item(), &b.item()),
        (a, b) => a == b,
    }
}
