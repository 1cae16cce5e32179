//! The scenarios of `docs/rules/view.md`.

use super::{Change::Edit, Scenario, SoundRun, TARGET};
use crate::{
    harness::{Project, stream},
    scripted,
};

const WITH_STATUS_WORDS: SoundRun = SoundRun {
    project: target_with_status_words,
    ..TARGET
};
const WITH_LABELS: SoundRun = SoundRun {
    project: target_with_labels,
    ..TARGET
};
const WITH_A_REQUEST: SoundRun = SoundRun {
    project: target_with_a_request,
    ..TARGET
};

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
    ("statuses_read_alike", WITH_STATUS_WORDS, Edit("target.sh", "Échec", "Actif")),
    ("buttons_read_alike", WITH_A_REQUEST, Edit("view.html", ">Reject<", ">Go on<")),
    ("words_say_opposite", WITH_A_REQUEST, Edit("view.html", ">Reject<", ">Allow<")),
    ("label_not_shown", WITH_LABELS, Edit("target.sh", "«timelineEntryMeta»", "")),
    ("react_complains", TARGET, Edit("target.sh", r#"*) reply "\"html"#, r#"*) reply "\"complaints\": [{\"message\": \"No key.\", \"serious\": true}], \"html"#)),
    ("keyboard_cannot_reach", TARGET, Edit("view.html", "<button", "<button tabindex='-1'")),
];

/// Asked for a status, it writes a word for it on the timeline.
fn target_with_status_words() -> Project {
    let branches = r#"*'"status":"running"}') show Actif ;;
        *'"status":"completed"}') show Fini ;;
        *'"status":"failed"}') show Échec ;;
        *'"op":"render"'*'"status":"'*) show "$(printf %s "${request##*:}" | tr -d '"}')" ;;
        *'"op":"render"'*) show '' ;;
        *'"op":"click"'*)"#;
    let show = r#"show() {
            reply "\"takes\": {\"status\": true}, \"html\": \"$(sed "s/<strong>/&$1/g" view.html)\""
        }
        id=0"#;
    scripted::target()
        .edit("target.sh", r#"*'"op":"render"'*)"#, "unused)")
        .edit("target.sh", r#"*'"op":"click"'*)"#, branches)
        .edit("target.sh", "id=0", show)
}

/// Asked for labels, it shows one entry of the timeline with those that are for it.
fn target_with_labels() -> Project {
    let branches = r#"*'"labels":'*) reply '"html": "<p class=agent-process-entry>«timelineEntryTitle» «timelineEntryMeta»"' ;;
        *'"op":"render"'*) reply "\"takes\": {\"labels\": true}, \"html"#;
    scripted::target().edit("target.sh", r#"*'"op":"render"'*) reply "\"html"#, branches)
}

/// Its view has the two buttons of an open request.
fn target_with_a_request() -> Project {
    let request =
        r#"action.required "actionId": "a1", "payload": {"controls": ["approve", "reject"]}"#;
    let project = Project::new().file("a.jsonl", stream(&["turn.started", request]));
    let state = project.run("replay a.jsonl").exits(0).json();
    let html = project.run("replay a.jsonl --emit html").exits(0).stdout;
    let request = &state["actions"][0];
    let calls = [0, 1].map(|choice| {
        let arguments = [&request["source"], &request["actions"][choice]];
        serde_json::json!([{"callback": "onResolveAction", "args": arguments}])
    });
    let artifact_call =
        r#"printf '[[{"callback": "onSelectArtifactRef", "args": [%s]}]]' "$(cat artifact.json)""#;
    scripted::target()
        .file("a.jsonl", project.read("a.jsonl"))
        .file("state.json", state.to_string())
        .file(
            "view.html",
            html.replace('"', "'").replace(">Approve<", ">Go on<"),
        )
        .file("calls.json", serde_json::json!(calls).to_string())
        .edit("target.sh", artifact_call, "cat calls.json")
}
