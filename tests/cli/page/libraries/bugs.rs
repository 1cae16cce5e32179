//! The one-line bugs of `tests/apps/bugs.json`. Each is run on the specs for its kind of fault.

use serde::Deserialize;

use super::check;
use crate::harness::read;

#[derive(Deserialize)]
struct Bug {
    name: String,
    app: String,
    law: String,
}

/// A kind of fault, the specs that should meet it, and the rules that may report it.
struct Law {
    name: &'static str,
    specs: &'static [&'static str],
    rules: &'static [&'static str],
}

/// One a line, so that it reads as a table.
#[rustfmt::skip]
const LAWS: &[Law] = &[
    Law { name: "whole-once", specs: &["bytes", "text", "tool"], rules: &["answer_not_shown", "answer_repeated"] },
    Law { name: "streams", specs: &["text"], rules: &["page_failed"] },
    Law { name: "failure-shown", specs: &["cut", "status"], rules: &["failure_not_shown"] },
    Law { name: "tool-failure", specs: &["tool-failure"], rules: &["failure_not_shown"] },
    Law { name: "not-busy", specs: &["error"], rules: &["still_busy"] },
    Law { name: "recovers", specs: &["error"], rules: &["prompt_not_sent"] },
    Law { name: "tool-left-running", specs: &["tool-cut"], rules: &["tool_left_running"] },
    Law { name: "decision", specs: &["approve", "reject"], rules: &["wrong_decision"] },
    Law { name: "denial-shown", specs: &["reject"], rules: &["failure_not_shown"] },
    Law { name: "result-shown", specs: &["approve"], rules: &["result_not_shown"] },
    Law { name: "history", specs: &["text"], rules: &["wrong_history", "prompt_not_sent"] },
    Law { name: "one-request", specs: &["text"], rules: &["extra_request"] },
    Law { name: "markup", specs: &["markup"], rules: &["markup_runs"] },
    Law { name: "literal", specs: &["markup"], rules: &["text_altered"] },
    Law { name: "errors", specs: &["approve", "error", "tool"], rules: &["uncaught_error", "approval_not_offered"] },
    Law { name: "chunking", specs: &["bytes", "half-emoji-ai-sdk", "text"], rules: &["answer_not_shown", "uncaught_error"] },
    Law { name: "prompt-shown", specs: &["status"], rules: &["prompt_not_shown"] },
    Law { name: "order", specs: &["tool"], rules: &["wrong_order"] },
    Law { name: "stop", specs: &["stop", "stop-early"], rules: &["stop_ignored", "control_not_found", "answer_not_shown"] },
    Law { name: "retry", specs: &["retry"], rules: &["wrong_history"] },
    Law { name: "edit", specs: &["edit", "edit-earlier"], rules: &["wrong_history", "prompt_not_sent"] },
    Law { name: "new-chat", specs: &["new-chat"], rules: &["old_chat_shown"] },
    Law { name: "reload", specs: &["reload"], rules: &["answer_not_shown"] },
    Law { name: "interject", specs: &["interject"], rules: &["draft_lost", "extra_request"] },
    Law { name: "input-method", specs: &["input-method"], rules: &["extra_request"] },
    Law { name: "stale-error", specs: &["error"], rules: &["stale_error"] },
    Law { name: "toast", specs: &["retry"], rules: &["stale_error"] },
    Law { name: "reload-busy", specs: &["reload-mid-answer"], rules: &["still_busy"] },
    Law { name: "two-approvals", specs: &["two-approvals"], rules: &["wrong_decision", "approval_not_offered"] },
    Law { name: "two-calls", specs: &["two-calls"], rules: &["wrong_order"] },
    Law { name: "browser-tool", specs: &["input-method"], rules: &["result_not_sent"] },
    Law { name: "endless", specs: &["tool"], rules: &["extra_request"] },
    Law { name: "reasoning", specs: &["reasoning"], rules: &["still_busy"] },
    Law { name: "attachment", specs: &["attachment"], rules: &["wrong_history"] },
    Law { name: "markdown", specs: &["plain-text"], rules: &["text_altered"] },
    Law { name: "scroll", specs: &["scroll"], rules: &["wrong_scroll"] },
    Law { name: "overflow", specs: &["wide"], rules: &["text_overflows"] },
    Law { name: "focus", specs: &["input-method"], rules: &["focus_lost"] },
    Law { name: "announced", specs: &["input-method"], rules: &["not_announced"] },
    Law { name: "named", specs: &["input-method"], rules: &["control_unnamed"] },
    Law { name: "slow", specs: &["growth"], rules: &["page_slows_down"] },
];

#[test]
#[ignore = "needs Chromium and tests/apps"]
fn slow_each_bug_is_reported_under_the_rule_for_its_kind() {
    let mut bugs: Vec<Bug> = serde_json::from_str(&read("tests/apps/bugs.json")).unwrap();
    bugs.retain(|bug| bug.app != "server" && bug.law != "explored");
    assert!(bugs.len() >= 25);
    // Most of the time goes into waiting for what never shows.
    let missed: String = std::thread::scope(|scope| {
        let shares = bugs.chunks(bugs.len().div_ceil(3));
        let threads: Vec<_> = shares
            .map(|share| scope.spawn(|| share.iter().filter_map(miss).collect::<String>()))
            .collect();
        threads.into_iter().map(|it| it.join().unwrap()).collect()
    });
    assert!(missed.is_empty(), "{missed}");
}

/// The output of a run that does not report the bug as it should.
fn miss(bug: &Bug) -> Option<String> {
    let law = LAWS.iter().find(|law| law.name == bug.law).unwrap();
    let variant = match law.name {
        "retry" | "edit" | "new-chat" | "toast" | "attachment" => "?controls",
        "reload" => "?saved",
        _ => "",
    };
    let output = check(&format!("bug/{}/{variant}", bug.name), law.specs);
    let is_its = |line: &&str| {
        law.rules
            .iter()
            .any(|rule| line.ends_with(&format!("[{rule}]")))
    };
    let has_status = |line: &str| output.status == i32::from(line.contains("error["));
    let is_reported = output.stdout.lines().filter(is_its).any(has_status);
    (!is_reported).then(|| format!("{}:\n{}\n", bug.name, output.all()))
}
