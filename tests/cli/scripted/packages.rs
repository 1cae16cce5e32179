//! Targets whose packages are checked by themselves.
//!
//! A script cannot be a whole validator or client. So it answers one or two trials rightly, and a
//! baseline knows that it fails the rest.

use serde_json::{Value, json};

use super::{target, target_with_client};
use crate::harness::Project;

pub(crate) const CHECK: &str = "check a.jsonl --baseline known.json --format short";
/// The second of two shards has the projection, and not the contracts.
pub(crate) const CHECK_PROJECTION: &str = "check a.jsonl b.jsonl --shard 2/2 --format short";

/// The second call of a throwing validator throws, and the verifier accepts its second stream.
pub(crate) fn target_with_validators() -> Project {
    answering(able_to(without_client(target()), "validate"), |request| {
        let calls = request["calls"].as_array().unwrap();
        let mut outcomes = vec![json!({"broken": "it is not built"}); calls.len()];
        for (function, outcome) in [
            ("validateRuntimeEvent", json!({"error": "no event"})),
            ("verifyRuntimeEventSequence", json!({"result": []})),
        ] {
            let mut places = (0..calls.len()).filter(|&at| calls[at]["function"] == function);
            outcomes[places.nth(1).unwrap()] = outcome;
        }
        format!(r#""outcomes": {}"#, json!(outcomes))
    })
}

/// Its client answers an approval, and refuses a pushed event that is out of order.
pub(crate) fn target_with_driven_client() -> Project {
    let can_drive = r#""canDrive": true, "dialect""#;
    let project = target_with_client().edit("client.txt", r#""dialect""#, can_drive);
    answering(able_to(project, "facts"), |request| {
        let scripts = request["scripts"].as_array().unwrap();
        let effects: Vec<_> = scripts.iter().map(effects_of).collect();
        format!(r#""scripts": {}"#, json!(effects))
    })
}

fn effects_of(script: &Value) -> Value {
    let steps = &script["steps"];
    let call = steps[0]["call"].as_str().unwrap();
    if call == "respondServerRequest" && script["over"] == "gateway" {
        return json!([{"sent": [{"member": call, "args": steps[0]["args"]}]}]);
    }
    if call == "dispatchEvent" && script["options"]["sequenceVerifierMode"] == "fail-closed" {
        let heard = |at: usize| json!({"result": true, "heard": steps[at]["args"]});
        return json!([heard(0), {"result": false}, heard(2)]);
    }
    json!([])
}

/// Its projection reads App Server facts, and fails closed on the one fault that its verifier knows.
pub(crate) fn target_with_projection() -> Project {
    let project = able_to(able_to(target(), "validate"), "facts");
    let project = without_client(project);
    let mut outcomes = vec![json!({"result": []}); 20];
    outcomes[0] = json!({"result": [{"code": "tool_started_already_active"}]});
    let stream = project.read("a.jsonl");
    project
        .file("b.jsonl", stream)
        .file("answer.txt", format!(r#""outcomes": {}"#, json!(outcomes)))
}

fn without_client(project: Project) -> Project {
    project.edit("target.sh", r#", "client""#, "")
}

fn able_to(project: Project, ability: &str) -> Project {
    project.edit("target.sh", "'[", &format!(r#"'["{ability}", "#))
}

/// Learns what the target is asked, prepares its answer, and records what is still wrong.
fn answering(project: Project, answer: impl Fn(&Value) -> String) -> Project {
    let project = project.file("answer.txt", r#""error": "not yet""#);
    project.run("check a.jsonl").exits(1);
    let asked = project.read("asked.jsonl");
    let request = serde_json::from_str(asked.lines().next().unwrap()).unwrap();
    let project = project.file("answer.txt", answer(&request));
    project.run(&format!("{CHECK} --update-baseline")).exits(0);
    project
}
