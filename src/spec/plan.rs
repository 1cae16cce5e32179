//! A spec that has been checked: names are resolved, `use` is inlined, selectors and patterns are built.

use std::{path::PathBuf, sync::Arc};

use super::{
    ast::Sent,
    reach::Reach,
    term::{Definition, Locator, Term, Test},
};
use crate::{
    contract::{Callback, Part, Play, Surface},
    finding::Code,
    text::Span,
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
    /// What the spec and its cases need. What a used file needs is with each of its checks.
    pub needs: Vec<Need>,
    /// Each `play`, with the span of its event's id, or else its own.
    pub plays: Vec<(Play, Span)>,
    /// The name of each `case`, in the order written.
    pub cases: indexmap::IndexSet<String>,
    /// Every `let`, for an editor. A check holds the ones that it uses.
    pub(super) definitions: Vec<Arc<Definition>>,
}

impl Plan {
    /// Every need, whatever it holds for. That of a used file comes once for each of its checks.
    pub(crate) fn all_needs(&self) -> impl Iterator<Item = &Need> {
        let of_files = self.checks.iter().flat_map(|check| &check.file_needs);
        self.needs.iter().chain(of_files)
    }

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
#[derive(Clone)]
pub(crate) struct Need {
    pub part: Part,
    /// `None` if a whole spec or file needs it.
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

/// An assertion, with what the blocks around it say. A whole `eventually` is one.
pub(crate) struct Check {
    pub when: When,
    pub case: Option<String>,
    /// What stands after `needs` at the top of the used files that it comes from.
    pub file_needs: Vec<Need>,
    /// It comes from a `use` at the top level, and so is not particular to this spec.
    pub is_shared: bool,
    pub(super) assertion: Assertion,
    pub(super) reach: Reach,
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
    /// The checks of one block share its trigger.
    AfterEach(Arc<Trigger>),
    Always,
    Eventually,
}

/// The condition of an `after each`. Its item is the event.
pub(crate) struct Trigger {
    pub(super) condition: Term,
    pub(super) reach: Reach,
}

/// An `expect`, `dom` or `click`, or several.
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
    /// All that an `eventually` holds.
    Together(Vec<Check>),
}

/// What `dom` asks about the elements that match.
pub(super) enum Query {
    Exists,
    Absent,
    Count(Test),
    Text(Test),
    Attribute(String, Test),
}
