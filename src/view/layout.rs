//! The DOM contract, declared once. The reference renders it, and other targets are held to it.

use super::{
    derived::{choice_label, choices, other_events, readiness, tool_refs},
    part::{
        Part,
        PartContent::{self, Exact, Fact, Label},
        Shown::{self, Around, Each, Once, Picked, Section, When, Wrapper},
        TextSource::{self, Field, FirstOf, Fixed, Joined, Length, LengthUnlessZero, Made},
        element,
    },
};
use crate::contract::Callback;

/// Content that is made of parts alone.
macro_rules! parts {
    ($($part:expr),* $(,)?) => { &[$(PartContent::Part(&const { $part })),*] };
}

const STATUS: TextSource = Field("status");
const TITLE: PartContent = Fact("strong", Field("title"));

/// The root of the view, for the whole state.
pub(super) static PROJECTION: Part = element(
    "section",
    "agent-ui-projection",
    Once,
    parts![MAIN, SIDECAR],
)
.with(&[
    ("data-runtime-status", Field("runtime.status")),
    ("data-hydration-status", Field("hydration.status")),
]);

const MAIN: Part = element(
    "div",
    "agent-ui-main",
    Once,
    parts![
        element("div", "agent-message-parts", Around, parts![MESSAGE]),
        element(
            "div",
            "agent-empty-session",
            When(|state| state.len("messages") == Some(0)),
            &[Label("span", Fixed("No messages"))]
        ),
        element("ol", "agent-process-timeline", Around, parts![ENTRY]),
    ],
);

const SIDECAR: Part = element(
    "aside",
    "agent-ui-sidecar",
    Once,
    parts![
        SUMMARY,
        element(
            "div",
            "agent-action-required-list",
            Around,
            parts![fact_card(Each("actions"))]
        ),
        TOOL_CALLS,
        MCP,
        element(
            "div",
            "agent-execution-events",
            Around,
            parts![fact_card(Picked("readModel.visibleEvents", other_events))]
        ),
        element("div", "agent-artifact-refs", Around, parts![ARTIFACT])
            .with(&[("data-ref-kind", Fixed("artifact"))]),
        element("div", "agent-evidence-refs", Around, parts![EVIDENCE])
            .with(&[("data-ref-kind", Fixed("evidence"))]),
        SUBAGENTS,
        TEAM,
        element("div", "agent-execution-graph", Around, parts![NODE]),
    ],
);

const MESSAGE_HEAD: Part = element(
    "div",
    "agent-turn-head",
    Once,
    &[Label("strong", FirstOf(&["role", "type"]))],
);

const MESSAGE: Part = element(
    "article",
    "agent-message-part",
    Each("messages"),
    parts![
        element("div", "agent-turn-avatar", Once, &[]),
        element(
            "div",
            "agent-turn-body",
            Once,
            &[PartContent::Part(&MESSAGE_HEAD), Exact("p", Field("text"))]
        ),
    ],
)
.classed(Field("type"))
.with(&[
    ("data-part-type", Field("type")),
    ("data-part-state", Field("state")),
    ("data-role", Field("role")),
]);

const ENTRY: Part = element(
    "li",
    "agent-process-entry",
    Each("timeline"),
    &[TITLE, Fact("p", Field("detail"))],
)
.with_status(&[
    ("data-entry-kind", Field("kind")),
    ("data-entry-status", STATUS),
    ("data-owner", Field("owner")),
    ("data-phase", Field("phase")),
]);

/// One figure of the summary. A macro, because `Made` takes a function that captures nothing.
macro_rules! counter {
    ($kind:literal, $count:expr) => {
        element(
            "span",
            "",
            Once,
            &[Fact("strong", $count), Label("em", Fixed($kind))],
        )
        .with(&[("data-summary-kind", Fixed($kind))])
        .classed(Made(|model| readiness(&$count, model)))
    };
}

const SUMMARY: Part = element(
    "div",
    "agent-runtime-summary",
    Section("readModel", "events"),
    parts![
        counter!("sources", Field("sourceCount")),
        counter!("actions", Length("pendingActions")),
        counter!("artifacts", Length("artifactRefs")),
        counter!("evidence", Length("evidenceRefs")),
    ],
);

/// The class of the card for one event.
pub(super) const FACT_CARD: &str = "agent-runtime-event";

/// How packages from before `toolCalls` show their tools. It is no part of the reference.
pub(super) static TOOL_GROUP: Part = element(
    "div",
    "agent-tool-group",
    Around,
    parts![fact_card(Each("tools"))],
);

/// The button for one answer to a request.
pub(super) const CHOICE: Part = element(
    "button",
    "agent-event-action",
    Picked("actions", choices),
    &[Label("", Made(choice_label))],
)
.with(&[("data-action-decision", Field("decision"))])
.calling(Callback::ResolveAction, &["source", "choice"]);

/// The card for one event, with a button for each choice that the event leaves open.
const fn fact_card(shown: Shown) -> Part {
    const CONTENT: &[PartContent] = &[
        PartContent::Part(&element(
            "small",
            "agent-event-surface",
            Once,
            &[Label("", Field("surface"))],
        )),
        TITLE,
        Fact("small", Field("detail")),
        PartContent::Part(&element(
            "div",
            "agent-event-actions",
            Around,
            parts![CHOICE],
        )),
    ];
    element("article", FACT_CARD, shown, CONTENT).with_status(&[
        ("data-event-id", Field("id")),
        ("data-event-class", Field("source.eventClass")),
        ("data-owner", Field("source.owner")),
        ("data-phase", Field("source.phase")),
        ("data-surface", Field("surface")),
        ("data-action-id", Field("actionId")),
        ("data-action-kind", Field("actionKind")),
        ("data-action-resolved", Field("resolved")),
    ])
}

const TOOL_CALLS: Part = element(
    "section",
    "agent-tool-calls",
    Section("toolCalls", "calls"),
    parts![TOOL_CALL],
)
.with(&[
    ("data-tool-call-count", Length("calls")),
    ("data-active-tool-count", Length("activeCallIds")),
    ("data-failed-tool-count", Length("failedCallIds")),
    ("data-completed-tool-count", Length("completedCallIds")),
]);

const TOOL_CALL: Part = element(
    "article",
    "agent-tool-call",
    Each("calls"),
    &[
        Fact("strong", FirstOf(&["displayName", "toolName"])),
        Fact(
            "p",
            FirstOf(&["errorPreview", "outputPreview", "detail", "inputPreview"]),
        ),
        TOOL_REFS,
        PartContent::Part(&element(
            "ol",
            "",
            Wrapper,
            parts![
                element("li", "", Each("events"), &[Label("", Field("title"))]).with(&[
                    ("data-event-id", Field("eventId")),
                    ("data-event-class", Field("eventClass")),
                    ("data-event-status", STATUS),
                ])
            ],
        )),
    ],
)
.with_status(&[
    ("data-tool-call-id", Field("id")),
    ("data-tool-name", Field("toolName")),
    ("data-tool-family", Field("family")),
    ("data-tool-status", STATUS),
    ("data-tool-phase", Field("phase")),
    ("data-mcp-server", Field("mcpServerId")),
    ("data-skill-slug", Field("skillSlug")),
    ("data-artifact-count", LengthUnlessZero("artifactRefs")),
    ("data-evidence-count", LengthUnlessZero("evidenceRefs")),
]);

const TOOL_REFS: PartContent = PartContent::Part(&element(
    "ul",
    "agent-tool-refs",
    Around,
    parts![
        element(
            "li",
            "",
            Picked("refs", tool_refs),
            &[Label("", Field("id"))]
        )
        .with(&[
            ("data-tool-ref-kind", Field("kind")),
            ("data-tool-ref-id", Field("id"))
        ])
    ],
));

const MCP: Part = element(
    "section",
    "agent-mcp-surface",
    Section("mcp", "tools"),
    parts![
        element("section", "agent-mcp-servers", Around, parts![MCP_SERVER])
            .with(&[("data-mcp-server-count", Length("servers"))]),
        element("section", "agent-mcp-tools", Around, parts![MCP_TOOL])
            .with(&[("data-mcp-tool-count", Length("tools"))]),
    ],
)
.with(&[
    ("data-mcp-server-count", Length("servers")),
    ("data-mcp-tool-count", Length("tools")),
    ("data-active-mcp-tool-count", Length("activeToolIds")),
    ("data-failed-mcp-tool-count", Length("failedToolIds")),
    ("data-completed-mcp-tool-count", Length("completedToolIds")),
]);

const MCP_SERVER: Part = element(
    "article",
    "agent-mcp-server",
    Each("servers"),
    &[Label("strong", Field("label"))],
)
.with_status(&[
    ("data-mcp-server", Field("id")),
    ("data-mcp-status", STATUS),
    ("data-mcp-tool-count", Field("toolCount")),
    ("data-mcp-active-count", Field("activeToolCount")),
    ("data-mcp-failed-count", Field("failedToolCount")),
]);

const MCP_TOOL: Part = element(
    "article",
    "agent-mcp-tool",
    Each("tools"),
    &[
        Label("strong", Field("toolName")),
        Label("p", Field("detail")),
        TOOL_REFS,
    ],
)
.with_status(&[
    ("data-mcp-tool-id", Field("id")),
    ("data-mcp-server", Field("serverId")),
    ("data-mcp-tool-name", Field("toolName")),
    ("data-mcp-full-name", Field("fullName")),
    ("data-mcp-operation", Field("operationKind")),
    ("data-mcp-status", STATUS),
    ("data-artifact-count", LengthUnlessZero("artifactRefs")),
    ("data-evidence-count", LengthUnlessZero("evidenceRefs")),
]);

const REF_CONTENT: &[PartContent] = parts![
    element(
        "span",
        "agent-ref-card-body",
        Once,
        &[TITLE, Fact("em", FirstOf(&["path", "contentRef"]))]
    ),
    element(
        "span",
        "agent-ref-preview",
        Once,
        &[Fact("", Field("preview"))]
    ),
    element(
        "span",
        "agent-ref-action",
        Once,
        &[Label("", Fixed("Open"))]
    ),
];

/// The button that opens an artifact or a piece of evidence.
macro_rules! ref_card {
    ($list:literal, $kind:literal, $callback:expr) => {
        element("button", "agent-ref-card", Each($list), REF_CONTENT)
            .calling($callback, &[""])
            .with(&[
                ("data-ref-kind", Fixed($kind)),
                ("data-ref-id", Field("id")),
                ("data-source-event-id", Field("sourceEventId")),
                ("data-ref-status", STATUS),
                ("data-content-ref", Field("contentRef")),
            ])
    };
}

const ARTIFACT: Part = ref_card!("artifacts", "artifact", Callback::SelectArtifactRef);
const EVIDENCE: Part = ref_card!("evidence", "evidence", Callback::SelectEvidenceRef);

const SUBAGENTS: Part = element(
    "section",
    "agent-subagents",
    Section("subagents", "hasSubagents"),
    parts![
        element("div", "agent-subagent-threads", Around, parts![THREAD]),
        element(
            "div",
            "agent-subagent-delegations",
            Around,
            parts![DELEGATION]
        ),
        element("div", "agent-subagent-activities", Around, parts![ACTIVITY]),
    ],
)
.with(&[
    ("data-subagent-count", Length("threads")),
    ("data-delegation-count", Length("delegationCalls")),
    ("data-activity-count", Length("activities")),
    ("data-active-subagent-count", Length("activeThreadIds")),
]);

const THREAD: Part = element(
    "article",
    "agent-subagent-thread",
    Each("threads"),
    &[
        Fact("strong", FirstOf(&["nickname", "role", "title"])),
        Fact("p", FirstOf(&["summary", "promptPreview"])),
        PartContent::Part(
            &element("button", "", Once, &[Label("", Fixed("Open"))])
                .calling(Callback::OpenSubagentThread, &[""]),
        ),
    ],
)
.with_status(&[
    ("data-thread-id", Field("threadId")),
    ("data-subagent-id", Field("subagentId")),
    ("data-parent-thread-id", Field("parentThreadId")),
    ("data-task-id", Field("taskId")),
    ("data-subagent-status", STATUS),
]);

const NAME_ONLY: &[PartContent] = &[Label("strong", Field("title"))];

const DELEGATION: Part = element(
    "article",
    "agent-subagent-delegation",
    Each("delegationCalls"),
    NAME_ONLY,
)
.with_status(&[
    ("data-delegation-call-id", Field("callId")),
    ("data-delegation-action", Field("action")),
    ("data-parent-thread-id", Field("parentThreadId")),
    ("data-target-thread-ids", Joined("targetThreadIds", " ")),
]);

const ACTIVITY: Part = element(
    "article",
    "agent-subagent-activity",
    Each("activities"),
    NAME_ONLY,
)
.with_status(&[
    ("data-activity-id", Field("activityId")),
    ("data-thread-id", Field("threadId")),
    ("data-activity-kind", Field("kind")),
    ("data-source-event-id", Field("sourceEventId")),
]);

const NODE_ATTRIBUTES: &[(&str, TextSource)] = &[
    ("data-node-id", Field("nodeId")),
    ("data-node-type", Field("nodeType")),
    ("data-node-status", STATUS),
    ("data-parent-id", Field("parentId")),
];

const TEAM: Part = element(
    "section",
    "agent-team-workbench",
    Section("teamWorkbench", "hasTeamSurface"),
    parts![
        element(
            "div",
            "agent-team-roster",
            Around,
            parts![
                element(
                    "article",
                    "agent-team-member",
                    Each("rosterNodes"),
                    NAME_ONLY
                )
                .with_status(NODE_ATTRIBUTES)
            ]
        ),
        element(
            "div",
            "agent-work-board",
            Around,
            parts![
                element("article", "agent-work-item", Each("workItems"), NAME_ONLY)
                    .with_status(NODE_ATTRIBUTES)
            ]
        ),
        element(
            "div",
            "agent-handoff-lane",
            Around,
            parts![fact_card(Each("laneEvents"))]
        ),
    ],
)
.with(&[
    ("data-team-count", Length("rosterNodes")),
    ("data-work-item-count", Length("workItems")),
    ("data-handoff-count", Length("laneEvents")),
]);

/// Its element has all the attributes of a node but the first, the id.
const NODE: Part = element(
    "article",
    "agent-execution-node",
    Each("graph"),
    &[TITLE, Fact("p", Joined("refs", " / "))],
)
.with_status(NODE_ATTRIBUTES.split_at(1).1);
