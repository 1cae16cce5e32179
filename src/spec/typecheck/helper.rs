//! The helpers, such as `.len` and `.where(…)`.

use super::{Checker, as_code, fit::Likeness};
use crate::{
    contract::Type,
    finding::{Finding, Rule},
    spec::{
        ast::{self, Argument, Expr, Fragment},
        term::{PathStepKind, Term},
        types::{Kind, Ty},
    },
    text::{Span, code_list, nearest},
};

/// Stands for a step that has an error. Such a plan is never run.
const BROKEN: (PathStepKind, Ty) = (PathStepKind::Len, Ty::ANY);

/// A step that the language has built in. After a dot it hides a field of the same name.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::spec) enum Helper {
    Len,
    Where,
    Map,
    All,
    Any,
    Join,
    Distinct,
    Occurrences,
    Attribute,
}

impl Helper {
    const ALL: [Self; 9] = [
        Self::Len,
        Self::Where,
        Self::Map,
        Self::All,
        Self::Any,
        Self::Join,
        Self::Distinct,
        Self::Occurrences,
        Self::Attribute,
    ];

    pub(super) fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|helper| helper.name() == name)
    }

    /// The helpers to offer after a value of this type.
    pub(in crate::spec) fn names_for(owner: &Ty) -> impl Iterator<Item = &'static str> {
        Self::ALL
            .into_iter()
            .filter(|helper| helper.suits(owner))
            .map(Self::name)
    }

    fn name(self) -> &'static str {
        match self {
            Self::Len => "len",
            Self::Where => "where",
            Self::Map => "map",
            Self::All => "all",
            Self::Any => "any",
            Self::Join => "join",
            Self::Distinct => "distinct",
            Self::Occurrences => "occurrences",
            Self::Attribute => "attr",
        }
    }

    fn suits(self, owner: &Ty) -> bool {
        match self {
            Self::Len | Self::Occurrences => owner.may_be(&[Kind::List, Kind::String]),
            Self::Attribute => owner.is_element(),
            _ => owner.may_be(&[Kind::List]),
        }
    }

    /// `len` also counts the keys of an object, unless its type fixes them.
    fn works_on(self, owner: &Ty) -> bool {
        self.suits(owner) || (self == Self::Len && matches!(owner, Ty::Of(Type::Map(_))))
    }
}

impl Checker<'_> {
    /// `step` names `helper`, and follows a value of the type `owner`.
    pub(super) fn helper(
        &mut self,
        helper: Helper,
        owner: &Ty,
        step: &ast::PathStep,
    ) -> (PathStepKind, Ty) {
        if !helper.works_on(owner) {
            // What could not be checked has had its error.
            if owner.kind() != Kind::Any || !self.has_errors() {
                self.wrong_owner(helper, owner, step.owner);
            }
            return BROKEN;
        }
        let checked = match (helper, &step.kind) {
            (Helper::Len, ast::PathStepKind::Member(_)) => Some((PathStepKind::Len, Ty::NUMBER)),
            (Helper::Distinct, ast::PathStepKind::Member(_)) if owner.item().is_element() => {
                let message = "no two elements are equal, so this tests nothing".into();
                self.mismatch(
                    message,
                    step.span,
                    owner,
                    Some("Write `.map(text).distinct`."),
                );
                None
            }
            (Helper::Distinct, ast::PathStepKind::Member(_)) => {
                Some((PathStepKind::Distinct, Ty::BOOL))
            }
            (_, ast::PathStepKind::Call(_, Some(argument)))
                if !matches!(helper, Helper::Len | Helper::Distinct) =>
            {
                self.call(helper, owner, argument)
            }
            _ => {
                self.findings.push(wrong_form(helper, step.span));
                None
            }
        };
        checked.unwrap_or(BROKEN)
    }

    pub(super) fn unknown_helper(&mut self, name: Fragment) {
        let helpers = Helper::ALL.map(Helper::name);
        let message = format!("there is no helper {}", as_code(name.text));
        let meant = match name.text {
            "filter" | "find" => Some("where"),
            "every" => Some("all"),
            "some" => Some("any"),
            "getAttribute" | "attribute" => Some("attr"),
            other => nearest(other, helpers),
        };
        let predicate = match name.text {
            "includes" => Some("contains"),
            "contains" | "startsWith" | "endsWith" => Some(name.text),
            _ => None,
        };
        let finding = Finding::error(Rule::UnknownField, message)
            .at(name.span, "not a helper")
            .note(format!("The helpers are {}.", code_list(helpers, "and")))
            .suggest(meant)
            .help(predicate.map(|word| format!("Write it as a predicate: `… {word} \"text\"`.")));
        self.findings.push(finding);
    }

    /// `None` if the argument is wrong, which a finding then says.
    fn call(
        &mut self,
        helper: Helper,
        owner: &Ty,
        argument: &Argument,
    ) -> Option<(PathStepKind, Ty)> {
        Some(match helper {
            Helper::Len | Helper::Distinct => return None,
            Helper::Where => {
                let condition = self.for_item(owner, argument, Self::condition);
                (PathStepKind::Where(condition), Ty::list_of(owner.item()))
            }
            Helper::Map => {
                let term = self.for_item(owner, argument, Self::expr);
                let item = term.ty.clone();
                (PathStepKind::Map(term), Ty::list_of(item))
            }
            Helper::All => {
                let condition = self.for_item(owner, argument, Self::condition);
                (PathStepKind::All(condition), Ty::BOOL)
            }
            Helper::Any => {
                let condition = self.for_item(owner, argument, Self::condition);
                (PathStepKind::Any(condition), Ty::BOOL)
            }
            Helper::Attribute => self.attribute(argument)?,
            Helper::Join => {
                let joint = self.without_item(argument)?;
                (PathStepKind::Join(self.joint(owner, joint)), Ty::STRING)
            }
            Helper::Occurrences => {
                let wanted = match owner.kind() {
                    Kind::String => Ty::STRING,
                    _ => owner.item(),
                };
                let value = self.without_item(argument)?;
                let term = self.expr(value);
                self.fit(&term, &wanted, "what `.occurrences` takes", Likeness::Equal);
                (PathStepKind::Occurrences(term), Ty::NUMBER)
            }
        })
    }

    /// The argument of `join`.
    fn joint(&mut self, list: &Ty, argument: &Expr) -> Term {
        let term = self.expr(argument);
        self.fit(&term, &Ty::STRING, "what `.join` takes", Likeness::Equal);
        if !list.item().may_be(&[Kind::String, Kind::Number]) {
            let found = list.item().described();
            let message = format!("`.join` needs strings, but each item is {found}");
            let help = "Pick a field first, as in `.map(text).join(\"\")`.";
            self.mismatch(message, argument.span, &term.ty, Some(help));
        }
        term
    }

    fn wrong_owner(&mut self, helper: Helper, owner: &Ty, written: Fragment) {
        let message = format!(
            "`.{}` does not work on {}, which is {}",
            helper.name(),
            as_code(written.text),
            owner.described()
        );
        let lists: Vec<_> = owner
            .fields()
            .iter()
            .filter(|field| matches!(field.ty, Type::List(_)))
            .map(|field| field.name)
            .collect();
        let help = match lists[..] {
            _ if helper == Helper::Attribute && owner.item().is_element() => {
                Some("Pick an element, as in `[0].attr(…)`, or write `.map(attr(…))`.".into())
            }
            [] => None,
            _ => Some(format!("Its lists are {}.", code_list(lists, "and"))),
        };
        self.mismatch(message, written.span, owner, help.as_deref());
    }
}

/// The helper has parentheses or an argument where it should not, or the other way round.
fn wrong_form(helper: Helper, span: Span) -> Finding {
    let step = format!(".{}", helper.name());
    let (takes, fix) = match helper {
        Helper::Len | Helper::Distinct => ("no parentheses", Some(step.as_str())),
        _ => ("one argument in parentheses", None),
    };
    Finding::error(Rule::TypeMismatch, format!("`{step}` takes {takes}"))
        .at(span, "here")
        .suggest(fix)
}
