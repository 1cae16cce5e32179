//! What a class and a payload say has happened.

use super::patch::read_patch;
use crate::{
    json::{RawJson, SharedJson},
    model::{
        Answer, AnswerKind, Attachment, Body, CallChange, CallFacts, CallStep, Class, Details,
        Edit, Ending, Facts, Family, Piece, Protocol, Request, Role, Scope, Status, SubagentChange,
        SubagentFacts, SubagentStep, TextChange, TextKind, WorkChange, WorkKind, WorkStep,
    },
    text::{Text, is_blank},
};

/// Reads the body. The message and role, which Lime keeps in the payload, are added to the scope.
pub(crate) fn read_body(record: &SharedJson, details: &Details, scope: &mut Scope) -> Body {
    static NO_FACTS: Facts = Facts::new();
    let reader = BodyReader {
        record,
        details,
        facts: details.payload.as_ref().unwrap_or(&NO_FACTS),
    };
    let body = reader.body(scope);
    if matches!(
        body,
        Body::Text(_) | Body::TextFailed | Body::OutputDelta(_)
    ) {
        scope.message = reader.facts.kept_text(&["messageId"]);
        scope.role = match details.class {
            Class::TurnSubmitted => Some(Role::User),
            _ => reader.facts.text(&["role"]).map(|role| Role::named(&role)),
        };
    }
    body
}

struct BodyReader<'r> {
    record: &'r SharedJson,
    details: &'r Details,
    facts: &'r Facts,
}

impl BodyReader<'_> {
    fn body(&self, scope: &Scope) -> Body {
        let work = |kind, step| self.work(kind, step, scope);
        match &self.details.class {
            Class::TurnStarted => Body::TurnStarted,
            Class::TurnCompleted => Body::TurnEnded(Ending::Completed),
            Class::TurnFailed => Body::TurnEnded(Ending::Failed),
            Class::TurnCanceled => Body::TurnEnded(Ending::Canceled),
            Class::TurnSubmitted if self.facts.text(&["text"]).is_some() => {
                self.text(TextKind::Speech)
            }
            Class::ModelDelta | Class::ModelCompleted => self.text(TextKind::Speech),
            Class::ModelFailed => Body::TextFailed,
            Class::PlanDelta | Class::PlanFinal => self.text(TextKind::Plan),
            Class::ToolStarted => self.call(CallStep::Started, None),
            Class::ToolArgs => self.call(CallStep::Arguments, self.piece()),
            Class::ToolProgress => self.call(CallStep::Progress, None),
            Class::ToolResult => self.call(CallStep::Succeeded, None),
            Class::ToolFailed => self.call(CallStep::Failed, None),
            Class::PatchStarted => work(WorkKind::Patch, WorkStep::Started),
            Class::PatchApplied | Class::PatchFailed => work(WorkKind::Patch, WorkStep::Ended),
            Class::CommandStarted => work(WorkKind::Command, WorkStep::Started),
            Class::CommandOutput => work(WorkKind::Command, WorkStep::Output),
            Class::CommandExited => work(WorkKind::Command, WorkStep::Ended),
            Class::TestStarted => work(WorkKind::Test, WorkStep::Started),
            Class::TestCompleted => work(WorkKind::Test, WorkStep::Ended),
            Class::ActionRequired => self.request(),
            Class::ActionResolved => self.answer(AnswerKind::Resolved),
            Class::ActionCanceled | Class::ActionCancelled | Class::ActionExpired => {
                self.answer(AnswerKind::Withdrawn)
            }
            Class::SubagentStarted => self.subagent(SubagentStep::Started),
            Class::SubagentWaiting => self.subagent(SubagentStep::Suspended),
            Class::SubagentCompleted => self.subagent(SubagentStep::Completed),
            Class::SubagentFailed => self.subagent(SubagentStep::Failed),
            Class::ArtifactChanged => Body::Artifact(Box::new(Attachment::read(self.facts))),
            Class::EvidenceChanged => Body::Evidence(Box::new(Attachment::read(self.facts))),
            Class::StateDelta => read_patch(self.record),
            Class::SnapshotUpdated | Class::StreamRepaired => Body::Repair,
            class => self.other(class),
        }
    }

    /// A class that the contract leaves to the runtime is told by its family and its last word.
    fn other(&self, class: &Class) -> Body {
        match class.family() {
            Family::Reasoning => self.text(TextKind::Reasoning),
            _ if class.last_word() != "delta" => Body::Note,
            Family::Tool if matches!(class.name(), "tool.args.delta" | "tool.input.delta") => {
                self.call(CallStep::Arguments, self.piece())
            }
            _ => self.piece().map_or(Body::Note, Body::OutputDelta),
        }
    }

    fn text(&self, kind: TextKind) -> Body {
        let is_delta = self.details.class.last_word() == "delta";
        let mut change = TextChange {
            kind,
            edit: if is_delta {
                Edit::Append
            } else {
                Edit::Replace
            },
            piece: self.piece(),
            is_final: match kind {
                TextKind::Reasoning => self.details.status == Status::Completed,
                TextKind::Speech | TextKind::Plan => !is_delta,
            },
        };
        if change.filled_piece().is_none()
            && let Some(lines) = self.facts.json("plan").and_then(plan_lines)
        {
            change.edit = Edit::Replace;
            change.piece = Some(lines.as_str().into());
        }
        Body::Text(change)
    }

    /// The text in the payload, or else the detail. Never the title.
    fn piece(&self) -> Option<Piece> {
        if let Some(key) = self.facts.key_of_text(self.details.class.family()) {
            return self.facts.get(key)?.to_piece();
        }
        let detail = self.details.detail.as_deref()?;
        match self.details.protocol {
            Protocol::Lime => Piece::read(self.record, self.record.json().member("detail")?),
            _ => Some(detail.into()),
        }
    }

    fn call(&self, step: CallStep, delta: Option<Piece>) -> Body {
        let facts = CallFacts::read(self.facts);
        Body::Call(Box::new(CallChange { step, facts, delta }))
    }

    fn work(&self, kind: WorkKind, step: WorkStep, scope: &Scope) -> Body {
        let id = kind.id_in(self.facts, scope).map(Text::from);
        Body::Work(Box::new(WorkChange { kind, step, id }))
    }

    fn request(&self) -> Body {
        let controls = self.facts.json("controls").unwrap_or(RawJson::EMPTY_OBJECT);
        let controls = controls.items().filter_map(RawJson::as_str);
        Body::Request(Box::new(Request {
            kind: self.facts.kept_text(&["actionKind"]),
            controls: controls
                .filter(|it| !is_blank(it))
                .map(Text::from)
                .collect(),
        }))
    }

    fn answer(&self, kind: AnswerKind) -> Body {
        Body::Answer(Box::new(Answer {
            kind,
            decision: self.facts.kept_text(&["decision"]),
            request_event: self.facts.kept_text(&["resolvedFromEventId"]),
        }))
    }

    fn subagent(&self, step: SubagentStep) -> Body {
        let facts = SubagentFacts::read(self.facts);
        Body::Subagent(Box::new(SubagentChange { step, facts }))
    }
}

/// A list of steps as Markdown, one line for each.
fn plan_lines(plan: RawJson) -> Option<String> {
    let mut lines = Vec::new();
    for item in plan.items() {
        let named = item.first_filled(&["step", "title", "text", "content"]);
        let Some(step) = named.or(item.as_str()) else {
            continue;
        };
        lines.push(match item.first_filled(&["status"]) {
            Some(status) => format!("- [{status}] {step}"),
            None => format!("- {step}"),
        });
    }
    (!lines.is_empty()).then(|| lines.join("\n"))
}

#[cfg(test)]
mod tests {
    use crate::{model::Piece, tests::conversation_of};

    #[track_caller]
    fn check_text(event: &str, expected: Option<&str>) {
        let conversation = conversation_of(&[event]);
        assert_eq!(conversation.events[0].piece().map(Piece::as_str), expected);
    }

    #[test]
    fn text_comes_from_the_payload_or_the_detail_and_never_from_the_title() {
        check_text(
            r#"model.delta "detail": "b", "payload": {"text": 1, "delta": "a"}"#,
            Some("a"),
        );
        check_text(
            r#"model.delta "detail": "b", "payload": {"summary": "a"}"#,
            Some("b"),
        );
        check_text(
            r#"reasoning.summary "payload": {"summary": "a"}"#,
            Some("a"),
        );
        check_text(r#"model.delta "title": "a""#, None);
        check_text(r#"model.requested "detail": "a""#, None);
        check_text(
            r#"plan.final "payload": {"plan": ["a", {"step": "b", "status": "done"}, 3]}"#,
            Some("- a\n- [done] b"),
        );
    }
}
