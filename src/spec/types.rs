//! The types that the checker works with.

use std::fmt;

use crate::{
    contract::{Field, Shape, Type, element::ELEMENT, page, state},
    view::AttributeValues,
};

/// The type of an expression: a type of the state, or one that only a spec can make.
#[derive(Clone)]
pub(super) enum Ty {
    Of(Type),
    List(Box<Ty>),
    /// The `args` of a callback.
    Arguments(Vec<Type>),
    /// The value of an attribute that the DOM contract has.
    Attribute(&'static AttributeValues),
    Null,
}

/// The strings that a value is known to take.
#[derive(Clone, Copy)]
pub(super) struct Words {
    pub usual: &'static [&'static str],
    /// Whether it can take others too.
    pub is_open: bool,
}

/// A type without its details: which sort of JSON value it is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Any,
    Null,
    Bool,
    Number,
    String,
    List,
    Object,
}

impl Ty {
    /// Also the type of what could not be checked, so that one mistake gives one error.
    pub(super) const ANY: Self = Self::Of(Type::Any);
    pub(super) const BOOL: Self = Self::Of(Type::Bool);
    pub(super) const NUMBER: Self = Self::Of(Type::Number);
    pub(super) const STRING: Self = Self::Of(Type::String);
    pub(super) const STATE: Self = Self::Of(Type::Record(&state::STATE));
    pub(super) const EVENT: Self = Self::Of(Type::Record(&state::EVENT));
    pub(super) const ELEMENT: Self = Self::Of(Type::Record(&ELEMENT));
    /// Has a field for each name that only a page gives a value.
    pub(super) const PAGE_ROOTS: Self = Self::Of(Type::Record(&page::ROOTS));

    pub(super) fn events() -> Self {
        Self::list_of(Self::EVENT)
    }

    pub(super) fn list_of(item: Self) -> Self {
        Self::List(Box::new(item))
    }

    pub(super) fn kind(&self) -> Kind {
        match self {
            Self::Null => Kind::Null,
            Self::Of(Type::Any) => Kind::Any,
            Self::Of(Type::Bool) => Kind::Bool,
            Self::Of(Type::Number) => Kind::Number,
            Self::Of(Type::String | Type::Word(_) | Type::OneOf(_)) | Self::Attribute(_) => {
                Kind::String
            }
            Self::Of(Type::List(_)) | Self::List(_) | Self::Arguments(_) => Kind::List,
            Self::Of(Type::Map(_) | Type::Record(_)) => Kind::Object,
        }
    }

    pub(super) fn words(&self) -> Option<Words> {
        let (usual, is_open) = match self {
            Self::Of(Type::Word(usual)) => (*usual, true),
            Self::Of(Type::OneOf(usual)) => (*usual, false),
            Self::Attribute(values) => (values.usual.as_slice(), values.is_open),
            _ => return None,
        };
        Some(Words { usual, is_open })
    }

    /// For a value that shares only its kind with this type.
    pub(super) fn without_words(&self) -> Self {
        match self.kind() {
            Kind::String => Self::STRING,
            Kind::List => Self::list_of(self.item().without_words()),
            _ => self.clone(),
        }
    }

    pub(super) fn is_element(&self) -> bool {
        self.is_record(&ELEMENT)
    }

    pub(super) fn is_state(&self) -> bool {
        self.is_record(&state::STATE)
    }

    fn is_record(&self, wanted: &Shape) -> bool {
        matches!(self, Self::Of(Type::Record(shape)) if std::ptr::eq(*shape, wanted))
    }

    /// Whether a value of this type could be of one of these kinds.
    pub(super) fn may_be(&self, kinds: &[Kind]) -> bool {
        self.kind() == Kind::Any || kinds.contains(&self.kind())
    }

    /// Empty unless it is a record.
    pub(super) fn fields(&self) -> &'static [Field] {
        match self {
            Self::Of(Type::Record(shape)) => shape.fields,
            _ => &[],
        }
    }

    pub(super) fn field(&self, name: &str) -> Option<&'static Field> {
        self.fields().iter().find(|field| field.name == name)
    }

    /// Whether a value of this type could have a member of that name.
    pub(super) fn may_have(&self, name: &str) -> bool {
        self.has_free_keys() || self.field(name).is_some()
    }

    /// Whether a value of this type may have any key.
    pub(super) fn has_free_keys(&self) -> bool {
        matches!(self, Self::Of(Type::Any | Type::Map(_)))
    }

    /// The type of a list's items, or [`Self::ANY`] if it has none.
    pub(super) fn item(&self) -> Self {
        match self {
            Self::Of(Type::List(item)) => Self::Of(**item),
            Self::List(item) => (**item).clone(),
            _ => Self::ANY,
        }
    }

    /// "a number", "an event", "a list".
    pub(super) fn described(&self) -> String {
        match self {
            Self::Null => "`null`".into(),
            Self::Of(Type::Any) => "any value".into(),
            Self::Of(Type::Map(_)) => "an object".into(),
            _ if self.kind() == Kind::List => "a list".into(),
            _ => {
                let name = self.to_string();
                // The `M` is that of "MCP".
                let article = if name.starts_with(['e', 'i', 'M']) {
                    "an"
                } else {
                    "a"
                };
                format!("{article} {name}")
            }
        }
    }
}

impl fmt::Display for Ty {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Of(ty) => ty.fmt(formatter),
            Self::List(item) => write!(formatter, "list of {item}"),
            Self::Arguments(types) => {
                let names: Vec<_> = types.iter().map(Type::to_string).collect();
                write!(formatter, "[{}]", names.join(", "))
            }
            Self::Attribute(_) => formatter.write_str("string"),
            Self::Null => formatter.write_str("null"),
        }
    }
}
