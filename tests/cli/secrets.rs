use crate::harness::{Project, stream};

#[track_caller]
fn is_found_and_never_shown(events: &[String], pieces: &[&str]) {
    let spec = "expect events.map(payload) == []\nexpect messages.map(text) == ['']\ndom '.agent-ui-projection' text == ''";
    let project = Project::new()
        .file("a.json", stream(events))
        .file("a.aui", spec);
    project
        .run("check a.json")
        .exits(1)
        .says("error[secret_leak_risk]");
    let checks = [
        "pretty", "short", "json", "junit", "sarif", "github", "html",
    ]
    .map(|format| format!("check a.aui --format {format}"));
    for command in checks
        .into_iter()
        .chain(["state", "html", "events"].map(|what| format!("replay a.json --emit {what}")))
    {
        let shown = project.run(&command).all();
        assert!(
            !pieces.iter().any(|piece| shown.contains(piece)),
            "{command} shows one of {pieces:?}:\n{shown}"
        );
    }
}

fn one(payload: &str) -> [String; 1] {
    [format!(
        r#"tool.started "toolCallId": "c1", "payload": {payload}"#
    )]
}

#[test]
fn wherever_it_stands_in_an_event() {
    is_found_and_never_shown(
        &one(r#"{"headers": {"Authorization": ["walrus-4471"]}, "input": "is walrus-4471"}"#),
        &["walrus"],
    );
    is_found_and_never_shown(
        &one(r#"{"input": "{\"db_password\": \"walrus\\/4471\"}"}"#),
        &["walrus", "4471"],
    );
    is_found_and_never_shown(
        &one(r#"{"input": "a\n\u0073k-walrus4471walrus4471"}"#),
        &["walrus"],
    );
    is_found_and_never_shown(
        &one(r#"{"input": "-----BEGIN PRIVATE KEY-----\nwalrus4471\notter99120\n"}"#),
        &["walrus", "otter"],
    );
}

#[test]
fn when_its_name_stands_before_it_in_a_list() {
    for list in [
        r#"["deploy", "--password", "Zq7walrusKp93xw"]"#,
        r#"[["x-api-key", "Zq7walrusKp93xw"]]"#,
    ] {
        is_found_and_never_shown(&one(&format!(r#"{{"input": {list}}}"#)), &["walrus"]);
    }
}

#[test]
fn when_a_password_is_a_number() {
    for input in [
        r#"{"password": 73918264551, "again": 73918264551}"#,
        r#"{"password": 739182645519283746501827}"#,
        r#"{"password": 1739182645}"#,
        r#"{"password": 73918264551.0}"#,
        r#"{"one_time_password": 73918264}"#,
        r#"["mysql", "--password", 73918264551]"#,
        r#""{\"db_password\":73918264551}""#,
    ] {
        is_found_and_never_shown(&one(&format!(r#"{{"input": {input}}}"#)), &["918264"]);
    }
    let patch = r#"{"target": "projection.ephemeralUi", "patch": [{"op": "add", "path": "/password", "value": 73918264551}]}"#;
    is_found_and_never_shown(&[format!(r#"state.delta "payload": {patch}"#)], &["918264"]);
    let others = r#"{"token": 73918264551, "lastChangedPassword": 20260412}"#;
    let project = Project::new().file("a.json", stream(&one(others)));
    project.run("check a.json --deny-warnings").exits(0);
    let stock = stream(&one(r#"{"name": "password", "value": 12345678}"#));
    let output = Project::new().run_with(&["check", "-"], &stock);
    assert!(!output.says("secret_by_name").all().contains("345678"));
}

#[test]
fn when_a_preview_cuts_it() {
    is_found_and_never_shown(
        &one(&format!(
            r#"{{"input": "{} ghp_walrus4471walrus4471"}}"#,
            "x".repeat(228)
        )),
        &["walrus"],
    );
}

#[test]
fn when_it_arrives_in_small_pieces() {
    let text = ["key s", "k-wa", "lrus", "4471", "otte", "r991", "20 ok"];
    is_found_and_never_shown(
        &text.map(|piece| format!(r#"model.delta "payload": {{"delta": "{piece}"}}"#)),
        &text[1..6],
    );
    let arguments = [r#"{\"api_k"#, r#"ey\": \"wa"#, "lrus", r#"4471\"}"#];
    let events = arguments
        .map(|piece| format!(r#"tool.args "toolCallId": "c1", "payload": {{"delta": "{piece}"}}"#));
    is_found_and_never_shown(&events, &["lrus", "4471"]);
}

#[test]
fn when_the_file_cannot_be_read() {
    let output = Project::new()
        .run_with(&["check", "-"], r#"{"apiKey": "walrus-4471",}"#)
        .exits(1)
        .says("trailing comma");
    assert!(!output.all().contains("walrus"));
}

#[test]
fn in_the_forms_that_tools_print() {
    let (first, second) = ("MIIEwalrus4471".repeat(4), "otter99120".repeat(6));
    for between in [
        r"\n\t",
        r"\n    12\t",
        r"\n-",
        r#"\\n\" +\n  \""#,
        " ",
        r"\nProc-Type: 4,ENCRYPTED\n\n",
    ] {
        let key = [
            "-----BEGIN RSA PRIVATE KEY-----",
            &first,
            &second,
            "-----END RSA PRIVATE KEY-----",
        ]
        .join(between);
        is_found_and_never_shown(
            &one(&format!(r#"{{"input": "{key}"}}"#)),
            &["walrus", "otter"],
        );
    }
    for text in [
        r"\u001b[32msk-walrus4471walrus4471",
        "BEARER walrus4471walrus",
        "postgres://bob:p@w?walrus4471@db/x",
        r#"{\"password\": \"walrus-4471\"}\n{}"#,
        r#"\"{\\\"password\\\": \\\"walrus-4471\\\"}\""#,
    ] {
        is_found_and_never_shown(&one(&format!(r#"{{"input": "{text}"}}"#)), &["walrus"]);
    }
    let nested = stream(&one(r#"{"input": "run --env=API_TOKEN=walrus-4471"}"#));
    assert!(
        !Project::new()
            .run_with(&["replay", "-"], &nested)
            .says("secret_in_assignment")
            .all()
            .contains("walrus")
    );
}

#[test]
fn in_a_patch_and_in_a_broken_event() {
    let patch = r#"{"target": "projection.ephemeralUi", "patch": [{"op": "add", "path": "/apiKey", "value": "walrus-4471"}]}"#;
    is_found_and_never_shown(&[format!(r#"state.delta "payload": {patch}"#)], &["walrus"]);
    let broken = r#"run.status "phase": 3, "detail": "as walrus-4471", "payload": {"password": "walrus-4471"}"#;
    is_found_and_never_shown(&[broken.into()], &["walrus"]);
}

#[test]
fn deltas_are_joined_message_by_message() {
    let delta = |text: &str| format!(r#"model.delta "detail": "{text}""#);
    let (start, end) = (
        r#"model.delta "detail": "sk-walrus447", "turnId": "t1""#.to_owned(),
        delta("1otter99120"),
    );
    is_found_and_never_shown(&[start.clone(), end.clone()], &["walrus", "otter"]);
    is_found_and_never_shown(
        &[
            delta("a"),
            "model.completed".into(),
            delta("sk-walrus447"),
            end,
        ],
        &["walrus", "otter"],
    );
    let apart = stream(&[
        delta("Bearer "),
        "model.completed".into(),
        delta("2026-01-01"),
    ]);
    Project::new().run_with(&["check", "-"], &apart).exits(0);
}

#[test]
fn a_warning_does_not_stand_in_for_an_error() {
    let arguments = [r#"{\"passw"#, r#"ord\": \"walrus-4471\"}"#];
    let events = arguments
        .map(|piece| format!(r#"tool.args "toolCallId": "c1", "payload": {{"delta": "{piece}"}}"#));
    is_found_and_never_shown(
        &[
            &[r#"run.status "detail": "password=walrus-4471""#.into()],
            &events[..],
        ]
        .concat(),
        &["walrus"],
    );
}

#[test]
fn what_the_settings_list_is_neither_reported_nor_masked() {
    let events = stream(&one(
        r#"{"uploadToken": "Zq7Kp93xwLm2Vb8n", "input": "pg://app:walrus-4471@db/x"}"#,
    ));
    let project = Project::new().file("a.json", events);
    project
        .run("check a.json")
        .exits(1)
        .says("2  secret_leak_risk");
    let listed = "[secrets]\nharmless-names = ['uploadToken']\nharmless-values = ['walrus-4471']";
    let project = project.file("auic.toml", listed);
    project.run("check a.json --deny-warnings").exits(0);
    project
        .run("replay a.json --emit events")
        .says("Zq7Kp93xwLm2Vb8n")
        .says("walrus-4471");
}

#[test]
fn a_rejected_leak_does_not_hide_a_later_one_of_the_same_key() {
    let leak = r#"run.status "detail": "ghp_walrus4471walrus4471""#;
    let check = |spec| {
        let project = Project::new().file("a.json", stream(&[leak, leak]));
        project.file("a.aui", spec).run("check a.aui")
    };
    check("reject secret_leak_risk at 'e1'").exits(1);
    check("reject secret_leak_risk at 'e1'\nreject secret_leak_risk at 'e2'").exits(0);
}

#[test]
fn a_known_secret_that_deltas_repeat_is_masked_in_each() {
    let mut events = one(r#"{"apiKey": "Zq7Kp93xwLm2Vb8n"}"#).to_vec();
    for delta in ["you sent ", "Zq7K", "p93x", "wLm2", "Vb8n"] {
        events.push(format!(r#"model.delta "payload": {{"delta": "{delta}"}}"#));
    }
    is_found_and_never_shown(&events, &["Zq7K", "p93x", "wLm2", "Vb8n"]);
}

#[test]
fn a_key_that_names_a_member_of_streamed_arguments_masks_nothing_else() {
    for value in ["1", r#""visible""#] {
        let rest = format!(r#"T4yR6cHd5Js1Wf0AeUgX":{value}}}"#);
        let mut chunks = vec![
            serde_json::json!({"type": "tool-input-start", "toolCallId": "c", "toolName": "visible"}),
        ];
        for piece in [r#"{"ghp_Zq7Kp9"#, "3xwLm2Vb8n", &rest] {
            chunks.push(serde_json::json!({"type": "tool-input-delta", "toolCallId": "c", "inputTextDelta": piece}));
        }
        let output = Project::new().run_with(&["replay", "-"], &crate::harness::frames(&chunks));
        let shown = output.says(r#""toolName": "visible""#).all();
        assert!(!shown.contains("3xwLm2Vb8n"), "{shown}");
    }
}
