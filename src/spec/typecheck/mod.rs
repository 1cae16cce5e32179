//! Checks a condition against the types of the state, and lowers it to a [`Term`].

mod path;
mod test;

pub(super) use path::HELPERS;

use super::{
    ast::{Expr, ExprKind},
    inspect::Note,
    plan::{Term, TermKind},
    types::{Kind, Ty},
};
use crate::{
    contract::Type,
    finding::{Finding, Rule},
    text::{Span, clip},
};

pub(super) struct Checker<'c> {
    pub findings: &'c mut Vec<Finding>,
    pub notes: &'c mut Vec<Note>,
    /// The item that bare names belong to, inside `where`, `map`, `all` and `any`.
    pub item: Option<Ty>,
    pub arguments: Option<Ty>,
    /// The type of each expression so far.
    pub types: foldhash::HashMap<Span, Ty>,
}

impl Checker<'_> {
    pub(super) fn condition(&mut self, expr: &Expr) -> Term {
        let (term, ty) = self.expr(expr);
        if !ty.may_be(&[Kind::Bool]) {
            let help = match ty.kind() {
                Kind::Number => "Compare it, as in `… == 3`.",
                Kind::List => "Say what should hold of it, as in `….len > 0`.",
                _ => "Compare it, or write `… exists`.",
            };
            let message = format!(
                "a condition must be true or false, but `{}` is {}",
                clip(expr.text, 60),
                ty.described()
            );
            self.mismatch(message, expr.text, &ty, help);
        }
        term
    }

    fn expr(&mut self, expr: &Expr) -> (Term, Ty) {
        let (kind, ty) = match &expr.kind {
            ExprKind::Literal(value) => (TermKind::Literal(value.clone()), literal_type(value)),
            ExprKind::List(items) => {
                let (terms, types): (Vec<_>, Vec<_>) =
                    items.iter().map(|item| self.expr(item)).unzip();
                let shared = types
                    .first()
                    .filter(|first| types.iter().all(|ty| ty.kind() == first.kind()));
                (
                    TermKind::List(terms),
                    Ty::List(Box::new(shared.cloned().unwrap_or(Ty::ANY))),
                )
            }
            ExprKind::Object(members) => {
                let mut seen = foldhash::HashSet::default();
                for (key, _) in members.iter().filter(|(key, _)| !seen.insert(&key.value)) {
                    self.findings.push(super::parse::syntax_error(
                        "this key is in the object twice",
                        key.span,
                        "again",
                    ));
                }
                let members = members
                    .iter()
                    .map(|(key, value)| (key.value.clone(), self.expr(value).0))
                    .collect();
                (TermKind::Object(members), Ty::Of(Type::Map(&Type::Any)))
            }
            ExprKind::Name => self.path(expr, expr, &[]),
            ExprKind::Path(start, steps) => self.path(expr, start, steps),
            ExprKind::Test(subject, test) => {
                let (term, ty) = self.expr(subject);
                self.check_can_be_absent(&term, test);
                let known = self.findings.len();
                let checked = self.test(subject.text, &ty, test);
                if self.findings.len() == known {
                    self.check_literal_subject(subject, &ty, test);
                }
                (TermKind::Test(Box::new(term), Box::new(checked)), Ty::BOOL)
            }
            ExprKind::Not(inner) => (TermKind::Not(Box::new(self.condition(inner))), Ty::BOOL),
            ExprKind::And(all) => (
                TermKind::And(all.iter().map(|it| self.condition(it)).collect()),
                Ty::BOOL,
            ),
            ExprKind::Or(all) => (
                TermKind::Or(all.iter().map(|it| self.condition(it)).collect()),
                Ty::BOOL,
            ),
        };
        self.types.insert(expr.span, ty.clone());
        (term(expr.text, kind), ty)
    }

    fn note(&mut self, at: &str, owner: &Ty, ty: &Ty, is_bare: bool, path: Option<&str>) {
        self.notes.push(Note {
            span: Span::of(at),
            owner: owner.clone(),
            ty: ty.clone(),
            is_bare,
            path: path.map(Span::of),
        });
    }

    fn mismatch(&mut self, message: String, at: &str, ty: &Ty, help: &str) {
        let finding = Finding::error(Rule::TypeMismatch, message)
            .at(Span::of(at), format!("this is {}", ty.described()));
        self.findings
            .push(finding.help((!help.is_empty()).then(|| help.into())));
    }
}

fn term(text: &str, kind: TermKind) -> Term {
    Term {
        text: text.into(),
        span: Span::of(text),
        kind,
    }
}

fn literal_type(value: &serde_json::Value) -> Ty {
    match value {
        serde_json::Value::Null => Ty::Null,
        serde_json::Value::Bool(_) => Ty::BOOL,
        serde_json::Value::Number(_) => Ty::NUMBER,
        _ => Ty::STRING,
    }
}
