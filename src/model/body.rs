//! What an event says has happened.

use std::borrow::Cow;

use super::{
    Attachment, CallFacts, Class, Ending, Facts, Family, Piece, Scope, Status, SubagentFacts,
};
use crate::{
    json::{Operation, SharedJson},
    text::{Span, Text, is_blank},
};

/// The path in the state at which the shared state of AG-UI and the AI SDK is kept.
pub(crate) const SHARED_STATE: [&str; 2] = ["ephemeralUi", "shared"];

/// What has happened. Which turn, message or call it happened to is in the event's scope.
#[derive(Clone, Debug)]
pub(crate) enum Body {
    TurnStarted,
    /// The agent has stopped until the browser runs a tool, or until a person answers.
    TurnWaiting,
    /// A new response goes on with a turn that waited.
    TurnContinued,
    TurnEnded(Ending),
    /// A round of the model's work, with its name if it has one.
    StepStarted(Option<Text>),
    StepFinished(Option<Text>),
    Text(TextChange),
    /// The model broke off in the middle of a text.
    TextFailed,
    /// The message that the scope names is no longer shown. Its id is free for a new one.
    TextTakenBack(TextKind),
    Call(Box<CallChange>),
    /// The call with this id is no longer shown, nor is its result. The id is free for a new one.
    CallTakenBack(Text),
    Work(Box<WorkChange>),
    /// A piece of a text that is no message, such as a command's output.
    OutputDelta(Piece),
    Request(Box<Request>),
    Answer(Box<Answer>),
    Subagent(Box<SubagentChange>),
    Artifact(Box<Attachment>),
    Evidence(Box<Attachment>),
    StatePatch(Box<StatePatch>),
    MalformedPatch(Box<MalformedPatch>),
    /// The events that were missed before this one can be had from a snapshot.
    Repair,
    Custom(Box<Custom>),
    /// Nothing that the model has a form for. The event still has its place in the timeline.
    Note,
}

/// A change to the text of a message.
#[derive(Clone, Debug)]
pub(crate) struct TextChange {
    pub kind: TextKind,
    pub edit: Edit,
    /// A replacement that is absent or empty keeps the text as it is.
    pub piece: Option<Piece>,
    /// Whether the message is complete after it.
    pub is_final: bool,
}

/// What sort of message a text is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum TextKind {
    /// What the assistant, or the user, says.
    Speech,
    Plan,
    Reasoning,
}

/// What a piece does to the text so far.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Edit {
    Append,
    Replace,
    /// The text becomes empty. There is no piece.
    Clear,
}

/// Progress of a tool call.
#[derive(Clone, Debug)]
pub(crate) struct CallChange {
    pub step: CallStep,
    pub facts: CallFacts,
    /// A piece of the arguments.
    pub delta: Option<Piece>,
}

/// Where in its life a tool call is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum CallStep {
    Started,
    Arguments,
    Progress,
    Succeeded,
    Failed,
}

/// Progress of a patch, command or test run.
#[derive(Clone, Debug)]
pub(crate) struct WorkChange {
    pub kind: WorkKind,
    pub step: WorkStep,
    /// The id that all of its events share. A Lime event may lack it.
    pub id: Option<Text>,
}

/// The sorts of work that a coding agent does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum WorkKind {
    Patch,
    Command,
    Test,
}

/// Where in its life a piece of work is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum WorkStep {
    Started,
    Output,
    Ended,
}

/// A question for a person.
#[derive(Clone, Debug)]
pub(crate) struct Request {
    pub kind: Option<Text>,
    /// The decisions that are offered, such as `approve`.
    pub controls: Vec<Text>,
}

/// What closes a request.
#[derive(Clone, Debug)]
pub(crate) struct Answer {
    pub kind: AnswerKind,
    /// In the words of whoever gave it: `approve`, `accept`, `deny`.
    pub decision: Option<Text>,
    /// The id of the request's event, if the answer names it.
    pub request_event: Option<Text>,
}

/// Whether anyone answered.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum AnswerKind {
    Resolved,
    /// It was canceled, or it expired.
    Withdrawn,
}

/// Progress of a subagent.
#[derive(Clone, Debug)]
pub(crate) struct SubagentChange {
    pub step: SubagentStep,
    pub facts: SubagentFacts,
}

/// Where in its life a subagent is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SubagentStep {
    Started,
    Suspended,
    Completed,
    Failed,
}

/// A JSON Patch whose paths start at the root of the state.
#[derive(Clone, Debug)]
pub(crate) struct StatePatch {
    pub operations: Vec<Operation>,
    pub purpose: PatchPurpose,
}

/// What a patch stands for on the wire.
#[derive(Clone, Debug)]
pub(crate) enum PatchPurpose {
    Sent,
    /// It sets up the empty shared state that a client starts with. Nobody sent it.
    Assumed,
    /// It stores a `data-NAME` part of the AI SDK, whose data is the last operation's value.
    DataPart {
        name: Text,
        id: Option<Text>,
    },
}

/// A `state.delta` that cannot be read as a patch.
#[derive(Clone, Debug)]
pub(crate) struct MalformedPatch {
    /// What is wrong, to follow the event's name in a sentence.
    pub problem: String,
    pub span: Span,
}

/// An event that only the application understands.
#[derive(Clone, Debug)]
pub(crate) struct Custom {
    pub name: Text,
    pub value: SharedJson,
}

impl Body {
    /// The next piece of a text. An empty one starts the message.
    pub(crate) fn text_delta(kind: TextKind, piece: Piece) -> Self {
        Self::Text(TextChange {
            kind,
            edit: Edit::Append,
            piece: Some(piece),
            is_final: false,
        })
    }

    /// The end of a text, with all of it if that is given again.
    pub(crate) fn text_end(kind: TextKind, whole: Option<Piece>) -> Self {
        Self::Text(TextChange {
            kind,
            edit: Edit::Replace,
            piece: whole,
            is_final: true,
        })
    }

    /// The end of a text, of which nothing is left.
    pub(crate) fn text_emptied(kind: TextKind) -> Self {
        Self::Text(TextChange {
            kind,
            edit: Edit::Clear,
            piece: None,
            is_final: true,
        })
    }

    pub(crate) fn call(step: CallStep, facts: CallFacts) -> Self {
        Self::Call(Box::new(CallChange {
            step,
            facts,
            delta: None,
        }))
    }

    pub(crate) fn arguments_delta(piece: Piece) -> Self {
        Self::Call(Box::new(CallChange {
            step: CallStep::Arguments,
            facts: CallFacts::default(),
            delta: Some(piece),
        }))
    }

    /// Names the tool, if this is about a call. Without a name, a projection takes the event's title.
    pub(crate) fn of_tool(mut self, name: Option<&Text>) -> Self {
        if let Self::Call(change) = &mut self {
            change.facts.name = name.cloned();
        }
        self
    }

    /// A request that is answered with Approve or Reject.
    pub(crate) fn approval(kind: Option<&str>) -> Self {
        Self::Request(Box::new(Request {
            kind: kind.map(Text::from),
            controls: vec!["approve".into(), "reject".into()],
        }))
    }

    /// A request that is answered in words.
    pub(crate) fn question(kind: Option<&str>) -> Self {
        Self::Request(Box::new(Request {
            kind: kind.map(Text::from),
            controls: vec!["answer".into()],
        }))
    }

    pub(crate) fn answer(kind: AnswerKind, decision: Option<&str>) -> Self {
        Self::Answer(Box::new(Answer {
            kind,
            decision: decision.map(Text::from),
            request_event: None,
        }))
    }

    pub(crate) fn state_patch(operations: Vec<Operation>, purpose: PatchPurpose) -> Self {
        Self::StatePatch(Box::new(StatePatch {
            operations,
            purpose,
        }))
    }

    /// The class and status that the contract gives such an event.
    pub(crate) fn usual_labels(&self) -> (Class, Status) {
        match self {
            Self::TurnStarted => (Class::TurnStarted, Status::Running),
            Self::TurnWaiting => (Class::RunStatus, Status::Pending),
            Self::TurnEnded(Ending::Completed) => (Class::TurnCompleted, Status::Completed),
            Self::TurnEnded(Ending::Failed) => (Class::TurnFailed, Status::Failed),
            Self::TurnEnded(Ending::Canceled) => (Class::TurnCanceled, Status::Canceled),
            Self::Text(change) => match (change.kind, change.edit) {
                (TextKind::Speech, Edit::Append) => (Class::ModelDelta, Status::Running),
                (TextKind::Speech, _) => (Class::ModelCompleted, Status::Completed),
                (TextKind::Plan, Edit::Append) => (Class::PlanDelta, Status::Running),
                (TextKind::Plan, _) => (Class::PlanFinal, Status::Completed),
                (TextKind::Reasoning, Edit::Append) => (Class::ReasoningDelta, Status::Running),
                (TextKind::Reasoning, _) => (Class::ReasoningCompleted, Status::Completed),
            },
            Self::TextFailed => (Class::ModelFailed, Status::Failed),
            Self::Call(change) => match change.step {
                CallStep::Started => (Class::ToolStarted, Status::Running),
                CallStep::Arguments => (Class::ToolArgs, Status::Running),
                CallStep::Progress => (Class::ToolProgress, Status::Running),
                CallStep::Succeeded => (Class::ToolResult, Status::Completed),
                CallStep::Failed => (Class::ToolFailed, Status::Failed),
            },
            Self::Request(_) => (Class::ActionRequired, Status::Pending),
            Self::Answer(answer) => match answer.kind {
                AnswerKind::Resolved => (Class::ActionResolved, Status::Completed),
                AnswerKind::Withdrawn => (Class::ActionCanceled, Status::Canceled),
            },
            Self::Subagent(change) => match change.step {
                SubagentStep::Started => (Class::SubagentStarted, Status::Running),
                SubagentStep::Suspended => (Class::SubagentWaiting, Status::Pending),
                SubagentStep::Completed => (Class::SubagentCompleted, Status::Completed),
                SubagentStep::Failed => (Class::SubagentFailed, Status::Failed),
            },
            Self::Artifact(_) => (Class::ArtifactChanged, Status::Completed),
            Self::Evidence(_) => (Class::EvidenceChanged, Status::Completed),
            Self::StatePatch(_) | Self::MalformedPatch(_) => (Class::StateDelta, Status::Running),
            Self::Repair => (Class::SnapshotUpdated, Status::Completed),
            Self::TurnContinued
            | Self::StepStarted(_)
            | Self::StepFinished(_)
            | Self::TextTakenBack(_)
            | Self::CallTakenBack(_)
            | Self::Work(_)
            | Self::OutputDelta(_)
            | Self::Custom(_)
            | Self::Note => (Class::RunStatus, Status::Running),
        }
    }
}

impl TextChange {
    /// The piece, unless it is empty.
    pub(crate) fn filled_piece(&self) -> Option<&Piece> {
        let piece = self.piece.as_ref()?;
        (!piece.as_str().is_empty()).then_some(piece)
    }

    /// Whether the piece has anything but white space.
    pub(crate) fn has_words(&self) -> bool {
        self.piece.as_ref().is_some_and(|it| !is_blank(it.as_str()))
    }

    /// An end with no text makes no message. An empty delta does.
    pub(crate) fn can_start_a_message(&self) -> bool {
        match self.edit {
            Edit::Append => self.piece.is_some(),
            Edit::Replace => self.filled_piece().is_some(),
            Edit::Clear => false,
        }
    }
}

impl WorkKind {
    /// The work that the events of a family are about.
    pub(crate) fn of(family: Family) -> Option<Self> {
        match family {
            Family::Patch => Some(Self::Patch),
            Family::Command => Some(Self::Command),
            Family::Test => Some(Self::Test),
            _ => None,
        }
    }

    /// The id that the events of one such piece of work share: its own, or else its call's.
    pub(crate) fn id_in<'e>(self, facts: &'e Facts, scope: &'e Scope) -> Option<Cow<'e, str>> {
        let key = match self {
            Self::Patch => "patchId",
            Self::Command => "commandId",
            Self::Test => "testRunId",
        };
        facts.text(&[key]).or(scope.call.as_deref().map(Cow::from))
    }
}

/// The decisions that say no.
pub(crate) const REFUSALS: [&str; 11] = [
    "reject",
    "rejected",
    "deny",
    "denied",
    "decline",
    "declined",
    "cancel",
    "canceled",
    "cancelled",
    "refuse",
    "refused",
];

impl Answer {
    /// Whether what was asked for may not be done.
    pub(crate) fn is_refusal(&self) -> bool {
        let decision = self.decision.as_deref().unwrap_or_default().trim();
        self.kind == AnswerKind::Withdrawn
            || REFUSALS.iter().any(|it| decision.eq_ignore_ascii_case(it))
    }
}
