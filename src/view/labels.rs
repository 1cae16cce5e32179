//! Whether each label that the host passes in `labels` reaches every place that shows it.

use super::{Dom, Element, Fault, Frame, Selector};
use crate::finding::{Aspect, Finding, Flaw, Origin, Rule};

/// The elements that show labels, each with the names of those.
#[rustfmt::skip]
const PLACES: &[(&str, &str)] = &[
    (".agent-message-parts", "messagePartsAriaLabel"),
    (".agent-message-part", "roleLabel messagePartTitle messagePartMeta messagePartPreview"),
    (".agent-process-timeline", "processTimelineAriaLabel"),
    (".agent-process-entry", "timelineEntryTitle timelineEntryMeta"),
    (".agent-runtime-summary", "runtimeSummaryAriaLabel summaryLabels"),
    (".agent-action-required-list", "actionRequiredAriaLabel"),
    (".agent-execution-events", "executionEventsAriaLabel"),
    (".agent-tool-group", "toolGroupAriaLabel"),
    (".agent-event-action", "actionButtonLabel"),
    // Buttons take the place of a card's status. Those of an open request may be in a portal.
    (".agent-runtime-event:not(:has(.agent-event-action), [data-action-id]:not([data-action-resolved]))", "eventStatusLabel"),
    (".agent-tool-calls", "toolCallsAriaLabel"),
    (".agent-tool-call", "toolFamilyLabel toolTitle toolStatusLabel toolMeta toolPreview"),
    (".agent-mcp-surface", "mcpSurfaceAriaLabel"),
    (".agent-mcp-servers", "mcpServersAriaLabel"),
    (".agent-mcp-server", "mcpServerTitle mcpServerMeta toolStatusLabel"),
    (".agent-mcp-tools", "mcpToolsAriaLabel"),
    (".agent-mcp-tool", "mcpOperationLabel mcpToolTitle mcpToolMeta mcpToolPreview toolStatusLabel"),
    (".agent-artifact-refs", "artifactRefsAriaLabel"),
    (".agent-ref-card[data-ref-kind=artifact]", "artifactRefTitle artifactRefMeta artifactRefPreview artifactRefActionLabel"),
    (".agent-evidence-refs", "evidenceRefsAriaLabel"),
    (".agent-ref-card[data-ref-kind=evidence]", "evidenceRefTitle evidenceRefMeta evidenceRefPreview evidenceRefActionLabel"),
    (".agent-subagents", "subagentsAriaLabel"),
    (".agent-subagent-threads", "subagentThreadsAriaLabel"),
    (".agent-subagent-thread", "subagentThreadTitle subagentThreadMeta subagentThreadSummary"),
    (".agent-subagent-delegations", "subagentDelegationsAriaLabel"),
    (".agent-subagent-delegation", "subagentDelegationTitle"),
    (".agent-subagent-activities", "subagentActivitiesAriaLabel"),
    (".agent-subagent-activity", "subagentActivityTitle subagentActivityMeta"),
    (".agent-execution-graph", "executionGraphAriaLabel"),
    (".agent-execution-node", "graphNodeTitle graphNodeMeta"),
];

/// Gives at most one finding for each kind of element. A view that shows none of the labels takes no such prop.
pub(super) fn check(frame: &dyn Frame) -> Result<Vec<Finding>, Fault> {
    let names: Vec<_> = PLACES.iter().flat_map(|(_, it)| it.split(' ')).collect();
    Ok(frame
        .dom_with_labels(&names)?
        .map_or(Vec::new(), |dom| unshown_in(&dom)))
}

fn unshown_in(dom: &Dom) -> Vec<Finding> {
    let mut takes_labels = false;
    let mut findings = Vec::new();
    for (place, names) in PLACES {
        let elements = Selector::parse(place).map_or(Vec::new(), |it| it.select(dom));
        let mut unshown = Vec::new();
        for name in names.split(' ') {
            let marker = format!("«{name}»");
            let showing = elements.iter().filter(|it| shows(**it, &marker)).count();
            takes_labels |= showing > 0;
            unshown.extend((showing < elements.len()).then_some(name));
        }
        if !unshown.is_empty() {
            findings.push(not_shown(
                place.split(':').next().unwrap_or(place),
                &unshown,
            ));
        }
    }
    findings.retain(|_| takes_labels);
    findings
}

/// In its text, or in an attribute of it or of an element inside it, such as `aria-label` or `title`.
fn shows(element: Element, marker: &str) -> bool {
    let inside = element
        .descendants()
        .filter_map(|id| element.dom.element(id));
    let mut attributes = inside.chain([element]).flat_map(Element::attributes);
    element.text().contains(marker) || attributes.any(|(_, value)| value.contains(marker))
}

fn not_shown(selector: &str, names: &[&str]) -> Finding {
    let list = crate::text::code_list(names.iter().map(|it| format!("labels.{it}")), "or");
    Finding::error(
        Rule::LabelNotShown,
        format!("`{selector}` does not show the host's {list}"),
    )
    .note("The view was rendered again with every label, and it shows others.")
    .about(format!("{selector} labels"), names.join(" "))
    .with_flaws(names.iter().map(|it| Flaw::at(format!("{selector} {it}"))))
    .traced_to(Origin::View {
        selector: selector.into(),
        aspect: Aspect::Label,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_view_that_shows_any_label_must_show_each_in_every_place() {
        let unshown = |html: &str| unshown_in(&Dom::parse(html).unwrap()).len();
        let (list, button) = (
            "<div class=agent-action-required-list",
            "<p class=agent-event-action",
        );
        let named = format!("{list} aria-label=«actionRequiredAriaLabel»>");
        assert_eq!(unshown(&format!("{named}{button}>«actionButtonLabel»")), 0);
        assert_eq!(
            unshown(&format!("{named}{button}><i title=«actionButtonLabel»>")),
            0
        );
        assert_eq!(
            unshown(&format!(
                "{named}{button}>«actionButtonLabel»{button}>Reject"
            )),
            1
        );
        assert_eq!(unshown(&format!("{list}>{button}>Reject")), 0);
        assert_eq!(
            unshown(&format!(
                "<div class=agent-runtime-event>{button}>«actionButtonLabel»"
            )),
            0
        );
        assert!(PLACES.iter().all(|(it, _)| Selector::parse(it).is_ok()));
    }
}
