//! Faults that are easy to miss, and oddities that are easy to blame.

use super::Chat;

const TEXT: &str = "specs/page/text.aui";
const FAILURES: &str = "specs/page/cut.aui specs/page/status.aui specs/page/error.aui";
const APPROVALS: &str = "specs/page/approve.aui specs/page/reject.aui";

const AT_THE_END: &str = "box.disabled = false;";
const SHOW_TEXT: &str = "textContent: part.text";
const SHOW_FAILURE: &str = "failure.textContent = `Sorry: ${error.message}`;";
const SEND: &str = r#"return fetch("/api/chat", { method: "POST", body });"#;
const RANDOM_TIP: &str = r#"document.body.append(element("small", { textContent: crypto.randomUUID().replace(/[^a-f]/g, "") }));"#;

impl Chat {
    /// Adds code before this text of `chat.js`.
    fn with_before(self, text: &str, code: &str) -> Self {
        self.edit("chat.js", text, &format!("{code} {text}"))
    }

    fn with_odd_buttons(self) -> Self {
        self.edit("chat.js", r#"button("Approve""#, r#"button("Ship it""#)
            .edit("chat.js", r#"button("Reject""#, r#"button("Hold on""#)
    }

    #[track_caller]
    fn passes(&self, specs: &str) {
        let output = self
            .run(&format!("check {specs} --format short"))
            .exits(0)
            .stdout;
        let is_about_a_control = |line: &str| {
            line.contains("note[skipped]")
                && !line.contains("pageTools")
                && !line.contains("pageApprovals")
        };
        assert!(output.lines().all(is_about_a_control), "{output}");
    }

    #[track_caller]
    fn fails(&self, specs: &str, message: &str) {
        let output = self.run(&format!("check {specs} --format short"));
        output.exits(1).says(message);
    }
}

#[test]
#[ignore = "needs Chromium"]
fn a_page_is_sound_with_all_these_oddities() {
    let reused_options = r#"options.body = body;
        const asked = fetch("/api/chat", options);
        options.body = "{}";
        return asked.then((response) => (new URL(response.url), response));"#;
    let byob = r#"async function* textsOf(response) {
        const [reader, decoder] = [response.body.getReader({ mode: "byob" }), new TextDecoder()];
        for (let read; !(read = await reader.read(new Uint8Array(64))).done; ) yield decoder.decode(read.value, { stream: true });
    }"#;
    let at_the_load = r#"const options = { method: "POST" };
        setTimeout(() => { throw Error("analytics"); });
        fetch("/api/info").then((response) => response.ok && form.remove());
        box.addEventListener("keydown", () => open("/index.html"));"#;
    Chat::new()
        .edit("chat.js", SEND, reused_options)
        .edit(
            "chat.js",
            "response.body.pipeThrough(new TextDecoderStream())",
            "textsOf(response)",
        )
        .with_before(AT_THE_END, RANDOM_TIP)
        .with_odd_buttons()
        .with_script(byob)
        .with_script(at_the_load)
        .passes("specs/page");
}

#[test]
#[ignore = "needs Chromium"]
fn text_must_be_right_while_it_streams_and_stay_so() {
    let while_busy = |wrong: &str| format!("...(box.disabled ? {{ {wrong} }} : {{ {SHOW_TEXT} }})");
    let changed = |to: &str| Chat::new().edit("chat.js", SHOW_TEXT, to);
    changed(&while_busy("innerHTML: part.text")).fails("specs/page/markup.aui", "[markup_runs]");
    changed(&while_busy("textContent: part.text + part.text"))
        .fails(TEXT, "while the answer streams");
    Chat::new()
        .with_before(AT_THE_END, "setTimeout(() => log.replaceChildren(), 2500);")
        .fails(TEXT, "a few seconds after the turn");
}

#[test]
#[ignore = "needs Chromium"]
fn a_page_that_waits_for_the_browser_to_draw_is_not_blamed() {
    // The browser draws no frame until the change of a view transition has been made.
    let late_frame = r#"if (chunk.delta?.startsWith("Zcharlie")) {
        await new Promise((started) => document.startViewTransition(() => (started(), new Promise((made) => setTimeout(made, 3000)))));
        await new Promise(requestAnimationFrame);
    }"#;
    Chat::new()
        .with_before("apply(chunk, parts);", late_frame)
        .passes(TEXT);
}

#[test]
#[ignore = "needs Chromium"]
fn a_random_word_does_not_hide_a_swallowed_error() {
    let chat = Chat::new().edit("chat.js", SHOW_FAILURE, "");
    let output = chat
        .with_before(AT_THE_END, RANDOM_TIP)
        .run(&format!("check {FAILURES}"));
    output.exits(1).says("0 passed, 3 failed");
}

#[test]
#[ignore = "needs Chromium"]
fn a_known_error_does_not_hide_a_new_one() {
    let check = "check specs/page/error.aui --baseline known.json --format short";
    let chat = Chat::new().with_before(SHOW_FAILURE, "reportError(Error('known'));");
    chat.run(&format!("{check} --update-baseline")).exits(0);
    chat.run(check).exits(0);
    let chat = chat.with_before(SHOW_FAILURE, "reportError(Error('new'));");
    chat.run(check).exits(1).says("Error: new");
}

#[test]
#[ignore = "needs Chromium"]
fn a_button_is_held_to_what_it_sends() {
    Chat::new()
        .edit(
            "chat.js",
            "...part.approval, approved",
            "id: 'other', approved",
        )
        .fails(APPROVALS, "answers another approval");
    Chat::new()
        .with_odd_buttons()
        .edit("chat.js", "part, false", "part, true")
        .run(&format!("check {APPROVALS}"))
        .exits(1)
        .says("there is no button to reject it")
        .says(r#"Its button "Hold on" sends the decision to approve"#);
    Chat::new()
        .edit("chat.js", r#"button("Approve""#, r#"button("Ablehnen""#)
        .edit("chat.js", r#"button("Reject""#, r#"button("Genehmigen""#)
        .fails(
            APPROVALS,
            r#"pressing "Genehmigen" tells the agent that the call is refused"#,
        );
}

#[test]
#[ignore = "needs Chromium"]
fn a_click_that_sends_a_new_prompt_sends_something() {
    let chip = r#"form.after(element("button", { id: "chip", textContent: "More", onclick: (event) => ((box.value = "Tell me more"), form.onsubmit(event)) }));"#;
    let spec = "needs page\nfixture 'fixtures/page/two-turns.json'\nclick '#chip' sends nothing";
    let chat = Chat::new().with_script(chip).file("a.aui", spec);
    chat.fails("a.aui", "the page sent 1 request");
}

#[test]
#[ignore = "needs Chromium"]
fn a_request_that_the_browser_would_refuse_fails_and_a_missing_server_does_not() {
    let policy =
        r#"<meta http-equiv="content-security-policy" content="connect-src 'none'"><title>"#;
    let refusing = Chat::new().edit("index.html", "<title>", policy);
    refusing.fails(TEXT, "Content Security Policy refuses it");

    let elsewhere = |origin: &str| {
        let send = format!(
            "return fetch(`{origin}/api/chat`, {{ method: 'POST', body, headers: {{ 'x-app': '1' }} }});"
        );
        Chat::new().edit("chat.js", SEND, &send)
    };
    let chat = elsewhere("http://localhost:${location.port}");
    chat.fails(TEXT, "CORS refuses it");
    assert_eq!(chat.server.requests_with("POST /"), [""; 0]);
    let closed = crate::harness::free_address();
    elsewhere(&format!("http://{closed}")).passes(TEXT);
}

#[test]
#[ignore = "needs Chromium"]
fn a_second_play_in_one_response_is_refused() {
    let spec = "fixture 'fixtures/page/two-turns.json'\nplay cut after 'answer-1'\nplay close after 'answer-2'\nexpect true";
    let chat = Chat::new().file("a.aui", spec);
    chat.fails("a.aui", "another `play` ends the same response");
}

#[test]
#[ignore = "needs Chromium"]
fn unchecked_approvals_are_one_warning_that_lacks_silences() {
    let chat = Chat::new().edit("chat.js", r#"part.state === "approval-requested""#, "false");
    let check = format!("check {APPROVALS} {TEXT}");
    chat.run(&check).exits(0).says("2 skipped, 1 warning");
    let output = chat.with_settings("lacks = ['pageApprovals']").run(&check);
    assert!(output.exits(0).stdout.ends_with("2 skipped\n"));
}

#[test]
#[ignore = "needs Chromium"]
fn a_card_that_crashes_on_made_up_values_is_one_cause_and_real_values_mend_it() {
    let card = "if (part.output && !part.output.hourly) document.body.replaceChildren(), reportError(Error('no hourly'));";
    let chat = Chat::new()
        .with_before("const result", card)
        .with_settings("tool = 'weather'");
    chat.passes(TEXT);
    let check = "check specs/page/tool.aui specs/page/markup.aui";
    chat.run(check)
        .exits(1)
        .says("2 failures have 1 cause")
        .says("`tool_output`");
    let real = chat.with_settings("tool_input = { city = 'Oslo' }\ntool_output = { hourly = [4] }");
    real.passes("specs/page/tool.aui specs/page/approve.aui");
}

#[test]
#[ignore = "needs Chromium"]
fn a_slow_page_gets_the_whole_timeout() {
    let late = "form.hidden = true; setTimeout(() => (form.hidden = false), 4500);";
    let check = "check fixtures/page/two-turns.json";
    let chat = Chat::new().with_script(late);
    chat.run(&format!("{check} --timeout 3")).exits(2);
    chat.run(check).exits(0);
}

#[test]
#[ignore = "needs Chromium"]
fn the_storage_of_an_origin_that_the_page_redirects_to_is_cleared() {
    let script = r#"if (location.hostname !== "localhost") location.hostname = "localhost", form.remove();
        else if (localStorage.visited) form.remove();
        localStorage.visited = true;"#;
    Chat::new().with_script(script).passes(TEXT);
}
