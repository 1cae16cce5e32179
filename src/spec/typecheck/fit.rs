//! Whether an expression could ever be like a value of some type.

use super::{Checker, as_code, field::FieldName};
use crate::{
    contract::Type,
    finding::{Finding, Rule},
    spec::{
        note::{Access, Note},
        term::{Member, Term, TermKind},
        types::{Kind, Ty},
    },
    text::{Span, code_list, one_typo_from, quote},
};

/// How closely two values must agree.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Likeness {
    Equal,
    /// An object may leave out fields, as after `contains`.
    Subset,
}

impl Checker<'_> {
    /// Holds a term to the type `wanted`. A message calls the other side `name`.
    pub(super) fn fit(&mut self, term: &Term, wanted: &Ty, name: &str, likeness: Likeness) {
        let given = &term.ty;
        let written = term.resolved();
        // A list literal is held to it item by item, which gives a finer message.
        let are_lists = wanted.kind() == Kind::List && matches!(written.kind, TermKind::List(_));
        let are_objects = wanted.kind() == Kind::Object && given.kind() == Kind::Object;
        let may_be_subset = are_objects && likeness == Likeness::Subset;
        if !(could_equal(wanted, given) || are_lists || may_be_subset) {
            self.type_error(term, wanted, name);
            return;
        }
        match &written.kind {
            TermKind::Literal(serde_json::Value::String(word)) => {
                self.fit_word(written.span, word, wanted, name);
            }
            TermKind::List(items) => {
                let name = format!("an item of {name}");
                for item in items {
                    self.fit(item, &wanted.item(), &name, Likeness::Equal);
                }
            }
            TermKind::Object(members) => {
                self.fit_members(members, wanted, name, likeness);
                if likeness == Likeness::Equal {
                    self.require_fields(written, members, wanted);
                }
            }
            _ => {}
        }
    }

    fn type_error(&mut self, term: &Term, wanted: &Ty, name: &str) {
        let given = &term.ty;
        let is_literal = matches!(term.kind, TermKind::Literal(_) | TermKind::Number(_));
        let help = match (wanted.kind(), given.kind()) {
            (Kind::Number | Kind::Bool, Kind::String) if is_literal => Some("Remove the quotes."),
            (Kind::String, Kind::Number | Kind::Bool) if is_literal => Some("Put it in quotes."),
            (Kind::String, Kind::Number) | (Kind::Number, Kind::String) => Some(
                "`number(…)` reads the number in a string: `expect number(dom(\"…\")[0].attr(\"…\")) == …`.",
            ),
            (Kind::Object, Kind::String) if wanted.is_element() => Some("Compare its `.text`."),
            (Kind::List, Kind::Number) => Some("For the number of items, write `.len`."),
            (Kind::List, _) => Some("Pick an item, as in `[0]`, or compare with a list."),
            _ => None,
        };
        let written = as_code(&term.text);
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
        self.mismatch(message, term.span, given, help);
    }

    /// Warns of a string that the type cannot be, or that just misses one of its usual values.
    fn fit_word(&mut self, span: Span, word: &str, wanted: &Ty, name: &str) {
        let Some(words) = wanted.words() else {
            return;
        };
        self.notes.push(Note::new(
            span,
            Access::Word,
            wanted.clone(),
            wanted.clone(),
        ));
        let finding = if let Some(meant) = one_typo_from(word, words.usual) {
            let message = format!("{} is not a usual value of {name}", quote(word));
            Finding::warning(Rule::ProbableTypo, message)
                .at(span, "probably a typo")
                .suggest(Some(&quote(meant)))
        } else if !words.is_open && !words.usual.contains(&word) {
            impossible_value(name, word, words.usual, span)
        } else {
            return;
        };
        if matches!(wanted, Ty::Attribute(_)) {
            self.dom_typos.push(finding);
        } else {
            self.findings.push(finding);
        }
    }

    fn fit_members(&mut self, members: &[Member], wanted: &Ty, name: &str, likeness: Likeness) {
        for member in members {
            let field = self.field(name, wanted, &FieldName::of_member(member));
            self.notes.push(Note::new(
                member.key_span,
                Access::Member,
                wanted.clone(),
                field.clone(),
            ));
            self.fit(&member.value, &field, &as_code(&member.key), likeness);
        }
    }

    /// An object that leaves out a field which is always there equals nothing, so its negation would always hold.
    fn require_fields(&mut self, object: &Term, members: &[Member], wanted: &Ty) {
        let is_given = |name: &str| members.iter().any(|member| member.key == name);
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

/// A test for such a word always gives the same answer.
pub(super) fn impossible_value(name: &str, word: &str, values: &[&str], span: Span) -> Finding {
    Finding::warning(
        Rule::ImpossibleValue,
        format!("{name} is never {}", quote(word)),
    )
    .at(span, "so this tests nothing")
    .help(format!("Its values are {}.", code_list(values, "and")))
}
