//! The field table of an event.

use std::borrow::Cow;

use bumpalo::Bump;

use super::{EVENT_SCHEMA, Event, Key, RefKind, Wire, state};
use crate::{
    finding::{Finding, Rule},
    json::Json,
    text::{clip, code_list, fold_spelling, nearest, quote},
};

const REQUIRED: [&str; 8] = [
    "id",
    "runtimeId",
    "kind",
    "status",
    "title",
    "createdAt",
    "schemaVersion",
    "sequence",
];

/// Reads events one by one. Its buffers are kept between them, so that an event allocates nothing.
pub(super) struct EventReader<'a> {
    arena: &'a Bump,
    optional: Vec<(Key, &'a str)>,
    refs: Vec<(RefKind, &'a str)>,
    payload: Vec<(&'a str, Json<'a>)>,
    problems: Vec<(Finding, Json<'a>, String)>,
    nulls: Vec<(Cow<'a, str>, Json<'a>)>,
    last_good_time: &'a str,
}

impl<'a> EventReader<'a> {
    pub(super) fn new(arena: &'a Bump) -> Self {
        let (optional, refs, payload, problems, nulls) = Default::default();
        Self {
            arena,
            optional,
            refs,
            payload,
            problems,
            nulls,
            last_good_time: "",
        }
    }

    /// `None` if the event breaks the field table.
    pub(super) fn read(
        &mut self,
        json: Json<'a>,
        wire: Option<&'a Wire<'a>>,
        findings: &mut Vec<Finding>,
    ) -> Option<Event<'a>> {
        let mut event = Event {
            json,
            id: "",
            sequence: 0,
            class: "",
            kind: "",
            status: "",
            title: "",
            created_at: "",
            optional: &[],
            present: 0,
            refs: &[],
            payload: &[],
            wire,
        };
        if !json.is_object() {
            let message = format!("an event must be an object, but this is {}", json.kind());
            findings
                .push(Finding::error(Rule::InvalidField, message).blame(&event, "not an event"));
            return None;
        }
        let given = json.members().fold(0, |given, (key, value)| {
            given | self.member(&mut event, key, value)
        });
        self.check_whole(json, given);

        self.refs.sort_by_key(|(kind, _)| *kind);
        event.optional = self.arena.alloc_slice_fill_iter(self.optional.drain(..));
        event.refs = self.arena.alloc_slice_fill_iter(self.refs.drain(..));
        event.payload = self.arena.alloc_slice_fill_iter(self.payload.drain(..));
        let is_sound = !self.problems.iter().any(|(finding, ..)| finding.is_error());
        findings.extend(
            self.problems
                .drain(..)
                .map(|(finding, part, label)| finding.blame_part(&event, part, label)),
        );
        is_sound.then_some(event)
    }

    /// Gives the member's bit if it is one of `REQUIRED`.
    fn member(&mut self, event: &mut Event<'a>, key: Cow<'a, str>, value: Json<'a>) -> u8 {
        let mut unused = "";
        let (position, slot) = match &*key {
            "id" => (0, &mut event.id),
            "runtimeId" => (1, &mut unused),
            "kind" => (2, &mut event.kind),
            "status" => (3, &mut event.status),
            "title" => (4, &mut event.title),
            "createdAt" => (5, &mut event.created_at),
            "schemaVersion" => (6, &mut unused),
            "sequence" => {
                event.sequence = value
                    .as_integer()
                    .filter(|number| *number >= 0)
                    .unwrap_or_else(|| {
                        self.invalid(&key, value, "an integer from 0");
                        0
                    });
                return 1 << 7;
            }
            _ => {
                self.optional_member(event, key, value);
                return 0;
            }
        };
        match value.as_str().filter(|text| !text.trim_start().is_empty()) {
            Some(text) => {
                *slot = self.keep(text);
                self.check_value(&key, slot, value);
            }
            None => self.invalid(&key, value, "a string that is not empty"),
        }
        1 << position
    }

    fn optional_member(&mut self, event: &mut Event<'a>, key: Cow<'a, str>, value: Json<'a>) {
        match (&*key, Key::named(&key)) {
            _ if value.is_null() && state::EVENT.has(&key) => self.nulls.push((key, value)),
            ("eventClass", _) => event.class = self.string(&key, value),
            ("payload", _) if value.is_object() => {
                for (name, member) in value.members() {
                    self.payload.push((self.keep(name), member));
                }
            }
            ("payload", _) => self.invalid(&key, value, "an object"),
            ("refIds", _) => self.ref_list(&key, value, RefKind::Other),
            ("artifactRefs", _) => self.ref_list(&key, value, RefKind::Artifact),
            ("evidenceRefs", _) => self.ref_list(&key, value, RefKind::Evidence),
            (_, Some(known)) => {
                let text = self.string(&key, value);
                self.check_value(&key, text, value);
                self.optional.push((known, text));
                event.present |= 1 << known as u32;
            }
            (_, None) => self.unknown_member(event.json, &key, value),
        }
    }

    fn unknown_member(&mut self, event: Json<'a>, key: &str, value: Json<'a>) {
        let letters = |word: &str| word.bytes().filter(u8::is_ascii_alphanumeric).count();
        let mut known = state::EVENT
            .keys()
            .filter(|known| known.len() == letters(key));
        if let Some(meant) = known.find(|known| fold_spelling(known) == fold_spelling(key)) {
            let finding = Finding::warning(
                Rule::MisspelledField,
                format!("the field `{key}` is ignored"),
            );
            self.problems.push((
                finding.suggest(Some(meant)),
                event.key_of(value),
                format!("spelled `{meant}` in the contract"),
            ));
        }
    }

    fn check_value(&mut self, key: &str, text: &'a str, value: Json<'a>) {
        match key {
            "schemaVersion" if text != EVENT_SCHEMA => {
                self.invalid(key, value, &quote(EVENT_SCHEMA))
            }
            "status" if !state::STATUSES.contains(&text) => {
                let finding = Finding::warning(
                    Rule::UnknownStatus,
                    format!("{} is not a known status", quote(text)),
                )
                .note(format!(
                    "The statuses are {}.",
                    code_list(state::STATUSES, "and")
                ))
                .suggest(nearest(text, state::STATUSES.iter().copied()));
                self.problems
                    .push((finding, value, "unknown status".into()));
            }
            "createdAt" | "completedAt"
                if value.is_string() && (text.is_empty() || text != self.last_good_time) =>
            {
                if is_rfc_3339(text) {
                    self.last_good_time = text;
                } else {
                    let message =
                        format!("`{key}` is {}, which is not an RFC 3339 time", quote(text));
                    self.problems.push((
                        Finding::warning(Rule::InvalidTime, message),
                        value,
                        "not RFC 3339".into(),
                    ));
                }
            }
            _ => {}
        }
    }

    fn check_whole(&mut self, json: Json<'a>, given: u8) {
        if given != u8::MAX {
            let missing = REQUIRED
                .iter()
                .enumerate()
                .filter(|(position, _)| given & (1 << position) == 0);
            let missing = code_list(missing.map(|(_, name)| name), "or");
            let finding = Finding::error(Rule::MissingField, format!("the event has no {missing}"));
            self.problems.push((finding, json, format!("no {missing}")));
        }
        if let Some(&(_, first)) = self.nulls.first() {
            let names = code_list(self.nulls.drain(..).map(|(key, _)| key), "and");
            let finding = Finding::warning(
                Rule::NullField,
                format!("`null` in {names} is read as absent"),
            );
            self.problems
                .push((finding, first, "read as absent".into()));
        }
    }

    fn ref_list(&mut self, key: &str, value: Json<'a>, kind: RefKind) {
        if let Some(wrong) = if value.is_list() {
            value.items().find(|item| !item.is_string())
        } else {
            Some(value)
        } {
            return self.invalid(key, wrong, "a list of strings");
        }
        for id in value.items().filter_map(Json::as_str) {
            self.refs.push((kind, self.keep(id)));
        }
    }

    fn string(&mut self, key: &str, value: Json<'a>) -> &'a str {
        value
            .as_str()
            .map(|text| self.keep(text))
            .unwrap_or_else(|| {
                self.invalid(key, value, "a string");
                ""
            })
    }

    fn keep(&self, text: Cow<'a, str>) -> &'a str {
        match text {
            Cow::Borrowed(text) => text,
            Cow::Owned(text) => self.arena.alloc_str(&text),
        }
    }

    #[cold]
    fn invalid(&mut self, key: &str, value: Json<'a>, wanted: &str) {
        let found = if value.is_list() || value.is_object() {
            value.kind().into()
        } else {
            clip(value.text(), 60)
        };
        let finding = Finding::error(
            Rule::InvalidField,
            format!("`{key}` must be {wanted}, found {found}"),
        );
        self.problems
            .push((finding, value, format!("expected {wanted}")));
    }
}

/// `jiff` also reads other ISO 8601 forms, which the separators and the offset rule out.
fn is_rfc_3339(text: &str) -> bool {
    let bytes = text.as_bytes();
    let has_offset = matches!(
        bytes,
        [.., b'Z' | b'z'] | [.., b'+' | b'-', _, _, b':', _, _]
    );
    let has_seconds = matches!(bytes.get(13..17), Some([b':', _, _, b':']));
    has_offset && has_seconds && text.parse::<jiff::Timestamp>().is_ok()
}
