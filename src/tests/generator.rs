//! The one generator of valid conversations. They are written as Lime events, which can say most.

use proptest::{prelude::*, sample::Index};
use serde_json::json;

use super::lime_stream;

/// A piece of work, whose events keep their order while they mix with those of others.
#[derive(Clone, Copy, Debug)]
pub(super) enum Task {
    Speech,
    /// Its final text is not what its deltas add up to.
    CorrectedSpeech,
    UserMessage,
    Reasoning,
    Call,
    FailedCall,
    ApprovedCall,
    RefusedCall,
    Question,
    Subagent,
    Evidence,
}

const STRANDS: [Task; 12] = [
    Task::Speech,
    Task::Speech,
    Task::CorrectedSpeech,
    Task::UserMessage,
    Task::Reasoning,
    Task::Call,
    Task::FailedCall,
    Task::ApprovedCall,
    Task::RefusedCall,
    Task::Question,
    Task::Subagent,
    Task::Evidence,
];

const PIECES: [&str; 10] = [
    "夜车",
    " the",
    "\n\n",
    "🚆",
    " ",
    "<b a=\"",
    "&amp;",
    "1",
    "<proposed_plan>",
    "</proposed_plan>",
];

impl Task {
    /// Its events in shorthand. `id` is its own, and `texts` are what it says, piece by piece.
    pub(super) fn events(self, id: &str, texts: &[String]) -> Vec<String> {
        let text = texts.concat();
        let message = |class, key: &str, text: &str| {
            event(class, &json!({"payload": {"messageId": id, key: text}}))
        };
        let streamed = |class, end: String| {
            let deltas = texts.iter().map(|delta| message(class, "delta", delta));
            deltas.chain([end]).collect()
        };
        match self {
            Self::Speech => streamed("model.delta", message("model.completed", "text", "")),
            Self::CorrectedSpeech => streamed(
                "model.delta",
                message("model.completed", "text", &format!("No: {text}")),
            ),
            Self::UserMessage => {
                let fields = json!({"payload": {"messageId": id, "role": "user", "text": format!("{text}?")}});
                vec![event("model.completed", &fields)]
            }
            Self::Reasoning => streamed(
                "reasoning.delta",
                message("reasoning.completed", "text", ""),
            ),
            Self::Call | Self::FailedCall | Self::ApprovedCall | Self::RefusedCall => {
                self.call(id, &text)
            }
            Self::Question => {
                let fields = json!({"actionId": format!("ask-{id}"), "detail": text, "payload": {"controls": texts}});
                vec![event("action.required", &fields), answer(id, "answer")]
            }
            Self::Subagent => {
                let fields = json!({"subagentId": id, "taskId": "task", "handoffId": id, "payload": {"summary": text}});
                let classes = [
                    "subagent.started",
                    "handoff.requested",
                    "subagent.completed",
                ];
                classes.map(|class| event(class, &fields)).into()
            }
            Self::Evidence => {
                let fields = json!({"evidenceId": id, "payload": {"path": text, "preview": text}});
                vec![event("evidence.changed", &fields)]
            }
        }
    }

    fn call(self, id: &str, text: &str) -> Vec<String> {
        let step = |class, payload: serde_json::Value| {
            event(
                class,
                &json!({"toolCallId": id, "artifactRefs": [id], "payload": payload}),
            )
        };
        let input = json!({"toolName": "mcp__rail__search", "input": {"for": text}});
        let start = step("tool.started", input);
        let result = step("tool.result", json!({"output": text}));
        let failure = step("tool.failed", json!({"error": text}));
        let request = event(
            "action.required",
            &json!({"actionId": format!("ask-{id}"), "toolCallId": id}),
        );
        match self {
            Self::FailedCall => {
                let name = json!({"toolName": format!("{id}{text}.")});
                vec![step("tool.started", name), failure]
            }
            Self::ApprovedCall => vec![start, request, answer(id, "approve"), result],
            Self::RefusedCall => vec![start, request, answer(id, "reject"), failure],
            _ => vec![start, result],
        }
    }
}

fn answer(id: &str, decision: &str) -> String {
    let fields = json!({"actionId": format!("ask-{id}"), "payload": {"decision": decision}});
    event("action.resolved", &fields)
}

fn event(class: &str, fields: &serde_json::Value) -> String {
    let object = fields.to_string();
    format!("{class} {}", &object[1..object.len() - 1])
}

/// Completes and numbers events in shorthand.
pub(crate) fn numbered(events: &[String]) -> Vec<serde_json::Value> {
    let read = |line| serde_json::from_str(line).unwrap();
    lime_stream(events).lines().map(read).collect()
}

/// What happens in one turn.
#[derive(Debug)]
struct TurnPlan {
    work: Vec<(Task, Vec<String>)>,
    /// Which strand goes next, over and over.
    picks: Vec<Index>,
    ending: &'static str,
}

fn turn_plan() -> impl Strategy<Value = TurnPlan> {
    let piece = prop::sample::select(PIECES.map(String::from).to_vec());
    let strand = (
        prop::sample::select(&STRANDS),
        prop::collection::vec(piece, 1..5),
    );
    let endings = &[
        "turn.completed",
        "turn.completed",
        "turn.failed",
        "turn.canceled",
    ];
    let parts = (
        prop::collection::vec(strand, 1..6),
        prop::collection::vec(any::<Index>(), 16),
        prop::sample::select(endings),
    );
    parts.prop_map(|(work, picks, ending)| TurnPlan {
        work,
        picks,
        ending,
    })
}

impl TurnPlan {
    fn events(&self, turn: usize) -> Vec<String> {
        let mut strands = Vec::new();
        for (number, (strand, texts)) in self.work.iter().enumerate() {
            strands.push(strand.events(&format!("id-{turn}-{number}"), texts));
        }
        let in_turn = format!(r#""turnId": "t{turn}""#);
        let mut events = vec![format!("turn.started {in_turn}")];
        for pick in self.picks.iter().cycle() {
            strands.retain(|strand| !strand.is_empty());
            if strands.is_empty() {
                break;
            }
            let next = pick.get_mut(&mut strands).remove(0);
            events.push(next.replacen(' ', &format!(" {in_turn}, "), 1));
        }
        events.push(format!("{} {in_turn}", self.ending));
        events
    }
}

/// Up to three turns, in shorthand. The last may stop anywhere.
pub(crate) fn conversation() -> impl Strategy<Value = Vec<String>> {
    let turns = prop::collection::vec(turn_plan(), 1..4);
    (turns, any::<Option<Index>>()).prop_map(|(turns, stop)| {
        let mut events = Vec::new();
        for (number, turn) in turns.iter().enumerate() {
            let mut added = turn.events(number);
            if let Some(stop) = stop
                && number + 1 == turns.len()
            {
                added.truncate(stop.index(added.len()) + 1);
            }
            events.append(&mut added);
        }
        events
    })
}
