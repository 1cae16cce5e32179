//! The language server. It runs specs only on the reference: opening a file never starts the user's code.

mod buffers;
mod completion;
mod diagnostics;
mod document;
mod edits;
mod hover;
mod input;
mod navigation;
mod params;

use std::io::{self, Write};

use lsp_server::{ErrorCode, Message, Notification, Request, Response};
use lsp_types::{
    CodeActionKind, CodeActionOptions, CompletionOptions, MarkupKind, OneOf,
    PublishDiagnosticsParams, ServerCapabilities, TextDocumentSyncKind, TextDocumentSyncOptions,
    Url,
    notification::{
        DidChangeTextDocument, DidCloseTextDocument, DidOpenTextDocument, Exit, Notification as _,
        PublishDiagnostics,
    },
    request::{
        CodeActionRequest, Completion, Formatting, GotoDefinition, HoverRequest, Initialize,
        Request as _, Shutdown,
    },
};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::json;

use self::{
    buffers::Buffers,
    document::Document,
    input::Input,
    params::{Changed, InDocument, Opened, parse},
};
use crate::secret::Harmless;

/// How the editor left.
pub(crate) enum SessionEnd {
    Orderly,
    /// It said `exit` with no `shutdown` before it.
    Abrupt,
}

/// Serves one editor over stdio, until it leaves.
pub(crate) fn serve(harmless: Harmless) -> io::Result<SessionEnd> {
    let mut server = Server {
        phase: Phase::Starting,
        hover_format: MarkupKind::Markdown,
        buffers: Buffers::default(),
        harmless,
    };
    server.run()
}

fn capabilities() -> ServerCapabilities {
    let sync = TextDocumentSyncOptions {
        open_close: Some(true),
        change: Some(TextDocumentSyncKind::FULL),
        save: Some(true.into()),
        ..Default::default()
    };
    let completion = CompletionOptions {
        trigger_characters: Some([".", "\"", "'", "[", "=", "("].map(String::from).into()),
        ..Default::default()
    };
    let code_actions = CodeActionOptions {
        code_action_kinds: Some(vec![CodeActionKind::QUICKFIX]),
        ..Default::default()
    };
    ServerCapabilities {
        text_document_sync: Some(sync.into()),
        completion_provider: Some(completion),
        hover_provider: Some(true.into()),
        definition_provider: Some(OneOf::Left(true)),
        code_action_provider: Some(code_actions.into()),
        document_formatting_provider: Some(OneOf::Left(true)),
        ..Default::default()
    }
}

/// What the editor has said so far.
struct Server {
    phase: Phase,
    hover_format: MarkupKind,
    buffers: Buffers,
    harmless: Harmless,
}

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    /// Before `initialize`.
    Starting,
    Serving,
    ShutDown,
}

impl Server {
    fn run(&mut self) -> io::Result<SessionEnd> {
        let mut stdin = io::stdin().lock();
        while let Some(input) = input::next(&mut stdin)? {
            match input {
                Input::Unreadable(why) => refuse_unreadable(&why)?,
                Input::Message(Message::Request(request)) => send(self.respond(request))?,
                Input::Message(Message::Response(_)) => {}
                Input::Message(Message::Notification(notification)) => {
                    match (self.phase, notification.method.as_str()) {
                        (Phase::ShutDown, Exit::METHOD) => break,
                        (_, Exit::METHOD) => return Ok(SessionEnd::Abrupt),
                        // Methods under `$/`, such as a cancellation, say nothing about files.
                        (Phase::Serving, method) if !method.starts_with('$') => {
                            self.update(&notification)?;
                            self.check_buffers()?;
                        }
                        _ => {}
                    }
                }
            }
        }
        Ok(SessionEnd::Orderly)
    }

    fn respond(&mut self, request: Request) -> Response {
        let refuse = |code: ErrorCode, why: &str| {
            Response::new_err(request.id.clone(), code as i32, why.into())
        };
        match (self.phase, request.method.as_str()) {
            (Phase::Starting, Initialize::METHOD) => {
                self.phase = Phase::Serving;
                self.hover_format = hover::format_for(&request.params);
                Response::new_ok(request.id, json!({"capabilities": capabilities()}))
            }
            (Phase::Starting, _) => {
                refuse(ErrorCode::ServerNotInitialized, "`initialize` comes first")
            }
            (Phase::ShutDown, _) => refuse(ErrorCode::InvalidRequest, "auic has been shut down"),
            (_, Initialize::METHOD) => {
                refuse(ErrorCode::InvalidRequest, "`initialize` comes only once")
            }
            (_, Shutdown::METHOD) => {
                self.phase = Phase::ShutDown;
                Response::new_ok(request.id, ())
            }
            (_, Completion::METHOD) => self.answer(request, completion::at),
            (_, HoverRequest::METHOD) => self.answer(request, |document, params| {
                hover::at(document, params, &self.hover_format)
            }),
            (_, GotoDefinition::METHOD) => self.answer(request, navigation::definition),
            (_, CodeActionRequest::METHOD) => self.answer(request, edits::quick_fixes),
            (_, Formatting::METHOD) => self.answer(request, |document, _: &InDocument| {
                edits::formatting(document)
            }),
            (_, method) => refuse(
                ErrorCode::MethodNotFound,
                &format!("auic does not serve `{method}`"),
            ),
        }
    }

    /// The answer is `null` if the request cannot be read, or its document is not open.
    fn answer<P: DeserializeOwned, R: Serialize>(
        &self,
        request: Request,
        handler: impl Fn(&Document, &P) -> Option<R>,
    ) -> Response {
        let mut result = None;
        if let Some(InDocument { text_document }) = parse(&request.params)
            && let Some(params) = parse(&request.params)
            && let Some(document) =
                Document::open(&text_document.uri, &self.buffers, &self.harmless)
        {
            result = handler(&document, &params);
        }
        Response::new_ok(request.id, result)
    }

    /// Keeps the buffers in step with the editor's.
    fn update(&mut self, notification: &Notification) -> io::Result<()> {
        let params = &notification.params;
        match notification.method.as_str() {
            DidOpenTextDocument::METHOD => {
                if let Some(Opened { text_document }) = parse(params) {
                    self.buffers.set(text_document.uri, &text_document.text);
                }
            }
            DidChangeTextDocument::METHOD => {
                if let Some(changed) = parse::<Changed>(params)
                    && let Some(latest) = changed.content_changes.last()
                {
                    self.buffers.set(changed.text_document.uri, &latest.text);
                }
            }
            DidCloseTextDocument::METHOD => {
                if let Some(InDocument { text_document }) = parse(params)
                    && self.buffers.close(&text_document.uri)
                {
                    publish(text_document.uri, Vec::new())?;
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// All of them, since any buffer may `use` the one that changed.
    fn check_buffers(&self) -> io::Result<()> {
        for uri in self.buffers.uris() {
            if let Some(document) = Document::open(uri, &self.buffers, &self.harmless) {
                publish(uri.clone(), diagnostics::all(&document))?;
            }
        }
        Ok(())
    }
}

fn publish(uri: Url, diagnostics: Vec<lsp_types::Diagnostic>) -> io::Result<()> {
    let params = PublishDiagnosticsParams::new(uri, diagnostics, None);
    send(Notification::new(PublishDiagnostics::METHOD.into(), params))
}

fn send(message: impl Into<Message>) -> io::Result<()> {
    message.into().write(&mut io::stdout().lock())
}

/// Its id is not known, and `lsp_server` has no response without one.
fn refuse_unreadable(why: &str) -> io::Result<()> {
    let error = json!({"code": ErrorCode::ParseError as i32, "message": why});
    let body = json!({"jsonrpc": "2.0", "id": null, "error": error}).to_string();
    let mut out = io::stdout().lock();
    write!(out, "Content-Length: {}\r\n\r\n{body}", body.len())?;
    out.flush()
}
