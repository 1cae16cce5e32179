//! A spec as it was written. Each `&str` is a slice of the spec, and so is also a span.

pub(super) struct Statement<'s> {
    /// For a block, up to its `{`.
    pub text: &'s str,
    pub kind: StatementKind<'s>,
}

pub(super) enum StatementKind<'s> {
    Fixture(Vec<Str<'s>>),
    FixtureEach(Str<'s>),
    Use(Str<'s>),
    Allow(&'s str),
    Reject(&'s str, Option<Str<'s>>),
    Transport(Vec<&'s str>),
    /// `text` is the assertion without its `because`.
    Assert {
        text: &'s str,
        assertion: Assertion<'s>,
        because: Option<Str<'s>>,
    },
    Block(Header<'s>, Vec<Statement<'s>>),
}

pub(super) enum Header<'s> {
    After(Str<'s>),
    Always,
    Case(Str<'s>),
    /// It had a syntax error. What it holds is still checked.
    Broken,
}

pub(super) enum Assertion<'s> {
    Expect(Expr<'s>),
    Dom(Str<'s>, Query<'s>),
    Click {
        selector: Str<'s>,
        callback: &'s str,
        condition: Option<Expr<'s>>,
    },
}

pub(super) enum Query<'s> {
    Exists(bool),
    Count(Test<'s>),
    Text(Test<'s>),
    Attribute(Str<'s>, Test<'s>),
}

pub(super) struct Str<'s> {
    pub value: String,
    /// With its quotes.
    pub text: &'s str,
}

pub(super) struct Expr<'s> {
    pub text: &'s str,
    pub kind: ExprKind<'s>,
}

pub(super) enum ExprKind<'s> {
    Literal(serde_json::Value),
    List(Vec<Expr<'s>>),
    Object(Vec<(Str<'s>, Expr<'s>)>),
    Name,
    Path(Box<Expr<'s>>, Vec<Step<'s>>),
    Test(Box<Expr<'s>>, Box<Test<'s>>),
    Not(Box<Expr<'s>>),
    And(Vec<Expr<'s>>),
    Or(Vec<Expr<'s>>),
}

pub(super) struct Step<'s> {
    pub text: &'s str,
    pub kind: StepKind<'s>,
}

pub(super) enum StepKind<'s> {
    /// A field or a helper.
    Member(&'s str),
    Call(&'s str, Option<Expr<'s>>),
    Key(Str<'s>),
    Index(i64),
}

pub(super) struct Test<'s> {
    pub text: &'s str,
    pub is_negated: bool,
    pub kind: TestKind<'s>,
}

pub(super) enum TestKind<'s> {
    Exists,
    Matches(&'s str),
    Binary(Operator, Expr<'s>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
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
