//! Looks for secrets in events, and in the text that their deltas add up to.

use std::{borrow::Cow, ops::Range};

use indexmap::IndexMap;

use super::{
    Event, Finding, Key, Rule, Secrets,
    secret::{hits, is_secret_name, is_secret_value, is_worth_scanning, secrets_in_source},
};
use crate::{json::Json, text::clip};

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
                if own.insert(found.value.clone()) {
                    findings.push(found.finding(&event.word()).blame_part(
                        event,
                        part,
                        "masked here, but not in the stream",
                    ));
                }
            });
            self.values.extend(own);
        }
    }

    pub(super) fn remember(&mut self, json: Json) {
        if is_worth_scanning(json.text()) {
            walk(json, None, 0, &mut |found, _| self.values.extend([found.value]));
        }
    }

    pub(super) fn scan_joined_deltas<'a>(&mut self, events: &[&Event<'a>], findings: &mut Vec<Finding>) {
        type Joined<'e, 'a> = (String, Vec<(usize, &'e Event<'a>)>);
        let mut streams: IndexMap<_, Joined, foldhash::fast::RandomState> = IndexMap::default();
        for event in events {
            if let Some((stream, piece)) = delta_of(event) {
                let (text, starts) = streams.entry((event.get(Key::TurnId), event.family(), stream)).or_default();
                starts.push((text.len(), event));
                text.push_str(&piece);
            }
        }
        for ((_, family, _), (text, starts)) in streams.iter() {
            for found in if *family == "tool" { in_arguments(text) } else { in_string(text, 0) } {
                let range = found.range.clone().unwrap_or(0..text.len());
                let first = starts.partition_point(|(start, _)| *start <= range.start) - 1;
                let last = starts.partition_point(|(start, _)| *start < range.end) - 1;
                for index in (first..=last).filter(|_| first < last) {
                    let (start, end) = (starts[index].0, starts.get(index + 1).map_or(text.len(), |next| next.0));
                    let inside = range.start.max(start) - start..range.end.min(end) - start;
                    self.pieces.push((text[start..end].into(), inside));
                }
                if !self.values.contains(&found.value) {
                    let finding = found.finding(&format!("joined across deltas, {}", starts[last].1.word()));
                    findings.push(
                        finding.blame(starts[last].1, "it ends here").at(starts[first].1.span(), "it starts here"),
                    );
                    self.values.insert(found.value);
                }
            }
        }
    }
}

impl Found {
    fn finding(&self, holder: &str) -> Finding {
        let message = format!("{holder} seems to carry {}", self.what);
        Finding::error(self.rule, message).error_if(self.rule != Rule::SecretInAssignment)
    }
}

/// The message or call that an event adds to, and what it adds.
fn delta_of<'a>(event: &Event<'a>) -> Option<(Option<Cow<'a, str>>, Cow<'a, str>)> {
    if !event.class.ends_with(".delta") && event.class != "tool.args" {
        return None;
    }
    let stream = match event.family() {
        "tool" => event.get(Key::ToolCallId).map(Cow::from),
        _ => event.fact(&["messageId"]).or(event.get(Key::SubagentId).map(Cow::from)),
    };
    Some((stream, event.text_json()?.as_str()?))
}

/// `name` is the key above `json`, if that key names a secret.
fn walk<'a>(json: Json<'a>, name: Option<&str>, wrapping: usize, report: &mut dyn FnMut(Found, Json<'a>)) {
    match (json.as_str(), name) {
        (Some(text), Some(name)) if is_secret_value(&text) => {
            let what = format!("a secret in `{}`", clip(name, 80));
            report(Found { rule: Rule::SecretByName, what, value: text.into(), range: None }, json);
        }
        (Some(text), _) => in_string(&text, wrapping).into_iter().for_each(|found| report(found, json)),
        (None, _) => {
            json.items().for_each(|item| walk(item, name, wrapping, report));
            for (key, value) in json.members() {
                in_string(&key, MAX_WRAPPING).into_iter().for_each(|found| report(found, value));
                walk(value, is_secret_name(&key).then_some(&key), wrapping, report);
            }
        }
    }
}

/// Arguments that were cut off or sent twice are no longer JSON, but their members can still be told.
fn in_arguments(text: &str) -> Vec<Found> {
    let mut all = in_string(text, 0);
    if all.is_empty() && Json::parse(text).is_none() {
        let found = |range: Range<usize>| Found {
            rule: Rule::SecretByName,
            what: "a secret".into(),
            value: text[range.clone()].into(),
            range: Some(range),
        };
        all.extend(secrets_in_source(text).into_iter().map(found));
    }
    all
}

fn in_string(text: &str, wrapping: usize) -> Vec<Found> {
    if !is_worth_scanning(text) {
        return Vec::new();
    }
    let may_hold_json = wrapping < MAX_WRAPPING && text.trim_start().starts_with(['{', '[']);
    let Some(json) = may_hold_json.then(|| Json::parse(text)).flatten() else {
        let found = |hit: super::secret::Hit| Found {
            rule: hit.rule,
            what: hit.what,
            value: text[hit.range.clone()].into(),
            range: Some(hit.range),
        };
        return hits(text).into_iter().map(found).collect();
    };
    let mut all = Vec::new();
    walk(json, None, wrapping + 1, &mut |found, part| all.push(Found { range: part.span().range_in(text), ..found }));
    all
}
