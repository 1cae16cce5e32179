//! Holds a whole conversation: the setup, one real turn, then a read and an export.

use serde_json::{Map, Value, json};

use super::{
    connection::{Connection, Failure, Support},
    turn::LiveTurn,
};
use crate::protocol::script::Decision;
use crate::{
    contract::{Dialect, EXPORT_METHOD},
    finding::{Finding, Rule},
};

/// Our side of the conversation.
pub(crate) struct Script {
    pub prompt: String,
    /// Whether to approve the commands and file changes that the turn asks about.
    pub decision: Decision,
    /// Requests to send first: method and params.
    pub setup: Vec<(String, Value)>,
    /// Added to the request that starts the thread or session.
    pub start_params: Map<String, Value>,
    /// Added to the request that starts the turn.
    pub turn_params: Map<String, Value>,
}

/// A thread or session that has been started, and how to address it.
struct Started {
    session_id: String,
    turn_params: Value,
    read_params: Value,
}

/// Whatever happens, the connection's transcript holds what was said.
pub(crate) fn record(
    connection: &mut Connection,
    script: &Script,
    progress: &dyn Fn(&str),
) -> Result<(), Failure> {
    connection.shake_hands()?;
    let dialect = find_dialect(connection)?;
    progress(&format!("connected; the server speaks {}", dialect.name()));

    let mut setup_results = Vec::new();
    for (method, params) in &script.setup {
        let params = fill_in(params, &setup_results);
        setup_results.push(connection.demand(method, &params)?);
    }

    let start_params = fill_in_members(&script.start_params, &setup_results);
    let started = match dialect {
        Dialect::V1 => start_session(connection, start_params, &script.prompt)?,
        Dialect::V2 => start_thread(connection, start_params, &script.prompt)?,
    };

    let turn_params = fill_in_members(&script.turn_params, &setup_results);
    let turn_params = merge(started.turn_params, turn_params);
    let request = connection.request(dialect.turn_method(), &turn_params);
    let thread_id = turn_params["threadId"].as_str();
    LiveTurn::new(connection, dialect, thread_id, script.decision, progress).follow(request)?;

    let export_params = json!({"sessionId": started.session_id});
    for (method, params) in [
        (dialect.read_method(), started.read_params),
        (EXPORT_METHOD, export_params),
    ] {
        match connection.call(method, &params)? {
            Ok(_) => progress(&format!("{method}: answered")),
            Err(_) => progress(&format!("{method}: refused")),
        }
    }
    Ok(())
}

/// Asks for the read methods first. A server that lacks them may still run turns.
fn find_dialect(connection: &mut Connection) -> Result<Dialect, Failure> {
    let before = connection.transcript.len();
    let mut unclear = None;
    for method_of in [Dialect::read_method, Dialect::turn_method] {
        for dialect in Dialect::ALL {
            let method = method_of(dialect);
            match connection.support_for(method)? {
                Support::Offered => {
                    // These questions are not part of the conversation.
                    connection.transcript.truncate(before);
                    return Ok(dialect);
                }
                Support::Refused(_) => {}
                Support::Unclear(error) => unclear = Some(format!("`{method}` gave {error}")),
            }
        }
    }
    if let Some(why) = unclear {
        let message = format!("cannot tell which dialect the server speaks: {why}");
        return Err(connection.failure(Rule::RequestRefused, &message));
    }
    Err(Box::new(Finding::error(
        Rule::EventsUnavailable,
        "the server has neither `turn/start` nor `agentSession/turn/start`",
    )))
}

fn start_session(
    connection: &mut Connection,
    more_params: Map<String, Value>,
    prompt: &str,
) -> Result<Started, Failure> {
    let params = merge(json!({"appId": "auic"}), more_params);
    let result = connection.demand("agentSession/start", &params)?;
    let Some(session_id) = result["session"]["sessionId"].as_str() else {
        let message = "the result of `agentSession/start` needs a string `session.sessionId`";
        return Err(connection.failure(Rule::InvalidServerMessage, message));
    };
    Ok(Started {
        turn_params: json!({
            "sessionId": session_id,
            "input": {"text": prompt},
            "runtimeOptions": {"stream": true},
        }),
        read_params: json!({"sessionId": session_id}),
        session_id: session_id.into(),
    })
}

fn start_thread(
    connection: &mut Connection,
    more_params: Map<String, Value>,
    prompt: &str,
) -> Result<Started, Failure> {
    let params = merge(json!({"cwd": std::env::current_dir().ok()}), more_params);
    let result = connection.demand("thread/start", &params)?;
    let thread = &result["thread"];
    let Some(thread_id) = thread["id"].as_str() else {
        let message = "the result of `thread/start` needs a string `thread.id`";
        return Err(connection.failure(Rule::InvalidServerMessage, message));
    };
    Ok(Started {
        // An export is addressed by the session, which need not be the thread.
        session_id: thread["sessionId"].as_str().unwrap_or(thread_id).into(),
        turn_params: json!({"threadId": thread_id, "input": [{"type": "text", "text": prompt}]}),
        read_params: json!({"threadId": thread_id, "includeTurns": true}),
    })
}

/// The user's members win over ours.
fn merge(mut ours: Value, users: Map<String, Value>) -> Value {
    for (key, value) in users {
        ours[key] = value;
    }
    ours
}

/// A string such as `${1.provider.id}` stands for that part of the first setup request's result.
fn fill_in(value: &Value, results: &[Value]) -> Value {
    match value {
        Value::String(text) => look_up(text, results).unwrap_or(value).clone(),
        Value::Array(items) => items.iter().map(|item| fill_in(item, results)).collect(),
        Value::Object(members) => fill_in_members(members, results).into(),
        _ => value.clone(),
    }
}

fn fill_in_members(members: &Map<String, Value>, results: &[Value]) -> Map<String, Value> {
    members
        .iter()
        .map(|(key, value)| (key.clone(), fill_in(value, results)))
        .collect()
}

/// `None` if the text is no placeholder, or stands for nothing.
fn look_up<'r>(text: &str, results: &'r [Value]) -> Option<&'r Value> {
    let placeholder = text.strip_prefix("${")?.strip_suffix('}')?;
    let (number, path) = placeholder.split_once('.')?;
    let index = number.parse::<usize>().ok()?.checked_sub(1)?;
    let pointer = format!("/{}", path.replace('.', "/"));
    results.get(index)?.pointer(&pointer)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(params: &Value, expected: &Value) {
        let results = [
            json!({"provider": {"id": 7}}),
            json!({"models": ["a", "b"]}),
        ];
        assert_eq!(&fill_in(params, &results), expected);
    }

    #[test]
    fn a_placeholder_is_filled_in_at_any_depth() {
        check(&json!("${1.provider.id}"), &json!(7));
        check(&json!({"a": ["${2.models.1}"]}), &json!({"a": ["b"]}));
    }

    #[test]
    fn what_stands_for_nothing_stays_as_it_is() {
        for text in [
            "${0.provider}",
            "${3.models}",
            "${1.model}",
            "${1}",
            "is ${1.provider}",
        ] {
            check(&json!(text), &json!(text));
        }
    }
}
