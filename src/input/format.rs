use super::document::Document;
use crate::{
    finding::{Finding, Rule},
    json::Json,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Format {
    /// Runtime events of the Agent UI contract
    Lime,
    /// App Server events, reads, exports, logs and transcripts
    AppServer,
    /// AG-UI events
    AgUi,
    /// The AI SDK's UI message stream
    AiSdk,
}

impl Format {
    pub(crate) fn name(self) -> &'static str {
        ["lime", "app-server", "ag-ui", "ai-sdk"][self as usize]
    }

    /// From the content alone. All parts of a conversation must agree.
    pub(super) fn detect(documents: &[Document]) -> Result<Self, Box<Finding>> {
        let mut found = None;
        for document in documents {
            let Some(first) = document.records.first() else {
                continue;
            };
            let own = document
                .records
                .iter()
                .take(50)
                .find_map(|record| Self::of(record.json));
            let could_be_lime = document.envelope.is_some()
                || ["id", "kind", "status"]
                    .iter()
                    .all(|key| first.json.get(key).is_some());
            let problem = match (own.or(could_be_lime.then_some(Self::Lime)), found) {
                (None, _) => "this is not a fixture, nor a stream of Lime, App Server, AG-UI or AI SDK events".into(),
                (Some(own), Some(earlier)) if own != earlier => {
                    format!(
                        "this part is in the format `{}`, but an earlier one is in `{}`",
                        own.name(),
                        Self::name(earlier)
                    )
                }
                (own, _) => {
                    found = own;
                    continue;
                }
            };
            return Err(Box::new(
                Finding::error(Rule::UnknownFormat, problem).at(first.span, "its first record"),
            ));
        }
        Ok(found.unwrap_or(Self::Lime))
    }

    fn of(record: Json) -> Option<Self> {
        let has = |keys: &[&str]| keys.iter().any(|key| record.get(key).is_some());
        let kind = record.string("type").unwrap_or_default();
        match () {
            () if has(&["eventClass", "runtimeId", "schemaVersion", "event_class"]) => {
                Some(Self::Lime)
            }
            () if super::ag_ui::is_event_type(&kind) => Some(Self::AgUi),
            () if has(&[
                "eventId",
                "event.eventId",
                "method",
                "from",
                "session.sessionId",
                "thread.id",
                "exportedAt",
            ]) =>
            {
                Some(Self::AppServer)
            }
            () if super::ai_sdk::is_chunk_type(&kind) => Some(Self::AiSdk),
            () if has(&["id"]) && has(&["result", "error.code"]) => Some(Self::AppServer),
            () => None,
        }
    }
}
