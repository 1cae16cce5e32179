//! The items that are some kind of work: commands, file changes and tool calls.

use foldhash::HashMap;
use indexmap::IndexMap;

use super::items::Tool;
use crate::{
    finding::{Finding, Rule},
    json::{RawJson, SharedJson},
    model::{Body, CallFacts, CallStep, Class, Content, Facts, MAY_OUTLIVE_TURN, Scope, Status},
    protocol::{
        app_server::{known::Known, log::Log},
        translator::{Translator, filled},
    },
    text::{Span, Text, quote},
};

pub(super) const OUTPUT_DELTA: &str = "item/commandExecution/outputDelta";

/// What must be remembered of the work so far.
pub(super) struct Work {
    /// Codex lets a command run on after its turn. Lime's client rejects that.
    has_background_commands: bool,
    /// What each running command has printed, by its item's id.
    outputs: IndexMap<OutputKey, StreamedOutput>,
    /// The subagent, if any, that first used each item id.
    first_users: HashMap<Text, Option<Text>>,
    /// The running commands that lack `processId`, which Codex always sends, if only as null.
    doubtful: IndexMap<Text, DoubtfulCommand>,
}

/// Two agents may use the same item id.
#[derive(PartialEq, Eq, Hash)]
struct OutputKey {
    thread: Option<Text>,
    item: Text,
}

struct StreamedOutput {
    text: String,
    last_delta: Span,
}

impl StreamedOutput {
    /// A secret may lie across two deltas.
    fn queue_for_secret_scan(&self, out: &mut Translator) {
        let string = serde_json::Value::from(self.text.as_str()).to_string();
        if let Some(json) = RawJson::parse(&string) {
            out.pass_over(
                &SharedJson::standing_for(json, self.last_delta),
                OUTPUT_DELTA,
            );
        }
    }
}

struct DoubtfulCommand {
    turn: Text,
    event: Text,
    span: Span,
}

impl Work {
    pub(super) fn new(log: &Log) -> Self {
        Self {
            has_background_commands: !log.is_from_lime(),
            outputs: IndexMap::new(),
            first_users: HashMap::default(),
            doubtful: IndexMap::new(),
        }
    }

    /// An item's id serves as its call's. If another agent has used it, the thread is put before it.
    pub(super) fn call_id(&mut self, item: &str, scope: &Scope) -> Option<Text> {
        let id = filled(item)?;
        let first_user = self
            .first_users
            .entry(id.clone())
            .or_insert_with(|| scope.subagent.clone());
        if *first_user == scope.subagent {
            return Some(id);
        }
        Some(format!("{}:{id}", scope.thread.as_deref().unwrap_or_default()).into())
    }

    fn scope_of_call(&mut self, item: RawJson, mut scope: Scope) -> Scope {
        scope.call = item.string("id").and_then(|id| self.call_id(&id, &scope));
        scope
    }

    /// Takes the params of an `outputDelta`, since the completed item need not repeat the output.
    pub(super) fn add_output(&mut self, params: RawJson, span: Span) {
        let (Some(item), Some(delta)) = (params.string("itemId"), params.string("delta")) else {
            return;
        };
        let key = OutputKey {
            thread: params.string("threadId").map(Text::from),
            item: item.into(),
        };
        let output = self.outputs.entry(key).or_insert(StreamedOutput {
            text: String::new(),
            last_delta: span,
        });
        output.text.push_str(&delta);
        output.last_delta = span;
    }

    pub(super) fn command(
        &mut self,
        item: &SharedJson,
        status: Status,
        scope: Scope,
        out: &mut Translator,
    ) {
        let mut facts = Facts::new();
        facts.add_text("toolName", Some("commandExecution"));
        facts.add_json("command", item.get("command"));
        facts.add_json("input", item.get("command"));
        facts.add_json("exitCode", item.get("exitCode"));
        let key = OutputKey {
            thread: scope.thread.clone(),
            item: item.json().string("id").unwrap_or_default().into(),
        };
        let streamed = self.outputs.swap_remove(&key);
        if let Some(streamed) = &streamed {
            streamed.queue_for_secret_scan(out);
        }
        match item.get("aggregatedOutput") {
            None => facts.add_text("output", streamed.as_ref().map(|it| it.text.as_str())),
            whole => facts.add_json("output", whole),
        }
        facts.add_text("status", Some(status.name()));
        let may_outlive_turn = status == Status::Running && self.has_background_commands;
        if may_outlive_turn {
            facts.add_text("lifetime", Some(MAY_OUTLIVE_TURN));
        }
        let mut details = out.details(match status {
            Status::Running => Class::CommandStarted,
            _ => Class::CommandExited,
        });
        details.set_title(item.json().string("command").as_deref());
        details.payload = Some(facts);
        let is_doubtful = may_outlive_turn && item.json().member("processId").is_none();
        let event = out.emit_described(self.scope_of_call(item.json(), scope), status, details);
        let (Some(call), Some(turn)) = (&event.scope.call, &event.scope.turn) else {
            return;
        };
        if is_doubtful {
            let command = DoubtfulCommand {
                turn: turn.clone(),
                event: event.id.clone(),
                span: event.span(),
            };
            self.doubtful.insert(call.clone(), command);
        } else {
            self.doubtful.swap_remove(call);
        }
    }

    /// Sees to the commands that never ended. It warns of those that show no sign of running on.
    pub(super) fn finish(self, known: &Known, out: &mut Translator) {
        for output in self.outputs.values() {
            output.queue_for_secret_scan(out);
        }
        for (id, command) in self.doubtful {
            if known.ended_turns.contains(&command.turn) {
                let message = format!(
                    "the command {} is still open after its turn, and never ends",
                    quote(&id)
                );
                let finding = Finding::warning(Rule::CommandUnclosedAtTurnEnd, message)
                    .of_event(&command.event)
                    .at(command.span, "opened here, with no `processId`");
                out.findings.push(finding);
            }
        }
    }

    pub(super) fn file_change(
        &mut self,
        item: &SharedJson,
        status: Status,
        scope: Scope,
        out: &mut Translator,
    ) {
        let path = item
            .list("changes")
            .next()
            .and_then(|change| change.get("path"));
        let mut details = out.details(match status {
            Status::Running => Class::PatchStarted,
            Status::Completed => Class::PatchApplied,
            _ => Class::PatchFailed,
        });
        details.set_title(
            path.as_ref()
                .and_then(|path| path.json().as_str())
                .as_deref(),
        );
        let mut facts = Facts::new();
        facts.add_text("toolName", Some("fileChange"));
        facts.add_json("path", path);
        facts.add_json("changes", item.get("changes"));
        if details.class == Class::PatchFailed {
            let given = item.json().string("status");
            facts.add_text(
                "failureCategory",
                Some(given.as_deref().unwrap_or(status.name())),
            );
        }
        details.payload = Some(facts);
        out.emit_described(self.scope_of_call(item.json(), scope), status, details);
    }

    pub(super) fn tool_call(
        &mut self,
        item: &SharedJson,
        tool: Tool,
        status: Status,
        scope: Scope,
        out: &mut Translator,
    ) {
        let json = item.json();
        let own_name = json
            .first_filled(&["tool", "name", "type"])
            .unwrap_or_default();
        let name = match json.string("server") {
            Some(server) => format!("mcp__{server}__{own_name}"),
            None => own_name.into(),
        };
        let content = |paths: &[&str]| {
            let mut given = paths.iter().filter_map(|path| item.get(path));
            given
                .find(|value| value.json().text() != r#""""#)
                .map(Content::of)
        };
        let (input, output): (&[&str], &[&str]) = match tool {
            Tool::Mcp => (&["arguments"], &["result"]),
            Tool::Dynamic => (&["arguments"], &["contentItems"]),
            Tool::FunctionOutput => (&[], &["output"]),
            Tool::WebSearch => (&["query", "action"], &["results"]),
            Tool::ImageGeneration => (&["revisedPrompt"], &["savedPath", "result"]),
            Tool::Sleep => (&["durationMs"], &[]),
        };
        let (step, error) = match status {
            Status::Running => (CallStep::Started, None),
            Status::Completed => (CallStep::Succeeded, content(&["error.message"])),
            // A tool of the client's has only its content in which to say what went wrong.
            _ => (
                CallStep::Failed,
                content(&["error.message", "error", "failure", "contentItems"]),
            ),
        };
        let facts = CallFacts {
            name: Some(name.as_str().into()),
            parent_message: None,
            input: content(input),
            output: content(output),
            error,
        };
        let event = out.emit_in(
            self.scope_of_call(json, scope).into(),
            Body::call(step, facts),
        );
        event.set_status(status);
        event.set_title(Some(&name));
    }
}
