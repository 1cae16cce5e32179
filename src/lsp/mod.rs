//! The language server. It runs specs only on the reference: opening a file never starts the user's code.

mod buffers;
mod completion;
mod diagnostics;
mod document;
mod edits;
mod hover;
mod navigation;
mod params;

use std::error::Error;

use lsp_server::{Connection, ErrorCode, Message, Notification, Request, Response};
use lsp_types::{
    CodeActionKind, CodeActionOptions, CompletionOptions, OneOf, PublishDiagnosticsParams,
    ServerCapabilities, TextDocumentSyncKind, TextDocumentSyncOptions, Url,
    notification::{
        DidChangeTextDocument, DidCloseTextDocument, DidOpenTextDocument, Notification as _,
        PublishDiagnostics,
    },
    request::{
        CodeActionRequest, Completion, Formatting, GotoDefinition, HoverRequest, Request as _,
    },
};
use serde::{Serialize, de::DeserializeOwned};

use self::{
    buffers::Buffers,
    document::Document,
    params::{Changed, InDocument, Opened, parse},
};
use crate::secret::Harmless;

type Served = Result<(), Box<dyn Error + Send + Sync>>;

/// Serves one editor over stdio, until it shuts the server down.
pub(crate) fn serve(harmless: Harmless) -> Served {
    let (connection, threads) = Connection::stdio();
    connection.initialize(serde_json::to_value(capabilities())?)?;
    let server = Server {
        connection,
        buffers: Buffers::default(),
        harmless,
    };
    // This consumes the connection, without which the threads would not end.
    server.run()?;
    Ok(threads.join()?)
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

/// The link to the editor, and what the editor has open.
struct Server {
    connection: Connection,
    buffers: Buffers,
    harmless: Harmless,
}

impl Server {
    fn run(mut self) -> Served {
        let mut is_stale = false;
        while let Ok(message) = self.connection.receiver.recv() {
            match message {
                Message::Request(request) => {
                    if self.connection.handle_shutdown(&request)? {
                        break;
                    }
                    self.connection.sender.send(self.respond(request).into())?;
                }
                Message::Notification(notification) => {
                    // Methods under `$/`, such as a cancellation, say nothing about files.
                    is_stale |= !notification.method.starts_with('$');
                    self.update(&notification)?;
                }
                Message::Response(_) => {}
            }
            // While keys are still arriving, checking would only fall behind.
            if is_stale && self.connection.receiver.is_empty() {
                self.check_buffers()?;
                is_stale = false;
            }
        }
        Ok(())
    }

    fn respond(&self, request: Request) -> Response {
        match request.method.as_str() {
            Completion::METHOD => self.answer(request, completion::at),
            HoverRequest::METHOD => self.answer(request, hover::at),
            GotoDefinition::METHOD => self.answer(request, navigation::definition),
            CodeActionRequest::METHOD => self.answer(request, edits::quick_fixes),
            Formatting::METHOD => self.answer(request, |document, _: &InDocument| {
                edits::formatting(document)
            }),
            method => {
                let message = format!("auic does not serve `{method}`");
                Response::new_err(request.id, ErrorCode::MethodNotFound as i32, message)
            }
        }
    }

    /// The answer is `null` if the request cannot be read, or its document is not open.
    fn answer<P: DeserializeOwned, R: Serialize>(
        &self,
        request: Request,
        handler: fn(&Document, &P) -> Option<R>,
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
    fn update(&mut self, notification: &Notification) -> Served {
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
                    self.publish(text_document.uri, Vec::new())?;
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// All of them, since any buffer may `use` the one that changed.
    fn check_buffers(&self) -> Served {
        for uri in self.buffers.uris() {
            if let Some(document) = Document::open(uri, &self.buffers, &self.harmless) {
                self.publish(uri.clone(), diagnostics::all(&document))?;
            }
        }
        Ok(())
    }

    fn publish(&self, uri: Url, diagnostics: Vec<lsp_types::Diagnostic>) -> Served {
        let params = PublishDiagnosticsParams::new(uri, diagnostics, None);
        let notification = Notification::new(PublishDiagnostics::METHOD.into(), params);
        Ok(self.connection.sender.send(notification.into())?)
    }
}
