//! The scenarios of `docs/rules/packages.md`.

use super::{Change::Edit, Scenario, SoundRun, TARGET};
use crate::scripted::{self, packages};

const CLIENT: SoundRun = SoundRun {
    project: scripted::target_with_client,
    command: "check a.jsonl --format short",
};
const VALIDATORS: SoundRun = SoundRun {
    project: packages::target_with_validators,
    command: packages::CHECK,
};
const DRIVEN_CLIENT: SoundRun = SoundRun {
    project: packages::target_with_driven_client,
    command: packages::CHECK,
};
const PROJECTION: SoundRun = SoundRun {
    project: packages::target_with_projection,
    command: packages::CHECK_PROJECTION,
};

#[rustfmt::skip]
pub(super) const SCENARIOS: &[Scenario] = &[
    ("package_rejects_fixture", TARGET, Edit("target.sh", "issues='[]'", r#"issues='[{"code": "strict"}]'"#)),
    ("package_rejects_state", TARGET, Edit("target.sh", "issues='[]'", r#"issues='[], "stateIssues": [{"code": "strict"}]'"#)),
    ("package_accepts_fault", VALIDATORS, Edit("answer.txt", r#"{"error":"#, r#"{"result":"#)),
    ("package_order_differs", VALIDATORS, Edit("answer.txt", "[]", r#"[{"code": "strict"}]"#)),
    ("validator_failed", VALIDATORS, Edit("answer.txt", r#"{"result":[]}"#, r#"{"broken": "TypeError"}"#)),
    ("facts_replay_differs", PROJECTION, Edit("target.sh", r#""$status" "$text""#, r#""$status" "$text$text""#)),
    ("replay_ignores_order", PROJECTION, Edit("target.sh", r#""failedClosed": true"#, r#""failedClosed": false"#)),
    ("client_wrong_request", DRIVEN_CLIENT, Edit("answer.txt", "respondServerRequest", "respondAction")),
    ("client_ignores_order", DRIVEN_CLIENT, Edit("answer.txt", "false", "true")),
    ("client_failed", CLIENT, Edit("client.txt", r#""dialect""#, r#""error": "TypeError", "dialect""#)),
    ("client_lost_event", CLIENT, Edit("client.txt", "turn/completed", "turn/other")),
    ("client_wrong_result", CLIENT, Edit("client.txt", "exportedAt", "exported")),
    ("client_of_other_dialect", CLIENT, Edit("client.txt", "v2", "v1")),
];
