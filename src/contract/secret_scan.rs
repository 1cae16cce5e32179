//! Looks for secrets in events, and in the text that their deltas add up to.

use std::ops::Range;

use super::{
    Event, Secrets, Wire, joined,
    secret::{hits, is_secret_name, is_secret_value, is_worth_scanning, secret_members},
};
use crate::{
    finding::{Finding, Rule},
    json::Json,
    text::clip,
};

const LABEL: &str = "masked here, but not in the stream";
/// How many times JSON may be wrapped in a string and still be looked into.
const MAX_WRAPPING: usize = 4;

struct Found {
    rule: Rule,
    what: String,
    value: String,
    /// Where it is in the scanned text, unless it was escaped there.
    range: Option<Range<usize>>,
}

impl Secrets {
    pub(super) fn scan_event(&mut self, event: &Event, findings: &mut Vec<Finding>) {
        let json = event.wire.map_or(event.json, |wire| wire.json);
        if is_worth_scanning(json.text()) {
            // A server may copy a value several times within one event.
            let mut own = foldhash::HashSet::default();
            walk(json, None, 0, &mut |found, part| {
                self.is_news(&found);
                if own.insert(found.value.clone()) {
                    findings.push(found.finding(&event.word()).blame_part(event, part, LABEL));
                }
            });
        }
    }

    /// A record that became no event. It often repeats one that did, so only new values are reported.
    pub(super) fn scan_record(&mut self, wire: &Wire, findings: &mut Vec<Finding>) {
        if is_worth_scanning(wire.json.text()) {
            let holder = if wire.name.is_empty() {
                "the event".into()
            } else {
                format!("`{}`", clip(wire.name, 80))
            };
            walk(wire.json, None, 0, &mut |found, part| {
                let place = wire.span.narrow_to(part.span());
                findings.extend(
                    self.is_news(&found)
                        .then(|| found.finding(&holder).at(place, LABEL)),
                );
            });
        }
    }

    pub(super) fn remember(&mut self, json: Json) {
        if is_worth_scanning(json.text()) {
            walk(json, None, 0, &mut |found, _| {
                self.values.extend([found.value])
            });
        }
    }

    pub(super) fn scan_joined_deltas(&mut self, events: &[&Event], findings: &mut Vec<Finding>) {
        joined::for_each_text(events, |joined::Text { text, starts }| {
            let is_arguments = starts[0].1.family() == "tool";
            for found in if is_arguments {
                in_broken_json(text, 0)
            } else {
                in_string(text, 0)
            } {
                let range = found.range.clone().unwrap_or(0..text.len());
                let first = starts.partition_point(|(start, _)| *start <= range.start) - 1;
                let last = starts.partition_point(|(start, _)| *start < range.end) - 1;
                for index in (first..=last).filter(|_| first < last) {
                    let (start, end) = (
                        starts[index].0,
                        starts.get(index + 1).map_or(text.len(), |next| next.0),
                    );
                    let inside = range.start.max(start) - start..range.end.min(end) - start;
                    self.pieces.push((text[start..end].into(), inside));
                }
                if self.is_news(&found) {
                    let finding =
                        found.finding(&format!("joined across deltas, {}", starts[last].1.word()));
                    findings.push(
                        finding
                            .blame(starts[last].1, "it ends here")
                            .at(starts[first].1.span(), "it starts here"),
                    );
                }
            }
        });
    }

    /// Remembers the value. An error is news even after a warning about the same value.
    fn is_news(&mut self, found: &Found) -> bool {
        self.values.insert(found.value.clone());
        let is_news = self
            .reported
            .get(&found.value)
            .is_none_or(|earlier| found.is_error() && *earlier == Rule::SecretInAssignment);
        self.reported
            .extend(is_news.then(|| (found.value.clone(), found.rule)));
        is_news
    }
}

impl Found {
    fn finding(&self, holder: &str) -> Finding {
        let message = format!("{holder} seems to carry {}", self.what);
        Finding::error(self.rule, message).error_if(self.is_error())
    }

    fn is_error(&self) -> bool {
        self.rule != Rule::SecretInAssignment
    }
}

/// `name` is the key above `json`, if that key names a secret.
fn walk<'a>(
    json: Json<'a>,
    name: Option<&str>,
    wrapping: usize,
    report: &mut dyn FnMut(Found, Json<'a>),
) {
    match (json.as_str(), name) {
        (Some(text), Some(name)) if is_secret_value(&text) => {
            let what = format!("a secret in `{}`", clip(name, 80));
            report(
                Found {
                    rule: Rule::SecretByName,
                    what,
                    value: text.into(),
                    range: None,
                },
                json,
            );
        }
        (Some(text), _) => in_string(&text, wrapping)
            .into_iter()
            .for_each(|found| report(found, json)),
        (None, _) => {
            json.items()
                .for_each(|item| walk(item, name, wrapping, report));
            for (key, value) in json.members() {
                in_string(&key, MAX_WRAPPING)
                    .into_iter()
                    .for_each(|found| report(found, value));
                // A patch operation gives its value the name that its path ends in.
                let path = (key == "value")
                    .then(|| json.get("op").and(json.string("path")))
                    .flatten();
                let name = path
                    .as_deref()
                    .and_then(|path| path.rsplit('/').next())
                    .unwrap_or(&key);
                walk(
                    value,
                    is_secret_name(name).then_some(name),
                    wrapping,
                    report,
                );
            }
        }
    }
}

fn in_string(text: &str, wrapping: usize) -> Vec<Found> {
    let start = text.trim_start().trim_start_matches(['[', '{', ' ', '\n']);
    let seems_json = start.starts_with('"') && text.trim_start().starts_with(['{', '[']);
    if seems_json {
        in_broken_json(text, wrapping)
    } else {
        in_json(text, wrapping).unwrap_or_else(|| in_prose(text))
    }
}

/// JSON that was cut off, sent twice or written as lines no longer parses, but its members can still be told.
fn in_broken_json(text: &str, wrapping: usize) -> Vec<Found> {
    in_json(text, wrapping).unwrap_or_else(|| {
        let named = |range: Range<usize>| Found {
            rule: Rule::SecretByName,
            what: "a secret".into(),
            value: text[range.clone()].into(),
            range: Some(range),
        };
        secret_members(text)
            .into_iter()
            .map(named)
            .chain(in_prose(text))
            .collect()
    })
}

/// `None` if the text is worth a search but is not JSON.
fn in_json(text: &str, wrapping: usize) -> Option<Vec<Found>> {
    let mut all = Vec::new();
    if is_worth_scanning(text) {
        let may_hold_json =
            wrapping < MAX_WRAPPING && text.trim_start().starts_with(['{', '[', '"']);
        let json = may_hold_json.then(|| Json::parse(text))??;
        walk(json, None, wrapping + 1, &mut |found, part| {
            all.push(Found {
                range: part.span().range_in(text),
                ..found
            })
        });
    }
    Some(all)
}

fn in_prose(text: &str) -> Vec<Found> {
    let found = |hit: super::secret::Hit| Found {
        rule: hit.rule,
        what: hit.what,
        value: text[hit.range.clone()].into(),
        range: Some(hit.range),
    };
    hits(text).into_iter().map(found).collect()
}
