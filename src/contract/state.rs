//! The types of the projected state, declared once. The spec compiler, editor completion, state
//! validation and `docs/state.md` all derive from this file.

use super::{
    Field, Shape,
    Type::{self, Any, Bool, List, Map, Number, OneOf, Record, String, Word},
};
use crate::model::Class;

/// The paths of the lists that have an item for each event.
pub(crate) const LONG_LISTS: [&[&str]; 2] = [&["timeline"], &["readModel", "events"]];

/// `name?:` is a field that may be absent, and the fields after `+` are [extensions](Field::is_extension).
/// A doc comment is shown to users.
macro_rules! shapes {
    ($(
        $shape:ident $name:literal
        { $($(#[doc = $doc:literal])? $field:ident $(? $($optional:lifetime)?)?: $ty:expr,)* }
        $(+ { $($(#[doc = $extension_doc:literal])? $extension:ident: $extension_ty:expr,)* })?
    )*) => {
        $(pub(crate) static $shape: Shape = Shape {
            name: $name,
            fields: &[$(Field {
                name: shapes!(@name $field),
                ty: $ty,
                is_required: shapes!(@required $(? $($optional)?)?),
                is_extension: false,
                doc: concat!($($doc)?).trim_ascii(),
            },)* $($(Field {
                name: stringify!($extension),
                ty: $extension_ty,
                is_required: false,
                is_extension: true,
                doc: concat!("Extension." $(, $extension_doc)?),
            },)*)?],
        };)*

        #[cfg(test)]
        pub(crate) static SHAPES: &[&Shape] = &[$(&$shape,)*];
    };
    (@name r#type) => { "type" };
    (@name $field:ident) => { stringify!($field) };
    (@required) => { true };
    (@required ?) => { false };
}
pub(super) use shapes;

pub(crate) const STATUSES: &[&str] = &[
    "pending",
    "running",
    "completed",
    "blocked",
    "canceled",
    "failed",
];
pub(crate) const RUNTIME_STATUSES: &[&str] = &[
    "idle",
    "running",
    "waiting",
    "blocked",
    "completed",
    "failed",
    "canceled",
];

const STATUS: Type = OneOf(STATUSES);
const STRINGS: Type = List(&String);
const OPEN: Type = Map(&Any);
const PART_TYPES: &[&str] = &[
    "text",
    "plan",
    "reasoning",
    "tool-preview",
    "artifact-card",
    "evidence-citation",
    "diagnostic-ref",
];
const PART_STATES: &[&str] = &[
    "streaming",
    "final",
    "available",
    "pending",
    "running",
    "completed",
    "blocked",
    "canceled",
    "failed",
];
const SURFACES: &[&str] = &[
    "human-action",
    "permission",
    "artifact",
    "evidence",
    "runtime-status",
    "context",
    "tool",
    "message",
];
const ACTIVITY_KINDS: &[&str] = &[
    "started",
    "interrupted",
    "completed",
    "failed",
    "handoff",
    "review",
    "interacted",
    "updated",
];
const OPERATION: Type = Word(&[
    "auth", "prompt", "resource", "browser", "mutation", "search", "list", "read", "tool",
]);
/// The members of a payload that are most often put beside it by mistake.
pub(crate) const PAYLOAD_KEYS: [&str; 13] = [
    "text",
    "delta",
    "content",
    "messageId",
    "role",
    "toolName",
    "input",
    "output",
    "error",
    "decision",
    "controls",
    "actionKind",
    "path",
];

shapes! {
    STATE "state" {
        /// Where the conversation stands.
        runtime: Record(&RUNTIME),
        /// What the reader sees, part by part.
        messages: List(&Record(&PART)),
        /// One entry for each event.
        timeline: List(&Record(&ENTRY)),
        /// One node for each subagent, tool call, action, step, attempt, run, task or turn.
        graph: List(&Record(&NODE)),
        /// The events whose `surface` is `tool`: one for each event, not for each call.
        tools: List(&Record(&PROJECTION)),
        /// One entry for each tool call.
        toolCalls?: Record(&TOOL_CALLS),
        /// The calls named `mcp__SERVER__TOOL`, and their servers.
        mcp?: Record(&MCP),
        /// The requests for a person's decision, and the events that close them.
        actions: List(&Record(&PROJECTION)),
        /// One ref for each artifact id.
        artifacts: List(&Record(&REF)),
        /// One ref for each evidence id.
        evidence: List(&Record(&REF)),
        /// One for each event that failed or was blocked.
        diagnostics: List(&Record(&DIAGNOSTIC)),
        /// Threads, delegations and activity of subagents.
        subagents?: Record(&SUBAGENTS),
        /// The graph and the events, arranged for a team view.
        teamWorkbench?: Record(&TEAM),
        /// Files, patches, commands and test runs.
        coding?: Record(&CODING),
        /// What a client needs to resume.
        readModel: Record(&READ_MODEL),
        /// Whether the stream is complete, with no gap.
        hydration: Record(&HYDRATION),
        /// Empty unless patched. Shared state of AG-UI and AI SDK streams is under `shared`.
        ephemeralUi: OPEN,
    }
    RUNTIME "runtime" {
        /// How the current turn ended; else whether it waits for a person; else what the newest event says.
        status: OneOf(RUNTIME_STATUSES),
        activeTurnId?: String, activeRunId?: String, activeTaskId?: String,
        latestEventId?: String, latestSequence?: Number,
    }
    PART "message part" {
        r#type: OneOf(PART_TYPES),
        /// The id of its first event.
        partId: String,
        messageId?: String,
        role?: Word(&["assistant", "user", "system", "developer"]),
        /// Deltas are joined exactly as sent; a final text replaces them.
        text?: String,
        state?: OneOf(PART_STATES),
        toolCallId?: String, artifactId?: String, evidenceId?: String, diagnosticId?: String,
        /// The id of its newest event.
        sourceEventId: String,
        createdAt?: String, refs?: STRINGS,
    }
    ENTRY "timeline entry" {
        entryId: String, sequence?: Number,
        kind: OneOf(&["status", "action", "tool", "artifact", "evidence", "reasoning", "task", "message"]),
        phase?: String, owner?: String, status: STATUS, title: String, detail?: String, refs: STRINGS,
        sourceEventId: String, createdAt: String, completedAt?: String,
    }
    NODE "graph node" {
        nodeId: String, parentId?: String,
        nodeType: OneOf(&["subagent", "tool", "action", "step", "attempt", "run", "task", "turn", "job"]),
        /// The status of its newest event.
        status: STATUS,
        /// The title of its first event.
        title: String,
        refs: STRINGS, sourceEventIds: STRINGS, createdAt?: String, completedAt?: String,
    }
    PROJECTION "event projection" {
        id: String,
        /// The whole event.
        source: Record(&EVENT),
        surface: OneOf(SURFACES), title: String, detail?: String, status: STATUS, displayStatusKey?: String,
        actionId?: String,
        /// Whether a later event has closed this request.
        resolved?: Bool,
        actionKind?: String, targetModule?: String,
        /// The default choice of an open request.
        action?: Record(&CHOICE),
        /// One choice for each of `payload.controls`.
        actions?: List(&Record(&CHOICE)),
    } + {
        /// Words to show in place of those for `displayStatusKey`. Only a patch gives them.
        displayStatus: String,
    }
    CHOICE "choice" {
        actionKind?: String, targetModule?: String, labelKey?: String,
        decision: Word(&["approve", "reject", "answer", "acknowledge", "open-model-settings", "open-input-source"]),
    }
    TOOL_CALLS "tool call summary" {
        calls: List(&Record(&CALL)),
        /// Running or pending.
        activeCallIds: STRINGS,
        /// Failed or blocked.
        failedCallIds: STRINGS,
        completedCallIds: STRINGS, byFamily: Map(&Number),
    }
    CALL "tool call" {
        id: String, toolCallId?: String,
        /// The newest name given in a payload; failing that, the newest title. A target may take any of the titles.
        toolName: String,
        displayName: String,
        family: Word(&["mcp", "webSearch", "webFetch", "command", "browser", "file", "skill", "tool"]),
        status: STATUS, phase?: String, title: String, detail?: String,
        /// Previews are cut after 240 characters.
        inputPreview?: String,
        outputPreview?: String, errorPreview?: String, operationKind?: String, mcpServerId?: String,
        skillSlug?: String, progress?: Number, total?: Number, startedAt?: String, completedAt?: String,
        artifactRefs: STRINGS, evidenceRefs: STRINGS, eventIds: STRINGS, events: List(&Record(&CALL_EVENT)),
        mcp?: Record(&MCP_TOOL),
    }
    CALL_EVENT "tool call event" {
        id: String, eventId: String, eventClass?: Word(Class::NAMES), status: STATUS, phase?: String, title: String,
        detail?: String, createdAt?: String, completedAt?: String,
    }
    MCP "MCP summary" {
        hasMcp: Bool, servers: List(&Record(&MCP_SERVER)), tools: List(&Record(&MCP_TOOL)),
        activeToolIds: STRINGS, failedToolIds: STRINGS, completedToolIds: STRINGS,
    }
    MCP_SERVER "MCP server" {
        id: String, label: String,
        /// The status of a failed call, else of an active one, else of the first.
        status: STATUS,
        toolCount: Number, activeToolCount: Number, failedToolCount: Number, eventIds: STRINGS,
    }
    MCP_TOOL "MCP call" {
        id: String, serverId: String, fullName: String, toolName: String, operationKind: OPERATION, status: STATUS,
        title: String, detail?: String, eventIds: STRINGS, artifactRefs: STRINGS, evidenceRefs: STRINGS,
    }
    REF "ref" {
        id: String, sourceEventId: String, title?: String, status?: STATUS, owner?: String,
        /// Left out if it is absolute or holds a credential.
        path?: String,
        contentRef?: String, mimeType?: String,
        /// Cut after 280 characters.
        preview?: String,
        metadata?: OPEN,
    }
    DIAGNOSTIC "diagnostic" {
        id: String, sourceEventId: String, title: String, detail?: String, status: STATUS,
    }
    SUBAGENTS "subagent summary" {
        hasSubagents: Bool, threads: List(&Record(&THREAD)), delegationCalls: List(&Record(&DELEGATION)),
        activities: List(&Record(&ACTIVITY)),
        /// Pending, running or blocked.
        activeThreadIds: STRINGS,
        completedThreadIds: STRINGS,
        /// Failed or canceled.
        failedThreadIds: STRINGS,
    }
    THREAD "subagent thread" {
        threadId: String, subagentId: String, parentThreadId?: String, parentTaskId?: String, taskId?: String,
        taskPath?: String, role?: String, nickname?: String, status: STATUS, title: String, summary?: String,
        promptPreview?: String, lastActivityAt?: String, createdAt?: String, completedAt?: String,
        artifactRefs: STRINGS, evidenceRefs: STRINGS, sourceEventIds: STRINGS, isolation?: Record(&ISOLATION),
    } + {
        /// The collaboration of its newest event.
        collaboration: Record(&COLLABORATION),
    }
    COLLABORATION "collaboration" {
        collaborationFacts: Record(&COLLABORATION_FACTS),
        collaborationSurface?: String,
        /// The event's `phase`, if it has one.
        collaborationPhase?: String,
        /// `L1` unless given.
        styleLevel: String,
        /// `normal` unless given.
        riskLevel: String,
        toneVariant?: String, profileId?: String, packId?: String,
    }
    COLLABORATION_FACTS "collaboration facts" {
        /// `projection_facts` unless given.
        source: String,
        /// `collaboration` unless given.
        surface: String,
        /// The event's class.
        sourceType?: String,
        status: STATUS,
        collaborationSurface?: String, collaborationPhase?: String, collaborationKind?: String,
        runtimeEntity?: String, runtimeStatus?: String, latestTurnStatus?: String, taskId?: String, agentId?: String,
        parentThreadId?: String, transcriptRef?: String, handoffId?: String, styleLevel: String, riskLevel: String,
        toneVariant?: String, profileId?: String, packId?: String,
    }
    ISOLATION "isolation" {
        runtimeProfileId?: String, modelProfileId?: String, isolationProfileId?: String, workspaceRef?: String,
        permissionProfile?: String, sandboxProfile?: String, forkPolicy?: String, depth?: Number, canDelegate?: Bool,
    }
    DELEGATION "delegation call" {
        callId: String, sourceEventId: String,
        action: Word(&["spawn", "handoff", "wait", "interrupt", "close", "send_input"]),
        parentThreadId?: String, targetThreadIds: STRINGS, status: STATUS, title: String, promptPreview?: String,
        createdAt?: String, completedAt?: String,
    } + { collaboration: Record(&COLLABORATION), }
    ACTIVITY "subagent activity" {
        activityId: String, threadId: String, sourceEventId: String, kind: OneOf(ACTIVITY_KINDS), status: STATUS,
        title: String, createdAt?: String,
    } + { collaboration: Record(&COLLABORATION), }
    TEAM "team workbench" {
        hasTeamSurface: Bool,
        /// The subagent nodes.
        rosterNodes: List(&Record(&NODE)),
        /// The task, run and attempt nodes.
        workItems: List(&Record(&NODE)),
        handoffEvents: List(&Record(&PROJECTION)), reviewEvents: List(&Record(&PROJECTION)),
        /// The handoffs, then the reviews.
        laneEvents: List(&Record(&PROJECTION)),
    }
    CODING "coding workbench" {
        files: List(&Record(&FILE)),
        /// This list and the next three are ordered by their newest event.
        changes: List(&Record(&CHANGE)),
        patches: List(&Record(&PATCH)), commands: List(&Record(&COMMAND)), tests: List(&Record(&TEST_RUN)),
        diagnostics: List(&Record(&DIAGNOSTIC)),
    } + {
        /// A copy of the state's `actions`.
        actions: List(&Record(&PROJECTION)),
        mainObject: Record(&CODING_TURN), ui: Record(&CODING_UI),
    }
    CODING_TURN "coding turn" {
        /// The turn of the newest coding event.
        id: String,
        /// The title of the newest coding event.
        title: String,
        /// How the turn ended, where `degraded` is canceled; else whether any of the work was blocked or failed; else what `runtime.status` implies.
        status: OneOf(&["idle", "running", "blocked", "completed", "failed", "degraded"]),
        /// The last of `files`.
        activeFilePath?: String,
        /// The newest patch that is running. The next two fields are the same for commands and test runs.
        activePatchId?: String,
        activeCommandId?: String, activeTestRunId?: String, sourceEventId?: String,
    }
    CODING_UI "coding hints" {
        /// `outputs` once there is a command or a failed test, else `changes` once there is a change.
        preferredTab: OneOf(&["preview", "changes", "outputs"]),
        /// Whether `hydration.status` is `stale`.
        stale: Bool,
    }
    FILE "file" { path: String, status: STATUS, artifactRefs: STRINGS, } + {
        /// This field and the fields below come from the file's newest change, or else from its newest read.
        latestEventId: String,
        id: String, title: String, checkpointRef: String, contentRef: String,
    }
    CHANGE "file change" { path: String, status: STATUS, changeKind?: String, diffRef?: String, sourceEventId: String, } + {
        id: String, checkpointRef: String, preview: String, artifactRefs: STRINGS,
    }
    PATCH "patch" {
        patchId: String, status: STATUS, title: String, path?: String, failureCategory?: String, sourceEventIds: STRINGS,
    } + { toolCallId: String, diffRef: String, recoveryHintRef: String, }
    COMMAND "command" {
        commandId: String, status: STATUS, title: String, command?: String, exitCode?: Number, sourceEventIds: STRINGS,
    } + {
        /// Left out if it is absolute or holds a credential.
        cwd: String,
        /// Cut after 320 characters, as is the preview of a change.
        preview: String,
        canonicalCommand: String, commandSummary: String, commandArgvSource: String, processId: String,
        executionProcessStatus: String, executionProcessControlStatus: String, executionSurface: String,
        commandArgv: STRINGS, outputRefs: STRINGS, stdinWritable: Bool, outputTruncated: Bool,
        outputBytes: Number, outputOmittedBytes: Number, stdoutBytes: Number, stderrBytes: Number,
    }
    TEST_RUN "test run" {
        testRunId: String, status: STATUS, title: String, result?: String, passed?: Number, failed?: Number,
        sourceEventIds: STRINGS,
    } + {
        commandId: String, command: String, canonicalCommand: String, commandSummary: String, suite: String,
        failureCategory: String, outputRefs: STRINGS,
    }
    READ_MODEL "read model" {
        events: List(&Record(&PROJECTION)),
        /// The last 8 events that a person should notice.
        visibleEvents: List(&Record(&PROJECTION)),
        /// The open requests.
        pendingActions: List(&Record(&PROJECTION)),
        inputSourceRecovery: Bool, sourceCount: Number, artifactRefs: STRINGS, evidenceRefs: STRINGS, taskRefs: STRINGS,
    }
    HYDRATION "hydration" {
        /// `stale` from a gap until its repair, and after a patch that failed.
        status: OneOf(&["idle", "hydrating", "live", "stale", "repairing", "degraded"]),
        eventCount: Number,
    }
    EVENT "event" {
        id: String, schemaVersion: String, runtimeId: String, sequence: Number, eventClass?: Word(Class::NAMES), kind: String,
        status: STATUS, title: String, createdAt: String, owner?: String, phase?: String, detail?: String, model?: String,
        completedAt?: String, threadId?: String, turnId?: String, taskId?: String, subagentId?: String, runId?: String,
        stepId?: String, toolCallId?: String, actionId?: String, workerId?: String, channelId?: String,
        handoffId?: String, reviewId?: String, traceId?: String, spanId?: String, attemptId?: String,
        artifactId?: String, evidenceId?: String, refIds?: STRINGS, artifactRefs?: STRINGS, evidenceRefs?: STRINGS,
        payload?: OPEN,
    }
}
