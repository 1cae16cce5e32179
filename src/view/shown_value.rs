//! A value of the state that a view shows, and the findings about its element.

use super::{
    Element, clicks,
    part::{Part, Shown},
    shown_attributes::WrongAttribute,
    shown_text::WrongText,
    words::SameWords,
};
use crate::{
    finding::{Aspect, Finding, Flaw, Origin, Rule},
    json::{Step, Value},
    projection::origin,
    text::{count, quote},
};

/// A value of the state that should have an element, and how a finding names the two.
#[derive(Clone)]
pub(super) struct ShownValue<'v> {
    pub value: Value<'v>,
    /// In the spec language's notation, with a leading dot. Empty for the whole state.
    pub path: String,
    /// The path with ids for indices, as a baseline has it.
    place: String,
    /// The event behind it, or else behind the nearest value around it.
    event: Option<String>,
    pub selector: String,
}

impl<'v> ShownValue<'v> {
    pub(super) fn whole_state(state: Value<'v>) -> Self {
        Self {
            value: state,
            path: String::new(),
            place: String::new(),
            event: None,
            selector: String::new(),
        }
    }

    /// The value at `index` among those that `part` shows inside this one's element.
    pub(super) fn child(&self, part: &Part, index: usize, value: Value<'v>) -> Self {
        let step = match part.shown {
            Shown::Section(field, _) => format!(".{field}"),
            Shown::Each(list) => format!(".{list}[{index}]"),
            Shown::Picked(list, _) => format!(".{list}.where({})", condition_for(&value)),
            _ => String::new(),
        };
        let step_by_id = match part.shown {
            Shown::Each(list) | Shown::Picked(list, _) => {
                format!(".{list}{}", Step::to_item(&value, index))
            }
            _ => step.clone(),
        };
        let selector = if part.class.is_empty() {
            format!("{} {}", self.selector, part.selector())
        } else {
            part.selector()
        };
        let own_event = origin(&value, None).map(String::from);
        Self {
            value,
            path: format!("{}{step}", self.path),
            place: format!("{}{step_by_id}", self.place),
            event: own_event.or_else(|| self.event.clone()),
            selector,
        }
    }

    /// A flaw of its element. `aspect` is one word, such as the name of an attribute.
    pub(super) fn flaw(&self, aspect: &str) -> Flaw {
        self.flaw_of(&self.selector, aspect)
    }

    /// A flaw of the elements inside its own that match `selector`.
    pub(super) fn flaw_of(&self, selector: &str, aspect: &str) -> Flaw {
        let place = self.place.trim_start_matches('.');
        Flaw::at(format!("{} @{aspect} {place}", selector.trim()).trim_end())
    }

    pub(super) fn missing_element(&self, expected: usize, found: usize) -> Finding {
        let message = format!(
            "{} has no `{}`: expected {}, found {found}",
            self.name(),
            self.selector,
            count(expected, "element")
        );
        self.finding(Rule::ElementMissing, message, "count", &found.to_string())
    }

    pub(super) fn extra_element(&self, first: Element, expected: usize, found: usize) -> Finding {
        let message = format!(
            "the DOM has a `{}` that the state does not call for: expected {}, found {found}",
            self.selector,
            count(expected, "element")
        );
        let note = format!("The first one out of place is {}", first.opening_tag());
        self.finding(
            Rule::ElementUnexpected,
            message,
            "count",
            &found.to_string(),
        )
        .note(note)
    }

    pub(super) fn out_of_order(&self, found: Element) -> Finding {
        let message = format!(
            "the `{}` elements are not in the order of the state, from {} on",
            self.selector,
            self.name()
        );
        let found = found.opening_tag();
        self.finding(Rule::ElementsOutOfOrder, message, "order", &found)
    }

    pub(super) fn wrong_attribute(&self, wrong: &WrongAttribute) -> Finding {
        let show = |text: Option<&str>| text.map_or("none".into(), quote);
        let message = format!(
            "`{}` for {} has the wrong `{}`: expected {}, found {}",
            self.selector,
            self.name(),
            wrong.name,
            show(wrong.expected.as_deref()),
            show(wrong.found)
        );
        let found = wrong.found.unwrap_or_default();
        let flaw = Flaw {
            found: wrong.found.into(),
            ..self.flaw(wrong.name)
        };
        self.finding(Rule::AttributeMismatch, message, wrong.name, found)
            .with_flaws([flaw])
    }

    pub(super) fn wrong_text(&self, selector: &str, wrong: &WrongText) -> Finding {
        let message = format!("`{selector}` for {} {}", self.name(), wrong.problem);
        let aspect = wrong.field.map_or(Aspect::Text, Aspect::Fact);
        self.finding(Rule::TextMismatch, message, &wrong.aspect, &wrong.found)
            .traced_to(self.origin(aspect))
            .with_flaws([self.holding("text", &wrong.flaw)])
    }

    pub(super) fn wrong_click(&self, wrong: &clicks::WrongClick) -> Finding {
        let message = format!(
            "a click on `{}` for {} {}",
            self.selector,
            self.name(),
            wrong.problem
        );
        let aspect = Aspect::Click(wrong.mistake);
        self.finding(Rule::CallbackMismatch, message, "click", &wrong.found)
            .traced_to(self.origin(aspect))
            .with_flaws(wrong.flaws.iter().map(|it| self.holding("click", it)))
    }

    pub(super) fn buttons_alike(&self, alike: &SameWords) -> Finding {
        let message = format!(
            "in `{}` for {}, the buttons for {alike}",
            self.selector,
            self.name()
        );
        self.finding(Rule::ButtonsReadAlike, message, "buttons", &alike.words)
    }

    pub(super) fn statuses_alike(&self, alike: &SameWords) -> Finding {
        let message = format!(
            "the words of `{}` change with its status, but {alike}",
            self.selector
        );
        self.of_its_status(Rule::StatusesReadAlike, message, &alike.names)
    }

    pub(super) fn status_contradicted(&self, status: &str, words: &str) -> Finding {
        let message = format!(
            "`{}` reads {} when its status is {}",
            self.selector,
            quote(words),
            quote(status)
        );
        self.of_its_status(Rule::WordsSayOpposite, message, &[status.into()])
    }

    pub(super) fn decision_contradicted(&self, decision: &str, label: &str) -> Finding {
        let message = format!(
            "the button for the decision {} reads {}",
            quote(decision),
            quote(label)
        );
        self.finding(Rule::WordsSayOpposite, message, "label", label)
    }

    /// A baseline knows this by the kind of item, since the words belong to the kind.
    fn of_its_status(&self, rule: Rule, message: String, statuses: &[String]) -> Finding {
        let note = format!(
            "This is {}, rendered again with each status and nothing else changed.",
            self.name()
        );
        Finding {
            event: self.event.clone(),
            ..Finding::error(rule, message)
        }
        .note(note)
        .about(format!("{} words", self.selector), statuses.join(" "))
        .with_flaws([Flaw::new(self.selector.trim(), statuses)])
        .traced_to(self.origin(Aspect::Text))
    }

    /// `problem` ends a sentence that starts by naming the button.
    pub(super) fn closed_to_keyboard(&self, problem: &str) -> Finding {
        let message = format!("`{}` for {} {problem}", self.selector, self.name());
        self.finding(Rule::KeyboardCannotReach, message, "keyboard", problem)
            .with_flaws([self.flaw("keyboard")])
    }

    /// A flaw whose place lies within one aspect of its element.
    fn holding(&self, aspect: &str, inner: &Flaw) -> Flaw {
        Flaw {
            place: self.flaw(&format!("{aspect}{}", inner.place)).place,
            ..inner.clone()
        }
    }

    /// The finding is known by the value, the selector and `aspect`, and by what was `found`.
    fn finding(&self, rule: Rule, message: String, aspect: &str, found: &str) -> Finding {
        let check = format!(
            "{} {} {aspect}",
            self.path.trim_start_matches('.'),
            self.selector
        );
        Finding {
            event: self.event.clone(),
            ..Finding::error(rule, message)
        }
        .about(check.trim(), found)
        .with_flaws([Flaw {
            found: found.into(),
            ..self.flaw(aspect)
        }])
        .traced_to(self.origin(match rule {
            Rule::ElementMissing | Rule::ElementUnexpected => Aspect::Presence,
            Rule::ElementsOutOfOrder => Aspect::Order,
            Rule::AttributeMismatch => Aspect::Attribute(aspect.into()),
            Rule::KeyboardCannotReach => Aspect::Keyboard,
            _ => Aspect::Text,
        }))
    }

    /// Elements that differ only in the value of an attribute are drawn by the same code.
    fn origin(&self, aspect: Aspect) -> Origin {
        let selector = match self.selector.split_once('=') {
            Some((start, rest)) => format!("{start}{}", &rest[rest.find(']').unwrap_or(0)..]),
            None => self.selector.clone(),
        };
        Origin::View {
            selector: selector.trim().into(),
            aspect,
        }
    }

    fn name(&self) -> String {
        match self.path.strip_prefix('.') {
            Some(path) => format!("`{path}`"),
            None => "the state".into(),
        }
    }
}

/// How a spec would find a picked value, whose position says nothing about its place in the state.
fn condition_for(value: &Value) -> String {
    for key in ["id", "decision"] {
        if let Some(text) = value.string(key) {
            return format!("{key} == {}", quote(&text));
        }
    }
    String::new()
}
