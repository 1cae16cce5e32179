//! The terms in which `layout.rs` declares the DOM.

use std::borrow::Cow;

use super::{Call, Element};
use crate::{
    contract::Callback,
    json::{List, Value},
};

/// One kind of element, and how it comes from a value of the state.
pub(super) struct Part {
    pub tag: &'static str,
    /// Without a class, the element is known by its first attribute, or else by its tag.
    pub class: &'static str,
    pub shown: Shown,
    /// A second class.
    pub modifier: Option<TextSource>,
    pub attributes: &'static [(&'static str, TextSource)],
    pub content: &'static [PartContent],
    pub click: Option<OnClick>,
}

/// How many of the element there are, and for which values.
pub(super) enum Shown {
    Once,
    /// Once, for this field of the state, if the list at the path in it has items or the flag is set.
    Section(&'static str, &'static str),
    /// Once, if the value passes the test.
    When(fn(&Value) -> bool),
    /// Once, if any part inside it is shown.
    Around,
    /// Like `Around`, but the contract does not ask for it.
    Wrapper,
    /// For each item of the list at the path.
    Each(&'static str),
    /// For each value that the function picks, from the list at the path.
    Picked(&'static str, for<'v> fn(&Value<'v>) -> Vec<Value<'v>>),
}

/// One thing inside an element. The reference puts text in the given tag, or bare if that is empty.
pub(super) enum PartContent {
    Part(&'static Part),
    /// Text that must be somewhere in the element.
    Fact(&'static str, TextSource),
    /// Text that must be all that this tag holds.
    Exact(&'static str, TextSource),
    /// Text that the contract leaves free.
    Label(&'static str, TextSource),
}

/// Where the text of an attribute or an element comes from. Paths start at the value that is shown.
pub(super) enum TextSource {
    Fixed(&'static str),
    Field(&'static str),
    /// The first of these fields that has a value.
    FirstOf(&'static [&'static str]),
    /// The length of a list.
    Length(&'static str),
    LengthUnlessZero(&'static str),
    /// The strings of a list, with a separator between them.
    Joined(&'static str, &'static str),
    Made(fn(&Value) -> Option<String>),
}

/// What a click on an element calls.
#[derive(Clone, Copy)]
pub(super) struct OnClick {
    pub callback: Callback,
    /// The path of each argument. An empty path is the whole value that is shown.
    pub arguments: &'static [&'static str],
}

/// The modifiers of a counter that is above zero, and of one that is not.
pub(super) const READINESS: &[&str] = &["ready", "idle"];

/// A part with no attributes, modifier or click. An empty class is no class.
pub(super) const fn element(
    tag: &'static str,
    class: &'static str,
    shown: Shown,
    content: &'static [PartContent],
) -> Part {
    Part {
        tag,
        class,
        shown,
        modifier: None,
        attributes: &[],
        content,
        click: None,
    }
}

impl Part {
    pub(super) const fn with(self, attributes: &'static [(&'static str, TextSource)]) -> Self {
        Self { attributes, ..self }
    }

    /// With a second class.
    pub(super) const fn classed(self, modifier: TextSource) -> Self {
        Self {
            modifier: Some(modifier),
            ..self
        }
    }

    /// With these attributes, and with its status as a second class.
    pub(super) const fn with_status(
        self,
        attributes: &'static [(&'static str, TextSource)],
    ) -> Self {
        self.with(attributes).classed(TextSource::Field("status"))
    }

    pub(super) const fn calling(
        self,
        callback: Callback,
        arguments: &'static [&'static str],
    ) -> Self {
        Self {
            click: Some(OnClick {
                callback,
                arguments,
            }),
            ..self
        }
    }

    /// The values to show an element for. `None` if the state lacks the field, so that nothing is demanded.
    pub(super) fn values<'v>(&self, parent: &Value<'v>) -> Option<PartValues<'v>> {
        let values = match self.shown {
            Shown::Once => PartValues::One(parent.clone()),
            Shown::When(test) if test(parent) => PartValues::One(parent.clone()),
            Shown::Around | Shown::Wrapper if self.shows_any_part(parent) => {
                PartValues::One(parent.clone())
            }
            Shown::When(_) | Shown::Around | Shown::Wrapper => PartValues::Empty,
            Shown::Section(field, path) => {
                let section = parent.at(field)?;
                match section.at(path) {
                    Some(Value::Bool(true)) => PartValues::One(section),
                    Some(Value::List(list)) if list.len() > 0 => PartValues::One(section),
                    _ => PartValues::Empty,
                }
            }
            Shown::Each(path) => PartValues::Listed {
                list: parent.at(path)?.into_list()?,
                next: 0,
            },
            Shown::Picked(_, pick) => PartValues::Picked(pick(parent).into_iter()),
        };
        Some(values)
    }

    /// The parts directly inside this one.
    pub(super) fn parts(&self) -> impl Iterator<Item = &'static Self> + use<> {
        self.content.iter().filter_map(|content| match content {
            PartContent::Part(part) => Some(*part),
            _ => None,
        })
    }

    /// Whether the element is of this kind.
    pub(super) fn matches(&self, element: Element) -> bool {
        match (self.class, self.attributes.first()) {
            ("", Some((name, TextSource::Fixed(value)))) => element.attribute(name) == Some(value),
            ("", Some((name, _))) => element.attribute(name).is_some(),
            ("", None) => element.tag() == self.tag,
            (class, _) => element.has_class(class),
        }
    }

    /// Whether any other button would match it too.
    pub(super) fn is_known_only_by_its_click(&self) -> bool {
        self.click.is_some() && self.class.is_empty() && self.attributes.is_empty()
    }

    /// The selector that `matches` stands for.
    pub(super) fn selector(&self) -> String {
        match (self.class, self.attributes.first()) {
            ("", Some((name, TextSource::Fixed(value)))) => format!("[{name}={value}]"),
            ("", Some((name, _))) => format!("[{name}]"),
            ("", None) => self.tag.into(),
            (class, _) => format!(".{class}"),
        }
    }

    /// The second class of the element for `value`.
    pub(super) fn modifier_for<'v>(&self, value: &Value<'v>) -> Option<Cow<'v, str>> {
        let modifier = self.modifier.as_ref()?.text(value)?;
        is_safe_as_class(&modifier).then_some(modifier)
    }

    /// The call that a click on the element for `value` makes.
    pub(super) fn call_for(&self, value: &Value) -> Option<Call> {
        let click = self.click?;
        let argument = |path: &&str| match *path {
            "" => value.to_json(),
            path => value.at(path).unwrap_or(Value::Null).to_json(),
        };
        Some(Call {
            is_stale: false,
            callback: click.callback.name().into(),
            args: click.arguments.iter().map(argument).collect(),
        })
    }

    fn shows_any_part(&self, value: &Value) -> bool {
        self.parts()
            .filter_map(|part| part.values(value))
            .any(|mut values| values.next().is_some())
    }
}

/// An odd status must not pose as a class of the contract, or as several classes.
fn is_safe_as_class(word: &str) -> bool {
    !word.starts_with("agent-") && !word.bytes().any(|byte| byte.is_ascii_whitespace())
}

impl TextSource {
    /// The field that it reads first. Empty if it names none.
    pub(super) fn field(&self) -> &'static str {
        match self {
            Self::FirstOf([path, ..]) => path,
            Self::Field(path)
            | Self::Length(path)
            | Self::LengthUnlessZero(path)
            | Self::Joined(path, _) => path,
            Self::Fixed(_) | Self::FirstOf(_) | Self::Made(_) => "",
        }
    }

    /// The text for `value`, if there is any to show.
    pub(super) fn text<'v>(&self, value: &Value<'v>) -> Option<Cow<'v, str>> {
        match self {
            Self::Fixed(text) => Some((*text).into()),
            Self::Field(path) => field_text(value, path),
            Self::FirstOf(paths) => paths.iter().find_map(|path| field_text(value, path)),
            Self::Length(path) => Some(value.len(path)?.to_string().into()),
            Self::LengthUnlessZero(path) => match value.len(path)? {
                0 => None,
                length => Some(length.to_string().into()),
            },
            Self::Joined(path, separator) => {
                let strings: Vec<_> = value.items(path).filter_map(Value::into_string).collect();
                if strings.is_empty() {
                    return None;
                }
                Some(strings.join(separator).into())
            }
            Self::Made(make) => make(value).map(Cow::from),
        }
    }
}

/// An empty string and `false` are no text, as a missing field is.
fn field_text<'v>(value: &Value<'v>, path: &str) -> Option<Cow<'v, str>> {
    match value.at(path)? {
        Value::String(text) if text.is_empty() => None,
        Value::String(text) => Some(text),
        Value::Bool(false) => None,
        other => Some(other.to_string().into()),
    }
}

/// The values that a part has an element for. Most parts have one, which then takes no allocation.
pub(super) enum PartValues<'v> {
    Empty,
    One(Value<'v>),
    Listed { list: List<'v>, next: usize },
    Picked(std::vec::IntoIter<Value<'v>>),
}

impl<'v> Iterator for PartValues<'v> {
    type Item = Value<'v>;

    fn next(&mut self) -> Option<Value<'v>> {
        match self {
            Self::Empty => None,
            Self::One(value) => {
                let value = std::mem::replace(value, Value::Null);
                *self = Self::Empty;
                Some(value)
            }
            Self::Listed { list, next } => {
                let value = list.get(*next)?;
                *next += 1;
                Some(value)
            }
            Self::Picked(values) => values.next(),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::{TextSource::*, *};

    #[track_caller]
    fn check(source: &TextSource, expected: Option<&str>) {
        let value = json!({
            "name": "a", "empty": "", "yes": true, "no": false, "zero": 0, "null": null,
            "inner": {"name": "b"}, "list": ["x", 1, "y"], "none": [],
        });
        assert_eq!(source.text(&(&value).into()).as_deref(), expected);
    }

    #[test]
    fn a_field_shows_unless_it_is_empty_false_or_absent() {
        check(&Field("name"), Some("a"));
        check(&Field("inner.name"), Some("b"));
        check(&Field("yes"), Some("true"));
        check(&Field("zero"), Some("0"));
        for path in ["empty", "no", "null", "absent"] {
            check(&Field(path), None);
        }
        check(&FirstOf(&["empty", "name", "yes"]), Some("a"));
    }

    #[test]
    fn a_list_shows_its_length_or_its_strings() {
        check(&Length("none"), Some("0"));
        check(&Length("absent"), None);
        check(&LengthUnlessZero("list"), Some("3"));
        check(&LengthUnlessZero("none"), None);
        check(&Joined("list", " / "), Some("x / y"));
        check(&Joined("none", " / "), None);
    }
}
