//! A spec that has been checked: names are resolved, `use` is inlined, selectors and patterns are built.

use std::path::PathBuf;

use regex::Regex;

use super::ast::{Operator, Sent};
use crate::{
    contract::{Callback, Part, Play, Surface},
    finding::Code,
    json::Number,
    text::Span,
    view::Selector,
};

/// Comes before the id of a fixture that the target's package ships.
pub(crate) const PACKAGE_PREFIX: &str = "package:";

/// All that a spec asks of its fixtures.
#[derive(Default)]
pub(crate) struct Plan {
    /// `None` asks for the fixture with the spec's own stem.
    pub fixtures: Option<Fixtures>,
    pub waivers: Vec<Waiver>,
    pub checks: Vec<Check>,
    /// What `transport offers` asks for.
    pub surfaces: Vec<(Surface, Span)>,
    pub needs: Vec<Need>,
    /// Each `play`, with the span of its event's id, or else its own.
    pub plays: Vec<(Play, Span)>,
    /// The name of each `case`, in the order written.
    pub cases: indexmap::IndexSet<String>,
}

impl Plan {
    /// Tells whether a case, or with `None` the top level, runs only on a page.
    pub(crate) fn on_a_page(&self) -> impl Fn(Option<&str>) -> bool {
        let needs = self.needs.iter().filter(|need| need.part.is_of_a_page());
        let cases: foldhash::HashSet<_> = needs.map(|need| need.case.as_deref()).collect();
        move |case| cases.contains(&None) || cases.contains(&case)
    }
}

/// What the `fixture` statement names.
pub(crate) enum Fixtures {
    /// The files of one conversation.
    Parts(Vec<(PathBuf, Span)>),
    /// One that the target's package ships, unless there is a file of that very name.
    Package {
        id: String,
        file: PathBuf,
        span: Span,
    },
    /// A folder, and a pattern relative to it.
    Each(PathBuf, String, Span),
}

/// One name after a `needs`.
pub(crate) struct Need {
    pub part: Part,
    /// `None` if the whole spec needs it.
    pub case: Option<String>,
    pub span: Span,
}

/// An `allow`, or with `is_required` a `reject`.
pub(crate) struct Waiver {
    pub code: Code,
    pub is_required: bool,
    /// The id of the event that the finding must blame.
    pub at: Option<(String, Span)>,
    pub span: Span,
}

/// An assertion, with what the blocks around it say.
pub(crate) struct Check {
    pub when: When,
    pub case: Option<String>,
    pub(super) assertion: Assertion,
    /// Whether only a page can answer it.
    pub(super) is_about_page: bool,
    pub because: Option<String>,
    /// The assertion as written, with white space collapsed.
    pub text: String,
    pub span: Span,
}

/// The points of a stream at which a check runs.
#[derive(Clone)]
pub(crate) enum When {
    End,
    /// After the event with this id.
    After(String, Span),
    Always,
}

/// An `expect`, `dom` or `click`.
pub(super) enum Assertion {
    Expect(Term),
    Dom {
        locator: Locator,
        query: Query,
    },
    Click {
        locator: Locator,
        callback: Callback,
        condition: Option<Term>,
    },
    Sends {
        locator: Locator,
        sent: Sent<Term>,
    },
}

/// A selector, and where it was written.
pub(super) struct Locator {
    pub selector: Selector,
    pub span: Span,
}

/// What `dom` asks about the elements that match.
pub(super) enum Query {
    Exists,
    Absent,
    Count(Test),
    Text(Test),
    Attribute(String, Test),
}

/// An expression whose types fit. It keeps its text for the message of a failure.
pub(super) struct Term {
    pub text: Box<str>,
    pub span: Span,
    pub kind: TermKind,
}

/// The forms of a [`Term`].
pub(super) enum TermKind {
    /// A string, a boolean or `null`.
    Literal(serde_json::Value),
    Number(Number),
    List(Vec<Term>),
    Object(Vec<(String, Term)>),
    Root(Root),
    Path(Box<Term>, Vec<PathStep>),
    Test(Box<Term>, Box<Test>),
    Not(Box<Term>),
    And(Vec<Term>),
    Or(Vec<Term>),
}

/// What a bare name is looked up in.
#[derive(Clone, Copy)]
pub(super) enum Root {
    State,
    Events,
    /// The item at hand in `where`, `map`, `all` or `any`.
    Item,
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
    pub kind: PathStepKind,
}

/// The forms of a [`PathStep`].
pub(super) enum PathStepKind {
    Field(String),
    /// A negative one counts from the end.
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
