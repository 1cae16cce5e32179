//! A spec that has been checked: names are resolved, `use` is inlined, selectors and patterns are built.

use std::path::PathBuf;

use regex::Regex;

use super::ast::Operator;
use crate::{
    contract::{Callback, Surface},
    finding::Code,
    text::Span,
    view::Selector,
};

#[derive(Default)]
pub(crate) struct Plan {
    /// `None` asks for the fixture with the spec's own stem.
    pub fixtures: Option<Fixtures>,
    pub waivers: Vec<Waiver>,
    pub checks: Vec<Check>,
    /// What `transport offers` asks for.
    pub surfaces: Vec<(Surface, Span)>,
    pub cases: indexmap::IndexSet<String>,
}

pub(crate) enum Fixtures {
    Parts(Vec<(PathBuf, Span)>),
    /// A folder, and a pattern relative to it.
    Each(PathBuf, String, Span),
}

/// An `allow`, or with `is_required` a `reject`.
pub(crate) struct Waiver {
    pub code: Code,
    pub is_required: bool,
    pub at: Option<(String, Span)>,
    pub span: Span,
}

pub(crate) struct Check {
    pub when: When,
    pub case: Option<String>,
    pub(super) assertion: Assertion,
    pub(super) because: Option<String>,
    /// The assertion as written, with white space collapsed.
    pub text: String,
    pub span: Span,
}

#[derive(Clone)]
pub(crate) enum When {
    End,
    After(String, Span),
    Always,
}

pub(super) enum Assertion {
    Expect(Term),
    Dom(Selector, Span, Query),
    Click(Selector, Span, Callback, Option<Term>),
}

pub(super) enum Query {
    Exists(bool),
    Count(Test),
    Text(Test),
    Attribute(String, Test),
}

pub(super) struct Term {
    pub text: Box<str>,
    pub span: Span,
    pub kind: TermKind,
}

pub(super) enum TermKind {
    Literal(serde_json::Value),
    List(Vec<Term>),
    Object(Vec<(String, Term)>),
    Root(Root),
    Path(Box<Term>, Vec<Step>),
    Test(Box<Term>, Box<Test>),
    Not(Box<Term>),
    And(Vec<Term>),
    Or(Vec<Term>),
}

#[derive(Clone, Copy)]
pub(super) enum Root {
    State,
    Events,
    Item,
    Arguments,
}

pub(super) struct Step {
    /// How much of the path's text leads up to and includes this step.
    pub end: usize,
    pub kind: StepKind,
}

pub(super) enum StepKind {
    Field(String),
    Index(i64),
    Len,
    Distinct,
    Where(Term),
    Map(Term),
    All(Term),
    Any(Term),
    Join(Term),
    Occurrences(Term),
}

pub(super) struct Test {
    pub span: Span,
    pub is_negated: bool,
    pub kind: TestKind,
}

pub(super) enum TestKind {
    Exists,
    Matches(Regex, Box<str>),
    Binary(Operator, Term),
}
