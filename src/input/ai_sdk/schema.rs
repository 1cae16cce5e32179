//! The fields of each chunk type.

use std::sync::LazyLock;

use foldhash::HashMap;

use crate::{
    input::{
        shape::{Fields, ShapeChecker},
        translate::Translator,
    },
    json::Json,
    text::{nearest, quote},
};

const PROVIDER: &str = "providerMetadata?:object";
const TOOL: &str = "toolCallId providerMetadata?:object toolMetadata?:object providerExecuted?:boolean dynamic?:boolean";

const CHUNKS: [(&str, &str, &str); 25] = [
    ("start", "messageId? messageMetadata?:any", ""),
    (
        "finish",
        "finishReason?:stop|length|content-filter|tool-calls|error|other messageMetadata?:any",
        "",
    ),
    ("abort", "reason?", ""),
    ("error", "errorText", ""),
    ("start-step", "", ""),
    ("finish-step", "", ""),
    ("message-metadata", "messageMetadata:any", ""),
    ("text-start", "id", PROVIDER),
    ("text-delta", "id delta", PROVIDER),
    ("text-end", "id", PROVIDER),
    ("reasoning-start", "id", PROVIDER),
    ("reasoning-delta", "id delta", PROVIDER),
    ("reasoning-end", "id", PROVIDER),
    (
        "tool-input-start",
        "toolName title? inputEncoding?:json|text",
        TOOL,
    ),
    ("tool-input-delta", "toolCallId inputTextDelta", ""),
    ("tool-input-available", "toolName input:any title?", TOOL),
    (
        "tool-input-error",
        "toolName input:any errorText title?",
        TOOL,
    ),
    (
        "tool-approval-request",
        "approvalId toolCallId approvalDescriptor?:any inputSchemaInput?:any signature?",
        "",
    ),
    (
        "tool-output-available",
        "output:any preliminary?:boolean",
        TOOL,
    ),
    ("tool-output-error", "errorText", TOOL),
    ("tool-output-denied", "toolCallId", ""),
    ("source-url", "sourceId url title?", PROVIDER),
    (
        "source-document",
        "sourceId mediaType title filename?",
        PROVIDER,
    ),
    ("file", "url mediaType", PROVIDER),
    ("data-", "data:any id? transient?:boolean", ""),
];

fn fields_of(name: &str) -> Option<&'static Fields> {
    static FIELDS: LazyLock<HashMap<&str, Fields>> = LazyLock::new(|| {
        CHUNKS
            .iter()
            .map(|&(name, own, shared)| (name, Fields::of(&["type", own, shared])))
            .collect()
    });
    FIELDS.get(if name.starts_with("data-") {
        "data-"
    } else {
        name
    })
}

pub(crate) fn is_chunk_type(name: &str) -> bool {
    fields_of(name).is_some()
}

pub(super) fn check(
    checker: &mut ShapeChecker,
    name: &str,
    chunk: Json,
    out: &mut Translator,
) -> bool {
    if let Some(fields) = fields_of(name) {
        return checker.check(chunk, fields, &out.word(), out);
    }
    let meant = nearest(name, CHUNKS.map(|(known, ..)| known))
        .map(|meant| format!("; the nearest is `{meant}`"));
    let message = match chunk.string("type") {
        Some(_) => format!(
            "the AI SDK has no chunk {}{}",
            quote(name),
            meant.unwrap_or_default()
        ),
        None => "a chunk must be an object with a string `type`".into(),
    };
    checker.refuse(message, chunk.get("type").unwrap_or(chunk), out)
}
