//! The values of a scenario's steps and of `props`, which are written out and read nothing.

use serde_json::{Map, Value};

use super::{Checker, as_code};
use crate::{
    contract::{Events, state},
    finding::{Finding, Rule},
    json,
    model::Class,
    spec::{
        ast::{Expr, Str},
        literal,
        term::{Member, Term, TermKind},
    },
    text::{Span, is_blank, nearest, one_typo_from, quote},
};

impl Checker<'_> {
    pub(in crate::spec) fn report(&mut self, finding: Finding) {
        self.findings.push(finding);
    }

    /// `None` if it has an error.
    pub(in crate::spec) fn constant(&mut self, expr: &Expr) -> Option<Value> {
        Some(self.constant_term(expr)?.1)
    }

    pub(in crate::spec) fn constant_text(&mut self, expr: &Expr) -> Option<String> {
        match self.constant(expr)? {
            Value::String(text) => Some(text),
            other => self.wrong_kind(expr, "a string", &other),
        }
    }

    /// `what` names the text, which cannot be blank.
    pub(in crate::spec) fn filled_text(&mut self, expr: &Expr, what: &str) -> Option<String> {
        let text = self.constant_text(expr)?;
        self.is_filled(&text, what, expr.span).then_some(text)
    }

    pub(in crate::spec) fn constant_object(&mut self, expr: &Expr) -> Option<Map<String, Value>> {
        match self.constant(expr)? {
            Value::Object(members) => Some(members),
            other => self.wrong_kind(expr, "an object", &other),
        }
    }

    pub(in crate::spec) fn tool_name<'n>(&mut self, name: &'n Str) -> Option<&'n str> {
        self.is_filled(&name.value, "the name of a tool", name.span)
            .then_some(&name.value)
    }

    /// The list of classes is open, so only a near miss of a known one is an error.
    pub(in crate::spec) fn event_class(&mut self, written: &Str) -> Option<Class> {
        if !self.is_filled(&written.value, "a class", written.span) {
            return None;
        }
        let Some(meant) = Class::meant_by(&written.value) else {
            return Some(Class::named(&written.value));
        };
        let message = format!("there is no event class `{}`", written.value);
        let is_quoted = written.text != written.value;
        let fix = if is_quoted {
            literal(meant)
        } else {
            meant.into()
        };
        let finding = Finding::error(Rule::UnknownName, message)
            .at(written.span, "not a class of the contract");
        self.report(finding.suggest(Some(&fix)));
        None
    }

    /// The object of an `event` step. Each field must be one of an event, with a value of its type or `null`.
    pub(in crate::spec) fn event_fields(&mut self, expr: &Expr) -> Option<Value> {
        let (term, fields) = self.constant_term(expr)?;
        let TermKind::Object(members) = &term.resolved().kind else {
            return self.wrong_kind(expr, "an object", &fields);
        };
        let findings_before = self.findings.len();
        for member in members {
            self.findings
                .extend(wrong_field(member, &fields[&member.key]));
        }
        (self.findings.len() == findings_before).then_some(fields)
    }

    fn constant_term(&mut self, expr: &Expr) -> Option<(Term, Value)> {
        let findings_before = self.findings.len();
        let term = self.expr(expr);
        if self.findings[findings_before..]
            .iter()
            .any(Finding::is_error)
        {
            return None;
        }
        match value_of(&term) {
            Ok(value) => Some((term, value)),
            Err(part) => {
                let message = format!(
                    "this must be written out, but {} is computed",
                    as_code(&part.text)
                );
                let help = "Write a string, a number, a list or an object, or a name that `let` has given to one.";
                let finding =
                    Finding::error(Rule::TypeMismatch, message).at(part.span, "not a plain value");
                self.report(finding.help(help.to_owned()));
                None
            }
        }
    }

    fn is_filled(&mut self, text: &str, what: &str, span: Span) -> bool {
        if is_blank(text) {
            let finding = Finding::error(Rule::InvalidStep, format!("{what} cannot be empty"));
            self.report(
                finding
                    .at(span, "here")
                    .help("Give it some text.".to_owned()),
            );
        }
        !is_blank(text)
    }

    fn wrong_kind<T>(&mut self, expr: &Expr, wanted: &str, found: &Value) -> Option<T> {
        let message = format!(
            "expected {wanted}, found {}",
            json::Value::from(found).preview()
        );
        self.report(
            Finding::error(Rule::TypeMismatch, message).at(expr.span, format!("not {wanted}")),
        );
        None
    }
}

/// The error is the first part that is not written out.
fn value_of(term: &Term) -> Result<Value, &Term> {
    match &term.resolved().kind {
        TermKind::Literal(value) => Ok(value.clone()),
        TermKind::Number(number) => Ok(json::Value::from(number.clone()).to_json()),
        TermKind::List(items) => items.iter().map(value_of).collect(),
        TermKind::Object(members) => members
            .iter()
            .map(|it| Ok((it.key.clone(), value_of(&it.value)?)))
            .collect(),
        _ => Err(term),
    }
}

fn wrong_field(member: &Member, value: &Value) -> Option<Finding> {
    let key = &member.key;
    let Some(field) = state::EVENT.field(key) else {
        let finding = Finding::error(Rule::UnknownField, format!("an event has no field `{key}`"))
            .at(member.key_span, "unknown field");
        return Some(match nearest(key, state::EVENT.keys()) {
            Some(meant) if !state::PAYLOAD_KEYS.contains(&key.as_str()) => {
                finding.suggest(Some(meant))
            }
            _ => finding.help(format!("Put it in the payload: `payload: {{{key}: …}}`.")),
        });
    };
    let meant = match (key.as_str(), value.as_str()) {
        ("status", Some(status)) => one_typo_from(status, state::STATUSES),
        ("eventClass", Some(class)) => Class::meant_by(class),
        _ => None,
    };
    if let Some(meant) = meant {
        let message = format!("{} is no `{key}` of the contract", quote(value.as_str()?));
        let finding = Finding::error(Rule::UnknownName, message).at(member.value.span, "here");
        return Some(finding.suggest(Some(&literal(meant))));
    }
    let error = field
        .ty
        .type_error(&value.into(), Events::Skipped)
        .filter(|_| !value.is_null())?;
    let finding = Finding::error(Rule::TypeMismatch, error.describe(key));
    Some(finding.at(member.value.span, error.problem))
}
