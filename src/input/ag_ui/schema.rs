//! The fields of each event type.

use std::sync::LazyLock;

use foldhash::HashMap;

use crate::{
    finding::{Finding, Rule},
    input::{
        shape::{Fields, ShapeChecker},
        translate::Translator,
    },
    json::{Json, Operation, SharedJson},
    text::{did_you_mean, quote},
};

const ROLE: &str = "role?:assistant|user|system|developer";

const EVENTS: [(&str, &str); 36] = [
    (
        "RUN_STARTED",
        "threadId runId protocolVersion? parentRunId~ input~:object",
    ),
    (
        "RUN_FINISHED",
        "threadId runId outcome~:object result~:any usage?:list",
    ),
    ("RUN_ERROR", "message code? usage~:list"),
    ("STEP_STARTED", "stepName"),
    ("STEP_FINISHED", "stepName"),
    ("TEXT_MESSAGE_START", "messageId name?"),
    ("TEXT_MESSAGE_CONTENT", "messageId delta"),
    ("TEXT_MESSAGE_END", "messageId"),
    ("TEXT_MESSAGE_CHUNK", "messageId? name? delta?"),
    (
        "TOOL_CALL_START",
        "toolCallId toolCallName parentMessageId~",
    ),
    ("TOOL_CALL_ARGS", "toolCallId delta"),
    ("TOOL_CALL_END", "toolCallId"),
    (
        "TOOL_CALL_CHUNK",
        "toolCallId? toolCallName? parentMessageId~ delta?",
    ),
    (
        "TOOL_CALL_RESULT",
        "messageId toolCallId content:content role~:tool",
    ),
    ("STATE_SNAPSHOT", "snapshot:any"),
    ("STATE_DELTA", "delta:list"),
    ("MESSAGES_SNAPSHOT", "messages:list"),
    (
        "ACTIVITY_SNAPSHOT",
        "messageId activityType content:object replace?:boolean",
    ),
    ("ACTIVITY_DELTA", "messageId activityType patch:list"),
    ("REASONING_START", "messageId"),
    ("REASONING_END", "messageId"),
    ("REASONING_MESSAGE_START", "messageId role:reasoning"),
    ("REASONING_MESSAGE_CONTENT", "messageId delta"),
    ("REASONING_MESSAGE_END", "messageId"),
    ("REASONING_MESSAGE_CHUNK", "messageId? delta?"),
    (
        "REASONING_ENCRYPTED_VALUE",
        "subtype:tool-call|message entityId encryptedValue",
    ),
    (
        "SUBAGENT_STARTED",
        "subagentRunId name description? parentSubagentRunId? parentToolCallId? parentMessageId?",
    ),
    (
        "SUBAGENT_FINISHED",
        "subagentRunId result~:any outcome?:object",
    ),
    ("SUBAGENT_ERROR", "subagentRunId message code?"),
    ("RAW", "event:any source?"),
    ("CUSTOM", "name value:any"),
    ("THINKING_START", "title?"),
    ("THINKING_END", ""),
    ("THINKING_TEXT_MESSAGE_START", ""),
    ("THINKING_TEXT_MESSAGE_CONTENT", "delta"),
    ("THINKING_TEXT_MESSAGE_END", ""),
];

/// The objects inside events. Their unknown fields pass.
const PARTS: [(&str, &str); 13] = [
    (
        "outcome",
        "type:success|cancelled|interrupt pendingToolCallIds~:list interrupts?:list",
    ),
    (
        "subagent outcome",
        "type:success|suspended interruptIds~:list",
    ),
    (
        "interrupt",
        "id reason toolCallId? message? responseSchema?:any expiresAt?",
    ),
    (
        "message",
        "id role:developer|system|user|assistant|tool|activity|reasoning",
    ),
    ("developer", "content"),
    ("system", "content"),
    ("reasoning", "content"),
    ("user", "content:content"),
    ("assistant", "content? toolCalls?:list"),
    ("tool", "content:content toolCallId error?"),
    ("activity", "activityType content:object"),
    ("tool call", "id type:function function:object"),
    ("function", "name arguments"),
];

static FIELDS: LazyLock<HashMap<&str, Fields>> = LazyLock::new(|| {
    let events = EVENTS.iter().map(|&(name, own)| {
        let has_role = matches!(name, "TEXT_MESSAGE_START" | "TEXT_MESSAGE_CHUNK");
        let is_by_an_agent = !name.starts_with("RUN_")
            && !name.starts_with("SUBAGENT_")
            && name != "MESSAGES_SNAPSHOT";
        let shared = "type timestamp?:integer rawEvent~:any metadata?:object";
        (
            name,
            Fields::of(&[
                own,
                shared,
                if has_role { ROLE } else { "" },
                if is_by_an_agent { "subagentRunId~" } else { "" },
            ]),
        )
    });
    events
        .chain(
            PARTS
                .iter()
                .map(|&(name, fields)| (name, Fields::of(&[fields]))),
        )
        .collect()
});

pub(crate) fn is_event_type(name: &str) -> bool {
    EVENTS.iter().any(|(known, _)| *known == name)
}

pub(super) enum Verdict {
    Sound,
    /// The client drops it.
    Unknown,
    Broken,
}

pub(super) struct Schema {
    pub events: ShapeChecker,
    parts: ShapeChecker,
}

impl Schema {
    pub(super) fn new() -> Self {
        let rule = Rule::AguiInvalidEvent;
        Self {
            events: ShapeChecker::new(rule, Some(Rule::AguiUnknownField)),
            parts: ShapeChecker::new(rule, None),
        }
    }

    pub(super) fn check(&mut self, name: &str, event: Json, out: &mut Translator) -> Verdict {
        if event.string("type").is_none() {
            self.events.refuse(
                "an AG-UI event must be an object with a string `type`".into(),
                event,
                out,
            );
            return Verdict::Broken;
        }
        let Some(fields) = FIELDS
            .get(name)
            .filter(|_| name.starts_with(char::is_uppercase))
        else {
            let finding = Finding::warning(
                Rule::AguiUnknownEvent,
                format!("AG-UI has no event {}, so the client drops it", quote(name)),
            );
            self.events.once(
                finding.help(did_you_mean(name, EVENTS.map(|(known, _)| known))),
                out,
            );
            return Verdict::Unknown;
        };
        if name.starts_with("THINKING_") {
            self.events.once(
                Finding::warning(
                    Rule::AguiRetiredEvent,
                    "the `THINKING_*` events are retired, and read as `REASONING_*`",
                ),
                out,
            );
        }
        let is_sound = self.events.check(event, fields, &out.word(), out)
            && self.check_inside(name, event, out);
        if is_sound {
            Verdict::Sound
        } else {
            Verdict::Broken
        }
    }

    fn check_inside(&mut self, name: &str, event: Json, out: &mut Translator) -> bool {
        match (name, event.get("outcome")) {
            ("RUN_FINISHED", Some(outcome)) => {
                let lacks_interrupts = outcome
                    .string("type")
                    .is_some_and(|kind| kind == "interrupt")
                    && outcome.list("interrupts").next().is_none();
                self.part("outcome", outcome, out)
                    && outcome
                        .list("interrupts")
                        .all(|interrupt| self.part("interrupt", interrupt, out))
                    && (!lacks_interrupts
                        || self.parts.refuse(
                            "an `interrupt` outcome needs at least one of `interrupts`".into(),
                            outcome,
                            out,
                        ))
            }
            ("SUBAGENT_FINISHED", Some(outcome)) => self.part("subagent outcome", outcome, out),
            ("MESSAGES_SNAPSHOT", _) => event
                .list("messages")
                .all(|message| self.message(message, out)),
            ("STATE_DELTA" | "ACTIVITY_DELTA", _) => event
                .list("delta")
                .chain(event.list("patch"))
                .all(|operation| self.operation(operation, out)),
            _ => true,
        }
    }

    fn message(&mut self, message: Json, out: &mut Translator) -> bool {
        self.part("message", message, out)
            && self.part(&message.string("role").unwrap_or_default(), message, out)
            && message.list("toolCalls").all(|call| {
                self.part("tool call", call, out)
                    && call
                        .get("function")
                        .is_some_and(|it| self.part("function", it, out))
            })
    }

    fn part(&mut self, name: &str, json: Json, out: &mut Translator) -> bool {
        FIELDS.get(name).is_none_or(|fields| {
            self.parts
                .check(json, fields, &format!("the {name} in {}", out.word()), out)
        })
    }

    fn operation(&mut self, operation: Json, out: &mut Translator) -> bool {
        if let Some(op) = operation
            .string("op")
            .filter(|op| !Operation::NAMES.contains(&&**op))
        {
            let finding = Finding::warning(
                Rule::AguiUnknownField,
                format!(
                    "JSON Patch has no operation {}, so the client drops it",
                    quote(&op)
                ),
            );
            self.events
                .once(finding.at(out.span_of(operation), "dropped"), out);
            return true;
        }
        Operation::read(&SharedJson::standing_for(operation, out.span_of(operation))).map_or_else(
            |problem| {
                self.parts.refuse(
                    format!("an operation in {} {problem}", out.word()),
                    operation,
                    out,
                )
            },
            |_| true,
        )
    }
}
