use crate::harness::{Project, stream};

#[track_caller]
fn is_found_and_never_shown(events: &[String], pieces: &[&str]) {
    let spec =
        "expect events.map(payload) == []\nexpect messages.map(text) == ['']\ndom '.agent-ui-projection' text == ''";
    let project = Project::new().file("a.json", stream(events)).file("a.aui", spec);
    project.run("check a.json").exits(1).says("error[secret_leak_risk]");
    let checks = ["pretty", "short", "json", "junit", "sarif", "github", "html"]
        .map(|format| format!("check a.aui --format {format}"));
    for command in
        checks.into_iter().chain(["state", "html", "events"].map(|what| format!("replay a.json --emit {what}")))
    {
        let shown = project.run(&command).all();
        assert!(!pieces.iter().any(|piece| shown.contains(piece)), "{command} shows one of {pieces:?}");
    }
}

fn one(payload: &str) -> [String; 1] {
    [format!(r#"tool.started "toolCallId": "c1", "payload": {payload}"#)]
}

#[test]
fn wherever_it_stands_in_an_event() {
    is_found_and_never_shown(
        &one(r#"{"headers": {"Authorization": ["walrus-4471"]}, "input": "is walrus-4471"}"#),
        &["walrus"],
    );
    is_found_and_never_shown(&one(r#"{"input": "{\"db_password\": \"walrus\\/4471\"}"}"#), &["walrus", "4471"]);
    is_found_and_never_shown(&one(r#"{"input": "a\n\u0073k-walrus4471walrus4471"}"#), &["walrus"]);
    is_found_and_never_shown(
        &one(r#"{"input": "-----BEGIN PRIVATE KEY-----\nwalrus4471\notter99120\n"}"#),
        &["walrus", "otter"],
    );
}

#[test]
fn when_a_preview_cuts_it() {
    is_found_and_never_shown(
        &one(&format!(r#"{{"input": "{} ghp_walrus4471walrus4471"}}"#, "x".repeat(228))),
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
    let events = arguments.map(|piece| format!(r#"tool.args "toolCallId": "c1", "payload": {{"delta": "{piece}"}}"#));
    is_found_and_never_shown(&events, &["lrus", "4471"]);
}

#[test]
fn when_the_file_cannot_be_read() {
    let output =
        Project::new().run_with(&["check", "-"], r#"{"apiKey": "walrus-4471",}"#).exits(1).says("trailing comma");
    assert!(!output.all().contains("walrus"));
}
