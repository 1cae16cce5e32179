//! What counts as an indicator of failure, and what only looks like one.

use super::Chat;

const CHECK_ERROR: &str = "check fixtures/page/error.json --format short";

/// Of a tool whose name is not the one that the page's profile is learned with.
const FAILED_CALL: &str = r#"{"type": "start"}
{"type": "tool-input-available", "toolCallId": "c", "toolName": "get_weather", "input": {}}
{"type": "tool-output-error", "toolCallId": "c", "errorText": "No station"}
{"type": "finish"}
"#;

/// A page whose only answer to a failure is to draw a cross in this element. No browser shows its title.
fn with_a_cross_in(selector: &str) -> Chat {
    let cross =
        r#"<svg width=16 height=16><title>Cross</title><path d="M0 0 16 16M16 0 0 16"/></svg>"#;
    let show = "failure.textContent = `Sorry: ${error.message}`";
    let draw = format!("document.querySelector('{selector}').innerHTML = '{cross}'");
    Chat::new()
        .edit("index.html", "<button>", "<button aria-label=Send>")
        .edit("chat.js", show, &draw)
}

/// A page that shows a call as a button, with the tool's name and these words in a box each.
fn with_calls_as_buttons(status: &str) -> Chat {
    let card =
        r#"element("p", { textContent: `${part.toolName} ${TOOL_WORDS[part.state]} ${result}` })"#;
    let button = format!(
        r#"element("button", {{ style: "display: flex", innerHTML: `<b>${{part.toolName}}</b><i>${{{status}}}</i>` }})"#
    );
    Chat::new()
        .file("call.jsonl", FAILED_CALL)
        .edit("chat.js", card, &button)
}

#[test]
#[ignore = "needs Chromium"]
fn an_icon_shows_a_failure_but_not_on_the_button_that_sends() {
    with_a_cross_in("#failure").run(CHECK_ERROR).exits(0);

    let hidden = with_a_cross_in("form button").run(CHECK_ERROR).exits(1);
    assert!(hidden.stdout.contains("[failure_not_shown]"), "{hidden:?}");
}

#[test]
#[ignore = "needs Chromium"]
fn the_name_of_a_tool_and_its_status_do_not_make_one_new_word() {
    let check = "check call.jsonl --format short";
    with_calls_as_buttons("TOOL_WORDS[part.state]")
        .run(check)
        .exits(0);

    let hidden = with_calls_as_buttons("'Done'").run(check).exits(1);
    assert!(hidden.stdout.contains("[failure_not_shown]"), "{hidden:?}");
}

#[test]
#[ignore = "needs Chromium"]
fn a_toast_may_repeat_an_answer_and_nothing_else_that_floats_may() {
    let with_a_copy_in = |attributes: &str| {
        let copy = format!("<p id=copy style='position: fixed; right: 0' {attributes}></p><main>");
        Chat::new()
            .edit("index.html", "<main>", &copy)
            .edit(
                "chat.js",
                "if (isAtEnd)",
                "copy.textContent = log.lastChild?.textContent; if (isAtEnd)",
            )
            .run("check fixtures/page/two-turns.json --format short")
    };
    with_a_copy_in("aria-live=polite").exits(0);
    with_a_copy_in("").exits(1).says("[answer_repeated]");
}

#[test]
#[ignore = "needs Chromium"]
fn a_button_may_have_its_name_from_a_label() {
    let check = |label| {
        Chat::new()
            .edit("index.html", "<button>Send</button>", label)
            .run(CHECK_ERROR)
            .stdout
    };
    assert!(check("<button id=go>➤</button>").contains("control_unnamed"));
    assert!(
        !check("<button id=go>➤</button><label for=go>Send</label>").contains("control_unnamed")
    );
}

#[test]
#[ignore = "needs Chromium"]
fn a_failure_is_seen_in_any_usual_layout_and_colour() {
    let show = "failure.textContent = `Sorry: ${error.message}`";
    let styled = |style: &str| {
        Chat::new().edit(
            "index.html",
            "<main>",
            &format!("<style>{style}</style><main>"),
        )
    };
    for chat in [
        styled("body { overflow: hidden } main { position: fixed; inset: 0 }"),
        styled(
            "#failure:not(:empty) { animation: out 0.3s 8s forwards } @keyframes out { to { opacity: 0 } }",
        ),
        Chat::new()
            .edit(
                "chat.js",
                show,
                "log.style.background = 'oklch(0.637 0.237 25.331)'",
            )
            .edit(
                "chat.js",
                r#"failure.textContent = """#,
                "log.style.background = ''",
            ),
        Chat::new().edit("index.html", "Message", "What do you want to research?"),
    ] {
        chat.run(CHECK_ERROR).exits(0);
    }
}

#[test]
#[ignore = "needs Chromium"]
fn a_chat_in_a_side_panel_is_judged_like_any_other() {
    let chat = || {
        let editor = "</aside><textarea placeholder='Ask or write'></textarea>";
        Chat::new()
            .edit("index.html", "<main>", "<aside>")
            .edit("index.html", "</main>", editor)
            .with_settings("prompt = 'form textarea'")
    };
    chat().run(CHECK_ERROR).exits(0);
    chat()
        .edit("chat.js", "if (isAtEnd)", "if (false)")
        .run("check specs/page/scroll.aui")
        .says("wrong_scroll");
}

#[test]
#[ignore = "needs Chromium"]
fn a_button_works_under_a_dialog_but_not_under_a_blank_layer_or_the_prompt_box() {
    let under = |html: &str| {
        let style = "<style>.over { position: fixed; inset: 0 }</style>";
        let chat = Chat::new().edit("index.html", "<main>", &format!("{style}{html}<main>"));
        chat.run("check specs/page/approve.aui")
    };
    under("<div class=over></div><hr><dialog open>News</dialog>").exits(0);
    under("<div class=over></div><p style='position: fixed'>We use cookies</p>").exits(0);
    for html in [
        "<div class=over></div><p role=dialog style='position: fixed; left: 100%'>Settings</p>",
        "<style>form { position: fixed; inset: 0 }</style>",
    ] {
        under(html).exits(1).says("sends nothing");
    }
}

#[test]
#[ignore = "needs Chromium"]
fn a_button_works_under_a_toast_and_once_a_spinner_or_a_transition_has_gone() {
    let cover = r#"if (type === "tool-approval-request") {
        const cover = element("div", { style: "position: fixed; inset: 0", textContent: WORDS });
        document.body.append(cover);
        setTimeout(() => cover.remove(), 1000);
    }
    if (type === "error")"#;
    for words in ["''", "'Saved'"] {
        let cover = cover.replace("WORDS", words);
        let chat = Chat::new().edit("chat.js", r#"if (type === "error")"#, &cover);
        chat.run("check specs/page/approve.aui").exits(0);
    }
    let last_draw = "box.focus();\n  draw();";
    Chat::new()
        .edit(
            "chat.js",
            last_draw,
            "box.focus(); document.startViewTransition(draw);",
        )
        .run("check specs/page/approve.aui")
        .exits(0);
}

#[test]
#[ignore = "needs Chromium"]
fn a_button_that_takes_no_mouse_events_does_not_work() {
    let style = "<style>#log button { pointer-events: none }</style><main>";
    let chat = Chat::new().edit("index.html", "<main>", style);
    chat.run("check specs/page/approve.aui")
        .exits(1)
        .says("sends nothing");
}
