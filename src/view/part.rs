//! The vocabulary in which `layout.rs` declares the DOM.

use std::{borrow::Cow, sync::LazyLock};

use super::{Element, layout};
use crate::{
    contract::{Callback, Type, state},
    json::Value,
};

/// One kind of element, and how it comes from a value of the state.
pub(super) struct Part {
    pub tag: &'static str,
    /// Without a class, the element is known by its first attribute, or else by its tag.
    pub class: &'static str,
    pub shown: Shown,
    /// A second class.
    pub modifier: Option<Text>,
    pub attributes: &'static [(&'static str, Text)],
    pub content: &'static [Content],
    /// The callback, and the paths of its arguments in the item.
    pub click: Option<(Callback, &'static [&'static str])>,
}

/// How many of the element there are, and for which values.
pub(super) enum Shown {
    Once,
    /// Once, for this field of the state, if the list at the path in it has items or the flag is set.
    Section(&'static str, &'static str),
    When(fn(&Value) -> bool),
    /// Once, if any part inside it is shown.
    Around,
    /// Like `Around`, but the contract does not ask for it.
    Wrapper,
    Each(&'static str),
    /// For each value that the function picks, from the list at the path.
    Picked(&'static str, for<'v> fn(&Value<'v>) -> Vec<Value<'v>>),
}

pub(super) enum Content {
    Part(&'static Part),
    /// Text that must be somewhere in the element. The reference puts it in this tag.
    Fact(&'static str, Text),
    /// Text that must be all that this tag holds.
    Body(&'static str, Text),
    /// Text that the contract leaves free.
    Label(&'static str, Text),
}

pub(super) enum Text {
    Fixed(&'static str),
    Field(&'static str),
    FirstOf(&'static [&'static str]),
    Length(&'static str),
    LengthUnlessZero(&'static str),
    Joined(&'static str, &'static str),
    Made(fn(&Value) -> Option<String>),
}

impl Text {
    /// An empty string is no value.
    pub(super) fn of<'v>(&self, item: &Value<'v>) -> Option<Cow<'v, str>> {
        let scalar = |path: &str| match item.at(path)? {
            Value::String(text) => Some(text).filter(|text| !text.is_empty()),
            Value::Bool(false) => None,
            other => Some(other.to_string().into()),
        };
        match self {
            Self::Fixed(text) => Some((*text).into()),
            Self::Field(path) => scalar(path),
            Self::FirstOf(paths) => paths.iter().find_map(|path| scalar(path)),
            Self::Length(path) => Some(item.len(path)?.to_string().into()),
            Self::LengthUnlessZero(path) => Some(
                item.len(path)
                    .filter(|length| *length > 0)?
                    .to_string()
                    .into(),
            ),
            Self::Joined(path, joint) => {
                let items: Vec<_> = item.items(path).filter_map(Value::into_string).collect();
                (!items.is_empty()).then(|| items.join(joint).into())
            }
            Self::Made(make) => make(item).map(Cow::from),
        }
    }
}

impl Part {
    /// The values to show an element for. `None` if the state lacks the field, so that nothing is demanded.
    pub(super) fn items<'v>(&self, parent: &Value<'v>) -> Option<Items<'v>> {
        let once = |value: &Value<'v>, is_shown: bool| Items::One(is_shown.then(|| value.clone()));
        Some(match self.shown {
            Shown::Once => once(parent, true),
            Shown::When(test) => once(parent, test(parent)),
            Shown::Around | Shown::Wrapper => once(
                parent,
                self.parts().any(|part| {
                    part.items(parent)
                        .is_some_and(|mut items| items.next().is_some())
                }),
            ),
            Shown::Section(field, test) => {
                let section = parent.at(field)?;
                once(
                    &section,
                    matches!(section.at(test), Some(Value::Bool(true)))
                        || section.len(test).is_some_and(|length| length > 0),
                )
            }
            Shown::Each(path) => Items::Many(parent.at(path)?.into_list()?, 0),
            Shown::Picked(_, pick) => Items::Many(Value::from_iter(pick(parent)).into_list()?, 0),
        })
    }

    pub(super) fn parts(&self) -> impl Iterator<Item = &'static Self> + use<> {
        self.content.iter().filter_map(|content| {
            if let Content::Part(part) = content {
                Some(*part)
            } else {
                None
            }
        })
    }

    pub(super) fn is(&self, element: Element) -> bool {
        match (self.class, self.attributes.first()) {
            ("", Some((name, Text::Fixed(value)))) => element.attribute(name) == Some(value),
            ("", Some((name, _))) => element.attribute(name).is_some(),
            ("", None) => element.tag() == self.tag,
            (class, _) => element.has_class(class),
        }
    }

    /// The selector that `is` stands for.
    pub(super) fn selector(&self) -> String {
        match (self.class, self.attributes.first()) {
            ("", Some((name, Text::Fixed(value)))) => format!("[{name}={value}]"),
            ("", Some((name, _))) => format!("[{name}]"),
            ("", None) => self.tag.into(),
            (class, _) => format!(".{class}"),
        }
    }
}

pub(super) enum Items<'v> {
    One(Option<Value<'v>>),
    Many(crate::json::List<'v>, usize),
}

impl<'v> Iterator for Items<'v> {
    type Item = Value<'v>;

    fn next(&mut self) -> Option<Value<'v>> {
        match self {
            Self::One(value) => value.take(),
            Self::Many(list, next) => list.get(*next).inspect(|_| *next += 1),
        }
    }
}

/// The names that the layout uses, for typo warnings and completion.
#[derive(Default)]
pub(crate) struct Vocabulary {
    pub classes: Vec<&'static str>,
    /// Each attribute with its usual values, if it has such.
    pub attributes: indexmap::IndexMap<&'static str, Vec<&'static str>>,
}

pub(crate) fn vocabulary() -> &'static Vocabulary {
    static VOCABULARY: LazyLock<Vocabulary> = LazyLock::new(|| {
        let mut vocabulary = Vocabulary {
            classes: vec!["ready", "idle"],
            ..Vocabulary::default()
        };
        vocabulary.collect(&layout::PROJECTION, Type::Record(&state::STATE));
        vocabulary.classes.sort_unstable();
        vocabulary.classes.dedup();
        vocabulary
    });
    &VOCABULARY
}

impl Vocabulary {
    fn collect(&mut self, part: &Part, parent: Type) {
        let at = |ty: Type, path: &str| path.split('.').fold(ty, |ty, step| ty.step(step).0);
        let item = match part.shown {
            Shown::Section(field, _) => at(parent, field),
            Shown::Each(path) | Shown::Picked(path, _) => at(parent, path).step("0").0,
            _ => parent,
        };
        let words = |text: &Text| match text {
            Text::Fixed(word) => vec![*word],
            Text::Field(path) if let Type::Word(words) = at(item, path) => words.to_vec(),
            _ => Vec::new(),
        };
        self.classes.extend(
            part.modifier
                .iter()
                .flat_map(words)
                .chain(Some(part.class).filter(|class| !class.is_empty())),
        );
        for (name, text) in part.attributes {
            let known = self.attributes.entry(name).or_default();
            known.extend(
                words(text)
                    .into_iter()
                    .filter(|word| !known.contains(word))
                    .collect::<Vec<_>>(),
            );
        }
        part.parts().for_each(|inner| self.collect(inner, item));
    }
}
