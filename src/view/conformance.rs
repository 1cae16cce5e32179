//! The contract stage: a target's DOM and callbacks, held against that target's own state.

use std::ops::Range;

use super::{
    Dom, Element, Fault, Frame, NodeId, clicks, control_names,
    dom::WHOLE_DOM,
    finder::Finder,
    keyboard, labels, layout,
    panels::Panels,
    part::{Part, PartContent, Shown},
    shown_attributes, shown_text,
    shown_value::ShownValue,
    status_words, words,
};
use crate::finding::{Finding, Flaw};

/// How many missing or extra elements in a row are still told from wrong ones.
const MAX_LOOK_AHEAD: usize = 16;

/// The findings name their event, but do not point at it: the caller knows where it is.
pub(crate) fn check(frame: &dyn Frame) -> Result<Vec<Finding>, Fault> {
    let dom = frame.dom()?;
    let state = ShownValue::whole_state(frame.state());
    let mut roots = vec![&layout::PROJECTION];
    if state.value.at("toolCalls").is_none()
        && dom.elements().any(|it| layout::TOOL_GROUP.matches(it))
    {
        roots.push(&layout::TOOL_GROUP);
    }
    let mut checker = DomChecker::new(dom);
    for root in &roots {
        checker.part(root, &state, WHOLE_DOM);
    }
    checker.stray_answers(&state);
    checker.click_all(frame)?;
    let mut findings = checker.findings;
    findings.extend(labels::check(frame)?);
    findings.extend(status_words::check(frame, &roots, &state)?);
    Ok(findings)
}

/// Walks the layout, the state and the DOM side by side.
struct DomChecker<'d, 'v> {
    finder: Finder<'d>,
    panels: Panels,
    findings: Vec<Finding>,
    buttons: Vec<Clickable<'d, 'v>>,
    /// The cards of open requests. A click beside their buttons must not answer them.
    cards: Vec<Clickable<'d, 'v>>,
    /// Buttons that nothing tells apart, of which one must be the contract's.
    candidates: Vec<Vec<Clickable<'d, 'v>>>,
}

/// An element to click once the walk is over, so that a target is asked for all clicks at once.
struct Clickable<'d, 'v> {
    element: Element<'d>,
    part: &'static Part,
    shown: ShownValue<'v>,
}

impl<'d, 'v> DomChecker<'d, 'v> {
    fn new(dom: &'d Dom) -> Self {
        Self {
            finder: Finder::new(dom),
            panels: Panels::of(dom),
            findings: Vec::new(),
            buttons: Vec::new(),
            cards: Vec::new(),
            candidates: Vec::new(),
        }
    }

    /// Checks all the elements of one kind in a range of the DOM.
    fn part(&mut self, part: &'static Part, parent: &ShownValue<'v>, within: Range<NodeId>) {
        if matches!(part.shown, Shown::Wrapper) {
            for inner in part.parts() {
                self.part(inner, parent, within.clone());
            }
            return;
        }
        let Some(values) = part.values(&parent.value) else {
            return;
        };
        let values: Vec<_> = values
            .enumerate()
            .map(|(index, value)| parent.child(part, index, value))
            .collect();
        let elements = self.finder.find(part, within, values.len());
        if values.len() == elements.len() {
            self.equal_lists(part, &values, &elements);
            return;
        }
        if let ([shown], [_, _, ..]) = (&values[..], &elements[..])
            && part.is_known_only_by_its_click()
        {
            let clickable = |element| Clickable {
                element,
                part,
                shown: shown.clone(),
            };
            self.candidates
                .push(elements.into_iter().map(clickable).collect());
            return;
        }

        // The wrong count comes first in the report, but only the pairing tells where it starts.
        let first_finding = self.findings.len();
        let unpaired = self.unequal_lists(part, &values, &elements);
        let first = unpaired[0];
        let stand_in = parent.child(part, 0, parent.value.clone());
        let finding = if values.len() > elements.len() {
            let mut flaws: Vec<_> = unpaired
                .iter()
                .map(|it| values[*it].flaw("count"))
                .collect();
            // A view that shows none of them would not show a further one either.
            if elements.is_empty() {
                flaws = vec![parent.flaw_of(&stand_in.selector, "count")];
                flaws[0].place += Flaw::ANYWHERE;
            }
            let finding = values[first].missing_element(values.len(), elements.len());
            finding.with_flaws(flaws)
        } else {
            let place = parent.flaw_of(&stand_in.selector, "count").place;
            let shown = values.get(first).unwrap_or(&stand_in);
            let finding = shown.extra_element(elements[first], values.len(), elements.len());
            finding.with_flaws([Flaw::counted(place, unpaired.len())])
        };
        self.findings.insert(first_finding, finding);
    }

    /// Elements in the wrong order are one finding, and each is then held against its own value.
    fn equal_lists(
        &mut self,
        part: &'static Part,
        values: &[ShownValue<'v>],
        elements: &[Element<'d>],
    ) {
        let first_wrong = values.iter().zip(elements).find(|(shown, element)| {
            !shown_attributes::check(part, &shown.value, **element).is_empty()
        });
        if let Some((shown, element)) = first_wrong
            && let Some(pairings) =
                shown_attributes::reordering(part, values.iter().map(|it| &it.value), elements)
        {
            let moved = pairings.iter().filter(|it| it.value != it.element);
            let flaws = moved.map(|it| values[it.value].flaw("order"));
            self.findings
                .push(shown.out_of_order(*element).with_flaws(flaws));
            for pairing in pairings {
                self.element(part, &values[pairing.value], elements[pairing.element]);
            }
        } else {
            for (shown, element) in values.iter().zip(elements) {
                self.element(part, shown, *element);
            }
        }
    }

    /// Pairs the lists in order, and passes over an entry of the longer one where a later entry fits
    /// better. Gives the positions of its entries that have no partner.
    fn unequal_lists(
        &mut self,
        part: &'static Part,
        mut values: &[ShownValue<'v>],
        mut elements: &[Element<'d>],
    ) -> Vec<usize> {
        let longer = values.len().max(elements.len());
        let mut position = 0;
        let mut unpaired = Vec::new();
        while !values.is_empty() && !elements.is_empty() {
            if self.fits_better_ahead(part, values, elements) {
                unpaired.push(position);
                if values.len() > elements.len() {
                    values = &values[1..];
                } else {
                    elements = &elements[1..];
                }
            } else {
                self.element(part, &values[0], elements[0]);
                values = &values[1..];
                elements = &elements[1..];
            }
            position += 1;
        }
        unpaired.extend(position..longer);
        unpaired
    }

    /// Whether the first of the shorter list fits a spare entry of the longer better than its first.
    fn fits_better_ahead(
        &self,
        part: &'static Part,
        values: &[ShownValue<'v>],
        elements: &[Element<'d>],
    ) -> bool {
        let spare = values.len().abs_diff(elements.len()).min(MAX_LOOK_AHEAD);
        if spare == 0 {
            return false;
        }
        let findings_at = |ahead: usize| {
            let mut trial = Self::new(self.finder.dom);
            if values.len() > elements.len() {
                trial.element(part, &values[ahead], elements[0]);
            } else {
                trial.element(part, &values[0], elements[ahead]);
            }
            trial.findings.len()
        };
        let here = findings_at(0);
        here > 0 && (1..=spare).any(|ahead| findings_at(ahead) < here)
    }

    /// Checks one element, and all that is inside it.
    fn element(&mut self, part: &'static Part, shown: &ShownValue<'v>, element: Element<'d>) {
        let value = &shown.value;
        for wrong in shown_attributes::check(part, value, element) {
            self.findings.push(shown.wrong_attribute(&wrong));
        }
        let first_button = self.buttons.len();
        let earlier_findings = self.findings.len();
        for content in part.content {
            match content {
                PartContent::Part(inner) => self.part(inner, shown, element.descendants()),
                PartContent::Fact(_, source) => {
                    if let Some(wrong) =
                        shown_text::check_fact(part, source, value, element, &self.panels)
                    {
                        self.findings
                            .push(shown.wrong_text(&shown.selector, &wrong));
                    }
                }
                PartContent::Exact(tag, source) => {
                    if let Some(wrong) =
                        shown_text::check_exact(part, tag, source, value, element, &self.panels)
                    {
                        let selector = format!("{} {tag}", shown.selector);
                        self.findings.push(shown.wrong_text(&selector, &wrong));
                    }
                }
                PartContent::Label(..) => {}
            }
        }
        // A title that is missing altogether has been reported already.
        if self.findings.len() == earlier_findings
            && let Some(wrong) = shown_text::check_heading(part, value, element)
        {
            self.findings
                .push(shown.wrong_text(&shown.selector, &wrong));
        }
        if part.class == layout::FACT_CARD {
            self.tell_apart(shown, first_button);
        }
        let clickable = || Clickable {
            element,
            part,
            shown: shown.clone(),
        };
        if part.click.is_some() {
            self.buttons.push(clickable());
        } else if part.class == layout::FACT_CARD && value.at("action").is_some() {
            self.cards.push(clickable());
        }
    }

    /// A dialog in a portal must go once its request has been answered.
    fn stray_answers(&mut self, state: &ShownValue) {
        let strays = self
            .finder
            .left_in_portals(&|it| layout::CHOICE.matches(it));
        if let Some(first) = strays.first() {
            let shown = state.child(&layout::CHOICE, 0, state.value.clone());
            self.findings
                .push(shown.extra_element(*first, 0, strays.len()));
        }
    }

    /// The buttons of one request must read differently, unless they stand for the same decision, and none as its opposite.
    fn tell_apart(&mut self, request: &ShownValue<'v>, first_button: usize) {
        let mut choices = Vec::new();
        for button in &self.buttons[first_button..] {
            if let Some(decision) = button.shown.value.string("decision") {
                let mut labels = words::labels_of(button.element).into_iter();
                let opposite = labels.find(|it| control_names::contradicts_decision(it, &decision));
                self.findings
                    .extend(opposite.map(|it| button.shown.decision_contradicted(&decision, &it)));
                choices.push((decision, button.element));
            }
        }
        if let Some(alike) = words::first_alike(&choices) {
            self.findings.push(request.buttons_alike(&alike));
        }
    }

    /// The cards go last, because a click on one may change the DOM.
    fn click_all(&mut self, frame: &dyn Frame) -> Result<(), Fault> {
        let ids = |all: &[Clickable]| all.iter().map(|it| it.element.id).collect::<Vec<_>>();
        let buttons = std::mem::take(&mut self.buttons);
        let mut working = Vec::new();
        for (button, calls) in buttons.iter().zip(frame.click(&ids(&buttons))?) {
            let call = button.part.call_for(&button.shown.value);
            if let Some(wrong) = clicks::check(call.as_ref(), &calls) {
                self.findings.push(button.shown.wrong_click(&wrong));
            } else if let Some(call) = call {
                working.push(keyboard::Button {
                    element: button.element,
                    shown: &button.shown,
                    call,
                });
            }
        }
        self.findings
            .extend(keyboard::check(frame, &working, &self.panels)?);
        let of_working: Vec<_> = working.iter().map(|it| it.element.id).collect();
        for (button, calls) in working
            .iter()
            .zip(frame.click_with_new_callbacks(&of_working)?)
        {
            self.findings
                .extend(clicks::check_not_stale(&calls).map(|it| button.shown.wrong_click(&it)));
        }
        let calls_by_card = frame.click_freely(&ids(&self.cards))?;
        for (card, calls) in self.cards.iter().zip(calls_by_card) {
            if let Some(wrong) = clicks::check(None, &calls) {
                self.findings.push(card.shown.wrong_click(&wrong));
            }
        }
        self.click_candidates(frame)
    }

    /// The other buttons are the view's own, and may do what they like.
    fn click_candidates(&mut self, frame: &dyn Frame) -> Result<(), Fault> {
        let all = self.candidates.iter().flatten();
        let ids: Vec<_> = all.map(|button| button.element.id).collect();
        let mut calls = frame.click_freely(&ids)?.into_iter();
        for buttons in &self.candidates {
            let Clickable { part, shown, .. } = &buttons[0];
            let expected = part.call_for(&shown.value);
            let mut made: Vec<_> = calls.by_ref().take(buttons.len()).collect();
            // One that calls something is most likely the one that was meant.
            made.sort_by_key(Vec::is_empty);
            let judge = |calls: &Vec<_>| clicks::check(expected.as_ref(), calls);
            let all_wrong: Option<Vec<_>> = made.iter().map(judge).collect();
            if let Some([wrong, ..]) = all_wrong.as_deref() {
                self.findings.push(shown.wrong_click(wrong));
            }
        }
        Ok(())
    }
}
