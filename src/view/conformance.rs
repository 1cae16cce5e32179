//! The contract stage: a target's DOM and callbacks, held against that target's own state.

use std::ops::Range;

use super::{
    Call, Dom, Element, Fault, Frame, NodeId, layout,
    part::{Part, PartContent, Shown},
    shown_text,
};
use crate::{
    contract::state::STATUSES,
    finding::{Finding, Rule},
    json::{Difference, Value},
    projection::origin,
    text::{count, quote},
};

/// How many missing or extra elements in a row are still told from wrong ones.
const MAX_LOOK_AHEAD: usize = 16;

/// The findings name their event, but do not point at it: the caller knows where it is.
pub(crate) fn check(frame: &dyn Frame) -> Result<Vec<Finding>, Fault> {
    let mut checker = Checker {
        dom: frame.dom()?,
        findings: Vec::new(),
        buttons: Vec::new(),
    };
    let root = Item {
        value: frame.state(),
        path: String::new(),
        event: None,
        selector: String::new(),
    };
    checker.part(&layout::PROJECTION, &root, 0..NodeId::MAX);
    if root.value.at("toolCalls").is_none()
        && checker
            .dom
            .elements()
            .any(|element| layout::TOOL_GROUP.matches(element))
    {
        checker.part(&layout::TOOL_GROUP, &root, 0..NodeId::MAX);
    }

    let Checker {
        mut findings,
        buttons,
        ..
    } = checker;
    let (buttons, cards): (Vec<_>, Vec<_>) = buttons
        .into_iter()
        .partition(|(_, part, _)| part.click.is_some());
    let ids = |all: &[(NodeId, _, _)]| all.iter().map(|(element, ..)| *element).collect::<Vec<_>>();
    let calls = [
        frame.click(&ids(&buttons))?,
        frame.click_freely(&ids(&cards))?,
    ]
    .concat();
    for ((_, part, item), calls) in buttons.iter().chain(&cards).zip(calls) {
        findings.extend(check_click(item, part.call_for(&item.value), &calls));
    }
    Ok(findings)
}

/// The event behind the item of the state that an element shows, or lies within.
pub(crate) fn element_origin(state: &Value, target: Element) -> Option<String> {
    fn search(
        part: &Part,
        parent: &Value,
        within: Range<NodeId>,
        target: Element,
    ) -> Option<String> {
        let elements = target
            .dom
            .outermost(within, &|element| part.matches(element));
        let index = elements.iter().position(|element| {
            element.id == target.id || element.descendants().contains(&target.id)
        })?;
        let item = part.values(parent)?.nth(index)?;
        let inner = part
            .parts()
            .find_map(|inner| search(inner, &item, elements[index].descendants(), target));
        inner.or_else(|| origin(&item, None).map(String::from))
    }
    search(&layout::PROJECTION, state, 0..NodeId::MAX, target)
}

struct Checker<'d, 'v> {
    dom: &'d Dom,
    findings: Vec<Finding>,
    buttons: Vec<(NodeId, &'static Part, Item<'v>)>,
}

/// A value of the state that should have an element.
#[derive(Clone)]
struct Item<'v> {
    value: Value<'v>,
    path: String,
    event: Option<String>,
    selector: String,
}

impl<'d, 'v> Checker<'d, 'v> {
    fn part(&mut self, part: &'static Part, parent: &Item<'v>, within: Range<NodeId>) {
        if matches!(part.shown, Shown::Wrapper) {
            return part
                .parts()
                .for_each(|inner| self.part(inner, parent, within.clone()));
        }
        let Some(values) = part.values(&parent.value) else {
            return;
        };
        let items: Vec<_> = values
            .enumerate()
            .map(|(index, value)| parent.child(part, index, value))
            .collect();
        let elements = self.dom.outermost(within, &|element| part.matches(element));
        let agrees = |(item, element): (&Item, &Element)| {
            wrong_attributes(part, item, *element).next().is_none()
        };
        let agreeing = items
            .iter()
            .zip(&elements)
            .take_while(|pair| agrees(*pair))
            .count();

        if items.len() != elements.len() {
            let known = self.findings.len();
            let odd = self.check_around_odd_ones(part, &items, &elements);
            self.findings.insert(
                known,
                miscount(
                    &items,
                    &elements,
                    odd,
                    &parent.child(part, 0, parent.value.clone()),
                ),
            );
        } else if let Some(places) = (agreeing < items.len())
            .then(|| reordering(part, &items, &elements))
            .flatten()
        {
            let (item, found) = (&items[agreeing], elements[agreeing].opening_tag());
            let message = format!(
                "the `{}` elements are not in the order of the state, from {} on",
                item.selector,
                item.name()
            );
            self.findings
                .push(item.finding(Rule::ElementsOutOfOrder, message, "order", &found));
            places
                .into_iter()
                .for_each(|(item, element)| self.element(part, &items[item], elements[element]));
        } else {
            items
                .iter()
                .zip(elements)
                .for_each(|(item, element)| self.element(part, item, element));
        }
    }

    /// Pairs lists of unequal length, and gives the place of the first that is left out.
    fn check_around_odd_ones(
        &mut self,
        part: &'static Part,
        items: &[Item<'v>],
        elements: &[Element<'d>],
    ) -> usize {
        let skip = if items.len() > elements.len() {
            (1, 0)
        } else {
            (0, 1)
        };
        let (mut item, mut element, mut odd) = (0, 0, None);
        while item < items.len() && element < elements.len() {
            let faults = |item: usize, element: usize| {
                let mut trial = Checker {
                    dom: self.dom,
                    findings: Vec::new(),
                    buttons: Vec::new(),
                };
                trial.element(part, &items[item], elements[element]);
                trial.findings.len()
            };
            let spare = (items.len() - item)
                .abs_diff(elements.len() - element)
                .min(MAX_LOOK_AHEAD);
            let own = if spare > 0 { faults(item, element) } else { 0 };
            if own > 0
                && (1..=spare)
                    .any(|ahead| faults(item + ahead * skip.0, element + ahead * skip.1) < own)
            {
                odd = odd.or(Some(item));
                (item, element) = (item + skip.0, element + skip.1);
            } else {
                self.element(part, &items[item], elements[element]);
                (item, element) = (item + 1, element + 1);
            }
        }
        odd.unwrap_or(item)
    }

    fn element(&mut self, part: &'static Part, item: &Item<'v>, element: Element<'d>) {
        for (name, expected, found) in wrong_attributes(part, item, element) {
            let show = |value: Option<&str>| value.map_or("none".into(), quote);
            let (expected, shown) = (show(expected.as_deref()), show(found));
            let message = format!(
                "`{}` for {} has the wrong `{name}`: expected {expected}, found {shown}",
                item.selector,
                item.name()
            );
            self.findings.push(item.finding(
                Rule::AttributeMismatch,
                message,
                name,
                found.unwrap_or_default(),
            ));
        }
        for content in part.content {
            match content {
                PartContent::Part(inner) => self.part(inner, item, element.descendants()),
                PartContent::Fact(_, fact) => self.text(
                    item,
                    "",
                    shown_text::check_fact(part, fact, &item.value, element),
                ),
                PartContent::Exact(tag, text) => self.text(
                    item,
                    tag,
                    shown_text::check_exact(part, tag, text, &item.value, element),
                ),
                PartContent::Label(..) => {}
            }
        }
        // A click beside the buttons of an open request must not answer it.
        if part.click.is_some()
            || (part.class == layout::FACT_CARD && item.value.at("action").is_some())
        {
            self.buttons.push((element.id, part, item.clone()));
        }
    }

    fn text(&mut self, item: &Item, tag: &str, miss: Option<shown_text::WrongText>) {
        self.findings.extend(miss.map(|miss| {
            let selector = format!("{} {tag}", item.selector);
            let message = format!(
                "`{}` for {} {}",
                selector.trim_end(),
                item.name(),
                miss.problem
            );
            item.finding(Rule::TextMismatch, message, &miss.aspect, &miss.found)
        }));
    }
}

impl<'v> Item<'v> {
    fn child(&self, part: &Part, index: usize, value: Value<'v>) -> Self {
        let step = match part.shown {
            Shown::Section(field, _) => format!(".{field}"),
            Shown::Each(list) => format!(".{list}[{index}]"),
            Shown::Picked(list, _) => {
                let id = ["id", "decision"]
                    .into_iter()
                    .find_map(|key| Some(format!("{key} == {}", quote(&value.string(key)?))));
                format!(".{list}.where({})", id.unwrap_or_default())
            }
            _ => String::new(),
        };
        let selector = if part.class.is_empty() {
            format!("{} {}", self.selector, part.selector())
        } else {
            part.selector()
        };
        let event = origin(&value, None)
            .map(String::from)
            .or(self.event.clone());
        Self {
            value,
            path: format!("{}{step}", self.path),
            event,
            selector,
        }
    }

    fn name(&self) -> String {
        self.path
            .strip_prefix('.')
            .map_or("the state".into(), |path| format!("`{path}`"))
    }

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
    }
}

/// Each attribute that differs, with its expected and found value.
fn wrong_attributes<'d>(
    part: &'static Part,
    item: &Item,
    element: Element<'d>,
) -> impl Iterator<Item = (&'static str, Option<String>, Option<&'d str>)> {
    let modifier = part.modifier_for(&item.value);
    let is_contradicted = |class: &str| {
        let rivals = [STATUSES, &["ready", "idle"]]
            .into_iter()
            .find(|rivals| rivals.contains(&class));
        rivals.is_some_and(|rivals| {
            element
                .classes()
                .any(|other| other != class && rivals.contains(&other))
        })
    };
    let class = modifier.filter(|class| !element.has_class(class) || is_contradicted(class));
    let class = class.map(|class| {
        (
            "class",
            Some(format!("{} {class}", part.class).trim().to_owned()),
            element.attribute("class"),
        )
    });
    let data = part.attributes.iter().filter_map(move |(name, text)| {
        let (expected, found) = (
            text.text(&item.value),
            element.attribute(name).filter(|value| !value.is_empty()),
        );
        (expected.as_deref() != found).then(|| (*name, expected.map(String::from), found))
    });
    data.chain(class)
}

/// If the elements are those of the items in another order: the place of each item, and of its element.
fn reordering(part: &Part, items: &[Item], elements: &[Element]) -> Option<Vec<(usize, usize)>> {
    let names = || part.attributes.iter();
    let wanted = |item: &Item| {
        names()
            .map(|(_, text)| text.text(&item.value).unwrap_or_default().into_owned())
            .collect()
    };
    let given = |element: &Element| {
        names()
            .map(|(name, _)| element.attribute(name).unwrap_or_default().to_owned())
            .collect()
    };
    let mut wanted: Vec<(Vec<String>, _)> = items.iter().map(wanted).zip(0..).collect();
    let mut given: Vec<(Vec<String>, _)> = elements.iter().map(given).zip(0..).collect();
    wanted.sort();
    given.sort();
    let places: Vec<_> = wanted
        .iter()
        .zip(&given)
        .map(|(a, b)| (a.0 == b.0).then_some((a.1, b.1)))
        .collect::<Option<_>>()?;
    places
        .iter()
        .any(|(item, element)| item != element)
        .then_some(places)
}

fn miscount<'v>(items: &[Item<'v>], elements: &[Element], odd: usize, any: &Item<'v>) -> Finding {
    let tally = format!(
        "expected {}, found {}",
        count(items.len(), "element"),
        elements.len()
    );
    if items.len() > elements.len() {
        let item = &items[odd];
        let message = format!("{} has no `{}`: {tally}", item.name(), item.selector);
        return item.finding(
            Rule::ElementMissing,
            message,
            "count",
            &elements.len().to_string(),
        );
    }
    let message = format!(
        "the DOM has a `{}` that the state does not call for: {tally}",
        any.selector
    );
    let finding = items.get(odd).unwrap_or(any).finding(
        Rule::ElementUnexpected,
        message,
        "count",
        &elements.len().to_string(),
    );
    finding.note(format!(
        "The first one out of place is {}",
        elements[odd].opening_tag()
    ))
}

fn check_click(item: &Item, expected: Option<Call>, calls: &[Call]) -> Option<Finding> {
    let (problem, found) = match (&expected, calls) {
        (None, []) => return None,
        (None, _) => (
            format!("is beside its buttons, but calls {}", Call::list(calls)),
            Call::list(calls),
        ),
        (Some(expected), [call]) if call.callback == expected.callback => {
            // React may hand a handler's own event on as a further argument, which is harmless.
            let arguments = |call: &Call| call.args.as_array().cloned().unwrap_or_default();
            let given: serde_json::Value = arguments(call)
                .into_iter()
                .take(arguments(expected).len())
                .collect();
            let Difference {
                path,
                expected,
                found,
            } = Difference::between(&(&expected.args).into(), &(&given).into())?;
            (
                format!(
                    "calls `{}` with the wrong `args{path}`: expected {expected}, found {found}",
                    call.callback
                ),
                given.to_string(),
            )
        }
        (Some(expected), _) => (
            format!(
                "should call `{}` once, but calls {}",
                expected.callback,
                Call::list(calls)
            ),
            Call::list(calls),
        ),
    };
    let message = format!(
        "a click on `{}` for {} {problem}",
        item.selector,
        item.name()
    );
    Some(item.finding(Rule::CallbackMismatch, message, "click", &found))
}
