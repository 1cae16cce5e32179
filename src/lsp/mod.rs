//! The language server. It runs specs only on the reference: opening a file never starts the user's code.

mod completion;
mod diagnostics;
mod document;
mod edits;
mod hover;
mod navigation;

use std::{collections::BTreeMap, error::Error};

use lsp_server::{Connection, ErrorCode, Message, Notification, Request, Response};
use serde_json::{Value, json};

use self::document::Document;

/// The open buffers, by URI.
type Buffers = BTreeMap<String, String>;
type Served<T = ()> = Result<T, Box<dyn Error + Send + Sync>>;

pub(crate) fn serve() -> Served {
    let (connection, threads) = Connection::stdio();
    connection.initialize(json!({
        "textDocumentSync": {"openClose": true, "change": 1, "save": true},
        "completionProvider": {"triggerCharacters": [".", "\"", "'", "[", "=", "("]},
        "hoverProvider": true,
        "definitionProvider": true,
        "codeActionProvider": {"codeActionKinds": ["quickfix"]},
        "documentFormattingProvider": true,
    }))?;
    let (mut buffers, mut is_stale) = (Buffers::new(), false);
    let publish = |uri: &str, diagnostics: Value| {
        let params = json!({"uri": uri, "diagnostics": diagnostics});
        let notification = Notification::new("textDocument/publishDiagnostics".into(), params);
        connection
            .sender
            .send(notification.into())
            .map_err(Box::new)
    };
    for message in &connection.receiver {
        match message {
            Message::Request(request) if connection.handle_shutdown(&request)? => break,
            Message::Request(request) => {
                connection.sender.send(respond(request, &buffers).into())?
            }
            Message::Notification(notification) => {
                is_stale |= !notification.method.starts_with('$');
                update(&notification, &mut buffers)
                    .map_or(Ok(()), |closed| publish(closed, json!([])))?;
            }
            Message::Response(_) => {}
        }
        // While keys are still arriving, checking would only fall behind. Any buffer may `use` the one that changed.
        if connection.receiver.is_empty() && std::mem::take(&mut is_stale) {
            buffers.keys().try_for_each(|uri| {
                publish(
                    uri,
                    Document::open(uri, &buffers).map_or(json!([]), |it| diagnostics::all(&it)),
                )
            })?;
        }
    }
    drop(connection);
    Ok(threads.join()?)
}

/// Gives the URI of a buffer that was closed.
fn update<'n>(notification: &'n Notification, buffers: &mut Buffers) -> Option<&'n str> {
    let params = &notification.params;
    let uri = params["textDocument"]["uri"].as_str()?;
    let text = match notification.method.as_str() {
        "textDocument/didOpen" => params["textDocument"]["text"].as_str()?,
        "textDocument/didChange" => {
            params["contentChanges"].as_array()?.last()?["text"].as_str()?
        }
        "textDocument/didClose" => return buffers.remove(uri).map(|_| uri),
        _ => return None,
    };
    // A space takes the same one column as a byte order mark.
    buffers.insert(
        uri.into(),
        text.strip_prefix('\u{feff}')
            .map_or(text.into(), |rest| format!(" {rest}")),
    );
    None
}

fn respond(Request { id, method, params }: Request, buffers: &Buffers) -> Response {
    let handler: fn(&Document, &Value) -> Option<Value> = match method.as_str() {
        "textDocument/completion" => completion::at,
        "textDocument/hover" => hover::at,
        "textDocument/definition" => navigation::definition,
        "textDocument/codeAction" => edits::quick_fixes,
        "textDocument/formatting" => edits::formatting,
        _ => {
            return Response::new_err(
                id,
                ErrorCode::MethodNotFound as i32,
                format!("auic does not serve `{method}`"),
            );
        }
    };
    let document = params["textDocument"]["uri"]
        .as_str()
        .and_then(|uri| Document::open(uri, buffers));
    Response::new_ok(
        id,
        document.and_then(|document| handler(&document, &params)),
    )
}
