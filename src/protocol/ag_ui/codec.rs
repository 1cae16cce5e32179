//! AG-UI as one of auic's protocols.

use serde_json::{Value, json};

use super::{client, decode::decode, encode::encode, parents, rewrite};
use crate::{
    json::RawJson,
    model::Protocol,
    protocol::{
        InputFormat,
        chat::{
            AgentRequest, Answer, AnswerTo, ChatCodec, Confidence, IdRewriter, StartedIds, items,
            tool_names,
        },
        codec::Codec,
        framing::Document,
        script::{Decision, Encoded, Script},
        translator::Translator,
    },
};

#[derive(Debug)]
pub(crate) struct AgUi;

impl Codec for AgUi {
    fn protocol(&self) -> Protocol {
        Protocol::AgUi
    }

    fn detect(&self, record: RawJson) -> bool {
        rewrite::event_type(record).is_some()
    }

    fn decode(&self, documents: &[Document], _: Option<InputFormat>, out: &mut Translator) {
        decode(documents, out);
    }

    fn chat(&self) -> Option<&'static dyn ChatCodec> {
        Some(&Self)
    }
}

impl ChatCodec for AgUi {
    fn protocol(&self) -> Protocol {
        Protocol::AgUi
    }

    fn title(&self) -> &'static str {
        "AG-UI"
    }

    fn first_request(&self, conversation: &str, message: &str, prompt: &str) -> Value {
        client::first_request(conversation, message, prompt)
    }

    fn next_request(
        &self,
        previous: &Value,
        response: &[Value],
        decision: Decision,
    ) -> Option<Value> {
        client::next_request(previous, response, decision)
    }

    fn read_request(&self, body: &Value) -> Option<AgentRequest> {
        let is_run = body["threadId"].is_string()
            && body["runId"].is_string()
            && body["messages"].is_array();
        is_run.then(|| AgentRequest::new(&Self, Confidence::Sure, answers_in(body), body))
    }

    fn headers(&self) -> &'static [(&'static str, &'static str)] {
        &[
            ("content-type", "text/event-stream"),
            ("cache-control", "no-cache"),
        ]
    }

    fn empty_response(&self, request: &AgentRequest) -> Vec<Value> {
        let (thread, run) = (&request.body["threadId"], &request.body["runId"]);
        let event = |name| json!({"type": name, "threadId": thread, "runId": run});
        vec![event("RUN_STARTED"), event("RUN_FINISHED")]
    }

    fn arrange_for_page(&self, script: &mut Script) {
        parents::add(script);
    }

    fn encode(&self, script: &Script) -> Encoded {
        encode(script)
    }

    fn note_ids(&self, event: RawJson, response: usize, ids: &mut StartedIds) {
        rewrite::note_ids(event, response, ids);
    }

    fn rewrite(&self, event: RawJson, ids: &IdRewriter) -> Option<String> {
        rewrite::event(event, ids)
    }
}

/// The entries of `resume`, or else the last messages, if they end calls of the page's own tools.
fn answers_in(body: &Value) -> Vec<Answer> {
    let mut answers = Vec::new();
    for entry in items(&body["resume"]) {
        let mut answer = Answer::new(AnswerTo::approval(&entry["interruptId"]), &entry["payload"]);
        if entry["status"] == "cancelled" {
            answer.decision = Some(Decision::Reject);
        }
        answers.push(answer);
    }
    if !answers.is_empty() {
        return answers;
    }
    let (messages, tools) = (items(&body["messages"]), tool_names(body));
    let calls = messages.iter().flat_map(|it| items(&it["toolCalls"]));
    let own_calls: foldhash::HashSet<_> = calls
        .filter(|call| tools.iter().any(|tool| call["function"]["name"] == **tool))
        .map(|call| &call["id"])
        .collect();
    let results = messages.rsplit(|it| it["role"] != "tool").next();
    for result in results.unwrap_or_default() {
        let call = &result["toolCallId"];
        if own_calls.contains(call) {
            answers.push(Answer::new(AnswerTo::call(call), &result["content"]));
        }
    }
    answers
}
