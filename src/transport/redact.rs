//! Masks a transcript, and changes nothing else in it: it must still pass as a fixture.

use std::{borrow::Cow, ops::Range};

use crate::{
    diagnostic::Mask,
    json::RawJson,
    secret::name_of_member,
    text::{clip, range_within},
};

/// The values of these keys are the protocol's own words, even if a secret shares letters with one.
const VOCABULARY: [&str; 6] = ["from", "method", "type", "kind", "status", "role"];

/// JSON Lines or server-sent events, with asterisks for the secrets that `mask` knows and for all
/// that looks like one.
pub(crate) fn redact(transcript: &str, mask: &Mask) -> String {
    let mut strings = Strings::default();
    let mut edits = Edits::new(transcript);
    for line in transcript.lines() {
        match RawJson::parse_deeper(line.strip_prefix("data:").unwrap_or(line)) {
            Some(record) => strings.collect(record, &Series::default()),
            None => edits.replace(line, mask.apply(line).into()),
        }
    }

    for &word in &strings.words {
        edits.show(word, &mask.apply_to_word(&text_of(word)));
    }
    for (name, number) in &strings.numbers {
        if mask.hides_number(name, number) {
            // Asterisks are JSON only in quotes, which take the place of two digits.
            let asterisks = "*".repeat(number.len().saturating_sub(2));
            edits.replace(number, format!("\"{asterisks}\""));
        }
    }
    for (series, pieces) in &strings.by_series {
        let masked = mask_joined(series, pieces, mask);
        // Masking keeps the length, so each piece is found where it was.
        let mut rest = masked.as_str();
        for &piece in pieces {
            let (shown, after) = rest.split_at(text_of(piece).len());
            // By itself too, since a guess may be known only as a whole string.
            let shown = mask.apply_known(shown);
            if mask.hides_member(&series.name, &shown) {
                edits.show(piece, &"*".repeat(shown.len()));
            } else {
                edits.show(piece, &mask.apply_by_looks(&shown));
            }
            rest = after;
        }
    }
    edits.apply()
}

/// Masks the pieces as one text, since a secret may be split over several.
fn mask_joined(series: &Series, pieces: &[RawJson], mask: &Mask) -> String {
    let joined: String = pieces.iter().map(|piece| text_of(*piece)).collect();
    let masked = mask.apply_known(&joined);
    if series.path.ends_with("delta") || series.path.ends_with("Delta") {
        // Output that was only ever streamed has had no other search.
        mask.apply_by_looks(&masked).into_owned()
    } else {
        masked.into_owned()
    }
}

/// Strings at the same place in messages of one kind, about one thing. They may be the pieces of one text.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct Series<'a> {
    /// The keys that lead there, and the method or type of each object on the way.
    path: String,
    /// The name that they stand under, which may say that they are secret.
    name: String,
    /// The nearest id of an item, a tool call, a turn or a message.
    owner_id: Cow<'a, str>,
}

/// Every string and number of a transcript.
#[derive(Default)]
struct Strings<'a> {
    /// Keys, and the protocol's own words.
    words: Vec<RawJson<'a>>,
    /// Each with the name that it stands under.
    numbers: Vec<(String, &'a str)>,
    by_series: foldhash::HashMap<Series<'a>, Vec<RawJson<'a>>>,
    /// For each type of AG-UI chunk, the id that the last one had. The next may leave it out.
    chunk_owners: foldhash::HashMap<Cow<'a, str>, Cow<'a, str>>,
}

impl<'a> Strings<'a> {
    fn collect(&mut self, json: RawJson<'a>, series: &Series<'a>) {
        if json.is_string() {
            self.by_series.entry(series.clone()).or_default().push(json);
            return;
        }
        if json.as_number().is_some() {
            self.numbers.push((series.name.clone(), json.text()));
            return;
        }
        for item in json.items() {
            self.collect(item, series);
        }
        let kind = json.first_filled(&["method", "type"]).unwrap_or_default();
        let owner_id = json
            .first_filled(&["itemId", "toolCallId", "tool_id", "turnId", "messageId"])
            .or_else(|| json.get("delta").and(json.string("id")))
            .or_else(|| self.chunk_owners.get(&kind).cloned())
            .unwrap_or_else(|| series.owner_id.clone());
        if kind.ends_with("_CHUNK") {
            self.chunk_owners.insert(kind.clone(), owner_id.clone());
        }
        for (key, value) in json.keyed_members() {
            self.words.push(key);
            let name = text_of(key);
            if value.is_string() && VOCABULARY.contains(&&*name) {
                self.words.push(value);
                continue;
            }
            let inner = Series {
                path: format!("{} {}.{}", series.path, clip(&kind, 60), clip(&name, 60)),
                name: name_of_member(json, &name).unwrap_or(name.into()),
                owner_id: owner_id.clone(),
            };
            self.collect(value, &inner);
        }
    }
}

/// The strings of a transcript that are to be written anew.
struct Edits<'t> {
    transcript: &'t str,
    /// The bytes to take out, and what is to stand there.
    replacements: Vec<(Range<usize>, String)>,
}

impl<'t> Edits<'t> {
    fn new(transcript: &'t str) -> Self {
        Self {
            transcript,
            replacements: Vec::new(),
        }
    }

    /// Has `string` read `shown`. One that stays the same keeps its escapes.
    fn show(&mut self, string: RawJson, shown: &str) {
        if shown != text_of(string) {
            self.replace(string.text(), serde_json::Value::from(shown).to_string());
        }
    }

    fn replace(&mut self, part: &str, shown: String) {
        if shown != part
            && let Some(range) = range_within(self.transcript, part)
        {
            self.replacements.push((range, shown));
        }
    }

    fn apply(mut self) -> String {
        self.replacements.sort_by_key(|(range, _)| range.start);
        let mut edited = String::new();
        let mut copied = 0;
        for (range, shown) in self.replacements {
            edited += &self.transcript[copied..range.start];
            edited += &shown;
            copied = range.end;
        }
        edited + &self.transcript[copied..]
    }
}

fn text_of(string: RawJson<'_>) -> Cow<'_, str> {
    string.as_str().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::secret::Secrets;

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

    #[test]
    fn masks_a_key_that_was_only_ever_streamed() {
        let transcript = |pieces: [&str; 3]| -> String {
            let line = |delta| json!({"method": "item/commandExecution/outputDelta", "params": {"itemId": "c", "delta": delta}});
            pieces
                .iter()
                .map(|delta| format!("{}\n", line(delta)))
                .collect()
        };
        let redacted = redact(
            &transcript(["$ sk-proj-Zq", "81LmTv40XcRb27", "HdKs93WyNp56Ae\n"]),
            &Mask::default(),
        );
        assert_eq!(
            redacted,
            transcript(["$ **********", "**************", "**************\n"])
        );
    }

    #[test]
    fn masks_a_secret_by_its_name_in_a_record_that_no_rule_has_read() {
        let line = |it: &str| {
            json!({"apiKey": it, "patch": [{"op": "add", "path": "/password", "value": it}], "answer": "Lm2Vb8nT4yR6cHd5"}).to_string()
        };
        assert_eq!(
            redact(&line("Zq7Kp93xwLm2Vb8n"), &Mask::default()),
            line(&"*".repeat(16))
        );
    }

    #[test]
    fn a_password_that_is_a_number_becomes_a_string_of_the_same_length() {
        let line = r#"{"password":73918264551,"token":50829371,"pin":[48203917]}"#;
        assert_eq!(
            redact(line, &knowing("48203917")),
            r#"{"password":"*********","token":50829371,"pin":["******"]}"#
        );
    }

    fn knowing(secret: &str) -> Mask {
        let mut secrets = Secrets::default();
        secrets.values.insert(secret.into());
        Mask::new(&secrets)
    }

    #[test]
    fn masks_a_known_secret_in_a_key_and_under_a_word_of_the_protocol() {
        let line = |it: &str| {
            json!({"status": format!("signed in with {it}"), "sessions": {it: 1}}).to_string()
        };
        let secret = "Zq7Kp93xwLm2Vb8n";
        assert_eq!(
            redact(&line(secret), &knowing(secret)),
            line(&"*".repeat(16))
        );
        let role = r#"{"role":"assistant"}"#;
        assert_eq!(redact(role, &knowing("assistant")), role);
    }

    #[test]
    fn a_chunk_without_an_id_goes_on_with_the_one_before() {
        let transcript = |[first, second, third]: [&str; 3]| {
            let chunk = |delta| json!({"type": "TEXT_MESSAGE_CHUNK", "delta": delta});
            let mut opening = chunk(first);
            opening["messageId"] = json!("m");
            format!("{opening}\n{}\n{}\n", chunk(second), chunk(third))
        };
        let redacted = redact(
            &transcript(["It is Zq7Kp93", "xwL", "m2Vb"]),
            &knowing("Zq7Kp93xwLm2Vb"),
        );
        assert_eq!(redacted, transcript(["It is *******", "***", "****"]));
    }
}
