//! Masks a transcript, and changes nothing else in it: it must still pass as a fixture.

use std::{borrow::Cow, collections::BTreeMap};

use crate::{diagnostic::Mask, json::Json};

/// What tells one streamed text from another: the kind of its messages, their subject, and the key of its pieces.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct Context<'a> {
    kind: Cow<'a, str>,
    subject: Cow<'a, str>,
    key: Cow<'a, str>,
}

/// Each text of the transcript, as the JSON strings that hold its pieces.
#[derive(Default)]
struct Texts<'a> {
    whole: Vec<Json<'a>>,
    streamed: foldhash::HashMap<Context<'a>, Vec<Json<'a>>>,
}

pub fn redact(transcript: &str, mask: &Mask) -> String {
    let mut texts = Texts::default();
    transcript.lines().filter_map(Json::parse_deeper).for_each(|line| texts.collect(line, &Context::default()));

    let mut edits = BTreeMap::new();
    for strings in texts.whole.chunks(1).chain(texts.streamed.values().map(Vec::as_slice)) {
        let pieces: Vec<_> = strings.iter().map(|string| string.as_str().unwrap_or_default()).collect();
        let joined = pieces.concat();
        let masked = mask.apply_to_whole(&joined);
        let mut rest = &*masked;
        for (string, piece) in strings.iter().zip(&pieces) {
            let (shown, after) = rest.split_at(piece.len());
            let (shown, place) = (mask.apply_to_whole(shown), string.span().range_in(transcript));
            edits.extend(place.filter(|_| shown != *piece).map(|it| (it.start, (it.end, shown.into_owned()))));
            rest = after;
        }
    }
    let (mut redacted, mut copied) = (String::new(), 0);
    for (start, (end, text)) in edits {
        redacted.extend([&transcript[copied..start], &serde_json::Value::from(text).to_string()]);
        copied = end;
    }
    redacted + &transcript[copied..]
}

impl<'a> Texts<'a> {
    fn collect(&mut self, json: Json<'a>, around: &Context<'a>) {
        if json.is_string() {
            let is_piece =
                matches!(&*around.key, "delta" | "chunks") || (around.key == "text" && around.kind.contains("delta"));
            let list = if is_piece { self.streamed.entry(around.clone()).or_default() } else { &mut self.whole };
            return list.push(json);
        }
        json.items().for_each(|item| self.collect(item, around));
        let mut context = Context {
            kind: json.first_filled(&["method", "type"]).unwrap_or(around.kind.clone()),
            subject: json
                .first_filled(&["itemId", "toolCallId", "tool_id", "turnId"])
                .unwrap_or(around.subject.clone()),
            key: Cow::default(),
        };
        for (key, value) in json.keyed_members() {
            self.whole.push(key);
            context.key = key.as_str().unwrap_or_default();
            self.collect(value, &context);
        }
    }
}
