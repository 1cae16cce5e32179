//! auic as the App Server of a chat that speaks Lime's HTTP bridge.

use super::Chat;

fn chat() -> Chat {
    Chat::new().file("chat.js", include_str!("bridge.js"))
}

#[test]
#[ignore = "needs Chromium"]
fn a_sound_chat_passes_the_page_suite_and_the_standard_fixtures() {
    let output = chat()
        .run("check --timeout 120")
        .exits(0)
        .says("speaks the App Server's protocol at http://127.0.0.1:3030, shows tools and asks for approvals")
        .says("Tried: Stop; Stop before the first byte.");
    assert_eq!(output.stdout.matches("pass  builtin:/fixtures/").count(), 7);
    assert!(!output.stdout.contains("warning"), "{}", output.stdout);
}

#[test]
#[ignore = "needs Chromium"]
fn each_fault_of_the_chat_is_found() {
    #[rustfmt::skip]
    let faults = [
        ("messages.forEach(apply)", "messages.slice(0, 3).forEach(apply)", "batched", "still_busy"),
        (r#"answer("decline")"#, r#"answer("acceptForSession")"#, "reject", "wrong_decision"),
        (r#"call("turn/interrupt", { threadId, turnId })"#, "setTurn(null)", "stop", "stop_ignored"),
        ("params.turn.error ?", "false ?", "cut", "failure_not_shown"),
        ("    turn.items.forEach", "turn.items.slice(0, 1).forEach", "reload", "answer_not_shown"),
        ("if (turnId) return call", "if (turnId) return; if (turnId) call", "interject", "draft_lost"),
    ];
    for (from, to, spec, rule) in faults {
        chat()
            .edit("chat.js", from, to)
            .run(&format!(
                "check specs/page/{spec}.aui --timeout 120 --format short"
            ))
            .exits(1)
            .says(&format!("[{rule}]"));
    }
}

#[test]
#[ignore = "needs Chromium"]
fn a_spec_sees_the_params_of_a_turn_and_the_reply_to_an_approval() {
    let spec = r#"scenario "a" {
          needs page
          user says "Zhello"
          agent asks "pay"
          user rejects "pay"
          agent ends
          expect requests[0].body.input[0].text == "Zhello"
          expect requests[1].decision == "reject"
        }"#;
    chat().file("a.aui", spec).run("check a.aui").exits(0);
}
