//! What the body of a chat's request says of the message that the response builds.

use super::{
    approval::MissingApproval,
    call::{CallState, Sort},
};
use crate::{
    json::{RawJson, SharedJson},
    text::Text,
};

/// The messages that the client had when it asked.
pub(super) struct ChatRequest {
    messages: Vec<SharedJson>,
    /// The assistant's message that the response adds to. Without one, it makes a new message.
    pub continued: Option<SharedJson>,
}

/// A tool part of a message in the request.
pub(super) struct StoredCall {
    pub id: Text,
    pub name: Text,
    pub sort: Sort,
    pub state: CallState,
    /// No `step-start` follows it.
    pub is_in_last_step: bool,
    pub part: SharedJson,
}

impl ChatRequest {
    /// `None` for a body of the application's own design, which does not show the messages.
    pub(super) fn read(body: &SharedJson) -> Option<Self> {
        let mut messages: Vec<_> = body.list("messages").collect();
        if messages.is_empty() {
            // A server that stores the chat is sent only the last message.
            messages.extend(body.get("message"));
        }
        let id = body.json().string("messageId");
        let named = messages
            .iter()
            .find(|message| id.is_some() && message.json().string("id") == id);
        let last = named.or(messages.last())?;
        if !last.json().get("parts").is_some_and(RawJson::is_list) {
            return None;
        }
        let trigger = body.json().string("trigger").unwrap_or_default();
        let continued = (is_assistants(last) && !is_regenerating(&trigger)).then(|| last.clone());
        Some(Self {
            messages,
            continued,
        })
    }

    pub(super) fn continued_id(&self) -> Option<Text> {
        Some(self.continued.as_ref()?.json().string("id")?.into())
    }

    pub(super) fn has_message(&self, id: &str) -> bool {
        let mut ids = self.messages.iter().map(|it| it.json().string("id"));
        ids.any(|it| it.as_deref() == Some(id))
    }

    /// The calls of the continued message, or else of the assistant's last.
    pub(super) fn calls(&self) -> Vec<StoredCall> {
        let last = self.messages.iter().rfind(|it| is_assistants(it));
        let Some(message) = self.continued.as_ref().or(last) else {
            return Vec::new();
        };
        let mut calls = Vec::new();
        let mut of_step = Vec::new();
        for part in message.list("parts") {
            if part.json().string("type").as_deref() == Some("step-start") {
                calls.append(&mut of_step);
            }
            of_step.extend(StoredCall::read(&part));
        }
        for call in &mut of_step {
            call.is_in_last_step = true;
        }
        calls.append(&mut of_step);
        calls
    }
}

impl StoredCall {
    fn read(part: &SharedJson) -> Option<Self> {
        let json = part.json();
        let ty = json.string("type")?;
        let (sort, name) = match &*ty {
            "dynamic-tool" => (Sort::Dynamic, json.string("toolName")?.into()),
            ty => (Sort::Static, ty.strip_prefix("tool-")?.into()),
        };
        let is_true = |path| json.get(path).and_then(RawJson::as_bool) == Some(true);
        let state = match &*json.string("state")? {
            "input-streaming" => CallState::InputStreaming,
            "approval-requested" => CallState::ApprovalRequested,
            "approval-responded" if is_true("approval.approved") => CallState::Approved,
            "approval-responded" => CallState::Refused,
            "output-available" if is_true("preliminary") => CallState::Preliminary,
            "output-available" => CallState::Succeeded,
            "output-error" => CallState::Failed,
            "output-denied" => CallState::Denied,
            _ => CallState::InputAvailable,
        };
        Some(Self {
            id: json.string("toolCallId")?.into(),
            name,
            sort,
            state,
            is_in_last_step: false,
            part: part.clone(),
        })
    }

    pub(super) fn approval_id(&self) -> Option<Text> {
        Some(self.part.json().string("approval.id")?.into())
    }

    /// Why the request gives the server no leave to run it.
    pub(super) fn missing_approval(&self) -> Option<MissingApproval> {
        match (self.state, self.answer()) {
            (CallState::Denied, _) | (_, Some(CallState::Refused)) => {
                Some(MissingApproval::Refused(self.part.span()))
            }
            (CallState::ApprovalRequested, None) => Some(MissingApproval::Open(self.part.span())),
            _ => None,
        }
    }

    /// What the user has said to its approval.
    pub(super) fn answer(&self) -> Option<CallState> {
        let is_approved = self.part.json().get("approval.approved")?.as_bool()?;
        Some(if is_approved {
            CallState::Approved
        } else {
            CallState::Refused
        })
    }
}

/// The SDK's transport and the one in its guide to storing chats end the word differently.
pub(super) fn is_regenerating(trigger: &str) -> bool {
    trigger.starts_with("regenerate")
}

fn is_assistants(message: &SharedJson) -> bool {
    message.json().string("role").as_deref() == Some("assistant")
}
