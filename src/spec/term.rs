//! An expression that has been checked: names are resolved, selectors and patterns are built.

use std::sync::Arc;

use regex::Regex;

use super::{
    ast::{Operator, Sign},
    types::Ty,
};
use crate::{
    json::Number,
    text::{Span, clip, collapse_space},
    view::Selector,
};

/// An expression whose types fit. It keeps its text for the message of a failure.
pub(super) struct Term {
    pub text: Box<str>,
    pub span: Span,
    pub kind: TermKind,
    pub ty: Ty,
    /// Whether it reads the item of a helper around it. If not, it is the same for every item.
    pub reads_an_item: bool,
}

/// The forms of a [`Term`].
pub(super) enum TermKind {
    /// A string, a boolean or `null`.
    Literal(serde_json::Value),
    Number(Number),
    List(Vec<Term>),
    Object(Vec<Member>),
    Root(Root),
    /// The name that a `let` gave.
    Named(Arc<Definition>),
    /// `dom(…)`.
    Dom(Box<Locator>),
    /// `number(…)`.
    ToNumber(Box<Term>),
    Sum(Vec<(Sign, Term)>),
    Path(Box<Term>, Vec<PathStep>),
    Test(Box<Term>, Box<Test>),
    Not(Box<Term>),
    And(Vec<Term>),
    Or(Vec<Term>),
}

/// A key and its value, in an object that a spec writes out.
pub(super) struct Member {
    pub key: String,
    pub key_span: Span,
    pub is_key_quoted: bool,
    pub value: Term,
}

/// What a bare name is looked up in.
#[derive(Clone, Copy)]
pub(super) enum Root {
    State,
    Events,
    /// The item of a `where`, `map`, `all` or `any`, so many helpers out from the innermost.
    Item(usize),
    /// The event that an `after each` has matched.
    Event,
    /// The `args` of a callback.
    Arguments,
    Page,
    Requests,
    /// The request that followed a click.
    Request,
}

impl Root {
    pub(super) fn is_of_a_page(self) -> bool {
        matches!(self, Self::Page | Self::Requests | Self::Request)
    }
}

/// A field, index or helper in a path.
pub(super) struct PathStep {
    /// How much of the path's text leads up to and includes this step.
    pub end: usize,
    /// Where its name is, if that is a key with no quotes which no type declares, as below `payload`.
    pub free_key: Option<Span>,
    pub kind: PathStepKind,
}

/// The forms of a [`PathStep`].
pub(super) enum PathStepKind {
    Field(String),
    /// A negative one counts from the end.
    Index(i64),
    Len,
    Distinct,
    /// In lower case.
    Attribute(String),
    Where(Term),
    Map(Term),
    All(Term),
    Any(Term),
    Join(Term),
    Occurrences(Term),
}

/// A comparison or predicate, without its left side.
pub(super) struct Test {
    pub span: Span,
    pub is_negated: bool,
    pub kind: TestKind,
}

/// The forms of a [`Test`].
pub(super) enum TestKind {
    Exists,
    /// With the pattern as it was written.
    Matches(Regex, Box<str>),
    Binary(Operator, Term),
}

/// A selector, and where it was written.
pub(super) struct Locator {
    pub selector: Selector,
    pub span: Span,
}

/// What a `let` names.
pub(super) struct Definition {
    pub term: Term,
    /// The whole statement.
    pub span: Span,
    pub extent: Extent,
}

/// How large a term would be with each name written out.
#[derive(Clone, Copy, Default)]
pub(super) struct Extent {
    pub terms: usize,
    pub depth: usize,
}

impl Term {
    /// What a name stands for, or else the term itself.
    pub(super) fn resolved(&self) -> &Self {
        match &self.kind {
            TermKind::Named(definition) => definition.term.resolved(),
            _ => self,
        }
    }

    /// Whether it is a value as the spec writes it, and not one that is looked up.
    pub(super) fn is_written_out(&self) -> bool {
        matches!(
            self.kind,
            TermKind::Literal(_) | TermKind::Number(_) | TermKind::List(_) | TermKind::Object(_)
        )
    }

    /// Adds all the terms inside it, those behind names too, and then itself.
    pub(super) fn gather<'t>(&'t self, terms: &mut Vec<&'t Self>) {
        let inner: Vec<&Self> = match &self.kind {
            TermKind::Literal(_) | TermKind::Number(_) | TermKind::Root(_) | TermKind::Dom(_) => {
                Vec::new()
            }
            TermKind::List(parts) | TermKind::And(parts) | TermKind::Or(parts) => {
                parts.iter().collect()
            }
            TermKind::Object(members) => members.iter().map(|member| &member.value).collect(),
            TermKind::Named(definition) => vec![&definition.term],
            TermKind::Not(inner) | TermKind::ToNumber(inner) => vec![inner],
            TermKind::Sum(operands) => operands.iter().map(|(_, operand)| operand).collect(),
            TermKind::Path(start, steps) => {
                let arguments = steps.iter().filter_map(|step| step.kind.argument());
                [&**start].into_iter().chain(arguments).collect()
            }
            TermKind::Test(subject, test) => {
                [&**subject].into_iter().chain(test.operand()).collect()
            }
        };
        for term in inner {
            term.gather(terms);
        }
        terms.push(self);
    }
}

impl PathStepKind {
    fn argument(&self) -> Option<&Term> {
        match self {
            Self::Field(_) | Self::Index(_) | Self::Len | Self::Distinct | Self::Attribute(_) => {
                None
            }
            Self::Where(term)
            | Self::Map(term)
            | Self::All(term)
            | Self::Any(term)
            | Self::Join(term)
            | Self::Occurrences(term) => Some(term),
        }
    }
}

impl Test {
    pub(super) fn operand(&self) -> Option<&Term> {
        match &self.kind {
            TestKind::Binary(_, operand) => Some(operand),
            TestKind::Exists | TestKind::Matches(..) => None,
        }
    }
}

/// A piece of a spec as a message quotes it.
pub(super) fn as_code(text: &str) -> String {
    format!("`{}`", clip(&collapse_space(text), 100))
}
