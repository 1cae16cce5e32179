//! What the protocol demands of a run's first and last event, and its client does not check.

use foldhash::HashMap;

use super::calls::KnownCalls;
use crate::{
    finding::{Finding, Rule},
    json::RawJson,
    protocol::translator::Translator,
    text::quote,
};

/// The version that is read here, as major and minor.
const VERSION: (u64, u64) = (1, 0);

/// Each count of tokens that is a part of another.
const PARTS_OF_USAGE: [(&str, &str); 3] = [
    ("reasoningTokens", "outputTokens"),
    ("cachedInputTokens", "inputTokens"),
    ("cacheWriteInputTokens", "inputTokens"),
];

pub(super) fn check_version(start: RawJson, out: &mut Translator) {
    let Some(written) = start.get("protocolVersion") else {
        return;
    };
    let declared = written.as_str().unwrap_or_default();
    let problem = match read_version(&declared) {
        Some(version) if version <= VERSION => return,
        Some(_) => "is newer than 1.0, so what it adds is dropped",
        None => "is not two numbers, such as \"1.0\"",
    };
    let message = format!("the `protocolVersion` {} {problem}", quote(&declared));
    let finding = Finding::warning(Rule::AguiProtocolVersion, message);
    out.report(finding.at(out.record().span_of(written), "declared here"));
}

pub(super) fn check_interrupts(finish: RawJson, calls: &KnownCalls, out: &mut Translator) {
    let mut places = HashMap::default();
    for interrupt in finish.list("outcome.interrupts") {
        let id = interrupt.string("id").unwrap_or_default();
        let subject = format!("the interrupt {}", quote(&id));
        if let Some(first) = places.insert(id, out.record().span_of(interrupt)) {
            let message = format!("{subject} comes twice, so `resume` cannot answer each");
            out.report(breach(message, interrupt, out).at(first, "the first"));
        }
        match interrupt.first_filled(&["toolCallId"]) {
            Some(call) if calls.get(&call).is_none() => {
                let message = format!(
                    "{subject} asks about the call {}, which never started",
                    quote(&call)
                );
                out.report(breach(message, interrupt, out));
            }
            None if interrupt.string("reason").as_deref() == Some("tool_call") => {
                let message = format!("{subject} has the reason `tool_call`, but no `toolCallId`");
                out.report(breach(message, interrupt, out));
            }
            _ => {}
        }
        if interrupt
            .string("expiresAt")
            .is_some_and(|time| !is_iso_time(&time))
        {
            let message = format!("`expiresAt` of {subject} is not an ISO 8601 time");
            out.report(breach(message, interrupt, out));
        }
    }
}

pub(super) fn check_pending_calls(finish: RawJson, calls: &KnownCalls, out: &mut Translator) {
    for written in finish.list("outcome.pendingToolCallIds") {
        let id = written.as_str().unwrap_or_default();
        let problem = match calls.get(&id) {
            Some(call) if call.is_running() => continue,
            Some(_) => "already has its result",
            None => "never started",
        };
        let message = format!(
            "`pendingToolCallIds` names the call {}, which {problem}",
            quote(&id)
        );
        out.report(breach(message, written, out));
    }
}

pub(super) fn check_usage(ending: RawJson, out: &mut Translator) {
    for usage in ending.list("usage") {
        if let Some(message) = fault_in_usage(usage) {
            out.report(breach(message, usage, out));
        }
    }
}

fn fault_in_usage(usage: RawJson) -> Option<String> {
    let count = |key| usage.get(key)?.as_integer();
    for (part, whole) in PARTS_OF_USAGE {
        if count(whole).is_some() && count(part) > count(whole) {
            return Some(format!(
                "`{part}` of `usage` is more than `{whole}`, which must include it"
            ));
        }
    }
    let sum = count("inputTokens")? + count("outputTokens")?;
    (count("totalTokens")? != sum).then(|| {
        format!(
            "`totalTokens` of `usage` is not {sum}, the sum of `inputTokens` and `outputTokens`"
        )
    })
}

fn read_version(text: &str) -> Option<(u64, u64)> {
    let (major, minor) = text.split_once('.')?;
    // Rust's parser would take the sign.
    if major.starts_with('+') || minor.starts_with('+') {
        return None;
    }
    Some((major.parse().ok()?, minor.parse().ok()?))
}

fn is_iso_time(text: &str) -> bool {
    text.parse::<jiff::Timestamp>().is_ok() || text.parse::<jiff::civil::DateTime>().is_ok()
}

fn breach(message: String, part: RawJson, out: &Translator) -> Finding {
    Finding::warning(Rule::AguiSpecBreach, message).at(out.record().span_of(part), "here")
}
