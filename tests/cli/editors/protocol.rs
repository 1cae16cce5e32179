//! What LSP 3.17 asks of any server.

use serde_json::{Value, json};

use crate::harness::Project;

const URI: &str = "untitled:a";

fn request(id: u32, method: &str, params: &Value) -> String {
    json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params}).to_string()
}

fn notice(method: &str, params: &Value) -> String {
    json!({"jsonrpc": "2.0", "method": method, "params": params}).to_string()
}

fn initialize(capabilities: &Value) -> String {
    request(0, "initialize", &json!({"capabilities": capabilities}))
}

fn open(text: &str) -> String {
    let document = json!({"uri": URI, "text": text});
    notice("textDocument/didOpen", &json!({"textDocument": document}))
}

/// A request about one place, with further params.
fn ask(method: &str, line: u32, column: u32, mut params: Value) -> String {
    let position = json!({"line": line, "character": column});
    params["textDocument"] = json!({"uri": URI});
    params["range"] = json!({"start": position, "end": position});
    params["position"] = position;
    request(1, &format!("textDocument/{method}"), &params)
}

/// Sends all the messages and `exit`. Gives the responses.
fn talk(messages: &[String], status: i32) -> Vec<Value> {
    let frame = |body: &String| format!("Content-Length: {}\r\n\r\n{body}", body.len());
    let exit = notice("exit", &Value::Null);
    let input: String = messages.iter().chain([&exit]).map(frame).collect();
    let output = Project::new().run_with(&["lsp"], &input).exits(status);
    let frames = output.stdout.split("Content-Length: ").skip(1);
    let bodies = frames.map(|it| it.split_once("\r\n\r\n").unwrap().1.parse().unwrap());
    bodies.filter(|it: &Value| it.get("id").is_some()).collect()
}

#[test]
fn a_message_out_of_turn_or_out_of_form_is_refused_and_ends_nothing() {
    let hover = || ask("hover", 0, 0, json!({}));
    let messages = [
        hover(),
        initialize(&json!({})),
        initialize(&json!({})),
        "{".into(),
        request(2, "shutdown", &Value::Null),
        open("expect"),
        hover(),
    ];
    let responses = talk(&messages, 0);
    let codes: Value = responses
        .iter()
        .map(|it| it["error"]["code"].clone())
        .collect();
    assert_eq!(codes, json!([-32002, null, -32600, -32700, null, -32600]));
}

#[test]
fn exit_without_shutdown_is_a_failure() {
    assert_eq!(talk(&[initialize(&json!({}))], 1).len(), 1);
    assert_eq!(talk(&[], 1).len(), 0);
}

#[test]
fn a_lone_surrogate_takes_a_column_and_a_lone_cr_ends_a_line() {
    let opened = open("# one\rexpect 'HALF' == runtime.status").replace("HALF", r"\ud83d");
    let hover = ask("hover", 1, 15, json!({}));
    let responses = talk(&[initialize(&json!({})), opened, hover], 1);
    assert_eq!(
        responses[1]["result"]["range"]["start"],
        json!({"line": 1, "character": 14})
    );
}

#[test]
fn hover_is_in_the_format_that_the_editor_likes_best() {
    for (formats, kind) in [
        (json!(["plaintext", "markdown"]), "plaintext"),
        (json!(["markdown", "plaintext"]), "markdown"),
    ] {
        let hello = initialize(&json!({"textDocument": {"hover": {"contentFormat": formats}}}));
        let hover = ask("hover", 0, 8, json!({}));
        let responses = talk(&[hello, open("expect runtime exists"), hover], 1);
        let contents = &responses[1]["result"]["contents"];
        assert_eq!(contents["kind"], kind);
        let has_fences = contents["value"].as_str().unwrap().contains("```");
        assert_eq!(has_fences, kind == "markdown");
    }
}

#[test]
fn only_the_kinds_of_action_that_were_asked_for_are_offered() {
    for (only, count) in [
        (json!(null), 1),
        (json!(["refactor", "quickfix"]), 1),
        (json!(["source.organizeImports"]), 0),
    ] {
        let actions = ask("codeAction", 0, 8, json!({"context": {"only": only}}));
        let messages = [
            initialize(&json!({})),
            open("expect timelin exists"),
            actions,
        ];
        assert_eq!(
            talk(&messages, 1)[1]["result"].as_array().unwrap().len(),
            count
        );
    }
}
