//! The vocabulary in which `state.rs` declares the state, and the check of a value against it.

use super::state::RUNTIME_STATUSES;
use crate::{
    json::{Value, path_step},
    text::{code_list, quote},
};

#[derive(Clone, Copy)]
pub(crate) enum Type {
    /// Anything, with any keys below it.
    Any,
    Bool,
    Number,
    String,
    /// A string that is usually one of these. A near miss is probably a typo.
    Word(&'static [&'static str]),
    List(&'static Type),
    /// An object with any keys.
    Map(&'static Type),
    Record(&'static Shape),
}

pub(crate) struct Shape {
    /// "timeline entry": for messages and the reference page.
    pub name: &'static str,
    pub fields: &'static [Field],
}

pub(crate) struct Field {
    pub name: &'static str,
    pub ty: Type,
    pub is_required: bool,
    pub doc: &'static str,
}

/// The first place at which a value is not of its type.
pub(crate) struct Misfit {
    pub steps: Vec<String>,
    pub problem: String,
}

impl Shape {
    pub(crate) fn field(&self, name: &str) -> Option<&Field> {
        self.fields.iter().find(|field| field.name == name)
    }

    pub(crate) fn has(&self, name: &str) -> bool {
        self.field(name).is_some()
    }

    pub(crate) fn keys(&'static self) -> impl Iterator<Item = &'static str> + Clone {
        self.fields.iter().map(|field| field.name)
    }

    /// An object of this shape whose fields `get` makes on demand.
    pub(crate) fn value<'a>(
        &'static self,
        get: impl Fn(&str) -> Option<Value<'a>> + 'a,
    ) -> Value<'a> {
        Value::object(
            self.fields.iter().map(|field| -> &'a str { field.name }),
            get,
        )
    }
}

impl Type {
    /// With `skips_events`, whole events are left to the field table, which says more about them.
    pub(crate) fn misfit(self, value: &Value, skips_events: bool) -> Option<Misfit> {
        match (self, value) {
            (Self::Any, _) | (Self::Bool, Value::Bool(_)) | (Self::Number, Value::Number(_)) => {
                None
            }
            // Other words come from events, which may bring their own. This one the projection chooses.
            (Self::Word(words), Value::String(word))
                if words == RUNTIME_STATUSES && !words.contains(&&**word) =>
            {
                let problem = format!("must be {}, found {}", code_list(words, "or"), quote(word));
                Some(Misfit {
                    steps: Vec::new(),
                    problem,
                })
            }
            (Self::String | Self::Word(_), Value::String(_)) => None,
            (Self::List(item), Value::List(list)) => {
                list.iter().enumerate().find_map(|(index, value)| {
                    Some(item.misfit(&value, skips_events)?.under(index.to_string()))
                })
            }
            (Self::Map(Self::Any), Value::Object(_)) => None,
            (Self::Map(item), Value::Object(object)) => {
                object.entries().into_iter().find_map(|(key, value)| {
                    Some(item.misfit(&value, skips_events)?.under(key.into()))
                })
            }
            (Self::Record(shape), Value::Object(_))
                if skips_events && std::ptr::eq(shape, &super::state::EVENT) =>
            {
                None
            }
            (Self::Record(shape), Value::Object(_)) => shape.fields.iter().find_map(|field| {
                let misfit = match value.at(field.name) {
                    Some(value) => field.ty.misfit(&value, skips_events),
                    None => field.is_required.then(|| Misfit {
                        steps: Vec::new(),
                        problem: "is missing".into(),
                    }),
                };
                Some(misfit?.under(field.name.into()))
            }),
            _ => Some(Misfit {
                steps: Vec::new(),
                problem: format!("must be {}, found {}", self.kind(), value.kind()),
            }),
        }
    }

    /// The value with only the fields that the type declares. A target is free to add others.
    pub(crate) fn restrict(self, value: Value) -> Value {
        match (self, value) {
            (Self::List(item), Value::List(list)) => Value::list(list.len(), move |index| {
                list.get(index).map_or(Value::Null, |it| item.restrict(it))
            }),
            (Self::Record(shape), value @ Value::Object(_)) => {
                shape.value(move |name| Some(shape.field(name)?.ty.restrict(value.at(name)?)))
            }
            (_, value) => value,
        }
    }

    /// The type of a member or item, and whether it must be there.
    pub(crate) fn step(self, step: &str) -> (Self, bool) {
        match self {
            Self::List(item) | Self::Map(item) => (*item, false),
            Self::Record(shape) => shape
                .field(step)
                .map_or((Self::Any, false), |field| (field.ty, field.is_required)),
            _ => (Self::Any, false),
        }
    }

    pub(crate) fn kind(self) -> &'static str {
        match self {
            Self::Any => "any value",
            Self::Bool => "a boolean",
            Self::Number => "a number",
            Self::String | Self::Word(_) => "a string",
            Self::List(_) => "a list",
            Self::Map(_) | Self::Record(_) => "an object",
        }
    }
}

impl std::fmt::Display for Type {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Any => formatter.write_str("any"),
            Self::Bool => formatter.write_str("boolean"),
            Self::Number => formatter.write_str("number"),
            Self::String | Self::Word(_) => formatter.write_str("string"),
            Self::List(item) => write!(formatter, "list of {item}"),
            Self::Map(item) => write!(formatter, "map of {item}"),
            Self::Record(shape) => formatter.write_str(shape.name),
        }
    }
}

impl Misfit {
    fn under(mut self, step: String) -> Self {
        self.steps.insert(0, step);
        self
    }

    pub(crate) fn path(&self, root: &str) -> String {
        let step = |step: &String| {
            if step.parse::<usize>().is_ok() {
                format!("[{step}]")
            } else {
                path_step(step)
            }
        };
        format!("{root}{}", self.steps.iter().map(step).collect::<String>())
    }

    pub(crate) fn describe(&self, root: &str) -> String {
        format!("`{}` {}", self.path(root), self.problem)
    }
}
