//! Looks for secrets in events, and in the text that their deltas add up to.

use std::ops::Range;

use super::streamed::PiecedText;
use crate::{
    finding::{Finding, Flaw, Rule, Severity},
    fixture::{Sent, UnmappedRecord},
    json::Json,
    model::Event,
    secret::{Credentials, Secrets, fingerprint, word_around},
    secret::{hits, is_secret_name, is_secret_value, is_worth_scanning, secret_members},
    text::{Span, clip, range_within},
};

const LABEL: &str = "masked here, but not in the stream";
/// How many times JSON may be wrapped in a string and still be looked into.
const MAX_WRAPPING: usize = 4;

/// The search of one fixture.
#[derive(Default)]
pub(crate) struct SecretScan {
    pub secrets: Secrets,
    /// The values that have had a finding, each with the gravest severity.
    reported: foldhash::HashMap<String, Severity>,
    /// One record may have become several events, and is searched once.
    last_record: Option<Span>,
    /// What the user sent, and so cannot be leaked to them.
    own: foldhash::HashSet<String>,
    /// The bodies of the requests, from which events may be made too.
    requests: Vec<Span>,
}

/// A value that seems to be a secret.
struct Leak {
    rule: Rule,
    /// "a JWT": for the message.
    what: String,
    value: String,
    /// The word that it is part of, such as a URL, without the secret. Empty if it stands alone.
    word: String,
    /// Where it is in the searched text, unless it was escaped there.
    range: Option<Range<usize>>,
}

impl SecretScan {
    /// A search that masks the user's own secrets, and does not report them.
    pub(crate) fn knowing(sent: &Sent) -> Self {
        let mut scan = Self::default();
        let credentials = Credentials::among(&sent.fields, &sent.cookies);
        scan.own.extend(credentials.secrets.iter().cloned());
        scan.own.extend(credentials.private_values.iter().cloned());
        scan.secrets.values = credentials.secrets;
        scan.secrets.private_values = credentials.private_values;
        for (number, body) in sent.bodies.iter().enumerate() {
            scan.requests.push(body.span());
            let echoes = if number == 0 {
                Vec::new()
            } else {
                echoes_in(body.json())
            };
            for (leak, part) in leaks_in_record(body.json()) {
                let holds_it = |echo: &Json| range_within(echo.text(), part.text()).is_some();
                if !echoes.iter().any(holds_it) {
                    scan.own.insert(leak.value.clone());
                }
                scan.secrets.values.insert(leak.value);
            }
        }
        scan
    }

    pub(crate) fn event(&mut self, event: &Event, findings: &mut Vec<Finding>) {
        let record = event.origin();
        if self.last_record.replace(record.span()) == Some(record.span()) {
            return;
        }
        // A server may copy a value several times within one event.
        let mut values = foldhash::HashSet::default();
        for (leak, part) in leaks_in_record(record.json()) {
            self.is_news(&leak);
            let is_sent = self.requests.iter().any(|it| it.contains(record.span()));
            if !is_sent && !self.is_own(&leak) && values.insert(leak.value.clone()) {
                findings.push(
                    leak.finding(&event.word())
                        .of_event(&event.id)
                        .at(record.span_of(part), LABEL),
                );
            }
        }
    }

    /// A record that became no event. It often repeats one that did, so only new values are reported.
    pub(crate) fn record(&mut self, record: &UnmappedRecord, findings: &mut Vec<Finding>) {
        for (leak, part) in leaks_in_record(record.json.json()) {
            if self.is_news(&leak) {
                let holder = match record.name.as_str() {
                    "" => "the event".into(),
                    name => format!("`{}`", clip(name, 80)),
                };
                findings.push(leak.finding(&holder).at(record.json.span_of(part), LABEL));
            }
        }
    }

    /// Notes the secrets in something that is not judged, so that they are masked.
    pub(crate) fn remember(&mut self, json: Json) {
        for (leak, _) in leaks_in_record(json) {
            self.secrets.values.insert(leak.value);
        }
    }

    pub(crate) fn joined_text(&mut self, joined: &PiecedText, findings: &mut Vec<Finding>) {
        let PiecedText { text, pieces, .. } = joined;
        let leaks = if joined.is_json {
            in_broken_json(text, 0)
        } else {
            in_string(text, 0)
        };
        for leak in leaks {
            let range = leak.range.clone().unwrap_or(0..text.len());
            let first = pieces.partition_point(|piece| piece.offset <= range.start) - 1;
            let last = pieces.partition_point(|piece| piece.offset < range.end) - 1;
            if first < last {
                for position in first..=last {
                    let start = pieces[position].offset;
                    let end = pieces
                        .get(position + 1)
                        .map_or(text.len(), |next| next.offset);
                    let hidden = range.start.max(start) - start..range.end.min(end) - start;
                    self.secrets.pieces.push((text[start..end].into(), hidden));
                }
            }
            if self.is_news(&leak) {
                let finding = leak
                    .finding(&format!(
                        "joined across deltas, {}",
                        pieces[last].event.word()
                    ))
                    .blame(pieces[last].event, "it ends here")
                    .at(pieces[first].event.span(), "it starts here");
                findings.push(finding);
            }
        }
    }

    /// Remembers the value. An error is news even after a warning about the same value.
    fn is_news(&mut self, leak: &Leak) -> bool {
        self.secrets.values.insert(leak.value.clone());
        if self.is_own(leak) {
            return false;
        }
        let is_news = match self.reported.get(&leak.value) {
            Some(earlier) => *earlier == Severity::Warning && leak.severity() == Severity::Error,
            None => true,
        };
        if is_news {
            self.reported.insert(leak.value.clone(), leak.severity());
        }
        is_news
    }

    fn is_own(&self, leak: &Leak) -> bool {
        self.own.contains(&leak.value)
    }
}

/// The parts of a later request that only hand back what the agent sent.
fn echoes_in(request: Json<'_>) -> Vec<Json<'_>> {
    let is_the_agents = |message: &Json| message.string("role").as_deref() != Some("user");
    let messages = request.list("messages").chain(request.get("message"));
    let messages = messages.filter(is_the_agents);
    messages.chain(request.get("state")).collect()
}

impl Leak {
    fn finding(&self, holder: &str) -> Finding {
        Finding::new(
            self.severity(),
            self.rule,
            format!("{holder} seems to carry {}", self.what),
        )
        .with_flaws([Flaw::new("", fingerprint(&self.value, &self.word))])
    }

    fn severity(&self) -> Severity {
        match self.rule {
            Rule::SecretInAssignment => Severity::Warning,
            _ => Severity::Error,
        }
    }
}

/// Each leak, with the JSON string that holds it.
fn leaks_in_record(json: Json<'_>) -> Vec<(Leak, Json<'_>)> {
    let mut leaks = Vec::new();
    if is_worth_scanning(json.text()) {
        walk(json, None, 0, &mut leaks);
    }
    leaks
}

/// `name` is the key above `json`, if that key names a secret.
fn walk<'a>(
    json: Json<'a>,
    name: Option<&str>,
    wrapping: usize,
    leaks: &mut Vec<(Leak, Json<'a>)>,
) {
    if let Some(text) = json.as_str() {
        match name {
            Some(name) if is_secret_value(&text) => {
                let what = format!("a secret in `{}`", clip(name, 80));
                leaks.push((
                    Leak {
                        rule: Rule::SecretByName,
                        what,
                        value: text.into(),
                        word: String::new(),
                        range: None,
                    },
                    json,
                ));
            }
            _ => leaks.extend(
                in_string(&text, wrapping)
                    .into_iter()
                    .map(|leak| (leak, json)),
            ),
        }
        return;
    }
    for item in json.items() {
        walk(item, name, wrapping, leaks);
    }
    for (key, value) in json.members() {
        leaks.extend(
            in_string(&key, MAX_WRAPPING)
                .into_iter()
                .map(|leak| (leak, value)),
        );
        // A patch operation gives its value the name that its path ends in.
        let path = if key == "value" && json.get("op").is_some() {
            json.string("path")
        } else {
            None
        };
        let name = path
            .as_deref()
            .and_then(|path| path.rsplit('/').next())
            .unwrap_or(&key);
        walk(value, is_secret_name(name).then_some(name), wrapping, leaks);
    }
}

/// The leaks in a decoded string, which may be prose or may hold JSON.
fn in_string(text: &str, wrapping: usize) -> Vec<Leak> {
    let start = text.trim_start();
    let opens_a_container = start.starts_with(['{', '[']);
    if opens_a_container
        && start
            .trim_start_matches(['[', '{', ' ', '\n'])
            .starts_with('"')
    {
        return in_broken_json(text, wrapping);
    }
    in_json(text, wrapping).unwrap_or_else(|| in_prose(text))
}

/// JSON that was cut off, sent twice or written as lines no longer parses, but its members can still be told.
fn in_broken_json(text: &str, wrapping: usize) -> Vec<Leak> {
    if let Some(leaks) = in_json(text, wrapping) {
        return leaks;
    }
    let named = secret_members(text).into_iter().map(|range| Leak {
        rule: Rule::SecretByName,
        what: "a secret".into(),
        value: text[range.clone()].into(),
        word: String::new(),
        range: Some(range),
    });
    named.chain(in_prose(text)).collect()
}

/// `None` if the text is worth a search but is not JSON.
fn in_json(text: &str, wrapping: usize) -> Option<Vec<Leak>> {
    if !is_worth_scanning(text) {
        return Some(Vec::new());
    }
    if wrapping >= MAX_WRAPPING || !text.trim_start().starts_with(['{', '[', '"']) {
        return None;
    }
    let mut leaks = Vec::new();
    walk(Json::parse(text)?, None, wrapping + 1, &mut leaks);
    let placed = |(leak, part): (Leak, Json)| Leak {
        range: range_within(text, part.text()),
        ..leak
    };
    Some(leaks.into_iter().map(placed).collect())
}

fn in_prose(text: &str) -> Vec<Leak> {
    let leaks = hits(text).into_iter().map(|hit| Leak {
        rule: hit.rule,
        what: hit.what,
        word: word_around(text, &hit.range),
        value: text[hit.range.clone()].into(),
        range: Some(hit.range),
    });
    leaks.collect()
}

#[cfg(test)]
mod tests {
    use crate::rules::check;

    const FIRST_HALF: &str = r#"model.delta "detail": "the key ghp_walrus44""#;
    const SECOND_HALF: &str = r#"model.delta "detail": "71otter99120""#;

    #[test]
    fn deltas_are_joined_as_the_reader_will_see_them() {
        let (earlier, later) = (
            r#"turn.started "turnId": "a""#,
            r#"turn.started "turnId": "b""#,
        );
        let straggler = r#"run.status "turnId": "a""#;
        check(
            &[earlier, later, FIRST_HALF, straggler, SECOND_HALF],
            &["secret_by_shape at e5"],
        );
        check(&[earlier, FIRST_HALF, later, SECOND_HALF], &[]);
        check(&[FIRST_HALF, "model.completed", SECOND_HALF], &[]);
    }

    #[test]
    fn deltas_count_although_a_final_text_replaces_them() {
        let clean = r#"model.completed "detail": "the key is hidden""#;
        check(
            &[FIRST_HALF, SECOND_HALF, clean],
            &["secret_by_shape at e2"],
        );
    }

    #[test]
    fn output_and_batches_are_joined_too() {
        let output = |half: &str| half.replace("model.delta", "shell.delta");
        check(
            &[&output(FIRST_HALF), &output(SECOND_HALF)],
            &["secret_by_shape at e2"],
        );
        let batch = r#"model.delta "payload": {"chunks": ["ghp_walrus44", "71otter99120"]}"#;
        check(&[batch], &["secret_by_shape at e1"]);
    }
}
