//! The parameters that the server reads.
//!
//! The types of `lsp_types` also demand a version, a language, a context or options. The server
//! has no use for those, so it serves a client that leaves them out.

use lsp_types::{Range, TextDocumentContentChangeEvent, TextDocumentIdentifier, Url};
use serde::{Deserialize, de::DeserializeOwned};

/// `None` if the client sent something else.
pub(super) fn parse<P: DeserializeOwned>(params: &serde_json::Value) -> Option<P> {
    P::deserialize(params).ok()
}

/// What all messages about a document have in common.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct InDocument {
    pub text_document: TextDocumentIdentifier,
}

/// Of `textDocument/codeAction`.
#[derive(Deserialize)]
pub(super) struct InRange {
    pub range: Range,
    #[serde(default)]
    pub context: ActionContext,
}

/// Which kinds of action the editor wants.
#[derive(Default, Deserialize)]
pub(super) struct ActionContext {
    pub only: Option<Vec<String>>,
}

/// Of `textDocument/didOpen`.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Opened {
    pub text_document: OpenedDocument,
}

/// A document with its first text.
#[derive(Deserialize)]
pub(super) struct OpenedDocument {
    pub uri: Url,
    pub text: String,
}

/// Of `textDocument/didChange`. The server asks for whole texts, so only the last change counts.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Changed {
    pub text_document: TextDocumentIdentifier,
    pub content_changes: Vec<TextDocumentContentChangeEvent>,
}

/// Of `workspace/executeCommand`.
#[derive(Deserialize)]
pub(super) struct RunArguments {
    pub command: String,
    /// The URI of a spec, and perhaps the name of a scenario.
    pub arguments: Vec<String>,
}
