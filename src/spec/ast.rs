//! A spec as it was written. Each node has its span, and its text where a message quotes it.

use crate::{
    contract::{Break, Play},
    json::Number,
    model::TextKind,
    protocol::script::Decision,
    text::{Source, Span},
};

/// A piece of a spec, and where it stands.
#[derive(Clone, Copy)]
pub(super) struct Fragment<'s> {
    pub text: &'s str,
    pub span: Span,
}

impl<'s> Fragment<'s> {
    /// `text` must be a slice of the source's text.
    pub(super) fn new(source: &Source, text: &'s str) -> Self {
        let span = source.span_of(text);
        Self { text, span }
    }
}

/// A line of a spec, or a block with all that it holds.
pub(super) struct Statement<'s> {
    pub keyword: Fragment<'s>,
    /// For a block, up to its `{`.
    pub span: Span,
    pub kind: StatementKind<'s>,
}

/// The forms of a [`Statement`].
pub(super) enum StatementKind<'s> {
    Fixture(Vec<Str<'s>>),
    FixtureEach(Str<'s>),
    Use(Str<'s>),
    Allow(Fragment<'s>),
    Reject {
        code: Fragment<'s>,
        at: Option<Str<'s>>,
    },
    /// The surfaces after `transport offers`.
    Transport(Vec<Fragment<'s>>),
    /// The parts of the contract after `needs`.
    Needs(Vec<Fragment<'s>>),
    Play {
        play: Play,
        /// Where the id of its event stands, if it names one.
        event: Option<Span>,
    },
    Let {
        name: Fragment<'s>,
        value: Box<Expr<'s>>,
    },
    Assert {
        /// The assertion without its `because`.
        written: Fragment<'s>,
        assertion: Box<Assertion<'s>>,
        because: Option<Str<'s>>,
    },
    Block(Header<'s>, Vec<Statement<'s>>),
    Step(Box<Step<'s>>),
    Props(Box<Expr<'s>>),
}

/// A step of a scenario. A [`Str`] names a tool, unless its variant says otherwise.
pub(super) enum Step<'s> {
    UserSays(Expr<'s>),
    /// `agent says` or `agent thinks`, with each delta.
    AgentSays(TextKind, Vec<Expr<'s>>),
    AgentCalls(Str<'s>, Option<Expr<'s>>),
    AgentAsks(Str<'s>, Option<Expr<'s>>),
    Answer(Decision, Option<Str<'s>>),
    ToolReturns(Str<'s>, Expr<'s>),
    ToolFails(Str<'s>, Expr<'s>),
    AgentEnds,
    AgentFails(Expr<'s>),
    /// With its class and its fields.
    Event(Str<'s>, Option<Expr<'s>>),
    Break(Break),
    Stop,
    Retry,
    Edit {
        old: Expr<'s>,
        new: Expr<'s>,
    },
    NewChat,
    Reload,
    /// With its selector.
    Click(Str<'s>),
    Type(Expr<'s>),
    Interject(Expr<'s>),
    Compose(Expr<'s>),
    /// With its key.
    Press(Str<'s>),
    /// With the name of the file.
    Attach(Str<'s>),
    ScrollUp,
}

/// What stands before a block's `{`.
pub(super) enum Header<'s> {
    After(Str<'s>),
    AfterEach(Box<Expr<'s>>),
    Always,
    Eventually,
    Case(Str<'s>),
    Scenario(Str<'s>),
    /// It had a syntax error. What it holds is still checked.
    Broken,
}

/// An `expect`, `dom` or `click`.
pub(super) enum Assertion<'s> {
    Expect(Expr<'s>),
    Dom {
        selector: Str<'s>,
        query: Query<'s>,
    },
    Click {
        selector: Str<'s>,
        callback: Fragment<'s>,
        condition: Option<Expr<'s>>,
    },
    Sends {
        selector: Str<'s>,
        sent: Sent<Expr<'s>>,
    },
}

/// What a click must send.
pub(super) enum Sent<Condition> {
    Nothing,
    OneRequest(Option<Condition>),
}

/// What follows the selector of a `dom`.
pub(super) enum Query<'s> {
    Exists,
    Absent,
    Count(Test<'s>),
    Text(Test<'s>),
    Attribute(Str<'s>, Test<'s>),
}

/// A string, or the bare key of an object.
pub(super) struct Str<'s> {
    pub value: String,
    /// With its quotes and escapes.
    pub text: &'s str,
    pub span: Span,
}

/// A value or a condition. Parentheses around the whole are not part of it.
pub(super) struct Expr<'s> {
    pub text: &'s str,
    pub span: Span,
    pub kind: ExprKind<'s>,
}

impl<'s> Expr<'s> {
    pub(super) fn fragment(&self) -> Fragment<'s> {
        Fragment {
            text: self.text,
            span: self.span,
        }
    }

    /// `None` unless it is a string in quotes.
    pub(super) fn as_string(&self) -> Option<Str<'s>> {
        let ExprKind::Literal(serde_json::Value::String(value)) = &self.kind else {
            return None;
        };
        Some(Str {
            value: value.clone(),
            text: self.text,
            span: self.span,
        })
    }
}

/// The forms of an [`Expr`].
pub(super) enum ExprKind<'s> {
    /// A string, a boolean or `null`.
    Literal(serde_json::Value),
    Number(Number),
    List(Vec<Expr<'s>>),
    Object(Vec<(Str<'s>, Expr<'s>)>),
    /// A bare name, which is the expression's text.
    Name,
    /// A function, such as `dom(…)`.
    Call(Fragment<'s>, Option<Box<Argument<'s>>>),
    /// The first operand counts as added.
    Sum(Vec<(Sign, Expr<'s>)>),
    Path(Box<Expr<'s>>, Vec<PathStep<'s>>),
    Test(Box<Expr<'s>>, Box<Test<'s>>),
    Not(Box<Expr<'s>>),
    And(Vec<Expr<'s>>),
    Or(Vec<Expr<'s>>),
}

/// What stands between the parentheses of a function or helper.
pub(super) struct Argument<'s> {
    /// The `call` of `call => …`.
    pub item_name: Option<Fragment<'s>>,
    pub value: Expr<'s>,
}

/// What stands before an operand of a sum.
#[derive(Clone, Copy)]
pub(super) enum Sign {
    Plus,
    Minus,
}

/// A `.name`, `.name(…)` or `[…]` in a path.
pub(super) struct PathStep<'s> {
    pub span: Span,
    /// The path before this step.
    pub owner: Fragment<'s>,
    /// The path up to and including this step.
    pub path: Fragment<'s>,
    pub kind: PathStepKind<'s>,
}

/// The forms of a [`PathStep`].
pub(super) enum PathStepKind<'s> {
    /// A field or a helper.
    Member(Fragment<'s>),
    Call(Fragment<'s>, Option<Argument<'s>>),
    Key(Str<'s>),
    Index(i64),
}

/// A comparison or predicate, without its left side.
pub(super) struct Test<'s> {
    pub text: &'s str,
    pub span: Span,
    /// `!=` is a negated `==`, and `absent` a negated `exists`.
    pub is_negated: bool,
    pub kind: TestKind<'s>,
}

/// The forms of a [`Test`].
pub(super) enum TestKind<'s> {
    Exists,
    /// The pattern, with its slashes and flags.
    Matches(Fragment<'s>),
    Binary(Operator, Expr<'s>),
}

/// A test that has a right side.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Operator {
    Equal,
    Less,
    AtMost,
    Greater,
    AtLeast,
    Contains,
    StartsWith,
    EndsWith,
    In,
}
