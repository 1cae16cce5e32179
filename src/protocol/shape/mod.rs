//! The field tables of AG-UI and the AI SDK, and the check of a record against one.

mod check;

pub(crate) use check::{Holder, ShapeChecker, Strictness};

use crate::{json::RawJson, text::code_list};

/// The largest integer that JavaScript holds exactly.
pub(super) const MAX_SAFE_INTEGER: i64 = (1 << 53) - 1;

/// The fields of one sort of object, in groups so that tables can share some.
pub(crate) type WireShape = &'static [&'static [WireField]];

/// One field of an object on the wire.
pub(crate) struct WireField {
    name: &'static str,
    ty: WireType,
    presence: Presence,
}

/// What a field may hold.
#[derive(Clone, Copy)]
pub(crate) enum WireType {
    Any,
    String,
    Boolean,
    /// One that JavaScript holds exactly.
    Integer,
    /// An integer that JavaScript holds exactly, and that is not negative.
    Count,
    Object,
    List,
    OneOf(&'static [&'static str]),
    /// An object with a table of its own, and what messages call it.
    Part(&'static str, WireShape),
    Tagged(&'static WireUnion),
    ListOf(&'static Self),
    /// A string, or a list of such parts.
    Content(&'static Self),
}

/// Objects of several sorts, which one field tells apart. The client drops a sort that it does not know.
pub(crate) struct WireUnion {
    /// What messages call such an object.
    pub name: &'static str,
    pub tag: &'static str,
    pub sorts: &'static [(&'static str, WireShape)],
}

#[derive(Clone, Copy, PartialEq)]
enum Presence {
    Required,
    Optional,
    Nullable,
    OptionalOrNull,
}

pub(crate) const fn required(name: &'static str, ty: WireType) -> WireField {
    WireField {
        name,
        ty,
        presence: Presence::Required,
    }
}

pub(crate) const fn optional(name: &'static str, ty: WireType) -> WireField {
    WireField {
        name,
        ty,
        presence: Presence::Optional,
    }
}

/// An optional field in which the client forgives `null`.
pub(crate) const fn nullable(name: &'static str, ty: WireType) -> WireField {
    WireField {
        name,
        ty,
        presence: Presence::Nullable,
    }
}

/// An optional field in which the protocol itself allows `null`.
pub(crate) const fn optional_or_null(name: &'static str, ty: WireType) -> WireField {
    WireField {
        name,
        ty,
        presence: Presence::OptionalOrNull,
    }
}

impl WireUnion {
    fn shape_of(&self, sort: &str) -> Option<WireShape> {
        let (_, shape) = self.sorts.iter().find(|(name, _)| *name == sort)?;
        Some(shape)
    }
}

impl WireType {
    /// Whether the value is of the right kind. What is inside it is not looked at.
    fn fits(self, value: RawJson) -> bool {
        match self {
            Self::Any => true,
            Self::String => value.is_string(),
            Self::Boolean => value.as_bool().is_some(),
            Self::Integer => is_integer_from(-MAX_SAFE_INTEGER, value),
            Self::Count => is_integer_from(0, value),
            Self::Object | Self::Part(..) | Self::Tagged(_) => value.is_object(),
            Self::List | Self::ListOf(_) => value.is_list(),
            Self::Content(_) => value.is_string() || value.is_list(),
            Self::OneOf(words) => value.as_str().is_some_and(|word| words.contains(&&*word)),
        }
    }

    /// What a value that does not fit should have been.
    fn wanted(self) -> String {
        match self {
            // Only `null` can be wrong here.
            Self::Any => "left out".into(),
            Self::String => "a string".into(),
            Self::Boolean => "a boolean".into(),
            Self::Integer => "an integer below 2^53".into(),
            Self::Count => "an integer from 0 to below 2^53".into(),
            Self::Object | Self::Part(..) | Self::Tagged(_) => "an object".into(),
            Self::List | Self::ListOf(_) => "a list".into(),
            Self::Content(_) => "a string or a list of parts".into(),
            Self::OneOf(words) => code_list(words, "or"),
        }
    }
}

fn is_integer_from(least: i64, value: RawJson) -> bool {
    let range = least..=MAX_SAFE_INTEGER;
    value.as_integer().is_some_and(|it| range.contains(&it))
}

fn fields(shape: WireShape) -> impl Iterator<Item = &'static WireField> {
    shape.iter().copied().flatten()
}
