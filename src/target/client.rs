//! Plays a recording to the target's runtime client, and checks what comes out of it.

use super::wire::{self, ClientReply, RecordedExchange};
use crate::{
    contract::Dialect,
    finding::{Finding, Flaw, Rule},
    fixture::{Exchange, Notification, ServerFacts},
    json::{Mismatch, Value},
    text::{Span, count},
};

/// What a v2 client must hand to its lifecycle listener.
const LIFECYCLE: [&str; 10] = [
    "thread/started",
    "thread/settings/updated",
    "turn/started",
    "turn/completed",
    "item/started",
    "item/completed",
    "item/agentMessage/delta",
    "item/reasoning/textDelta",
    "item/reasoning/summaryTextDelta",
    "item/reasoning/summaryPartAdded",
];

/// The request that plays the server's side of a recording.
pub(super) fn request(server: &ServerFacts) -> wire::Client<'_> {
    let notifications = server.notifications.iter().map(|sent| sent.message.json());
    let exchanges = server.exchanges.iter().map(|exchange| RecordedExchange {
        method: exchange.method.as_str(),
        params: exchange.params.json(),
        result: exchange.result.json(),
    });
    wire::Client {
        dialect: server.dialect.name(),
        notifications: notifications.collect(),
        exchanges: exchanges.collect(),
    }
}

/// Holds the reply to the recording, whose first notification is at `start`.
pub(super) fn check(server: &ServerFacts, start: Span, reply: &ClientReply) -> Vec<Finding> {
    let dialect = server.dialect.name();
    if reply.dialect != dialect {
        let message = format!(
            "the runtime client speaks {}, so this {dialect} recording was not played to it",
            reply.dialect
        );
        let finding = Finding::warning(Rule::ClientOfOtherDialect, message);
        return vec![finding.at(start, format!("a {dialect} notification"))];
    }
    let mut findings = Vec::new();
    findings.extend(wrong_delivery(server, reply));
    for (index, exchange) in server.exchanges.iter().enumerate() {
        findings.extend(wrong_answer(exchange, reply.answers.get(index)));
    }
    if reply.invents_evidence {
        let message = "over a gateway that has no evidence, `exportEvidence` gives a result instead of failing";
        findings.push(Finding::error(Rule::ClientWrongResult, message).about("gateway", ""));
    }
    findings
}

/// How a notification failed to reach the listener once and in order.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Mistake {
    Repeated,
    OutOfOrder,
    Lost,
}

impl Mistake {
    fn describe(self) -> &'static str {
        match self {
            Self::Repeated => "reaches the client's listener more than once",
            Self::OutOfOrder => "reaches the client's listener out of order",
            Self::Lost => "never reaches the client's listener",
        }
    }
}

/// The notification to blame, and for what.
#[derive(Debug, PartialEq)]
struct WrongDelivery<'a, S> {
    sent: &'a S,
    mistake: Mistake,
}

/// Reports the first place at which what the listener heard differs from what the server sent.
fn wrong_delivery(server: &ServerFacts, reply: &ClientReply) -> Option<Finding> {
    let is_lifecycle = |method: &str| {
        if server.dialect == Dialect::V2 {
            LIFECYCLE.contains(&method)
        } else {
            method == "agentSession/event"
        }
    };
    let sent: Vec<_> = server
        .notifications
        .iter()
        .filter(|sent| is_lifecycle(&method_of(sent)))
        .collect();
    let heard: Vec<_> = reply
        .heard
        .iter()
        .filter(|heard| is_lifecycle(heard["method"].as_str().unwrap_or_default()))
        .collect();
    let wrong = first_wrong_delivery(&sent, &heard, |sent, heard| is_same_message(sent, heard))?;

    let method = method_of(wrong.sent);
    let problem = wrong.mistake.describe();
    let mut finding = Finding::error(Rule::ClientLostEvent, format!("`{method}` {problem}"))
        .at(wrong.sent.span, "sent here")
        .note(format!(
            "The server sent {}, and the listener heard {}.",
            count(sent.len(), "lifecycle notification"),
            heard.len()
        ));
    if let Some(error) = reply.errors.first() {
        finding = finding.note(format!("The client threw: {error}"));
    }
    Some(
        finding
            .about(
                method,
                format!("{problem}; {} of {}", heard.len(), sent.len()),
            )
            .with_flaws(misdeliveries(&sent, &heard)),
    )
}

/// Every notification that is lost, repeated, changed or out of order. Each is named by its method and place.
fn misdeliveries(sent: &[&Notification], heard: &[&serde_json::Value]) -> Vec<Flaw> {
    let mut names = foldhash::HashMap::default();
    let mut name = |method: &str, params: Option<Value>| {
        let number = names.len() + 1;
        let message = (method.to_owned(), params.map(|it| it.canonical()));
        let name = names
            .entry(message)
            .or_insert_with(|| format!("{method}#{number}"));
        Value::from(name.clone())
    };
    let sent: Value = sent
        .iter()
        .map(|it| {
            name(
                &method_of(it),
                it.message.json().get("params").map(Value::from),
            )
        })
        .collect();
    let heard: Value = heard
        .iter()
        .map(|it| {
            name(
                it["method"].as_str().unwrap_or_default(),
                it.get("params").map(Value::from),
            )
        })
        .collect();
    Flaw::between("heard", Some(&sent), Some(&heard))
}

/// `None` if the lists agree, or if nothing was sent that could be blamed.
fn first_wrong_delivery<'a, S, H>(
    sent: &'a [S],
    heard: &[H],
    is_same: impl Fn(&S, &H) -> bool,
) -> Option<WrongDelivery<'a, S>> {
    let pairs = sent.iter().zip(heard);
    let agreed = pairs
        .take_while(|(sent, heard)| is_same(sent, heard))
        .count();
    let heard_later = &heard[agreed..];

    if let Some(previous) = sent[..agreed].last()
        && let Some(next_heard) = heard_later.first()
        && (agreed == sent.len() || is_same(previous, next_heard))
    {
        return Some(WrongDelivery {
            sent: previous,
            mistake: Mistake::Repeated,
        });
    }
    let due = sent.get(agreed)?;
    let mistake = if heard_later.iter().any(|heard| is_same(due, heard)) {
        Mistake::OutOfOrder
    } else {
        Mistake::Lost
    };
    Some(WrongDelivery { sent: due, mistake })
}

fn method_of(notification: &Notification) -> String {
    let method = notification.message.json().string("method");
    method.unwrap_or_default().into_owned()
}

fn is_same_message(sent: &Notification, heard: &serde_json::Value) -> bool {
    let Some(params) = sent.message.json().get("params") else {
        return false;
    };
    heard["method"] == method_of(sent) && Value::from(params).equals(&Value::from(&heard["params"]))
}

/// The client must give its caller the result that the server sent.
fn wrong_answer(exchange: &Exchange, answer: Option<&serde_json::Value>) -> Option<Finding> {
    let function = if exchange.method == "evidence/export" {
        "exportEvidence"
    } else {
        "readThread"
    };
    let answer = answer.unwrap_or(&serde_json::Value::Null);
    let given = answer.get("result").map(Value::from);
    let flaws = Flaw::between(function, Some(&exchange.result.value()), given.as_ref());
    let problem = if let Some(error) = answer["error"].as_str() {
        format!("fails: {error}")
    } else {
        let Mismatch {
            path,
            expected,
            found,
        } = Mismatch::by_position(Some(&exchange.result.value()), given.as_ref())?;
        format!("gives `result{path}` as {found}, but the server sent {expected}")
    };
    let message = format!("the client's `{function}` {problem}");
    let finding = Finding::error(Rule::ClientWrongResult, message)
        .at(exchange.span, "the server's answer")
        .about(function, problem)
        .with_flaws(flaws);
    Some(finding)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each letter is a notification.
    #[track_caller]
    fn check(sent: &str, heard: &str, expected: Option<(u8, Mistake)>) {
        let found = first_wrong_delivery(sent.as_bytes(), heard.as_bytes(), u8::eq);
        assert_eq!(found.map(|wrong| (*wrong.sent, wrong.mistake)), expected);
    }

    #[test]
    fn the_first_mistake_is_blamed_on_a_notification() {
        check("abc", "abc", None);
        check("", "a", None);
        check("abc", "", Some((b'a', Mistake::Lost)));
        check("abc", "ac", Some((b'b', Mistake::Lost)));
        check("abc", "acb", Some((b'b', Mistake::OutOfOrder)));
        check("abc", "aabc", Some((b'a', Mistake::Repeated)));
        check("abc", "abca", Some((b'c', Mistake::Repeated)));
    }
}
