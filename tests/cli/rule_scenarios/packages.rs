//! The scenarios of `docs/rules/packages.md`.

use super::{Change::Edit, Scenario, SoundRun, TARGET};
use crate::scripted;

const CLIENT: SoundRun = SoundRun {
    project: scripted::target_with_client,
    command: "check a.jsonl --format short",
};

#[rustfmt::skip]
pub(super) const SCENARIOS: &[Scenario] = &[
    ("package_rejects_fixture", TARGET, Edit("target.sh", "issues='[]'", r#"issues='[{"code": "strict"}]'"#)),
    ("client_failed", CLIENT, Edit("client.txt", r#""dialect""#, r#""error": "TypeError", "dialect""#)),
    ("client_lost_event", CLIENT, Edit("client.txt", "turn/completed", "turn/other")),
    ("client_wrong_result", CLIENT, Edit("client.txt", "exportedAt", "exported")),
    ("client_of_other_dialect", CLIENT, Edit("client.txt", "v2", "v1")),
];
