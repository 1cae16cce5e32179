//! Checks a statement against the types of the state, and lowers it for the plan.

mod assertion;
mod constant;
mod field;
mod fit;
mod function;
mod helper;
mod path;
mod scope;
mod selector;
mod sum;
mod test;

pub(super) use helper::Helper;

use super::term::as_code;
use super::{
    ast::{Expr, ExprKind, Fragment, Str},
    names::Names,
    note::Note,
    parse::syntax_error,
    term::{Extent, Member, Term, TermKind},
    types::{Kind, Ty},
};
use crate::{
    contract::Type,
    finding::{Finding, Rule},
    text::{Source, Span, code_list, nearest},
};

/// Stands for an expression that has an error. Such a plan is never run.
const BROKEN: (TermKind, Ty) = (TermKind::Literal(serde_json::Value::Null), Ty::ANY);

/// Checks one statement. It goes on after an error, so that one run reports them all.
pub(super) struct Checker<'c> {
    source: &'c Source,
    findings: &'c mut Vec<Finding>,
    /// How many of them are of earlier statements.
    findings_before: usize,
    notes: &'c mut Vec<Note>,
    names: Names,
    /// The item of each `where`, `map`, `all` and `any` around here, the outermost first.
    items: Vec<scope::Item>,
    /// The place in `items` of the outermost one that the expression at hand has read so far.
    outermost_read: Option<usize>,
    /// The type of `args`, in the condition of a `click`.
    arguments: Option<Ty>,
    /// Whether there is a `request`, as in the condition of `click … sends`.
    has_request: bool,
    /// How many expressions are around here.
    depth: usize,
    /// Of the statement so far.
    extent: Extent,
    /// The warnings of words that are not those of the DOM contract. They are not in `findings`.
    pub dom_typos: Vec<Finding>,
}

impl<'c> Checker<'c> {
    pub(super) fn new(
        source: &'c Source,
        names: Names,
        findings: &'c mut Vec<Finding>,
        notes: &'c mut Vec<Note>,
    ) -> Self {
        Self {
            source,
            findings_before: findings.len(),
            findings,
            notes,
            names,
            items: Vec::new(),
            outermost_read: None,
            arguments: None,
            has_request: false,
            depth: 0,
            extent: Extent::default(),
            dom_typos: Vec::new(),
        }
    }

    /// An expression that must be true or false.
    fn condition(&mut self, expr: &Expr) -> Term {
        let term = self.expr(expr);
        if !term.ty.may_be(&[Kind::Bool]) {
            let help = match term.ty.kind() {
                Kind::Number => "Compare it, as in `… == 3`.",
                Kind::List => "Say what should hold of it, as in `….len > 0`.",
                _ => "Compare it, or write `… exists`.",
            };
            let message = format!(
                "a condition must be true or false, but {} is {}",
                as_code(expr.text),
                term.ty.described()
            );
            self.mismatch(message, expr.span, &term.ty, Some(help));
        }
        term
    }

    fn conditions(&mut self, exprs: &[Expr]) -> Vec<Term> {
        exprs.iter().map(|expr| self.condition(expr)).collect()
    }

    fn expr(&mut self, expr: &Expr) -> Term {
        let read_before = self.outermost_read.take();
        self.depth += 1;
        self.extent.terms += 1;
        self.extent.depth = self.extent.depth.max(self.depth);
        let (kind, ty) = match &expr.kind {
            ExprKind::Literal(value) => (TermKind::Literal(value.clone()), literal_type(value)),
            ExprKind::Number(number) => (TermKind::Number(number.clone()), Ty::NUMBER),
            ExprKind::List(items) => self.list(items),
            ExprKind::Object(members) => (self.object(members), Ty::Of(Type::Map(&Type::Any))),
            ExprKind::Name => self.path(expr, expr, &[]),
            ExprKind::Call(name, argument) => self.function(expr, *name, argument.as_deref()),
            ExprKind::Sum(operands) => self.sum(expr, operands),
            ExprKind::Path(start, steps) => self.path(expr, start, steps),
            ExprKind::Test(subject, test) => (self.tested_expr(subject, test), Ty::BOOL),
            ExprKind::Not(inner) => (TermKind::Not(Box::new(self.condition(inner))), Ty::BOOL),
            ExprKind::And(parts) => (TermKind::And(self.conditions(parts)), Ty::BOOL),
            ExprKind::Or(parts) => (TermKind::Or(self.conditions(parts)), Ty::BOOL),
        };
        self.depth -= 1;
        let term = self.term(expr.fragment(), kind, ty);
        if let Some(level) = read_before {
            self.note_read(level);
        }
        term
    }

    /// The term for the expression at hand, or for as much of it as has been checked.
    fn term(&self, written: Fragment, kind: TermKind, ty: Ty) -> Term {
        Term {
            text: written.text.into(),
            span: written.span,
            kind,
            ty,
            reads_an_item: self.has_read_an_item(),
        }
    }

    /// Items of several kinds make a list of anything.
    fn list(&mut self, items: &[Expr]) -> (TermKind, Ty) {
        let terms: Vec<_> = items.iter().map(|item| self.expr(item)).collect();
        let item = match &terms[..] {
            [only] => only.ty.clone(),
            [first, rest @ ..] if rest.iter().all(|it| it.ty.kind() == first.ty.kind()) => {
                first.ty.without_words()
            }
            _ => Ty::ANY,
        };
        (TermKind::List(terms), Ty::list_of(item))
    }

    fn object(&mut self, written: &[(Str, Expr)]) -> TermKind {
        let mut seen = foldhash::HashSet::default();
        let mut members = Vec::new();
        for (key, value) in written {
            if !seen.insert(&key.value) {
                let message = "this key is in the object twice";
                self.findings.push(syntax_error(message, key.span, "again"));
            }
            members.push(Member {
                key: key.value.clone(),
                key_span: key.span,
                is_key_quoted: key.text != key.value,
                value: self.expr(value),
            });
        }
        TermKind::Object(members)
    }

    /// Whether the statement has an error so far.
    fn has_errors(&self) -> bool {
        self.findings[self.findings_before..]
            .iter()
            .any(Finding::is_error)
    }

    /// Reports that what stands at `span` has the wrong type, `found`.
    fn mismatch(&mut self, message: String, span: Span, found: &Ty, help: Option<&str>) {
        let finding = Finding::error(Rule::TypeMismatch, message)
            .at(span, format!("this is {}", found.described()))
            .help(help.map(String::from));
        self.findings.push(finding);
    }
}

/// A name that is none of the `known` callbacks, surfaces or rules; `what` says which.
pub(super) fn unknown_name(what: &str, name: Fragment, known: &[&str]) -> Finding {
    let message = format!("there is no {what} {}", as_code(name.text));
    let help = if known.len() <= 10 {
        format!("It is one of {}.", code_list(known, "or"))
    } else {
        "`auic explain` lists them.".into()
    };
    Finding::error(Rule::UnknownName, message)
        .at(name.span, "unknown")
        .help(help)
        .suggest(nearest(name.text, known.iter().copied()))
}

fn literal_type(value: &serde_json::Value) -> Ty {
    match value {
        serde_json::Value::Null => Ty::Null,
        serde_json::Value::Bool(_) => Ty::BOOL,
        _ => Ty::STRING,
    }
}

#[cfg(test)]
mod tests {
    use crate::spec::compile::compile_snippet;

    /// Each expected finding is its rule, the text that it marks, and perhaps its fix.
    #[track_caller]
    fn check(spec: &str, expected: &[&str]) {
        let compiled = compile_snippet(spec.into());
        let mut found = Vec::new();
        for finding in &compiled.findings {
            let range = compiled.sources[0].range_of(finding.labels[0].span);
            let marked = format!("{}: {}", finding.rule.name(), &spec[range.unwrap()]);
            found.push(match &finding.fix {
                Some(fix) => format!("{marked} -> {fix}"),
                None => marked,
            });
        }
        assert_eq!(found, expected);
    }

    #[test]
    fn one_mistake_gives_one_error() {
        check(
            "expect timelin[0].a.len > 1",
            &["unknown_field: timelin -> timeline"],
        );
        check(
            "expect timeline.length == 1",
            &["unknown_field: length -> len"],
        );
        check(
            "expect runtime['statu'] == 1",
            &["unknown_field: 'statu' -> \"status\""],
        );
        check("expect timeline.some(a)", &["unknown_field: some -> any"]);
        check(
            "expect timeline.len() == 1",
            &["type_mismatch: .len() -> .len"],
        );
        check("expect runtime .len == 1", &["type_mismatch: runtime"]);
    }

    #[test]
    fn a_bare_name_belongs_to_the_item() {
        check("expect timeline.all(sequence <= state.events.len)", &[]);
        check(
            "expect timeline.all(messages.len > 0)",
            &["unknown_field: messages"],
        );
    }

    #[test]
    fn literals_are_held_to_the_other_side() {
        check("expect timeline.len in [1, '2']", &["type_mismatch: '2'"]);
        check(
            "expect 'faild' == runtime.status",
            &["probable_typo: 'faild' -> \"failed\""],
        );
        check("expect runtime contains {status: 'failed'}", &[]);
        check("expect timeline[0] == {}", &["type_mismatch: {}"]);
    }

    #[test]
    fn dom_assertions_point_into_the_spec() {
        check("dom 'a' count contains 1", &["type_mismatch: contains 1"]);
        check("dom 'a' text exists", &["type_mismatch: exists"]);
        check("dom 'a' text matches /(/", &["invalid_regex: /(/"]);
        check(
            "dom 'a .agent-tool-cal' exists",
            &["probable_typo: agent-tool-cal -> agent-tool-call"],
        );
        check(
            r#"dom "\u0061 .agent-tool-cal" exists"#,
            &[r#"probable_typo: "\u0061 .agent-tool-cal""#],
        );
    }
}
