//! Plays a recording to the target's runtime client, and checks what comes out of it.

use serde::Deserialize;
use serde_json::json;

use super::adapter::Adapter;
use crate::{
    finding::{Finding, Rule},
    fixture::{Exchange, Notification, ServerFacts},
    json::{Difference, Json, Value},
    text::count,
    view::Fault,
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

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Played {
    dialect: String,
    heard: Vec<serde_json::Value>,
    errors: Vec<String>,
    /// For each exchange, `{result}` or `{error}`.
    answers: Vec<serde_json::Value>,
    invents_evidence: bool,
}

pub(super) fn check(adapter: &mut Adapter, server: &ServerFacts) -> Result<Vec<Finding>, Fault> {
    let Some(Notification { span: start, .. }) = server
        .notifications
        .first()
        .filter(|_| adapter.can("client"))
    else {
        return Ok(Vec::new());
    };
    let dialect = server.dialect.name();
    let notifications: Vec<_> = server
        .notifications
        .iter()
        .map(|it| it.message.json().text())
        .collect();
    let exchange = |it: &Exchange| {
        format!(
            r#"{{"method":{},"params":{},"result":{}}}"#,
            json!(it.method.as_str()),
            it.params.json().text(),
            it.result.json().text()
        )
    };
    let exchanges: Vec<_> = server.exchanges.iter().map(exchange).collect();
    let fields = format!(
        r#","dialect":"{dialect}","notifications":[{}],"exchanges":[{}]"#,
        notifications.join(","),
        exchanges.join(",")
    );
    let played: Played = adapter.ask("client", &fields, Rule::ClientFailed)?;
    if played.dialect != dialect {
        let message = format!(
            "the runtime client speaks {}, so this {dialect} recording was not played to it",
            played.dialect
        );
        return Ok(vec![
            Finding::warning(Rule::ClientOfOtherDialect, message)
                .at(*start, format!("a {dialect} notification")),
        ]);
    }
    let invented = played.invents_evidence.then(|| {
        Finding::error(
            Rule::ClientWrongResult,
            "over a gateway that has no evidence, `exportEvidence` gives a result instead of failing",
        )
        .about("gateway", "")
    });
    let answers = server
        .exchanges
        .iter()
        .enumerate()
        .filter_map(|(index, exchange)| wrong_answer(exchange, played.answers.get(index)));
    Ok(wrong_delivery(server, &played)
        .into_iter()
        .chain(answers)
        .chain(invented)
        .collect())
}

/// The first place at which what the listener heard parts from what the server sent.
fn wrong_delivery(server: &ServerFacts, played: &Played) -> Option<Finding> {
    let method = |json: Json| json.string("method").unwrap_or_default().into_owned();
    let is_due = |name: &str| {
        if server.dialect == crate::contract::Dialect::V2 {
            LIFECYCLE.contains(&name)
        } else {
            name == "agentSession/event"
        }
    };
    let sent: Vec<_> = server
        .notifications
        .iter()
        .map(|it| (it.message.json(), it.span))
        .filter(|(json, _)| is_due(&method(*json)))
        .collect();
    let heard: Vec<_> = played
        .heard
        .iter()
        .filter(|heard| is_due(heard["method"].as_str().unwrap_or_default()))
        .collect();
    let is_same = |json: Json, heard: &serde_json::Value| {
        heard["method"] == method(json)
            && json
                .get("params")
                .is_some_and(|params| Value::from(params).equals(&(&heard["params"]).into()))
    };
    let index = (0..sent.len().max(heard.len())).find(|&index| {
        !sent
            .get(index)
            .zip(heard.get(index))
            .is_some_and(|(sent, heard)| is_same(sent.0, heard))
    })?;
    let repeated = index.checked_sub(1).filter(|&before| {
        heard
            .get(index)
            .is_some_and(|heard| is_same(sent[before].0, heard))
    });
    let (json, span) = sent.get(repeated.unwrap_or(index)).or(sent.last())?;
    let problem = match () {
        () if repeated.is_some() || index >= sent.len() => {
            "reaches the client's listener more than once"
        }
        () if heard[index.min(heard.len())..]
            .iter()
            .any(|heard| is_same(*json, heard)) =>
        {
            "reaches the client's listener out of order"
        }
        () => "never reaches the client's listener",
    };
    let tally = format!(
        "The server sent {}, and the listener heard {}.",
        count(sent.len(), "lifecycle notification"),
        heard.len()
    );
    let mut finding = Finding::error(
        Rule::ClientLostEvent,
        format!("`{}` {problem}", method(*json)),
    )
    .at(*span, "sent here")
    .note(tally);
    finding.notes.extend(
        played
            .errors
            .first()
            .map(|error| format!("The client threw: {error}")),
    );
    Some(finding.about(
        method(*json),
        format!("{problem}; {} of {}", heard.len(), sent.len()),
    ))
}

fn wrong_answer(exchange: &Exchange, answer: Option<&serde_json::Value>) -> Option<Finding> {
    let name = if exchange.method == "evidence/export" {
        "exportEvidence"
    } else {
        "readThread"
    };
    let problem = match answer.and_then(|answer| answer["error"].as_str()) {
        Some(error) => format!("fails: {error}"),
        None => {
            let given = answer
                .and_then(|answer| answer.get("result"))
                .map(Value::from);
            let Difference {
                path,
                expected,
                found,
            } = Difference::of_parts(Some(&exchange.result.value()), given.as_ref())?;
            format!("gives `result{path}` as {found}, but the server sent {expected}")
        }
    };
    Some(
        Finding::error(
            Rule::ClientWrongResult,
            format!("the client's `{name}` {problem}"),
        )
        .at(exchange.span, "the server's answer")
        .about(name, problem),
    )
}
