//! What people take for a stream of events, and what to do instead.

use std::sync::LazyLock;

use regex::Regex;

use crate::{
    finding::{Finding, Rule},
    json::RawJson,
    text::Source,
};

const PLAIN_TEXT: &str = "this is plain text, not an event in JSON";
const CAPTURE_THE_APP: &str = "Capture what your own endpoint sends to the page. If it passes these on as they are, \
    put an AG-UI or AI SDK adapter in between.";

/// Text that is known by how it is written.
struct Lookalike {
    pattern: &'static str,
    rule: Rule,
    message: &'static str,
    help: &'static str,
}

/// How many lines of a log are searched for a printed event.
const SAMPLE: usize = 200;

static PATTERNS: LazyLock<[Regex; LOOKALIKES.len()]> =
    LazyLock::new(|| LOOKALIKES.map(|it| crate::text::pattern(it.pattern)));

const LOOKALIKES: [Lookalike; 7] = [
    Lookalike {
        pattern: r#"\A\s*[0-9a-k]:["\[{]"#,
        rule: Rule::UnknownFormat,
        message: "this is the data stream of AI SDK 4, which auic does not read",
        help: "Upgrade to AI SDK 5 or later, and answer with `toUIMessageStreamResponse()`. Its clients do not read this format either.",
    },
    Lookalike {
        pattern: r#"\A[^"{]*(?-u:\b)b?'data: "#,
        rule: Rule::InvalidJson,
        message: "this is Python's repr of a frame, not the frame",
        help: "Write the frames themselves, as with `sys.stdout.buffer.write(chunk)`, or capture them with `curl -N`.",
    },
    Lookalike {
        pattern: r#"\A[^"]*(?:<EventType\.|[a-z](?:Event|Chunk)\([a-z_]+=|\{'[A-Za-z_]+': )"#,
        rule: Rule::InvalidJson,
        message: "this is Python's repr of an event, not JSON",
        help: "Write `event.model_dump_json(by_alias=True, exclude_none=True)`, or `json.dumps(event)` for a dict.",
    },
    Lookalike {
        pattern: r#"\A[^"]*(?:\[object Object\]|\{\s*type: ['"])"#,
        rule: Rule::InvalidJson,
        message: "this is an object as JavaScript prints it, not JSON",
        help: "Write `JSON.stringify(event)`.",
    },
    Lookalike {
        pattern: r"\}(?:\\r)?\\n(?:\\r)?\\n(?:data:|\s*\z)",
        rule: Rule::InvalidJson,
        message: "the frames end in a backslash and an `n`, not in line breaks",
        help: "End each frame with two real line breaks. If this was copied out of a JSON string, save the response itself.",
    },
    Lookalike {
        pattern: r"\A[\x00-\x08]",
        rule: Rule::UnknownFormat,
        message: "this is binary data, perhaps AG-UI's protobuf form, which auic does not read",
        help: "Ask for the stream with `Accept: text/event-stream`.",
    },
    Lookalike {
        pattern: r"\A\s*\p{Lu}[^{}\[\]]*\z",
        rule: Rule::InvalidJson,
        message: PLAIN_TEXT,
        help: "If it is an error, fix the request. If it is the answer, send events in its place, as `toUIMessageStreamResponse()` does.",
    },
];

/// Rewords a finding about text that could not be read, if the text is of a known kind.
pub(crate) fn explain(text: &str, finding: &mut Finding) {
    if finding.rule == Rule::InvalidJson
        && let Some(index) = PATTERNS.iter().position(|pattern| pattern.is_match(text))
    {
        let lookalike = &LOOKALIKES[index];
        finding.rule = lookalike.rule;
        finding.message = lookalike.message.into();
        finding.help = Some(lookalike.help.into());
    }
}

/// The first line of a log that has an event as Python or JavaScript prints it.
pub(crate) fn printed_event(log: &Source) -> Option<Finding> {
    let lines = log.text.lines().take(SAMPLE);
    let mut lines = lines.filter(|line| line.contains("type") && line.contains(['{', '<', '(']));
    lines.find_map(|line| {
        let index = PATTERNS.iter().position(|pattern| pattern.is_match(line))?;
        let Lookalike {
            rule,
            message,
            help,
            ..
        } = LOOKALIKES[index];
        let finding = Finding::error(rule, message).at(log.span_of(line), "here");
        (message != PLAIN_TEXT).then(|| finding.help(help.to_owned()))
    })
}

/// A finding, with no place yet, if the record is JSON of a known kind that is no event.
pub(crate) fn of_record(record: RawJson) -> Option<Finding> {
    let has = |path| record.get(path).is_some();
    let name = record.string("type").unwrap_or_default();
    let of_model = |whose: &str| {
        (
            format!("this is the raw output of {whose}, not a stream for a UI"),
            CAPTURE_THE_APP,
        )
    };
    let (message, help) = if has("choices") || name.starts_with("response.") {
        of_model("OpenAI's API, or of one like it")
    } else if name == "message_start" || name.starts_with("content_block_") {
        of_model("Anthropic's API")
    } else if has("candidates") {
        of_model("Gemini's API")
    } else if has("model") && has("done") {
        of_model("Ollama's API")
    } else if has("run_id") && (has("attempt") || has("event")) {
        of_model("LangGraph or LangChain")
    } else if has("data.generateCopilotResponse") {
        let help = "Upgrade CopilotKit to a release whose runtime sends AG-UI, or capture the agent's own endpoint.";
        (
            "this is CopilotKit's older GraphQL protocol, which auic does not read".into(),
            help,
        )
    } else if record.is_string() {
        let help = "Encode each event once: what is JSON already, or a whole frame, needs no `json.dumps` or `JSON.stringify`.";
        (
            "this is a JSON string, as if the event was encoded twice".into(),
            help,
        )
    } else if has("level") || has("severity") || record.string("log").is_some() {
        let help = "Take the events out first, as with `jq -r .msg`, or `jq -j .log` for Docker's own file.";
        (
            "this is a log in JSON, whose lines are not events themselves".into(),
            help,
        )
    } else if has("error") || has("errors") || has("detail") || has("statusCode") {
        let help = "Fix the request, then capture the response again. `curl -i` shows its status.";
        (
            "this is the body of an HTTP error, not a stream".into(),
            help,
        )
    } else if name.is_empty() && (has("messages") || has("role")) {
        let help = "Capture the response to the request, or export a HAR, which has both.";
        (
            "this is a request or a list of messages, not a stream of events".into(),
            help,
        )
    } else {
        return None;
    };
    Some(Finding::error(Rule::UnknownFormat, message).help(help.to_owned()))
}
