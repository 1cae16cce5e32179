//! Masks a transcript, and changes nothing else in it: it must still pass as a fixture.

use std::{borrow::Cow, collections::BTreeMap};

use crate::{diagnostic::Mask, json::Json, text::clip};

/// The values of these keys are the protocol's own words, even if a secret shares letters with one.
const VOCABULARY: [&str; 6] = ["from", "method", "type", "kind", "status", "role"];

/// Strings at the same place in messages of one kind and subject may be the pieces of one text.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct Place<'a> {
    /// The keys that lead to it, and the method or type of each object on the way.
    path: String,
    subject: Cow<'a, str>,
}

#[derive(Default)]
struct Strings<'a> {
    words: Vec<Json<'a>>,
    by_place: foldhash::HashMap<Place<'a>, Vec<Json<'a>>>,
}

pub(crate) fn redact(transcript: &str, mask: &Mask) -> String {
    let mut strings = Strings::default();
    transcript
        .lines()
        .filter_map(Json::parse_deeper)
        .for_each(|line| strings.collect(line, &Place::default()));

    let by_shape = Mask::default();
    let mut edits = BTreeMap::new();
    let mut edit = |string: Json, shown: &str| {
        let shown = by_shape.apply(shown);
        let range = string
            .span()
            .range_in(transcript)
            .filter(|_| shown != text(string));
        edits.extend(range.map(|range| (range.start, (range.end, shown.into_owned()))));
    };
    strings
        .words
        .iter()
        .for_each(|word| edit(*word, &text(*word)));
    for (place, pieces) in &strings.by_place {
        let joined: String = pieces.iter().map(|piece| text(*piece)).collect();
        let masked = mask.apply_known(&joined);
        // Output that was only ever streamed has had no other search.
        let masked = if place.path.ends_with(".delta") {
            by_shape.apply(&masked)
        } else {
            Cow::from(&*masked)
        };
        let mut rest = &*masked;
        for piece in pieces {
            let (shown, after) = rest.split_at(text(*piece).len());
            edit(*piece, shown);
            rest = after;
        }
    }

    let (mut redacted, mut copied) = (String::new(), 0);
    for (start, (end, shown)) in edits {
        redacted.extend([
            &transcript[copied..start],
            &serde_json::Value::from(shown).to_string(),
        ]);
        copied = end;
    }
    redacted + &transcript[copied..]
}

fn text(string: Json<'_>) -> Cow<'_, str> {
    string.as_str().unwrap_or_default()
}

impl<'a> Strings<'a> {
    fn collect(&mut self, json: Json<'a>, place: &Place<'a>) {
        if json.is_string() {
            return self.by_place.entry(place.clone()).or_default().push(json);
        }
        json.items().for_each(|item| self.collect(item, place));
        let kind = json.first_filled(&["method", "type"]).unwrap_or_default();
        let subject = json
            .first_filled(&["itemId", "toolCallId", "tool_id", "turnId"])
            .unwrap_or(place.subject.clone());
        for (key, value) in json.keyed_members() {
            self.words.push(key);
            if value.is_string() && VOCABULARY.contains(&&*text(key)) {
                self.words.push(value);
            } else {
                let path = format!(
                    "{} {}.{}",
                    place.path,
                    clip(&kind, 60),
                    clip(&text(key), 60)
                );
                self.collect(
                    value,
                    &Place {
                        path,
                        subject: subject.clone(),
                    },
                );
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::contract::Secrets;

    #[test]
    fn masks_each_copy_of_a_streamed_secret_and_no_word_of_the_protocol() {
        let transcript = |pieces: [&str; 4]| -> String {
            let event = |text| json!({"type": "text_delta", "itemId": "m", "text": text, "runtimeEvent": {"type": "text_delta", "text": text}});
            pieces
                .iter()
                .map(|text| {
                    format!(
                        "{}\n",
                        json!({"method": "item/completed", "completed": event(text)})
                    )
                })
                .collect()
        };
        let mut secrets = Secrets::default();
        secrets.values.insert("completed_4471".into());
        let redacted = redact(
            &transcript(["44", " com", "pleted_", "4471."]),
            &Mask::new(&secrets),
        );
        assert_eq!(redacted, transcript(["44", " ***", "*******", "****."]));
    }
}
