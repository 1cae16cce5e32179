//! The language server. While the user types, it runs specs only on the reference: opening a file never starts the user's code.

mod buffers;
mod capabilities;
mod checks;
mod completion;
mod configured;
mod diagnostics;
mod document;
mod edits;
mod hover;
mod input;
mod navigation;
mod params;
mod structure;
mod unchanged;

use std::{
    io::{self, Write},
    sync::mpsc,
    thread::{self, JoinHandle},
};

use lsp_server::{ErrorCode, Message, Notification, Request, RequestId, Response};
use lsp_types::{
    MarkupKind, PublishDiagnosticsParams, ShowMessageParams, TextDocumentPositionParams, Url,
    notification::{
        DidChangeTextDocument, DidCloseTextDocument, DidOpenTextDocument, Exit, Notification as _,
        PublishDiagnostics, ShowMessage,
    },
    request::{
        CodeActionRequest, CodeLensRequest, Completion, DocumentSymbolRequest, ExecuteCommand,
        FoldingRangeRequest, Formatting, GotoDefinition, HoverRequest, Initialize, References,
        Rename, Request as _, SemanticTokensFullRequest, Shutdown,
    },
};
use serde_json::{Value, json};

pub(crate) use self::configured::Configured;
use self::{
    buffers::Buffers,
    checks::Checks,
    configured::{Configure, FinishedRun, PendingRun, RUN_COMMAND, settings_of},
    document::Document,
    input::Input,
    params::{Changed, InDocument, Opened, RunArguments, parse},
};
use crate::{report::summary, runner::STACK_SIZE, secret::Harmless};

/// How the editor left.
pub(crate) enum SessionEnd {
    Orderly,
    /// It said `exit` with no `shutdown` before it.
    Abrupt,
}

/// Serves one editor over stdio, until it leaves.
pub(crate) fn serve(harmless: Harmless, configure: Configure) -> io::Result<SessionEnd> {
    let (sender, arrivals) = mpsc::channel();
    let of_editor = sender.clone();
    thread::spawn(move || {
        loop {
            let input = input::next(&mut io::stdin().lock());
            let is_last = !matches!(input, Ok(Some(_)));
            if of_editor.send(Arrival::Input(input)).is_err() || is_last {
                return;
            }
        }
    });
    let mut server = Server {
        phase: Phase::Starting,
        hover_format: MarkupKind::Markdown,
        buffers: Buffers::default(),
        checks: Checks::default(),
        harmless,
        configure,
        sender,
        running: None,
    };
    let end = server.run(&arrivals);
    // A target's processes must not outlive the server.
    server.running.map(JoinHandle::join);
    end
}

/// What the server waits for.
enum Arrival {
    /// `None` at the end of the input.
    Input(io::Result<Option<Input>>),
    /// With the request that asked for it.
    Run(RequestId, Box<FinishedRun>),
}

/// What the editor has said so far.
struct Server {
    phase: Phase,
    hover_format: MarkupKind,
    buffers: Buffers,
    checks: Checks,
    harmless: Harmless,
    configure: Configure,
    sender: mpsc::Sender<Arrival>,
    /// The run on the target, while there is one.
    running: Option<JoinHandle<()>>,
}

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    /// Before `initialize`.
    Starting,
    Serving,
    ShutDown,
}

/// Why a request gets no result.
type Refusal = (ErrorCode, String);

impl Server {
    fn run(&mut self, arrivals: &mpsc::Receiver<Arrival>) -> io::Result<SessionEnd> {
        for arrival in arrivals {
            let input = match arrival {
                Arrival::Input(input) => input?,
                Arrival::Run(id, run) => {
                    self.report_run(id, *run)?;
                    continue;
                }
            };
            match input {
                None => break,
                Some(Input::Unreadable(why)) => refuse_unreadable(&why)?,
                Some(Input::Message(Message::Request(request))) => self.respond(request)?,
                Some(Input::Message(Message::Response(_))) => {}
                Some(Input::Message(Message::Notification(notification))) => {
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

    fn respond(&mut self, request: Request) -> io::Result<()> {
        let invalid = |why: &str| Err((ErrorCode::InvalidRequest, why.into()));
        let result = match (self.phase, request.method.as_str()) {
            (Phase::Starting, Initialize::METHOD) => {
                self.phase = Phase::Serving;
                self.hover_format = hover::format_for(&request.params);
                Ok(json!({"capabilities": capabilities::all()}))
            }
            (Phase::Starting, _) => Err((
                ErrorCode::ServerNotInitialized,
                "`initialize` comes first".into(),
            )),
            (Phase::ShutDown, _) => invalid("auic has been shut down"),
            (_, Initialize::METHOD) => invalid("`initialize` comes only once"),
            (_, Shutdown::METHOD) => {
                self.phase = Phase::ShutDown;
                Ok(Value::Null)
            }
            (_, ExecuteCommand::METHOD) => match self.start_run(&request) {
                Ok(()) => return Ok(()),
                Err(why) => Err((ErrorCode::RequestFailed, why)),
            },
            (_, method) => self.answer(method, &request.params),
        };
        send(match result {
            Ok(result) => Response::new_ok(request.id, result),
            Err((code, why)) => Response::new_err(request.id, code as i32, why),
        })
    }

    /// The answer is `null` if the request cannot be read, or its document is not open.
    fn answer(&self, method: &str, params: &Value) -> Result<Value, Refusal> {
        let whole = || self.open(&parse::<InDocument>(params)?.text_document.uri);
        let at_cursor = || {
            let (document, place) = (whole()?, parse::<TextDocumentPositionParams>(params)?);
            let cursor = document.offset(place.position)?;
            Some((self.checks.around(cursor, document, &self.buffers), place))
        };
        Ok(match method {
            Completion::METHOD => {
                json!(at_cursor().and_then(|(it, place)| completion::at(&it, &place)))
            }
            HoverRequest::METHOD => json!(at_cursor().and_then(|(it, place)| hover::at(
                &it,
                &place,
                &self.hover_format
            ))),
            GotoDefinition::METHOD => {
                json!(at_cursor().and_then(|(it, place)| navigation::definition(&it, &place)))
            }
            References::METHOD => {
                json!(whole().and_then(|it| navigation::uses(&it, &parse(params)?)))
            }
            Rename::METHOD => {
                let renamed = whole().and_then(|it| Some(edits::rename(&it, &parse(params)?)));
                json!(
                    renamed
                        .transpose()
                        .map_err(|why| (ErrorCode::RequestFailed, why))?
                )
            }
            CodeActionRequest::METHOD => json!(whole().and_then(|it| {
                let (shown, target) = (self.checks.shown(&it.uri), self.target_of(&it.uri));
                edits::quick_fixes(&it, &parse(params)?, &shown, target.as_deref())
            })),
            CodeLensRequest::METHOD => {
                json!(whole().map(|it| configured::lenses(&it, self.target_of(&it.uri).as_deref())))
            }
            Formatting::METHOD => json!(whole().and_then(|it| edits::formatting(&it))),
            SemanticTokensFullRequest::METHOD => {
                json!(whole().map(|it| structure::semantic_tokens(&it)))
            }
            DocumentSymbolRequest::METHOD => json!(whole().map(|it| structure::symbols(&it))),
            FoldingRangeRequest::METHOD => json!(whole().map(|it| structure::folds(&it))),
            _ => {
                return Err((
                    ErrorCode::MethodNotFound,
                    format!("auic does not serve `{method}`"),
                ));
            }
        })
    }

    fn open(&self, uri: &Url) -> Option<Document> {
        Document::open(uri, &self.buffers, &self.harmless)
    }

    /// The name of the target that `auic.toml` gives a buffer, unless that is the reference.
    fn target_of(&self, uri: &Url) -> Option<String> {
        settings_of(uri, self.configure).ok()?.target
    }

    /// The request is answered when the run has ended. The error says why it cannot start.
    fn start_run(&mut self, request: &Request) -> Result<(), String> {
        if self.running.is_some() {
            return Err("A run on the target is under way. Wait for its verdict.".into());
        }
        let asked = parse::<RunArguments>(&request.params).filter(|it| it.command == RUN_COMMAND);
        let mut arguments = asked.into_iter().flat_map(|it| it.arguments);
        let document = arguments
            .next()
            .and_then(|uri| self.open(&uri.parse().ok()?));
        let document = document.ok_or(format!(
            "The one command is `{RUN_COMMAND}`, with the URI of an open spec."
        ))?;
        let settings =
            settings_of(&document.uri, self.configure).map_err(|it| summary::with_footer(&it))?;
        let run = PendingRun::new(document, arguments.next(), settings);
        let (id, sender) = (request.id.clone(), self.sender.clone());
        let finish = move || drop(sender.send(Arrival::Run(id, Box::new(run.finish()))));
        let thread = thread::Builder::new().stack_size(STACK_SIZE).spawn(finish);
        self.running = Some(thread.map_err(|error| error.to_string())?);
        Ok(())
    }

    fn report_run(&mut self, id: RequestId, run: FinishedRun) -> io::Result<()> {
        self.running = None;
        let (typ, message) = run.verdict.clone();
        self.checks.add_run(run);
        self.check_buffers()?;
        send(Notification::new(
            ShowMessage::METHOD.into(),
            ShowMessageParams { typ, message },
        ))?;
        send(Response::new_ok(id, ()))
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
                    self.checks.forget(&text_document.uri);
                    publish(text_document.uri, Vec::new())?;
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// All of them, since any buffer may `use` the one that changed.
    fn check_buffers(&mut self) -> io::Result<()> {
        for uri in self.buffers.uris() {
            if let Some(document) = self.open(uri) {
                let document = self.checks.update(document, &self.buffers);
                let target = self.target_of(uri);
                let shown = self.checks.shown(uri).into_iter();
                publish(
                    uri.clone(),
                    shown
                        .map(|it| diagnostics::convert(&document, &it, target.as_deref()))
                        .collect(),
                )?;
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
