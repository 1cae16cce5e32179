//! Whether what a click can do, the keyboard can do too.

use super::{
    Call, Element, Fault, Frame, clicks, panels::Panels, shown_value::ShownValue, words::is_hidden,
};
use crate::finding::Finding;

/// The roles of groups that have one tab stop, and in which arrow keys move the focus.
const ARROW_KEY_ROLES: [&str; 9] = [
    "grid",
    "listbox",
    "menu",
    "menubar",
    "radiogroup",
    "tablist",
    "toolbar",
    "tree",
    "treegrid",
];

/// An element on which a click has made the right call.
pub(super) struct Button<'a, 'd, 'v> {
    pub element: Element<'d>,
    pub shown: &'a ShownValue<'v>,
    pub call: Call,
}

/// Each button must be in reach of Tab. On a target that takes keys, a key must also make its call.
pub(super) fn check(
    frame: &dyn Frame,
    buttons: &[Button],
    panels: &Panels,
) -> Result<Vec<Finding>, Fault> {
    let mut findings = Vec::new();
    let mut in_reach = Vec::new();
    for button in buttons {
        match controls_for(button.element, panels) {
            Ok(controls) if controls.is_empty() => {}
            Ok(controls) => in_reach.push((button, controls)),
            Err(reason) => {
                let problem = format!("cannot be reached with Tab: {reason}");
                findings.push(button.shown.closed_to_keyboard(&problem));
            }
        }
    }

    let controls = in_reach.iter().flat_map(|(_, controls)| controls);
    let ids: Vec<_> = controls.map(|control| control.id).collect();
    if !ids.is_empty()
        && let Some(calls_by_control) = frame.press(&ids)?
    {
        let mut calls_by_control = calls_by_control.into_iter();
        for (button, controls) in in_reach {
            let presses: Vec<_> = calls_by_control.by_ref().take(controls.len()).collect();
            findings.extend(check_presses(frame, button, &presses)?);
        }
    }
    Ok(findings)
}

/// `presses` has the calls that each of the button's controls made. One right call is enough.
fn check_presses(
    frame: &dyn Frame,
    button: &Button,
    presses: &[Vec<Call>],
) -> Result<Option<Finding>, Fault> {
    let fault_of = |calls: &[Call]| clicks::check(Some(&button.call), calls);
    let faults: Option<Vec<_>> = presses.iter().map(|calls| fault_of(calls)).collect();
    let Some(wrong) = faults.and_then(|faults| faults.into_iter().next()) else {
        return Ok(None);
    };
    // A button that guards against a second answer has been used up by the click.
    let clicked_again = frame.click_freely(&[button.element.id])?.concat();
    if fault_of(&clicked_again).is_some() {
        return Ok(None);
    }
    let problem = format!("works by mouse only: Enter or Space {}", wrong.problem);
    Ok(Some(button.shown.closed_to_keyboard(&problem)))
}

/// The elements that can have the focus on the button's behalf, or the reason why none can.
/// There are none in a group that keeps the focus to itself and points at its current item.
fn controls_for<'d>(button: Element<'d>, panels: &Panels) -> Result<Vec<Element<'d>>, String> {
    let is_shut = |it: Element| is_hidden(it) || it.attribute("inert").is_some();
    if is_shut(button) {
        return Err("it is hidden or inert".into());
    }
    if button
        .lineage()
        .any(|it| is_shut(it) && !panels.can_open(it))
    {
        return Err("it is in an element that is hidden or inert".into());
    }
    if is_tab_stop(button) {
        return Ok(vec![button]);
    }
    if let Some(group) = button.lineage().find(|it| takes_arrow_keys(*it))
        && (is_tab_stop(group) || tab_stops_in(group).next().is_some())
    {
        return Ok(Vec::from_iter(tab_index(button).map(|_| button)));
    }
    let mut controls: Vec<_> = tab_stops_in(button).collect();
    controls.extend(button.lineage().find(|it| is_tab_stop(*it)));
    if !controls.is_empty() {
        return Ok(controls);
    }
    Err(match tab_index(button) {
        Some(index) => format!("its `tabindex` is {index}"),
        None => format!("it is `<{}>` with no `tabindex`", button.tag()),
    })
}

fn tab_stops_in(element: Element<'_>) -> impl Iterator<Item = Element<'_>> {
    element
        .descendants()
        .filter_map(move |id| element.dom.element(id))
        .filter(|it| is_tab_stop(*it) && !is_hidden(*it))
}

fn is_tab_stop(element: Element) -> bool {
    if let Some(index) = tab_index(element) {
        return index >= 0;
    }
    match element.tag() {
        "button" | "input" | "select" | "textarea" => element.attribute("disabled").is_none(),
        "a" => element.attribute("href").is_some(),
        "summary" => true,
        _ => false,
    }
}

fn tab_index(element: Element) -> Option<i64> {
    element.attribute("tabindex")?.trim().parse().ok()
}

fn takes_arrow_keys(element: Element) -> bool {
    let role = element.attribute("role");
    role.is_some_and(|role| ARROW_KEY_ROLES.contains(&role))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::view::Dom;

    /// The tags of the controls for `#it`, or why it has none.
    fn controls(html: &str) -> String {
        let dom = Dom::parse(html).unwrap();
        match controls_for(dom.element_with_id("it").unwrap(), &Panels::of(&dom)) {
            Ok(controls) => controls.into_iter().map(Element::tag).collect(),
            Err(reason) => reason,
        }
    }

    #[test]
    fn the_focus_may_be_on_the_button_in_it_or_around_it() {
        for (html, expected) in [
            ("<button id=it>", "button"),
            ("<div id=it tabindex=0>", "div"),
            ("<div id=it><a href=#>", "a"),
            ("<li tabindex=0><b id=it>", "li"),
            (
                "<p role=toolbar><i tabindex=0></i><b id=it tabindex=-1>",
                "b",
            ),
            ("<p role=listbox tabindex=0><b id=it>", ""),
            (
                "<div><b aria-expanded=false></b><p hidden><button id=it>",
                "button",
            ),
        ] {
            assert_eq!(controls(html), expected, "{html}");
        }
    }

    #[test]
    fn what_tab_passes_over_has_a_reason() {
        for (html, expected) in [
            (
                "<div id=it role=button>",
                "it is `<div>` with no `tabindex`",
            ),
            ("<a id=it>", "it is `<a>` with no `tabindex`"),
            ("<button id=it tabindex=-1>", "its `tabindex` is -1"),
            ("<p role=menu><b id=it tabindex=-1>", "its `tabindex` is -1"),
            ("<button id=it hidden>", "it is hidden or inert"),
            (
                "<p inert><button id=it>",
                "it is in an element that is hidden or inert",
            ),
        ] {
            assert_eq!(controls(html), expected, "{html}");
        }
    }
}
