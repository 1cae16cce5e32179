//! The parts of the assistant's message, and the rules that the client holds chunks to.

use std::borrow::Cow;

use foldhash::{HashMap, HashSet};

use crate::{
    finding::{Finding, Rule},
    input::{
        translate::{Draft, Translator, filled},
        turns::{Turns, shared_state_operation, shared_state_patch},
    },
    json::{Json, pointer_text},
    text::quote,
};

/// The id that we gave it, and its turn.
type OpenPart = (String, Option<String>);

#[derive(Default)]
pub(super) struct Message<'a> {
    pub turns: Turns,
    /// A chunk could not be read, so anything may have been opened.
    pub is_lost: bool,
    /// The open text and reasoning parts, by family and id.
    open: HashMap<(&'static str, Cow<'a, str>), OpenPart>,
    calls: HashMap<Cow<'a, str>, Call>,
    /// The calls whose input is streaming.
    open_inputs: HashSet<Cow<'a, str>>,
    step: usize,
    response: usize,
    /// The ids that a finding has been made about.
    excused: HashSet<Cow<'a, str>>,
    /// How often each id has been used in the conversation, so that each use can get its own.
    uses: HashMap<(&'static str, Cow<'a, str>), usize>,
    /// How many data parts there are of each name, and where those with an id stand.
    data_counts: HashMap<String, usize>,
    data_places: HashMap<(String, Cow<'a, str>), usize>,
}

#[derive(Default)]
struct Call {
    id: String,
    step: usize,
    response: usize,
    streams_input: bool,
    has_input: bool,
    has_result: bool,
    is_run_by_provider: bool,
    has_failed: bool,
}

impl<'a> Message<'a> {
    pub(super) fn begin_response(
        &mut self,
        is_same_message: bool,
        is_lost: bool,
        out: &mut Translator,
    ) {
        if !self.turns.is_open && !is_same_message {
            (self.calls, self.data_places) = Default::default();
        }
        (self.open, self.excused, self.is_lost) = (HashMap::default(), HashSet::default(), is_lost);
        self.open_inputs.clear();
        self.response += 1;
        self.turns.begin_response(|_| None, out);
    }

    /// A `start` in mid-response is harmless, unless it leaves parts frozen.
    /// With another message id, `readUIMessageStream` discards the parts so far.
    pub(super) fn restart(&mut self, is_other_message: bool, out: &mut Translator) {
        if !self.open.is_empty() || !std::mem::take(&mut self.open_inputs).is_empty() {
            out.report(Finding::warning(
                Rule::AisdkResponseRestarted,
                "the response starts again while a part is open, so the reader keeps a frozen copy",
            ));
            self.turns.start(out);
        }
        if is_other_message {
            (self.open, self.calls) = Default::default();
        }
    }

    /// The response was cut off, so its turn neither ends nor goes on.
    pub(super) fn abandon(&mut self) {
        self.turns.is_open = false;
    }

    pub(super) fn chunk(&mut self, name: &str, json: Json<'a>, out: &mut Translator) {
        match name.split_once('-').unwrap_or((name, "")) {
            ("text", phase) => self.text("model", phase, json, out),
            ("reasoning", phase) => self.text("reasoning", phase, json, out),
            ("tool", _) => self.tool(name, json, out),
            ("data", data) if json.get("transient").and_then(Json::as_bool) != Some(true) => {
                self.data(data, json, out)
            }
            ("start", "step") => self.step += 1,
            ("finish", "step") => self.open.clear(),
            ("error", _) => self
                .turns
                .end("failed", json.string("errorText").as_deref(), out),
            ("abort", _) => self
                .turns
                .end("canceled", json.string("reason").as_deref(), out),
            ("file", _) => {
                let id = self.fresh_id("file", "file".into());
                let draft = Draft::new("artifact.changed", "completed")
                    .title("File")
                    .refs("artifactRefs", &[id]);
                out.emit(
                    draft
                        .copy("url", json.get("url"))
                        .copy("mimeType", json.get("mediaType")),
                );
            }
            ("source", _) => {
                let draft = Draft::new("evidence.changed", "completed")
                    .title(json.first_filled(&["title", "url"]).as_deref());
                let draft = draft
                    .refs(
                        "evidenceRefs",
                        &[filled(&json.string("sourceId").unwrap_or_default())],
                    )
                    .copy("url", json.get("url"));
                out.emit(
                    draft
                        .copy("path", json.get("filename"))
                        .copy("mimeType", json.get("mediaType")),
                );
            }
            _ => {}
        }
    }

    fn text(&mut self, family: &'static str, phase: &str, json: Json<'a>, out: &mut Translator) {
        let key = (family, json.string("id").unwrap_or_default());
        if phase == "start" {
            let id = self.fresh_id(family, key.1.clone());
            self.open.insert(key.clone(), (id, out.turn.clone()));
        }
        let Some((id, turn)) = self.open.get(&key).cloned() else {
            let finding = Finding::error(
                Rule::AisdkPartNotOpen,
                format!(
                    "{} names the part {}, which is not open",
                    out.word(),
                    quote(&key.1)
                ),
            );
            return self.fault(key.1, finding, out);
        };
        let draft = match phase {
            "start" => Draft::new(format!("{family}.delta"), "running").fact("delta", ""),
            "delta" => {
                Draft::new(format!("{family}.delta"), "running").copy("delta", json.get("delta"))
            }
            _ => {
                self.open.remove(&key);
                Draft::new(format!("{family}.completed"), "completed")
            }
        };
        out.emit(draft.fact("messageId", &*id).in_turn(turn));
    }

    fn tool(&mut self, name: &str, json: Json<'a>, out: &mut Translator) {
        let given = json.string("toolCallId").unwrap_or_default();
        let may_begin = matches!(
            name,
            "tool-input-start" | "tool-input-available" | "tool-input-error"
        );
        if may_begin
            && self
                .calls
                .get(&given)
                .is_none_or(|call| call.step != self.step)
        {
            if self.calls.get(&given).is_some_and(|call| {
                call.response != self.response && call.has_input && !call.has_result
            }) {
                let message = format!(
                    "{} starts the call {} again, so the first never ends",
                    out.word(),
                    quote(&given)
                );
                out.report(Finding::warning(Rule::AisdkCallRepeated, message));
            }
            let id = self.fresh_id("call", given.clone());
            let draft = Draft::new("tool.started", "running")
                .title(json.first_filled(&["title", "toolName"]).as_deref());
            out.emit(
                draft
                    .field("toolCallId", &*id)
                    .copy("toolName", json.get("toolName")),
            );
            self.calls.insert(
                given.clone(),
                Call {
                    id,
                    step: self.step,
                    response: self.response,
                    ..Call::default()
                },
            );
        }
        let Some(call) = self
            .calls
            .get_mut(&given)
            .filter(|call| call.streams_input || name != "tool-input-delta")
        else {
            let (rule, why) = match name {
                "tool-input-delta" => (Rule::AisdkInputNotStarted, "has had no `tool-input-start`"),
                _ => (Rule::AisdkUnknownCall, "is not in the message"),
            };
            let finding = Finding::error(
                rule,
                format!(
                    "{} names the call {}, which {why}",
                    out.word(),
                    quote(&given)
                ),
            );
            return self.fault(given, finding, out);
        };
        match name {
            "tool-input-start" => drop(self.open_inputs.insert(given)),
            "tool-input-delta" => {}
            _ => drop(self.open_inputs.remove(&given)),
        }
        let is_true = |key| json.get(key).and_then(Json::as_bool) == Some(true);
        let is_result = name.starts_with("tool-output") || name == "tool-input-error";
        call.is_run_by_provider |= is_true("providerExecuted");
        if is_result {
            call.has_result = true;
            self.turns.settle(&call.id, out);
        }
        let has_failed = std::mem::replace(&mut call.has_failed, name.ends_with("-error"));
        let draft = match name {
            "tool-input-start" => return call.streams_input = true,
            "tool-input-delta" => {
                Draft::new("tool.args", "running").copy("delta", json.get("inputTextDelta"))
            }
            "tool-input-available" => {
                self.turns
                    .unanswered
                    .extend((!call.is_run_by_provider).then(|| call.id.clone()));
                call.has_input = true;
                Draft::new("tool.args", "running").preview("input", json.get("input"))
            }
            "tool-approval-request" => {
                return self.turns.ask(
                    &json.string("approvalId").unwrap_or_default(),
                    Some(&call.id),
                    Some("Approve this call?"),
                    out,
                );
            }
            "tool-output-available" if is_true("preliminary") => {
                Draft::new("tool.progress", "running").preview("output", json.get("output"))
            }
            "tool-output-available" => {
                Draft::new("tool.result", "completed").preview("output", json.get("output"))
            }
            "tool-output-denied" => Draft::new("tool.failed", "canceled").fact("error", "Denied"),
            // The SDK follows `tool-input-error` with `tool-output-error`, for one failure.
            _ if has_failed => return,
            _ => Draft::new("tool.failed", "failed").copy("error", json.get("errorText")),
        };
        out.emit(draft.field("toolCallId", &*call.id));
    }

    fn data(&mut self, name: &str, json: Json<'a>, out: &mut Translator) {
        let (list, value) = (
            pointer_text(&[name.into()]),
            json.member("data").map_or("null", Json::text),
        );
        let mut operations = Vec::from_iter(
            self.data_counts
                .is_empty()
                .then(|| shared_state_operation("add", "", "{}")),
        );
        let count = self.data_counts.entry(name.into()).or_default();
        operations.extend((*count == 0).then(|| shared_state_operation("add", &list, "[]")));
        let place = json.string("id").map_or(*count, |id| {
            *self.data_places.entry((name.into(), id)).or_insert(*count)
        });
        operations.push(shared_state_operation(
            if place == *count { "add" } else { "replace" },
            &format!("{list}/{place}"),
            value,
        ));
        *count += usize::from(place == *count);
        out.emit(shared_state_patch(&operations));
    }

    /// The id itself the first time, then `id#2` and so on.
    fn fresh_id(&mut self, family: &'static str, id: Cow<'a, str>) -> String {
        let uses = self.uses.entry((family, id.clone())).or_default();
        *uses += 1;
        if *uses == 1 && !id.trim().is_empty() {
            id.into()
        } else {
            format!("{id}#{uses}")
        }
    }

    fn fault(&mut self, id: Cow<'a, str>, finding: Finding, out: &mut Translator) {
        if self.excused.insert(id) && !self.is_lost {
            out.report(finding);
        }
    }
}
