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
    pub checks: Vec<Arc<Check>>,
    /// What `transport offers` asks for.
    pub surfaces: Vec<(Surface, Span)>,
    /// What the spec and its cases need. What a used file needs is with each of its checks.
    pub needs: Vec<Need>,
    /// Each `play`, with the span of its event's id, or else its own.
    pub plays: Vec<(Play, Span)>,
    /// The name of each `case`, in the order written.
    pub cases: indexmap::IndexSet<String>,
    /// The name of each `case` block, where it is written. Blocks with one name are one case.
    pub(super) case_names: Vec<(String, Span)>,
    /// Every `let`, for an editor. A check holds the ones that it uses.
    pub(super) definitions: Vec<Arc<Definition>>,
    /// What `props` adds to the props of the view.
    pub props: serde_json::Map<String, serde_json::Value>,
    /// With any, the spec has no fixture, and each of them is run with its own plan.
    pub scenarios: Vec<Arc<Scenario>>,
}

/// A conversation that is written in the spec.
pub(crate) struct Scenario {
    pub name: String,
    /// Its place in its spec, from 1.
    pub number: usize,
    /// Its first line, up to the `{`.
    pub span: Span,
    pub events: Vec<ScenarioEvent>,
    /// What it asks, after what the top level of its spec does.
    pub plan: Plan,
}

/// A Lime event that a step stands for.
pub(crate) struct ScenarioEvent {
    pub json: String,
    /// The step.
    pub span: Span,
}

impl Plan {
    /// Puts all that the top level of the spec asks before what this plan of a scenario does.
    pub(super) fn prepend_top_level(&mut self, top: &Self) {
        self.waivers.splice(..0, top.waivers.iter().cloned());
        self.checks.splice(..0, top.checks.iter().cloned());
        self.surfaces.splice(..0, top.surfaces.iter().copied());
        self.needs.splice(..0, top.needs.iter().cloned());
        self.plays.splice(..0, top.plays.iter().cloned());
        self.definitions
            .splice(..0, top.definitions.iter().cloned());
        self.case_names.splice(..0, top.case_names.iter().cloned());
        self.cases = top.cases.union(&self.cases).cloned().collect();
        for (key, value) in &top.props {
            self.props.entry(key).or_insert_with(|| value.clone());
        }
    }

    /// This plan, and that of each scenario.
    pub(crate) fn with_scenarios(&self) -> impl Iterator<Item = &Self> {
        std::iter::once(self).chain(self.scenarios.iter().map(|it| &it.plan))
    }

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
#[derive(Clone)]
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
    /// Before the first step of a scenario.
    Start,
    End,
    /// After the event with this id.
    After(String, Span),
    /// The checks of one block share its trigger.
    AfterEach(Arc<Trigger>),
    Always,
    Eventually,
}

impl When {
    /// Whether both are the start, or come from the same `after` or step.
    pub(super) fn is_same_moment(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Start, Self::Start) => true,
            (Self::After(_, span), Self::After(_, other)) => span == other,
            _ => false,
        }
    }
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
    Eventually(Vec<Check>),
}

/// What `dom` asks about the elements that match.
pub(super) enum Query {
    Exists,
    Absent,
    Count(Test),
    Text(Test),
    Attribute(String, Test),
}
