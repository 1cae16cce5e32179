//! The scenarios of `docs/rules/page.md`. They share one near miss: the sound page, on all that they play.

use super::rules_named;
use crate::{page::Chat, rules::manual};

/// A rule, what is played, and the text in `chat.js` that is changed, with its replacement.
type Scenario = (&'static str, &'static str, &'static str, &'static str);

const TEXT: &str = "fixtures/page/two-turns.json";
const MARKUP: &str = "fixtures/page/markup.json";
const ERROR: &str = "fixtures/page/error.json";
const APPROVED: &str = "fixtures/page/approved.json";
const REJECTED: &str = "fixtures/page/rejected.json";
const LITERAL: &str = "literal.jsonl";
const NEW_CHAT: &str = "new-chat.aui";
const CLICKS: &str = "clicks.aui";

#[rustfmt::skip]
pub(super) const SCENARIOS: &[Scenario] = &[
    ("prompt_not_sent", ERROR, "box.disabled = false", "box.disabled = failure.textContent !== ''"),
    ("extra_request", TEXT, "await post(body)", "await Promise.any([post(body), post(body).then(() => Promise.reject())])"),
    ("request_blocked", TEXT, "let isFinished", "navigator.sendBeacon('/api/chat', body); let isFinished"),
    ("wrong_history", TEXT, r#"message", messages }"#, r#"message", messages: messages.filter((it) => it !== messages[1] || it.parts[0].toolName) }"#),
    ("wrong_decision", REJECTED, "part, false", "part, true"),
    ("approval_not_offered", REJECTED, r#", button("Reject", part, false)"#, ""),
    ("control_not_found", CLICKS, "const messages = [];", "const messages = []; form.querySelector('button').disabled = true;"),
    ("approval_skipped", APPROVED, r#"part.state === "approval-requested""#, "false"),
    ("page_parts_unchecked", "specs/page/approve.aui specs/page/text.aui", r#"part.state === "approval-requested""#, "false"),
    ("answer_not_shown", TEXT, "textContent: part.text", "textContent: part.text.replace(/ Zbravo.*/, '')"),
    ("answer_repeated", TEXT, "textContent: part.text", "textContent: `${part.text} ${part.text}`"),
    ("stray_text", TEXT, "textContent: part.text", "textContent: undefined + part.text"),
    ("text_altered", LITERAL, "textContent: part.text", "textContent: part.text.replaceAll('__', '_')"),
    ("markup_runs", MARKUP, "textContent: part.text", "innerHTML: part.text"),
    ("result_not_shown", APPROVED, "const result = ", "const result = part.approval ? '' : "),
    ("failure_not_shown", ERROR, "`Sorry: ${error.message}`", "''"),
    ("cut_looks_finished", "specs/page/unfinished.aui", "let isFinished = false", "let isFinished = true"),
    ("still_busy", ERROR, r#"status.textContent = """#, "if (!failure.textContent) status.textContent = ''"),
    ("tool_left_running", "specs/page/tool-cut.aui", r#"part.state = "output-error""#, ""),
    ("uncaught_error", ERROR, "} catch (error) {", "} catch (error) { Promise.reject(error);"),
    ("error_logged", LITERAL, "let isFinished", "console.error('Each child needs a key'); let isFinished"),
    ("prompt_not_shown", "specs/page/status.aui", "} catch (error) {", "} catch (error) { messages.splice(-2);"),
    ("wrong_order", "specs/page/tool.aui", "message.parts).map", "message.parts.toSorted((a, b) => a.type.localeCompare(b.type))).map"),
    ("stale_error", "specs/page/error.aui", r#"failure.textContent = "";"#, ""),
    ("stop_ignored", "specs/page/stop.aui", "const messages = [];", r#"const messages = []; form.after(button("Stop", {}, 0)); form.nextSibling.onclick = () => { status.textContent = ""; box.disabled = false; };"#),
    ("old_chat_shown", NEW_CHAT, "const messages = [];", r#"const messages = []; form.after(element("button", { textContent: "New chat" }));"#),
    ("draft_lost", "specs/page/interject.aui", "box.disabled = true;", r#"box.onkeyup = () => (box.value = ""); form.onsubmit = (event) => { event.preventDefault(); if (!status.textContent) { messages.push({ id: `u${messages.length}`, role: "user", parts: [{ type: "text", text: box.value }] }); ask(); } };"#),
    ("result_not_sent", LITERAL, "const messages = [];", r#"const messages = []; const onToolCall = (part) => part.toolName === "now" && (part.state = "output-available"); new MutationObserver(() => messages.at(-1).parts.forEach(onToolCall)).observe(log, { childList: true });"#),
    ("wrong_scroll", "specs/page/scroll.aui", "if (isAtEnd) ", ""),
    ("text_overflows", "specs/page/wide.aui", "const messages = [];", "const messages = []; log.style.overflowWrap = 'normal';"),
    ("page_slows_down", "specs/page/growth.aui", "apply(chunk, parts);", "apply(chunk, parts); if (chunk.delta?.length < 20 && log.textContent.length > 20000) for (let left = 1e8; left > 0; left -= 1) box.sum = left;"),
    ("focus_lost", LITERAL, "box.focus();", "box.blur();"),
    ("not_announced", LITERAL, "const messages = [];", "const messages = []; log.role = null;"),
    ("control_unnamed", LITERAL, "const messages = [];", "const messages = []; box.placeholder = '';"),
    ("page_broke_down", ERROR, "} catch (error) {", "} catch (error) { alert(error.message);"),
];

fn chat() -> Chat {
    let clicks = "scenario 'a' {\nuser clicks 'textarea'\nuser types 'Zone'\nuser clicks 'form button'\nagent says 'Zalpha'\nagent ends\n}";
    Chat::new()
        .answer(LITERAL, "Rename my__var first.")
        .file(CLICKS, clicks).file(NEW_CHAT, "needs pageNewChat\nscenario 'a' {\nuser says 'Zone'\nagent says 'Zalpha'\nagent ends\nuser starts a chat\n}")
}

#[test]
#[ignore = "needs Chromium"]
fn the_sound_page_breaks_no_rule() {
    let played: Vec<_> = SCENARIOS.iter().map(|(_, played, ..)| *played).collect();
    let command = format!("check specs/page {} --format short", played.join(" "));
    let output = chat().run(&command).exits(0).stdout;
    assert!(
        output.lines().all(|it| it.contains("note[skipped]")),
        "{output}"
    );
    let output = crate::page::steps::with_actions()
        .run("check --format short")
        .exits(0);
    let is_skipped =
        |line: &str| line.contains("`pageEarlierEdit`") || line.contains("`pageModel`");
    assert!(output.stdout.lines().all(is_skipped), "{output:?}");
}

#[test]
#[ignore = "needs Chromium"]
fn each_scenario_breaks_its_rule_and_no_other() {
    let manual = manual();
    let mut messages = String::new();
    for (rule, played, from, to) in SCENARIOS {
        let broken = chat()
            .edit("chat.js", from, to)
            .run(&format!("check {played} --format short"));
        assert_eq!(rules_named(&broken, &manual), [*rule], "{broken:?}");
        let page = manual.iter().find(|page| page.rule == *rule).unwrap();
        assert_eq!(broken.status, i32::from(!page.is_warning()), "{broken:?}");
        messages += &broken.stdout;
    }
    insta::assert_snapshot!(messages);
}
