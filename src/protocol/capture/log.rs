//! Events in a log: each after a prefix, with other lines between.

use std::sync::{Arc, LazyLock};

use regex::Regex;

use crate::text::pattern;
use crate::{
    finding::{Finding, Rule},
    json::{MAX_DEPTH, RawJson, Scanner},
    model::Protocol,
    protocol::{
        detect,
        framing::{Document, foreign, syntax_finding},
    },
    text::{Source, is_blank},
};

/// How many opening braces of a line are tried for the start of its JSON.
const MOST_BRACES: usize = 8;

static COLOR: LazyLock<Regex> = LazyLock::new(|| pattern(r"\x1b\[[0-9;]*[mK]"));

/// A file that has been found to be a log.
pub(super) struct Log<'t> {
    file: &'t Arc<Source>,
    lines: Vec<Line<'t>>,
    /// The protocol of most of its events.
    protocol: Protocol,
    /// The labels of the lines that surely hold an event.
    labels: foldhash::HashSet<String>,
    /// It has the blank lines between SSE frames, so one that is missing was never sent.
    keeps_blank_lines: bool,
}

/// A line, or the several that one JSON object is spread over.
struct Line<'t> {
    text: &'t str,
    /// The first object in it that is an event, or else the first object.
    json: Option<RawJson<'t>>,
    /// What stands before that.
    prefix: &'t str,
    /// Set if `json` is an event.
    protocol: Option<Protocol>,
}

impl<'t> Log<'t> {
    /// `None` unless the first event has a logger's prefix. Any other, such as a misspelt `data:`,
    /// is a fault of a stream, which must not be mended.
    pub(super) fn of(file: &'t Arc<Source>) -> Option<Self> {
        let mut rest = file.text.as_str();
        let mut lines = Vec::new();
        let mut counts = indexmap::IndexMap::<_, (Protocol, usize)>::new();
        while !rest.is_empty() {
            let line = lines.push_mut(Line::take(&mut rest));
            if let Some(protocol) = line.protocol {
                if counts.is_empty() && !is_logger_prefix(line.prefix) {
                    return None;
                }
                counts.entry(protocol.name()).or_insert((protocol, 0)).1 += 1;
            }
        }
        let (protocol, _) = counts.into_values().max_by_key(|(_, count)| *count)?;
        let events = lines.iter().filter(|line| line.protocol == Some(protocol));
        let labels = events.map(|line| label(line.prefix)).collect();
        let last_frame = lines.iter().rposition(Line::is_frame).unwrap_or(0);
        let keeps_blank_lines = lines[..last_frame].array_windows().any(|[line, next]| {
            line.is_frame() && outline(line.prefix).starts_with(&outline(next.text))
        });
        Some(Self {
            file,
            lines,
            protocol,
            labels,
            keeps_blank_lines,
        })
    }

    pub(super) fn read(&self, document: &mut Document) -> Result<(), Box<Finding>> {
        let mut follows_frame = false;
        for line in &self.lines {
            let data = self.frame_data(line);
            if let Some(data) = data {
                if follows_frame && self.keeps_blank_lines {
                    let message = "no blank line stands between this event and the one before";
                    let finding = Finding::error(Rule::InvalidJson, message)
                        .at(self.file.span_of(data), "a client joins the two")
                        .help("SSE events need a blank line between them.".to_owned());
                    return Err(Box::new(finding));
                }
                document.read_data(self.file, data)?;
            } else {
                self.read_unframed(line, document)?;
            }
            follows_frame = data.is_some();
        }
        Ok(())
    }

    /// What follows `data:`, if events are logged as SSE frames and this line is one.
    fn frame_data(&self, line: &Line<'t>) -> Option<&'t str> {
        let end_of_field = line.text.find("data:")? + "data:".len();
        let (prefix, data) = line.text.split_at(end_of_field);
        let is_event = line.protocol == Some(self.protocol)
            && line.prefix.get(end_of_field..).is_some_and(|between| {
                matches!(COLOR.replace_all(between, "").trim(), "" | "data:")
            });
        let is_like_one = !prefix.contains('{') && self.labels.contains(&label(prefix));
        (is_event || is_like_one).then(|| without_colors_around(data))
    }

    fn read_unframed(&self, line: &Line<'t>, document: &mut Document) -> Result<(), Box<Finding>> {
        let mut unread = line.text;
        if let Some(json) = line.json {
            let after = &line.text[line.prefix.len() + json.text().len()..];
            let has_event_key = ["type", "delta", "messageId", "toolCallId"]
                .iter()
                .any(|key| json.member(key).is_some());
            let is_like_one = has_event_key && self.labels.contains(&label(line.prefix));
            if line.protocol == Some(self.protocol) || is_like_one {
                self.refuse_unread_event(line.prefix)?;
                document.read_data(self.file, json.text())?;
                unread = after;
            } else if json.member("messages").is_some() {
                // A request, whose history has parts that are named as events are.
                unread = after;
            }
        } else if let Some(start) = line.text.find("[DONE]").or(line.text.find("{\""))
            && self.labels.contains(&label(&line.text[..start]))
        {
            return document.read_data(self.file, without_colors_around(&line.text[start..]));
        }
        self.refuse_unread_event(unread)
    }

    /// An error if the text, which is about to be passed over, names the type of an event.
    fn refuse_unread_event(&self, text: &str) -> Result<(), Box<Finding>> {
        static NAMING: LazyLock<Regex> = LazyLock::new(|| {
            pattern(
                r#"(?-u:\b)(type|eventClass|method)\\*["']?(?:\s*:\s*\\*["']|=<EventType\.)([A-Za-z_./-]+)"#,
            )
        });
        let names_an_event = |naming: &regex::Captures| {
            let record = format!(r#"{{"{}": "{}"}}"#, &naming[1], &naming[2]);
            RawJson::parse(&record).and_then(protocol_of) == Some(self.protocol)
        };
        let Some(naming) = NAMING.captures_iter(text).find(names_an_event) else {
            return Ok(());
        };
        let naming = naming.get_match();
        let from_brace = text[..naming.start()].rfind('{').map(|at| &text[at..]);
        let error = from_brace.and_then(|json| Scanner::new(json, MAX_DEPTH).next_value().err());
        let mut finding = match error {
            Some(error) => syntax_finding(&error, self.file.span_of(error.at)),
            None => Finding::error(
                Rule::UnknownFormat,
                "this line seems to hold an event that cannot be read",
            )
            .at(self.file.span_of(naming.as_str()), "here")
            .help("Log each event as JSON on a line of its own.".to_owned()),
        };
        foreign::explain(text, &mut finding);
        Err(Box::new(finding))
    }
}

impl<'t> Line<'t> {
    /// Takes the first line off `rest`.
    fn take(rest: &mut &'t str) -> Self {
        let end_of_line = |from: usize| rest[from..].find('\n').map_or(rest.len(), |at| from + at);
        let mut line = Self {
            text: &rest[..end_of_line(0)],
            json: None,
            prefix: "",
            protocol: None,
        };
        let mut from = 0;
        for _ in 0..MOST_BRACES {
            let Some(start) = line.text[from..].find('{').map(|at| from + at) else {
                break;
            };
            let Ok(json) = Scanner::new(&rest[start..], MAX_DEPTH).next_value() else {
                // What is inside a broken object is no event of its own.
                if rest[start + 1..].trim_start().starts_with('"') {
                    break;
                }
                from = start + 1;
                continue;
            };
            from = start + json.text().len();
            if from > line.text.len() {
                line.text = &rest[..end_of_line(from)];
            }
            line.protocol = protocol_of(json);
            if line.json.is_none() || line.protocol.is_some() {
                (line.json, line.prefix) = (Some(json), &rest[..start]);
            }
            if line.protocol.is_some() {
                break;
            }
        }
        *rest = rest.get(line.text.len() + 1..).unwrap_or_default();
        line
    }

    fn is_frame(&self) -> bool {
        self.protocol.is_some() && self.prefix.contains("data:")
    }
}

/// A log of HTTP requests has a `method` too, and a mail a `from`.
fn protocol_of(json: RawJson) -> Option<Protocol> {
    let protocol = detect::of_record(json)?;
    let is_http = json
        .string("method")
        .is_some_and(|it| it == it.to_uppercase());
    let is_mail = json.get("from").is_some() && json.get("to").is_some();
    (protocol != Protocol::AppServer || !(is_http || is_mail)).then_some(protocol)
}

/// A time, a level, a `[tag]`, a service's `name |`, a color, or a few words.
fn is_logger_prefix(prefix: &str) -> bool {
    static SIGN: LazyLock<Regex> = LazyLock::new(|| {
        let levels = "trace|debug|info|warn|warning|error|log|verbose";
        pattern(&format!(
            r"[0-9]:[0-9]{{2}}|[0-9]{{9}}|(?i-u:\b(?:{levels})\b)|\[.+\]|\||\x1b|[a-z] [a-z]|[<=-]>|<[<-]"
        ))
    });
    let field = prefix.trim_start().split(':').next().unwrap_or_default();
    let is_sse = matches!(field, "" | "data" | "event" | "id") && prefix.contains(':');
    !is_sse && !prefix.trim_start().starts_with('"') && SIGN.is_match(prefix)
}

/// The words of a prefix, without the colors and numbers that change from line to line.
fn outline(prefix: &str) -> Vec<String> {
    let plain = COLOR.replace_all(prefix, "");
    let word = |word: &str| {
        let has_digit = word.contains(|c: char| c.is_ascii_digit());
        if has_digit { "0" } else { word }.to_owned()
    };
    plain.split_whitespace().map(word).collect()
}

/// The last two words of a prefix, which tell the statement that logged the line.
fn label(prefix: &str) -> String {
    let words = outline(prefix);
    words[words.len().saturating_sub(2)..].join(" ")
}

fn without_colors_around(mut text: &str) -> &str {
    let colors: Vec<_> = COLOR.find_iter(text).map(|color| color.as_str()).collect();
    for color in &colors {
        text = text.trim_start().strip_prefix(color).unwrap_or(text);
    }
    for color in colors.iter().rev() {
        text = text.trim_end().strip_suffix(color).unwrap_or(text);
    }
    if is_blank(text) {
        &text[..0]
    } else {
        text.trim()
    }
}
