//! The checks of the contracts, the runtime client and the projection's other entries.
//! The first two are stand-ins, in which each test plants a mistake that a developer might make.

use super::{lime, path_of};
use crate::{
    baseline::wording::assert_no_wording,
    harness::{Output, Project, read, stream},
};

const CONTRACTS: &str = "node_modules/@limecloud/agent-ui-contracts";
const CLIENT: &str = "node_modules/@limecloud/agent-runtime-client/index.js";
const CHECK: &str = "check a.jsonl --format json";

/// Edits of `runtime-client.js`. As it stands it speaks v2, and has the real client's fault with patches.
const SPEAK_V1: (&str, &str) = (r#"= "1.110.0";"#, r#"= "1.72.0";"#);
const MEND_PATCHES: (&str, &str) = (r#"= "patch.completed""#, r#"= "patch.applied""#);

/// A rule, a file, a text in it, and what that text becomes.
type Bug = (&'static str, &'static str, &'static str, &'static str);

fn project() -> Project {
    lime().file("a.jsonl", stream(&["turn.started"]))
}

fn with_client(edits: &[(&str, &str)]) -> Project {
    let manifest = CLIENT.replace("index.js", "package.json");
    let mut project = project()
        .file(manifest, r#"{"type": "module", "main": "index.js"}"#)
        .file(CLIENT, read("tests/node/runtime-client.js"));
    for (from, to) in edits {
        project = project.edit(CLIENT, from, to);
    }
    project
}

/// The ids of the runs in a JSON report.
fn runs(output: &Output) -> Vec<String> {
    let reports = output.json();
    let ids = reports.as_array().unwrap().iter();
    ids.map(|it| it["fixtureId"].as_str().unwrap().into())
        .collect()
}

/// Plants each bug in turn, behind a baseline of what is wrong already.
fn assert_caught(mut project: Project, bugs: &[Bug]) {
    let command = format!("{CHECK} --baseline known.json");
    project
        .run(&format!("{command} --update-baseline"))
        .exits(0);
    project.run(&command).exits(0);
    let mut rules = std::collections::BTreeSet::new();
    for (rule, file, from, to) in bugs {
        let path = match file.strip_prefix("contracts/") {
            Some(name) => format!("{CONTRACTS}/{name}"),
            None => path_of(file),
        };
        let original = project.read(&path);
        project = project.edit(&path, from, to);
        let found = project.run(&command).found("error", "rule");
        assert!(found.iter().any(|it| it == rule), "{to}: {found:?}");
        if rules.insert(rule) {
            assert!(assert_no_wording(&project, CHECK).contains(rule));
        }
        project = project.file(path, original);
    }
}

#[test]
#[ignore = "needs Node"]
fn sound_packages_pass_as_runs_of_their_own() {
    for edit in [MEND_PATCHES, SPEAK_V1] {
        let output = with_client(&[edit]).run(&format!("{CHECK} --deny-warnings"));
        let expected = ["contracts", "client", "projection", "a"];
        assert_eq!(runs(&output.exits(0)), expected);
    }
}

#[test]
#[ignore = "needs Node"]
fn the_runs_follow_the_filter_the_shard_and_fail_fast() {
    let project = with_client(&[]).file("client.jsonl", stream(&["turn.started"]));
    for (flags, expected) in [
        ("--filter a.jsonl", &["a"][..]),
        ("--filter client", &["client", "client"]),
        ("--filter contracts", &["contracts"]),
        ("--fail-fast", &["contracts", "client"]),
        ("--shard 1/2", &["contracts", "projection", "a"]),
        ("--shard 2/2", &["client", "client"]),
    ] {
        let output = project.run(&format!("{CHECK} client.jsonl {flags}"));
        assert_eq!(runs(&output), expected, "{flags}");
    }
}

#[test]
#[ignore = "needs Node"]
fn each_bug_in_the_contracts_is_caught() {
    const VALIDATORS: &str = "contracts/validators.js";
    const ORDER: &str = "contracts/order.js";
    #[rustfmt::skip]
    let bugs = [
        ("package_accepts_fault", VALIDATORS, r#"check(value, "$")"#, "[]"),
        ("package_accepts_fault", VALIDATORS, "|password", ""),
        ("package_accepts_fault", VALIDATORS, "if (first) throw", "if (!value) throw"),
        ("package_accepts_fault", VALIDATORS, "initialReadModel final", "final"),
        ("package_accepts_fault", VALIDATORS, "role nickname", "role"),
        ("package_accepts_fault", VALIDATORS, r#""missing_scope_id""#, r#""schema_mismatch""#),
        ("package_accepts_fault", VALIDATORS, "PREVIEW_LIMIT = 512", "PREVIEW_LIMIT = 513"),
        ("package_accepts_fault", VALIDATORS, "value?.metadata", "value?.metaData"),
        ("package_rejects_state", VALIDATORS, "> PREVIEW_LIMIT", ">= PREVIEW_LIMIT"),
        ("validator_failed", ORDER, "turnId, scopeId }", "turnId, scopeId, message: `${event.ID} is late` }"),
        ("package_order_differs", ORDER, "[family]] ||", "[family]] ??"),
        ("package_rejects_fixture", VALIDATORS, "> PAYLOAD_LIMIT", ">= PAYLOAD_LIMIT"),
        ("package_rejects_fixture", VALIDATORS, "!waived.includes(code)", "code"),
        ("package_rejects_state", VALIDATORS, "depth: optional(number)", "depth: number"),
        ("validator_failed", VALIDATORS, "validateThreadReadModel", "validateReadModel"),
        ("validator_failed", VALIDATORS, "if (!isObject(value)) return issues;", "value.no.such;"),
        ("package_order_differs", ORDER, r#", "expired""#, ""),
        ("package_order_differs", ORDER, "|sandbox", ""),
        ("package_order_differs", ORDER, "turn.open.delete(key)", "key"),
    ];
    assert_caught(project(), &bugs);
}

#[test]
#[ignore = "needs Node"]
fn each_bug_in_the_client_is_caught_beside_its_known_one() {
    #[rustfmt::skip]
    let bugs = [
        ("client_wrong_request", CLIENT, "turn/interrupt", "turn/cancel"),
        ("client_wrong_request", CLIENT, "connection.answer({ id, result })", "{}"),
        ("client_wrong_request", CLIENT, "gateway[member](...args)", "gateway[member](args[0])"),
        ("client_wrong_result", CLIENT, "result: response.result", "result: {}"),
        ("client_wrong_result", CLIENT, "if (!gateway[member])", "if (member === 'exportEvidence') return {}; if (!gateway[member])"),
        ("client_lost_event", CLIENT, r#""drainEvents", 1"#, r#""drainEvents", 2"#),
        ("client_lost_event", CLIENT, "|reasoning)", ")"),
        ("client_lost_event", CLIENT, "listeners.delete(listener)", "{}"),
        ("client_ignores_order", CLIENT, r#"Mode = "fail-closed""#, r#"Mode = "off""#),
        ("client_ignores_order", CLIENT, "?.length > 0", "?.length !== 0"),
        ("client_ignores_order", CLIENT, "the event is out of order", "duplicate_event_id"),
        ("client_wrong_result", CLIENT, "&& hasStatus", ""),
        ("client_lost_event", CLIENT, "orderGate(sequenceVerifier)", "orderGate()"),
        ("client_failed", CLIENT, "return waiting.shift()", "return new Promise(() => {})"),
    ];
    assert_caught(with_client(&[]), &bugs);
}

#[test]
#[ignore = "needs Node"]
fn each_bug_in_the_projections_other_entries_is_caught() {
    const REPLAY: &str = "projection/fixtureReplay.js";
    #[rustfmt::skip]
    let bugs = [
        ("replay_ignores_order", REPLAY, "sequenceViolations.length > 0", "false"),
        ("replay_ignores_order", REPLAY, "const state = failedClosed", "const state = false"),
        ("facts_replay_differs", "projection/appServerFacts.js", r#"=== "message.delta")"#, r#"=== "delta")"#),
        ("package_rejects_state", "projection/uiState.js", "entryId: event.id", "entryId: ''"),
    ];
    assert_caught(project(), &bugs);
}

#[test]
#[ignore = "needs Node"]
fn the_real_faults_are_each_found_once() {
    let as_the_real_one = ("actionText = optionalText", "actionText = text");
    let validators = format!("{CONTRACTS}/validators.js");
    let output = with_client(&[])
        .edit(&validators, as_the_real_one.0, as_the_real_one.1)
        .run("check fixtures/app-server-v1.jsonl --format short")
        .exits(1);
    insta::assert_snapshot!(output.stdout);
}

#[test]
#[ignore = "needs Node"]
fn what_lime_is_known_to_refuse_is_no_finding() {
    let usage = r#"turn.completed "detail": null, "payload": {"usage": {"inputTokens": 7}}"#;
    let output = project()
        .edit("fixtures/hydration.json", "displayStatusKey", "label")
        .file("a.jsonl", stream(&["tool.catalog.resolved", usage]))
        .run("check a.jsonl fixtures/hydration.json specs/reject-scope.aui specs/reject-secret.aui specs/reject-large.aui --format json").exits(0);
    let rules = [
        output.found("error", "rule"),
        output.found("warning", "rule"),
    ];
    let mut rules = rules.iter().flatten();
    assert_eq!(rules.find(|rule| rule.starts_with("package_")), None);
}

#[test]
#[ignore = "needs Node"]
fn a_validator_that_is_too_strict_fails_the_users_own_fixture() {
    let validators = format!("{CONTRACTS}/validators.js");
    let output = project()
        .edit(&validators, "/secret|", "/port|secret|")
        .file(
            "a.jsonl",
            stream(&[r#"run.status "payload": {"port": 80}"#]),
        )
        .run(CHECK)
        .exits(1);
    assert_eq!(output.found("error", "file"), ["a.jsonl"]);
    assert_eq!(output.found("error", "rule"), ["package_rejects_fixture"]);
}

#[test]
#[ignore = "needs Node"]
fn a_recording_is_played_to_the_client() {
    let listens_twice = ("listener(event);", "listener(event), listener(event);");
    let drops_results = ("result: response.result", "result: {}");
    let invents_evidence = ("throw new Error(`the gateway", "return (`the gateway");
    let throws = ("new Set()", "new NoSuchThing()");
    #[rustfmt::skip]
    let cases: [(&[_], _, _); 8] = [
        (&[MEND_PATCHES], "v2", None),
        (&[SPEAK_V1], "v1", None),
        (&[], "v2", Some("`turn/completed` never reaches the client's listener [client_lost_event]")),
        (&[SPEAK_V1, listens_twice], "v1", Some("more than once")),
        (&[MEND_PATCHES, drops_results], "v2", Some("[client_wrong_result]")),
        (&[MEND_PATCHES, invents_evidence], "v2", Some("instead of failing")),
        (&[throws], "v2", Some("[client_failed]")),
        (&[], "v1", Some("[client_of_other_dialect]")),
    ];
    for (edits, dialect, wanted) in cases {
        let file = format!("fixtures/app-server-{dialect}.jsonl");
        let command = format!("check {file} --filter {file} --format short");
        let output = with_client(edits).run(&command).exits(1).stdout;
        match wanted {
            Some(wanted) => assert!(output.contains(wanted), "`{wanted}` is not in: {output}"),
            None => assert!(!output.contains("[transport_unavailable]"), "{output}"),
        }
    }
}
