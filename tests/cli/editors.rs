//! The language server, driven over stdio and by a real editor.

mod features;
mod protocol;

use std::{
    io::BufReader,
    process::{Child, ChildStdout, Command},
};

use lsp_server::{Message, Notification, Request};
use serde_json::{Value, json};

use crate::harness::{AUIC, Project, blocks, read};

/// A client of `auic lsp`, with one spec open. Dropping it checks that the server ends cleanly.
struct Editor {
    project: Project,
    server: Child,
    replies: BufReader<ChildStdout>,
    uri: String,
}

impl Editor {
    fn start() -> Self {
        // If the server started the configured target, this would leave a file.
        let project = Project::standard().file("auic.toml", "target = 'exec:touch started'");
        let mut server = project.command(&["lsp"]).spawn().unwrap();
        let uri = url::Url::from_file_path(project.path("specs/hitl-action.aui"))
            .unwrap()
            .into();
        let mut editor = Self {
            project,
            replies: BufReader::new(server.stdout.take().unwrap()),
            server,
            uri,
        };
        let server = editor.request("initialize", json!({"capabilities": {}}));
        assert_eq!(server["capabilities"]["hoverProvider"], true);
        editor.notify("initialized", json!({}));
        editor.notify(
            "textDocument/didOpen",
            json!({"textDocument": {"uri": editor.uri, "text": read("specs/hitl-action.aui")}}),
        );
        assert_eq!(editor.receive()["params"]["diagnostics"], json!([]));
        editor
    }

    fn notify(&mut self, method: &str, params: Value) {
        Message::from(Notification::new(method.into(), params))
            .write(self.server.stdin.as_mut().unwrap())
            .unwrap();
    }

    fn receive(&mut self) -> Value {
        serde_json::to_value(Message::read(&mut self.replies).unwrap().unwrap()).unwrap()
    }

    fn request(&mut self, method: &str, params: Value) -> Value {
        self.request_raw(method, params)["result"].take()
    }

    /// Gives the server's next message, whatever it is.
    fn request_raw(&mut self, method: &str, params: Value) -> Value {
        Message::from(Request::new(1.into(), method.into(), params))
            .write(self.server.stdin.as_mut().unwrap())
            .unwrap();
        self.receive()
    }

    /// Replaces the buffer, and gives its diagnostics.
    fn write(&mut self, text: &str) -> Value {
        self.notify(
            "textDocument/didChange",
            json!({"textDocument": {"uri": self.uri}, "contentChanges": [{"text": text}]}),
        );
        self.receive()["params"]["diagnostics"].take()
    }

    /// Replaces the buffer, and makes a request at the `|` in it.
    fn ask(&mut self, what: &str, marked: &str) -> Value {
        self.write(&marked.replacen('|', "", 1));
        let before = marked.split('|').next().unwrap();
        let line = before.matches('\n').count();
        let column = before.rsplit('\n').next().unwrap().encode_utf16().count();
        let position = json!({"line": line, "character": column});
        let params = json!({
            "textDocument": {"uri": self.uri},
            "position": position,
            "range": {"start": position, "end": position},
        });
        self.request(&format!("textDocument/{what}"), params)
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            self.request("shutdown", Value::Null);
            self.notify("exit", Value::Null);
            assert!(self.server.wait().unwrap().success());
            assert!(!self.project.path("started").exists());
        }
    }
}

#[test]
fn a_fixture_of_the_package_is_left_to_the_target() {
    let mut editor = Editor::start();
    let spec = "fixture 'package:text'\nneeds hydration\nafter 'e9' { expect false }";
    let found = editor.write(spec);
    assert_eq!(found.as_array().unwrap().len(), 1);
    assert_eq!(found[0]["severity"], 3);
    assert!(
        found[0]["message"]
            .as_str()
            .unwrap()
            .starts_with("not run while you type")
    );
}

#[test]
fn what_needs_a_page_is_not_run_but_its_events_are_looked_for() {
    let mut editor = Editor::start();
    let spec = "play cut after 'pay-request'\nafter 'pay-request' { dom 'form' exists }";
    assert_eq!(editor.write(spec)[0]["code"], "assertions_skipped");
    let found = editor.write(&spec.replace("request", "reqest"));
    let rules: Vec<_> = found
        .as_array()
        .unwrap()
        .iter()
        .map(|it| &it["code"])
        .collect();
    assert_eq!(
        rules,
        ["assertions_skipped", "unknown_event", "unknown_event"]
    );
}

#[test]
fn hover_explains_a_path_of_a_page_and_gives_it_no_value() {
    let mut editor = Editor::start();
    for (marked, wanted) in [
        ("expect pa|ge.busy", "What a person sees."),
        ("expect state.page.bu|sy", "busy: boolean"),
        (
            "click 'a' sends where request.deci|sion exists",
            "Its answer",
        ),
    ] {
        let hover = editor.ask("hover", marked);
        let text = hover["contents"]["value"].as_str().unwrap();
        assert!(
            text.contains(wanted) && !text.contains("At the end"),
            "{text}"
        );
    }
}

#[test]
fn errors_as_you_type_and_their_fixes() {
    let mut editor = Editor::start();
    let range = json!({"start": {"line": 0, "character": 17}, "end": {"line": 0, "character": 24}});
    assert_eq!(
        editor.write("expect '渡轮🚆' == timelin")[0]["range"],
        range
    );
    let fixes = editor.ask("codeAction", "expect '渡轮🚆' == time|lin");
    assert_eq!(
        fixes[0]["edit"]["changes"][&editor.uri],
        json!([{"range": range, "newText": "timeline"}])
    );
    assert_eq!(
        editor.ask("codeAction", "after 'pay-req|est' { expect true }")[0]["title"],
        "Write `\"pay-request\"`"
    );
    assert_eq!(
        editor.ask("codeAction", "expect runtime.status == |“idle”")[0]["title"],
        "Write `\"idle\"`"
    );
    assert_eq!(editor.write("\u{feff}expect true"), json!([]));
}

#[test]
fn a_failure_links_to_its_event() {
    let mut editor = Editor::start();
    let failure =
        editor.write("\nafter 'pay-request' { expect runtime.status == 'idle' }")[0].take();
    let link = &failure["relatedInformation"][0]["location"];
    assert_eq!(failure["code"], "expect_failed");
    assert_eq!(failure["range"]["start"]["line"], 1);
    let line = link["range"]["start"]["line"].as_u64().unwrap() as usize;
    let fixture = read("fixtures/hitl-action.json");
    let linked = fixture.lines().nth(line).unwrap();
    assert!(linked.contains(r#""id": "pay-request""#), "{linked}");
    assert_eq!(*link, editor.ask("definition", "after 'pay-re|quest' {"));
}

#[test]
fn completion_knows_where_the_cursor_is() {
    let mut editor = Editor::start();
    let cases = [
        ("ex|", "expect"),
        ("always { expect time|", "timeline"),
        ("expect messages[0].|\nexpect true", "partId"),
        ("expect messages.|", "where"),
        ("expect graph.where(node|", "nodeType"),
        ("expect runtime.status == \"wa|\"", "waiting"),
        ("expect runtime.status == |", "\"waiting\""),
        ("expect toolCalls.calls[0] contains {|", "toolName"),
        ("expect messages[0].text |", "startsWith"),
        ("dom \".agent-to|", "agent-tool-call"),
        ("dom \"li[data-|", "data-entry-kind"),
        ("dom '[data-tool-status=|", "failed"),
        ("click 'a' calls |", "onResolveAction"),
        (
            "click 'a' calls onResolveAction where args[1].|",
            "decision",
        ),
        ("after \"pay|", "pay-request"),
        ("reject tool_|", "tool_result_without_start"),
    ];
    for (marked, wanted) in cases {
        let items = editor.ask("completion", marked);
        let mut labels = items.as_array().unwrap().iter().map(|item| &item["label"]);
        assert!(labels.any(|label| label == wanted), "{marked}: {items}");
    }
    assert_eq!(editor.ask("completion", "# messages.|"), json!([]));
}

#[test]
fn hover_definition_and_formatting() {
    let mut editor = Editor::start();
    let hover = editor.ask(
        "hover",
        "expect ===\nafter 'pay-request' { expect runtime.sta|tus == 'x' }",
    );
    insta::assert_snapshot!(hover["contents"]["value"].as_str().unwrap());
    for (marked, file) in [
        ("use '_invar|iants.aui'", "specs/_invariants.aui"),
        ("expect tr|ue", "fixtures/hitl-action.json"),
    ] {
        let location = editor.ask("definition", marked);
        assert!(
            location["uri"].as_str().unwrap().ends_with(file),
            "{location}"
        );
    }
    assert_eq!(
        editor.ask("formatting", "|expect  true")[0]["newText"],
        "expect true\n"
    );
}

#[test]
fn names_are_explained_completed_and_found() {
    let mut editor = Editor::start();
    let shared = editor.project.path("specs/_names.aui");
    std::fs::write(shared, "\nlet open = readModel.pendingActions").unwrap();
    let mut hovers = String::new();
    for marked in [
        "let cou|nt = timeline.len + 1",
        "let last = timeline[-1]\nafter 'pay-request' { expect last.ti|tle exists }",
        "use '_names.aui'\neventually { expect open.le|n == 1 }",
        "after each (eventClass == 'action.resolved') { expect event.i|d exists }",
        "expect graph.all(node => no|de.title exists)",
        "expect dom('li')[0].te|xt == ''",
        "event|ually { expect true }",
    ] {
        let hover = editor.ask("hover", marked);
        hovers += &format!(
            "# {marked}\n{}\n\n",
            hover["contents"]["value"].as_str().unwrap()
        );
    }
    insta::assert_snapshot!(hovers);

    let offered = editor.ask("completion", "use '_names.aui'\nexpect op|");
    assert!(
        offered
            .as_array()
            .unwrap()
            .iter()
            .any(|it| it["label"] == "open")
    );
    let location = editor.ask("definition", "use '_names.aui'\nexpect op|en.len == 0");
    assert!(location["uri"].as_str().unwrap().ends_with("_names.aui"));
    assert_eq!(
        location["range"]["start"],
        json!({"line": 1, "character": 4})
    );
}

#[test]
fn survives_every_half_typed_state() {
    let mut editor = Editor::start();
    let spec = "case '车🚆' { click \"[a='b\\\"']\" calls onResolveAction where (args[0] contains {a: [1]} or it matches /x/) }";
    for (at, _) in spec.char_indices() {
        let (before, after) = spec.split_at(at);
        assert!(editor.ask("completion", &format!("{before}|")).is_array());
        for what in ["hover", "definition"] {
            let reply = editor.ask(what, &format!("{before}|{after}"));
            assert!(reply.is_object() || reply.is_null(), "{what}: {reply}");
        }
    }
}

#[test]
fn closing_a_buffer_clears_its_diagnostics() {
    let mut editor = Editor::start();
    assert_eq!(editor.write("expect timelin")[0]["code"], "unknown_field");
    let document = json!({"textDocument": {"uri": editor.uri}});
    editor.notify("textDocument/didClose", document.clone());
    assert_eq!(editor.receive()["params"]["diagnostics"], json!([]));
    assert_eq!(
        editor.request("textDocument/formatting", document),
        Value::Null
    );
}

#[test]
#[ignore = "needs Neovim"]
fn neovim_works_with_the_lines_in_the_docs() {
    let page = read("docs/editors.md");
    let (_, setup) = blocks(&page)
        .into_iter()
        .find(|(language, _)| *language == "lua")
        .unwrap();
    let session = r#"vim.cmd("edit a.aui")
        vim.wait(20000, function() return #vim.diagnostic.get(0) > 0 end)
        local found = vim.diagnostic.get(0)[1] or {}
        io.stdout:write(string.format("%s:%s", found.code, found.col))

        vim.api.nvim_buf_set_lines(0, 0, -1, false, { "scenario 'a' {", "  agent ends", "  expect messages.len == 1", "}" })
        local function ask(method, params)
          params = params or { textDocument = vim.lsp.util.make_text_document_params() }
          return select(2, next(vim.lsp.buf_request_sync(0, method, params, 20000))).result
        end
        local lens = ask("textDocument/codeLens")[2]
        ask("workspace/executeCommand", lens.command)
        local tokens = #ask("textDocument/semanticTokens/full").data / 5
        local symbol = ask("textDocument/documentSymbol")[1].name
        io.stdout:write(string.format("; %s; %s; %d tokens; %s", lens.command.title, vim.diagnostic.get(0)[1].source, tokens, symbol))
        vim.cmd("quitall!")"#;
    let project = Project::new()
        .file("a.aui", "expect '车🚆' == timelin")
        .file(
            "auic.toml",
            "target = 'app'\ntargets.app.exec = 'python3 adapter.py'",
        )
        .file("adapter.py", read("docs/examples/adapter.py"))
        .file("test.lua", format!("{setup}{session}"));
    let path = format!(
        "{}:{}",
        std::path::Path::new(AUIC).parent().unwrap().display(),
        std::env::var("PATH").unwrap()
    );
    let mut neovim = Command::new("nvim");
    neovim
        .args([
            "--headless",
            "--clean",
            "-c",
            "luafile test.lua",
            "-c",
            "cquit",
        ])
        .current_dir(project.path(""))
        .env("PATH", path);
    let output = neovim.output().unwrap();
    assert_eq!(
        String::from_utf8_lossy(&output.stdout),
        "unknown_field:20; Run this scenario on app; auic on app; 9 tokens; a",
        "{output:?}"
    );
}

#[test]
#[ignore = "needs Node"]
fn the_textmate_grammar_scopes_a_line() {
    Project::new().run_script("highlight.js", &[]);
}
