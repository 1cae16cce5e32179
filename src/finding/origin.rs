//! Where a failure comes from. Failures with one origin are one cause.

use super::Rule;

/// What a finding has been traced to. Without one, its origin is its rule in its stream.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Origin {
    /// The target's state left the reference's.
    State(Divergence),
    /// The target's view shows one kind of element wrongly.
    View { selector: String, aspect: Aspect },
    /// The rule is broken at this field of the target's state, which has no indices.
    Field(String),
    /// The rule is broken by what has this name, whatever the fixture.
    Named(String),
    /// Nothing is known, so it shares its cause with nothing. The name tells it from others in its stream.
    Untraced(String),
}

/// The place and moment at which a target's state left the reference's.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Divergence {
    /// A path in the state, without indices: `toolCalls.calls.status`.
    pub field: String,
    /// The class of the event: `tool.result`.
    pub event: String,
    pub mistake: Mistake,
}

/// What a target did with a field.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Mistake {
    /// The state never has the field.
    LeftOut,
    LacksItem,
    /// It lacks an item that only the fixture's read model with this name has.
    IgnoresReadModel(&'static str),
    AddsItem,
    /// The list has one of its items twice.
    RepeatsItem,
    /// The list has the right items in another order.
    Reorders,
    /// An item stays as it was, although the reference changes it.
    KeepsItem,
    /// It stays as it was, although the reference changes it.
    Keeps(Values),
    /// It takes what the event has in the field with this name.
    Copies(&'static str, Values),
    Becomes(Values),
}

/// Two values, as a message shows them.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Values {
    pub found: String,
    pub expected: String,
}

/// What can be wrong with an element.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Aspect {
    /// It is missing, or should not be there.
    Presence,
    Order,
    Attribute(String),
    /// It does not show this field of its item.
    Fact(&'static str),
    Text,
    /// It does not show a label that the host passes.
    Label,
    Click(WrongCall),
    Keyboard,
}

/// What a click calls, where it should make one call or none.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum WrongCall {
    Nothing,
    TooMuch,
    OtherCallback,
    /// The right callback, as an earlier render had it.
    Stale,
    /// The right callback, with a wrong value as the argument that has this index.
    Argument(usize),
}

/// Who has to mend a finding, where that is not the owner of its rule's category.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Owner {
    Projection,
    /// The reference fails in the same way, so the target is not to blame.
    StreamOrSpec,
}

impl Owner {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Projection => "projection",
            Self::StreamOrSpec => "stream / spec",
        }
    }
}

impl Origin {
    /// What reports know the cause by. It holds no value, id or index, so it is the same in every run.
    pub(crate) fn key(&self, rule: Rule, stream: &str) -> String {
        match self {
            Self::State(divergence) => divergence.key(),
            Self::View { selector, aspect } => format!("view:{selector}:{}", aspect.name()),
            Self::Field(name) | Self::Named(name) => format!("{}:{name}", rule.name()),
            Self::Untraced(name) => format!("{}:{stream}:{name}", rule.name()),
        }
    }

    /// What is wrong, if that can be said better than by the message of any one failure.
    pub(crate) fn summary(&self) -> Option<String> {
        match self {
            Self::State(divergence) => Some(divergence.summary()),
            Self::View { selector, aspect } => Some(aspect.summary(selector)),
            Self::Field(_) | Self::Named(_) | Self::Untraced(_) => None,
        }
    }
}

impl Divergence {
    /// The kind of event is left out where the mistake does not depend on it.
    pub(crate) fn key(&self) -> String {
        let field = &self.field;
        match &self.mistake {
            Mistake::LeftOut => format!("state:{field}"),
            // The invariant about repeated events finds the same fault.
            Mistake::RepeatsItem => Origin::Field(field.clone()).key(Rule::RepeatChangesState, ""),
            Mistake::Reorders => format!("state:{field}:order"),
            Mistake::IgnoresReadModel(name) => format!("state:{field}:{name}"),
            Mistake::Copies(source, _) => format!("state:{field}:event.{source}"),
            _ => format!("state:{field}:{}", self.event),
        }
    }

    fn summary(&self) -> String {
        let Self { field, event, .. } = self;
        match &self.mistake {
            Mistake::LeftOut => format!("the state has no `{field}`"),
            Mistake::LacksItem => format!("`{field}` lacks an item from `{event}` on"),
            Mistake::IgnoresReadModel(name) => {
                format!("`{name}` is ignored, so `{field}` lacks its items")
            }
            Mistake::AddsItem => format!("`{field}` has an item too many from `{event}` on"),
            Mistake::RepeatsItem => format!("`{field}` has an item twice"),
            Mistake::Reorders => format!("`{field}` is in the wrong order"),
            Mistake::KeepsItem => format!("`{event}` does not update its item of `{field}`"),
            Mistake::Keeps(Values { found, expected }) => {
                format!("`{field}` stays {found} on `{event}`, and should become {expected}")
            }
            Mistake::Copies(source, Values { found, expected }) => format!(
                "`{field}` takes the event's own `{source}`: {found} on `{event}`, and should be {expected}"
            ),
            Mistake::Becomes(Values { found, expected }) => {
                format!("`{field}` becomes {found} on `{event}`, and should be {expected}")
            }
        }
    }
}

impl Aspect {
    fn name(&self) -> String {
        match self {
            Self::Presence => "presence".into(),
            Self::Order => "order".into(),
            Self::Attribute(name) => name.clone(),
            Self::Fact(field) => (*field).into(),
            Self::Text => "text".into(),
            Self::Label => "label".into(),
            Self::Click(WrongCall::Stale) => "stale callback".into(),
            Self::Click(WrongCall::Nothing) => "no call".into(),
            Self::Click(WrongCall::TooMuch) => "extra call".into(),
            Self::Click(WrongCall::OtherCallback) => "callback".into(),
            Self::Click(WrongCall::Argument(index)) => format!("argument {index}"),
            Self::Keyboard => "keyboard".into(),
        }
    }

    fn summary(&self, selector: &str) -> String {
        match self {
            Self::Presence => format!("the view has too few or too many of `{selector}`"),
            Self::Order => format!("the view has `{selector}` in the wrong order"),
            Self::Attribute(name) => format!("`{selector}` has the wrong `{name}`"),
            Self::Fact(field) => format!("`{selector}` does not show its `{field}`"),
            Self::Click(WrongCall::Argument(index)) => {
                format!("a click on `{selector}` passes the wrong `args[{index}]`")
            }
            Self::Text => format!("`{selector}` has the wrong words"),
            Self::Label => format!("`{selector}` does not show a label of the host's"),
            Self::Click(WrongCall::Stale) => {
                format!("a click on `{selector}` calls the callback of an earlier render")
            }
            Self::Click(_) => format!("a click on `{selector}` makes the wrong call"),
            Self::Keyboard => format!("`{selector}` does not work by keyboard"),
        }
    }
}
