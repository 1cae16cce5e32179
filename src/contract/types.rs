//! The vocabulary in which `state.rs` declares the state, and the check of a value against it.

use std::fmt;

use super::state::{EVENT, RUNTIME_STATUSES};
use crate::{
    json::{Value, path_step},
    text::{code_list, quote},
};

/// The type of a value in the state.
#[derive(Clone, Copy)]
pub(crate) enum Type {
    /// Anything, with any keys below it.
    Any,
    Bool,
    Number,
    String,
    /// A string that is usually one of these. A near miss is probably a typo.
    Word(&'static [&'static str]),
    /// A string that is one of these, in any stream that gets no warning.
    OneOf(&'static [&'static str]),
    List(&'static Type),
    /// An object with any keys.
    Map(&'static Type),
    Record(&'static Shape),
}

/// An object with known fields.
pub(crate) struct Shape {
    /// "timeline entry": for messages and the reference page.
    pub name: &'static str,
    pub fields: &'static [Field],
}

/// One field of a shape.
pub(crate) struct Field {
    pub name: &'static str,
    pub ty: Type,
    pub is_required: bool,
    /// A spec can read it, but no built-in check holds a target to it, and no baseline's digest covers it.
    pub is_extension: bool,
    pub doc: &'static str,
}

/// What a type check does with the whole events inside a value.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Events {
    Checked,
    /// They are left to the field table, which says more about them.
    Skipped,
}

/// The first place at which a value is not of its type.
pub(crate) struct TypeError {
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

    /// An object of this shape whose fields `get` makes on demand. An extension is made only when it
    /// is asked for by name, so that the object as a whole stays what stored specs and baselines expect.
    pub(crate) fn value<'a>(
        &'static self,
        get: impl Fn(&str) -> Option<Value<'a>> + 'a,
    ) -> Value<'a> {
        let listed = self.fields.iter().filter(|field| !field.is_extension);
        Value::object(listed.map(|field| -> &'a str { field.name }), get)
    }

    fn type_error(&self, object: &Value, events: Events) -> Option<TypeError> {
        if events == Events::Skipped && std::ptr::eq(self, &raw const EVENT) {
            return None;
        }
        for field in self.fields.iter().filter(|field| !field.is_extension) {
            let type_error = match object.at(field.name) {
                Some(value) => field.ty.type_error(&value, events),
                None if field.is_required => Some(TypeError::new("is missing".into())),
                None => None,
            };
            if let Some(type_error) = type_error {
                return Some(type_error.under(field.name.into()));
            }
        }
        None
    }
}

impl Type {
    /// `None` if the value is of this type.
    pub(crate) fn type_error(self, value: &Value, events: Events) -> Option<TypeError> {
        match (self, value) {
            // Other words come from events, which may bring their own. This one the projection chooses.
            (Self::OneOf(RUNTIME_STATUSES), Value::String(_)) => self.impossible_word(value),
            (Self::Any, _)
            | (Self::Bool, Value::Bool(_))
            | (Self::Number, Value::Number(_))
            | (Self::String | Self::Word(_) | Self::OneOf(_), Value::String(_))
            | (Self::Map(Self::Any), Value::Object(_)) => None,
            (Self::List(item), Value::List(list)) => {
                list.iter().enumerate().find_map(|(index, value)| {
                    Some(item.type_error(&value, events)?.under(index.to_string()))
                })
            }
            (Self::Map(item), Value::Object(_)) => value
                .entries()
                .into_iter()
                .find_map(|(key, value)| Some(item.type_error(&value, events)?.under(key.into()))),
            (Self::Record(shape), Value::Object(_)) => shape.type_error(value, events),
            _ => Some(TypeError::new(format!(
                "must be {}, found {}",
                self.kind(),
                value.kind()
            ))),
        }
    }

    /// The first place at which a closed field has a word that it can never have.
    pub(crate) fn impossible_word(self, value: &Value) -> Option<TypeError> {
        match (self, value) {
            (Self::OneOf(words), Value::String(word)) if !words.contains(&&**word) => {
                let words = code_list(words, "or");
                let problem = format!("must be {words}, found {}", quote(word));
                Some(TypeError::new(problem))
            }
            (Self::List(item), Value::List(list)) => {
                list.iter().enumerate().find_map(|(index, value)| {
                    Some(item.impossible_word(&value)?.under(index.to_string()))
                })
            }
            (Self::Map(_) | Self::Record(_), Value::Object(_)) => {
                value.entries().into_iter().find_map(|(key, value)| {
                    Some(self.part(&key).impossible_word(&value)?.under(key.into()))
                })
            }
            _ => None,
        }
    }

    /// The value with only the fields that every target is held to. A target is free to add others.
    pub(crate) fn restrict(self, value: Value) -> Value {
        match (self, value) {
            (Self::List(item), Value::List(list)) => Value::list(list.len(), move |index| {
                list.get(index).map_or(Value::Null, |it| item.restrict(it))
            }),
            (Self::Record(shape), value @ Value::Object(_)) => shape.value(move |name| {
                let field = shape.field(name).filter(|field| !field.is_extension)?;
                Some(field.ty.restrict(value.at(name)?))
            }),
            (_, value) => value,
        }
    }

    /// The type of a member or item.
    pub(crate) fn part(self, step: &str) -> Self {
        match self {
            Self::List(item) | Self::Map(item) => *item,
            Self::Record(shape) => shape.field(step).map_or(Self::Any, |field| field.ty),
            _ => Self::Any,
        }
    }

    /// Whether a value of this type must have the member.
    pub(crate) fn requires(self, key: &str) -> bool {
        matches!(self, Self::Record(shape) if shape.field(key).is_some_and(|field| field.is_required))
    }

    /// "a string", "a list": for messages.
    pub(crate) fn kind(self) -> &'static str {
        match self {
            Self::Any => "any value",
            Self::Bool => "a boolean",
            Self::Number => "a number",
            Self::String | Self::Word(_) | Self::OneOf(_) => "a string",
            Self::List(_) => "a list",
            Self::Map(_) | Self::Record(_) => "an object",
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Any => formatter.write_str("any"),
            Self::Bool => formatter.write_str("boolean"),
            Self::Number => formatter.write_str("number"),
            Self::String | Self::Word(_) | Self::OneOf(_) => formatter.write_str("string"),
            Self::List(item) => write!(formatter, "list of {item}"),
            Self::Map(item) => write!(formatter, "map of {item}"),
            Self::Record(shape) => formatter.write_str(shape.name),
        }
    }
}

impl TypeError {
    fn new(problem: String) -> Self {
        Self {
            steps: Vec::new(),
            problem,
        }
    }

    fn under(mut self, step: String) -> Self {
        self.steps.insert(0, step);
        self
    }

    /// The path from `root`, in the spec language's notation, and the problem.
    pub(crate) fn describe(&self, root: &str) -> String {
        let mut path = root.to_owned();
        for step in &self.steps {
            if step.parse::<usize>().is_ok() {
                path += &format!("[{step}]");
            } else {
                path += &path_step(step);
            }
        }
        format!("`{path}` {}", self.problem)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::contract::state::FILE;

    #[test]
    fn a_target_is_not_held_to_an_extension() {
        let plain = json!({"path": "a", "status": "completed", "artifactRefs": []});
        let mut extended = plain.clone();
        extended["latestEventId"] = json!(3);
        let (file, extended) = (Type::Record(&FILE), Value::from(&extended));
        assert!(file.type_error(&extended, Events::Checked).is_none());
        assert_eq!(file.restrict(extended).to_json(), plain);
    }
}
