//! What the server offers for scenarios and names, and how it runs a spec on the target.

use serde_json::{Value, json};

use super::Editor;
use crate::{harness::read, scenarios::spec_of};

fn texts<'v>(items: &'v Value, key: &str) -> Vec<&'v str> {
    let items = items.as_array().unwrap().iter();
    items.map(|it| it[key].as_str().unwrap()).collect()
}

#[test]
fn a_scenario_that_has_not_changed_is_checked_again_when_what_it_depends_on_does() {
    let mut editor = Editor::start();
    let shared = editor.project.path("specs/_word.aui");
    std::fs::write(&shared, "let word = '车'").unwrap();
    let says = |text: &str| {
        format!("use '_word.aui'\nagent says word\nexpect messages[0].text == '{text}'")
    };
    let spec = spec_of(["expect true".into(), says("车"), says("车")]);
    assert_eq!(editor.write(&spec), json!([]));

    let found = editor.write(&spec_of(["expect true".into(), says("车"), says("船")]));
    assert_eq!(found[0]["range"]["start"]["line"], 11);
    assert!(
        texts(&found, "message")[0].contains("hitl-action.aui#3"),
        "{found}"
    );

    assert_eq!(editor.write(&spec), json!([]));
    assert_eq!(
        texts(&editor.write(&spec.replace("'3'", "'2'")), "code"),
        ["name_taken"]
    );
    assert_eq!(editor.write(&spec), json!([]));
    assert_eq!(
        texts(
            &editor.write(&format!("{spec}expect messages == []")),
            "code"
        )
        .len(),
        2
    );
    assert_eq!(editor.write(&spec), json!([]));
    std::fs::write(&shared, "let word = 'other'").unwrap();
    assert_eq!(texts(&editor.write(&spec), "code"), ["expect_failed"; 2]);
}

#[test]
fn a_code_lens_shows_no_credential_of_the_target() {
    let mut editor = Editor::start();
    let settings = "target = 'page:http://localhost/chat#walrus'";
    std::fs::write(editor.project.path("specs/auic.toml"), settings).unwrap();
    let params = json!({"textDocument": {"uri": editor.uri}});
    let lenses = editor.request("textDocument/codeLens", params).to_string();
    assert!(
        lenses.contains("localhost/chat") && !lenses.contains("walrus"),
        "{lenses}"
    );
}

#[test]
#[ignore = "needs Python"]
fn the_code_lens_puts_the_targets_verdict_in_the_place_of_the_references() {
    let mut editor = Editor::start();
    let settings = "target = 'app'\ntargets.app.exec = 'python3 adapter.py'";
    std::fs::write(editor.project.path("specs/auic.toml"), settings).unwrap();
    std::fs::write(
        editor.project.path("specs/adapter.py"),
        read("docs/examples/adapter.py"),
    )
    .unwrap();
    // The adapter projects no graph.
    let spec = spec_of([
        "agent ends\nexpect graph == []",
        "agent ends\nexpect graph.len == 1",
    ]);
    let found = editor.write(&spec);
    assert_eq!(texts(&found, "source"), ["auic on the reference"]);
    assert!(texts(&found, "message")[0].contains("and not app"));

    let lenses = editor.request(
        "textDocument/codeLens",
        json!({"textDocument": {"uri": editor.uri}}),
    );
    let mut run = |lens: usize| {
        let published =
            editor.request_raw("workspace/executeCommand", lenses[lens]["command"].clone());
        let said = editor.receive()["params"]["message"].take();
        assert_eq!(editor.receive()["id"], 1);
        (published["params"]["diagnostics"].clone(), said)
    };
    assert_eq!(run(1), (json!([]), json!("On app: 1 passed, 0 failed")));
    let (found, said) = run(0);
    assert_eq!(texts(&found, "source"), ["auic on app"]);
    assert_eq!(
        (&found[0]["range"]["start"]["line"], said),
        (&json!(6), json!("On app: 1 passed, 1 failed"))
    );

    assert_eq!(
        texts(&editor.write(&format!("{spec}\n")), "source"),
        ["auic on the reference"]
    );
}

#[test]
fn the_value_found_can_be_accepted_where_there_is_only_one() {
    let mut editor = Editor::start();
    let mut accepted = |assertion: &str| {
        let fixes = editor.ask(
            "codeAction",
            &spec_of([format!("agent says 'a\"b'\n{assertion}")]),
        );
        fixes[0]["edit"]["changes"][&editor.uri][0]["newText"].clone()
    };
    assert_eq!(
        accepted("expect messages.map([text, role]) == [|]"),
        r#"[["a\"b", "assistant"]]"#
    );
    assert_eq!(accepted("dom '.agent-message-part' count == |4"), "1");
    assert_eq!(accepted("expect messages.all(te|xt == 'x')"), Value::Null);
    assert_eq!(
        accepted("always { expect timeline.le|n == 0 }"),
        Value::Null
    );
}

#[test]
fn a_name_is_renamed_only_if_the_spec_then_means_the_same() {
    let mut editor = Editor::start();
    editor.write("let last = timeline[-1]\nlet other = 1\nexpect last exists and events.any(id == last.entryId or payload.last exists)");
    let place =
        json!({"textDocument": {"uri": editor.uri}, "position": {"line": 2, "character": 8}});
    let with = |key: &str, value: Value| {
        let mut params = place.clone();
        params[key] = value;
        params
    };
    let uses = editor.request(
        "textDocument/references",
        with("context", json!({"includeDeclaration": false})),
    );
    assert_eq!(uses.as_array().unwrap().len(), 2);
    let renamed = editor.request("textDocument/rename", with("newName", json!("newest")));
    assert_eq!(
        texts(&renamed["changes"][&editor.uri], "newText"),
        ["newest"; 3]
    );
    for taken in ["other", "id", "timeline", "a b", ""] {
        let reply = editor.request_raw("textDocument/rename", with("newName", json!(taken)));
        assert!(reply["error"]["message"].is_string(), "{taken}: {reply}");
    }
}

#[test]
fn events_rules_steps_and_values_in_a_scenario_are_explained() {
    let mut editor = Editor::start();
    let second = |body: &str| spec_of(["expect true", body]);
    for (marked, wanted) in [
        (
            "after 'pay-re|quest' { expect true }".into(),
            r#""eventClass": "action.required""#,
        ),
        ("allow sequence_|gap\nexpect true".into(), "Fix: "),
        (
            second("agent as|ks 'pay'\nexpect true"),
            "step-1  action.required",
        ),
        (
            second("agent says 'a'\nexpect messages[0].te|xt exists\nagent says 'b'"),
            "\"a\"",
        ),
    ] {
        let hover = editor.ask("hover", &marked);
        assert!(
            hover["contents"]["value"]
                .as_str()
                .unwrap()
                .contains(wanted),
            "{hover}"
        );
    }
}

#[test]
fn paths_are_completed_by_their_kind() {
    let mut editor = Editor::start();
    let offered = editor.ask("completion", "use '_|");
    assert!(texts(&offered, "label").contains(&"_invariants.aui"));
    assert_eq!(
        texts(&editor.ask("completion", "use '../|"), "label"),
        ["fixtures/", "specs/"]
    );
    let offered = editor.ask("completion", "fixture '../fixtures/tool|");
    assert!(texts(&offered, "label").contains(&"tool-failure.json"));
    assert_eq!(offered[0]["textEdit"]["range"]["start"]["character"], 21);
}

#[test]
fn a_spec_with_errors_still_has_colours_symbols_and_folds() {
    let mut editor = Editor::start();
    let spec = "|scenario '🚆' { # why\n  let a = (\n  case 'b' {\n    expect 1\n  }\n}";
    let symbols = editor.ask("documentSymbol", spec);
    assert_eq!(texts(&symbols, "name"), ["🚆"]);
    assert_eq!(texts(&symbols[0]["children"], "name"), ["a", "b"]);
    assert_eq!(
        editor.ask("foldingRange", spec),
        json!([{"startLine": 0, "endLine": 4}, {"startLine": 2, "endLine": 3}])
    );
    let tokens = editor.ask("semanticTokens/full", spec)["data"].take();
    assert_eq!(
        tokens.as_array().unwrap()[..15],
        [0, 0, 8, 0, 0, 0, 9, 4, 1, 0, 0, 7, 5, 4, 0]
    );
}
