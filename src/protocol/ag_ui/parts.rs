//! The objects inside events, and the fields of each.

use crate::protocol::shape::{
    WireField, WireShape,
    WireType::{self, Any, Content, Count, ListOf, Object, OneOf, Part, String, Tagged},
    WireUnion, nullable, optional, optional_or_null, required,
};

const TYPED: &[WireField] = &[required("type", String)];

pub(super) const RUN_INPUT: WireType = Part(
    "input",
    &[&[
        required("threadId", String),
        required("runId", String),
        optional("protocolVersion", String),
        optional("parentRunId", String),
        optional_or_null("state", Any),
        required("messages", MESSAGES),
        optional("tools", ListOf(&TOOL)),
        optional("context", ListOf(&CONTEXT)),
        nullable("forwardedProps", Any),
        optional("resume", ListOf(&RESUME)),
    ]],
);

const TOOL: WireType = Part(
    "tool",
    &[&[
        required("name", String),
        required("description", String),
        nullable("parameters", Any),
        optional("metadata", Object),
    ]],
);

const CONTEXT: WireType = Part(
    "context",
    &[&[required("description", String), required("value", String)]],
);

const RESUME: WireType = Part(
    "resume entry",
    &[&[
        required("interruptId", String),
        required("status", OneOf(&["resolved", "cancelled"])),
        nullable("payload", Any),
        optional("metadata", Object),
    ]],
);

pub(super) const RUN_OUTCOME: WireType = Tagged(&WireUnion {
    name: "outcome",
    tag: "type",
    sorts: &[
        (
            "success",
            &[TYPED, &[nullable("pendingToolCallIds", ListOf(&String))]],
        ),
        (
            "interrupt",
            &[TYPED, &[required("interrupts", ListOf(&INTERRUPT))]],
        ),
        ("cancelled", &[TYPED]),
    ],
});

const INTERRUPT: WireType = Part(
    "interrupt",
    &[&[
        required("id", String),
        required("reason", String),
        optional("toolCallId", String),
        optional("message", String),
        optional("responseSchema", Object),
        optional("expiresAt", String),
        optional("subagentRunId", String),
        optional("metadata", Object),
    ]],
);

pub(super) const SUBAGENT_OUTCOME: WireType = Tagged(&WireUnion {
    name: "outcome",
    tag: "type",
    sorts: &[
        ("success", &[TYPED]),
        (
            "suspended",
            &[TYPED, &[optional("interruptIds", ListOf(&String))]],
        ),
    ],
});

const TOTALS: &[WireField] = &[
    optional("model", String),
    optional("inputTokens", Count),
    optional("outputTokens", Count),
    optional("totalTokens", Count),
];

pub(super) const USAGE: WireType = ListOf(&Part(
    "usage",
    &[
        TOTALS,
        &[
            optional("provider", String),
            optional("reasoningTokens", Count),
            optional("cachedInputTokens", Count),
            optional("cacheWriteInputTokens", Count),
        ],
    ],
));

/// The client forgives these `null`s only in `RUN_FINISHED`.
pub(super) const FORGIVING_USAGE: WireType = ListOf(&Part(
    "usage",
    &[
        TOTALS,
        &[
            nullable("provider", String),
            nullable("reasoningTokens", Count),
            nullable("cachedInputTokens", Count),
            nullable("cacheWriteInputTokens", Count),
        ],
    ],
));

pub(super) const MESSAGES: WireType = ListOf(&Tagged(&WireUnion {
    name: "message",
    tag: "role",
    sorts: &[
        ("developer", &[ANY_MESSAGE, NAMED, ENCRYPTED, PLAIN_CONTENT]),
        ("system", &[ANY_MESSAGE, NAMED, ENCRYPTED, PLAIN_CONTENT]),
        ("user", &[ANY_MESSAGE, NAMED, ENCRYPTED, RICH_CONTENT]),
        ("assistant", &[ANY_MESSAGE, NAMED, ENCRYPTED, OF_ASSISTANT]),
        ("tool", &[ANY_MESSAGE, ENCRYPTED, RICH_CONTENT, OF_TOOL]),
        ("activity", &[ANY_MESSAGE, OF_ACTIVITY]),
        ("reasoning", &[ANY_MESSAGE, ENCRYPTED, PLAIN_CONTENT]),
    ],
}));

const ANY_MESSAGE: &[WireField] = &[
    required("id", String),
    required("role", String),
    optional("subagentRunId", String),
    optional("metadata", Object),
];
const NAMED: &[WireField] = &[optional("name", String)];
const ENCRYPTED: &[WireField] = &[optional("encryptedValue", String)];
const PLAIN_CONTENT: &[WireField] = &[required("content", String)];
const RICH_CONTENT: &[WireField] = &[required("content", MESSAGE_CONTENT)];
const OF_ASSISTANT: &[WireField] = &[
    optional("content", String),
    optional("toolCalls", ListOf(&TOOL_CALL)),
];
const OF_TOOL: &[WireField] = &[required("toolCallId", String), optional("error", String)];
const OF_ACTIVITY: &[WireField] = &[
    required("activityType", String),
    required("content", Object),
];

const TOOL_CALL: WireType = Part(
    "tool call",
    &[
        ENCRYPTED,
        &[
            required("id", String),
            required("type", OneOf(&["function"])),
            required("function", FUNCTION),
            optional("metadata", Object),
        ],
    ],
);

const FUNCTION: WireType = Part(
    "function",
    &[&[required("name", String), required("arguments", String)]],
);

pub(super) const RESULT_CONTENT: WireType = Content(&Tagged(&WireUnion {
    name: "content part",
    tag: "type",
    sorts: &[
        ("text", TEXT),
        ("image", MEDIA),
        ("audio", MEDIA),
        ("video", MEDIA),
        ("document", MEDIA),
    ],
}));

/// In a whole message, the client also takes what servers sent before 1.0.
const MESSAGE_CONTENT: WireType = Content(&Tagged(&WireUnion {
    name: "content part",
    tag: "type",
    sorts: &[
        ("text", TEXT),
        ("image", FORGIVING_MEDIA),
        ("audio", FORGIVING_MEDIA),
        ("video", FORGIVING_MEDIA),
        ("document", FORGIVING_MEDIA),
        ("binary", BINARY),
    ],
}));

const ANY_PART: &[WireField] = &[required("type", String), optional("id", String)];
const TEXT: WireShape = &[
    ANY_PART,
    &[required("text", String), optional("metadata", Any)],
];
const MEDIA: WireShape = &[
    ANY_PART,
    &[required("source", SOURCE), optional("metadata", Any)],
];
const FORGIVING_MEDIA: WireShape = &[
    ANY_PART,
    &[required("source", SOURCE), nullable("metadata", Any)],
];
const BINARY: WireShape = &[
    TYPED,
    &[
        optional_or_null("data", String),
        optional_or_null("url", String),
        optional_or_null("mimeType", Any),
        optional_or_null("id", Any),
        optional_or_null("filename", Any),
    ],
];

const ANY_SOURCE: &[WireField] = &[required("type", String), required("value", String)];
const SOURCE: WireType = Tagged(&WireUnion {
    name: "source",
    tag: "type",
    sorts: &[
        ("data", &[ANY_SOURCE, &[required("mimeType", String)]]),
        ("url", &[ANY_SOURCE, &[optional("mimeType", String)]]),
        (
            "file",
            &[
                ANY_SOURCE,
                &[optional("mimeType", String), optional("provider", String)],
            ],
        ),
    ],
});
