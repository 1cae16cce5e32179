//! A page that breaks down fails that play with the cause, and the suite goes on.

use super::{CHECK_TEXT, Chat};

/// The line in `chat.js` before which a test can act on each chunk.
const ON_A_CHUNK: &str = "apply(chunk, parts);";

fn on_chunk(code: &str) -> Chat {
    Chat::new().edit("chat.js", ON_A_CHUNK, &format!("{code} {ON_A_CHUNK}"))
}

#[test]
#[ignore = "needs Chromium"]
fn each_way_to_break_down_fails_only_the_stream_that_brings_it() {
    let ways = [
        (
            "crash",
            "for (const all = []; ; ) all.push(Array(1e6).fill(0.5));",
        ),
        ("dialog", "confirm('Sure?');"),
        ("hang", "for (;;);"),
        ("loop", "setInterval(() => log.append('again '), 0);"),
        ("reload", "location.reload();"),
        ("sound", ""),
    ];
    let code = ways.map(|(word, code)| format!("if (chunk.delta === '{word}') {{ {code} }}"));
    // With little memory, the page soon runs out of it.
    let mut chat = on_chunk(&code.concat()).with_browser_flag("--js-flags=--max-old-space-size=32");
    for (word, _) in ways {
        chat = chat.answer(&format!("{word}.jsonl"), word);
    }
    let files = ways.map(|(word, _)| format!("{word}.jsonl")).join(" ");
    let output = chat.run(&format!("check {files} --timeout 10 --format short"));
    insta::assert_snapshot!(output.exits(1).stdout);
}

#[test]
#[ignore = "needs Chromium"]
fn a_breakdown_that_only_the_samples_meet_fails_the_run() {
    on_chunk("if (chunk.toolName) alert('A tool!');")
        .run("check fixtures/page/two-turns.json")
        .exits(1)
        .says("page:samples")
        .says(r#"which says "A tool!""#);
}

#[test]
#[ignore = "needs Chromium"]
fn a_page_that_breaks_down_as_it_sends_its_request_fails() {
    for (code, cause) in [("location.reload();", "reloads"), ("for (;;);", "hangs")] {
        let send = format!("const asked = post(body); {code} const response = await asked");
        Chat::new()
            .edit("chat.js", "const response = await post(body)", &send)
            .run(&format!("{CHECK_TEXT} --timeout 5"))
            .exits(1)
            .says(&format!("the page {cause}"));
    }
}

#[test]
#[ignore = "needs Chromium"]
fn a_page_that_follows_each_answer_with_a_request_is_not_answered_for_ever() {
    let again = "(async () => { for (;;) await post(body); })(); box.disabled = false;";
    Chat::new()
        .edit("chat.js", "box.disabled = false;", again)
        .run(CHECK_TEXT)
        .exits(1)
        .says("extra_request");
}

#[test]
#[ignore = "needs Chromium"]
fn a_page_that_hangs_on_every_stream_is_not_waited_for_each_time() {
    let chat = on_chunk("for (;;);");
    chat.run("check --timeout 5 --format short")
        .exits(1)
        .says("the page hangs: it has not responded for 5 s")
        .says("so this was not tried");
    assert_eq!(chat.server.requests_with("GET / ").len(), 2);
}

#[test]
#[ignore = "needs Chromium"]
fn a_page_that_has_shown_a_chat_and_then_does_not_open_fails() {
    // The back end removes the page when it is asked to.
    Chat::new()
        .with_script("fetch('/index.html', { method: 'DELETE' });")
        .run("check fixtures/page/two-turns.json --timeout 4")
        .exits(1)
        .says("the page does not open again")
        .says("PAGE answers with the status 404");
}

#[test]
#[ignore = "needs Chromium"]
fn a_page_may_ask_before_it_is_left() {
    let chat = Chat::new().with_script("onbeforeunload = (event) => event.preventDefault();");
    assert_eq!(chat.run(CHECK_TEXT).exits(0).stdout, "");
}

#[test]
#[ignore = "needs Chromium"]
fn errors_at_the_load_do_not_hide_one_in_a_turn() {
    let at_load = "for (let n = 0; n < 60; n++) setTimeout(() => { throw Error('early'); });";
    Chat::new().with_script(at_load).run(CHECK_TEXT).exits(0);
    on_chunk("if (chunk.delta?.includes('Zbravo')) setTimeout(() => { throw Error('late'); });")
        .with_script(at_load)
        .run(CHECK_TEXT)
        .exits(1)
        .says("uncaught_error");
}
