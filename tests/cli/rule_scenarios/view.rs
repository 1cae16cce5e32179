//! The scenarios of `docs/rules/view.md`.

use super::{Change::Edit, Scenario, TARGET};

const TIMELINE: &str = "<li class='agent-process-entry running' data-entry-kind='status' \
    data-entry-status='running'><strong>turn.started</strong></li>\
    <li class='agent-process-entry completed' data-entry-kind='artifact' \
    data-entry-status='completed'><strong>artifact.changed</strong></li>";
const REVERSED_TIMELINE: &str = "<li class='agent-process-entry completed' data-entry-kind='artifact' \
    data-entry-status='completed'><strong>artifact.changed</strong></li>\
    <li class='agent-process-entry running' data-entry-kind='status' \
    data-entry-status='running'><strong>turn.started</strong></li>";

#[rustfmt::skip]
pub(super) const SCENARIOS: &[Scenario] = &[
    ("element_missing", TARGET, Edit("view.html", "agent-process-entry running", "other")),
    ("element_unexpected", TARGET, Edit("view.html", "</ol>", "<li class='agent-process-entry'></li></ol>")),
    ("elements_out_of_order", TARGET, Edit("view.html", TIMELINE, REVERSED_TIMELINE)),
    ("attribute_mismatch", TARGET, Edit("view.html", "runtime-status='running'", "runtime-status='idle'")),
    ("text_mismatch", TARGET, Edit("view.html", "<p>artifact.changed", "<p>artifact")),
    ("callback_mismatch", TARGET, Edit("target.sh", "onSelectArtifactRef", "onSelectEvidenceRef")),
    ("render_failed", TARGET, Edit("target.sh", r#""render"'*)"#, r#""render"'*) exit 3;"#)),
    ("click_changes_ui", TARGET, Edit("target.sh", "clicked_state=$state", "clicked_state=$other_state")),
];
