//! Hiding secrets in text that is about to be shown.

mod pieces;
mod remnants;

use std::{borrow::Cow, ops::Range, sync::OnceLock};

use aho_corasick::AhoCorasick;

use self::{pieces::Pieces, remnants::Remnants};
use crate::{
    json::Value,
    secret::{Guess, Harmless, Secrets, in_member, in_number, is_ordinary, secrets_in_source},
    text::clip,
};

/// The members by which an object says which event it is, or comes from.
const EVENT_KEYS: [&str; 3] = ["sourceEventId", "eventId", "id"];
/// How far around a part of a text to look for the rest of a secret, or for its name.
const MARGIN: usize = 1024;

/// Turns secrets into asterisks, byte for byte, so that offsets stay valid.
///
/// A sure secret is masked wherever it stands, and so is what is left of one in a preview or a delta.
/// A guess is masked only where it was found. The default mask knows no secrets, and hides only what
/// looks like one.
#[derive(Default)]
pub(crate) struct Mask {
    /// What is hidden wherever it stands whole.
    values: Vec<String>,
    guesses: Vec<Guess>,
    /// Finds the `values`, and then the values of the `guesses`.
    search: OnceLock<Option<AhoCorasick>>,
    remnants: Remnants,
    pieces: Pieces,
    harmless: Harmless,
}

impl Mask {
    pub(crate) fn new(secrets: &Secrets) -> Self {
        let mut mask = Self {
            harmless: secrets.harmless.clone(),
            ..Self::default()
        };
        mask.add(secrets);
        mask
    }

    pub(crate) fn add(&mut self, secrets: &Secrets) {
        for secret in &secrets.values {
            self.remnants.add(secret);
        }
        for guess in &secrets.guesses {
            self.remnants.add_ends(&guess.value);
        }
        self.pieces.add(secrets);
        self.values.extend(
            secrets
                .values
                .iter()
                .chain(&secrets.private_values)
                .cloned(),
        );
        self.guesses.extend(secrets.guesses.iter().cloned());
        self.search = OnceLock::new();
    }

    pub(crate) fn knows_secrets(&self) -> bool {
        !(self.values.is_empty() && self.guesses.is_empty())
    }

    /// Hides the known secrets, whole or in part, and all that looks like a secret.
    pub(crate) fn apply<'t>(&self, text: &'t str) -> Cow<'t, str> {
        let mut hidden = self.all_but_pieces_in(text);
        hidden.extend(self.pieces.anywhere_in(text));
        hide(text, hidden)
    }

    /// A part of the text, masked in the light of what stands around it.
    pub(crate) fn apply_to_part(&self, text: &str, range: Range<usize>) -> String {
        let start = text.floor_char_boundary(range.start.saturating_sub(MARGIN));
        let end = text.ceil_char_boundary(range.end + MARGIN);
        self.apply(&text[start..end])[range.start - start..range.end - start].into()
    }

    /// Only the secrets that were found in the stream, and nothing short that merely resembles a piece of one.
    pub(crate) fn apply_known<'t>(&self, text: &'t str) -> Cow<'t, str> {
        let mut hidden = self.known_in(text);
        hidden.extend(self.remnants.long_ones_in(text));
        hide(text, hidden)
    }

    /// Only what looks like a secret, by itself or by the name before it.
    pub(crate) fn apply_by_looks<'t>(&self, text: &'t str) -> Cow<'t, str> {
        hide(text, secrets_in_source(text, &self.harmless))
    }

    /// For a key, or a word of a protocol. A known secret that ordinary words could make up is left.
    pub(crate) fn apply_to_word<'t>(&self, text: &'t str) -> Cow<'t, str> {
        let mut hidden = self.known_in(text);
        hidden.retain(|range| !is_ordinary(&text[range.clone()]));
        hidden.extend(secrets_in_source(text, &self.harmless));
        hide(text, hidden)
    }

    /// Whether the string under this key of some JSON is a secret, known or not.
    pub(crate) fn hides_member(&self, name: &str, value: &str) -> bool {
        in_member(name, value).is_some()
            && !self.harmless.has_name(name)
            && !self.harmless.has_value(value)
    }

    /// Whether the number under this key of some JSON is a secret, known or not.
    pub(crate) fn hides_number(&self, name: &str, number: &str) -> bool {
        in_number(name, number).is_some_and(|(digits, _)| self.hides_member(name, digits))
            || !self.known_in(number).is_empty()
    }

    /// A state or events, with every string and number masked. A piece of a secret is masked only within its own event.
    pub(crate) fn apply_to_value<'v>(&'v self, value: Value<'v>) -> Value<'v> {
        self.within_event(value, None)
    }

    fn within_event<'v>(&'v self, value: Value<'v>, event: Option<&'v str>) -> Value<'v> {
        match &value {
            Value::String(text) => {
                let mut hidden = self.all_but_pieces_in(text);
                if let Some(event) = event {
                    hidden.extend(self.pieces.of_event_in(event, text));
                }
                hide(text, hidden).into_owned().into()
            }
            Value::Number(_) if self.knows_secrets() => {
                let number = value.to_string();
                if self.hides_number("", &number) {
                    "*".repeat(number.len()).into()
                } else {
                    value
                }
            }
            Value::List(list) => {
                let list = list.clone();
                Value::list(list.len(), move |index| {
                    self.within_event(list.get(index).unwrap_or(Value::Null), event)
                })
            }
            Value::Object(_) => {
                let mut ids = EVENT_KEYS.iter().filter_map(|key| value.string(key));
                let event = ids.find_map(|id| self.pieces.event_named(&id)).or(event);
                let member = |(key, inner): (Cow<str>, _)| {
                    let key = hide(&key, self.all_but_pieces_in(&key)).into_owned();
                    (key.into(), self.within_event(inner, event))
                };
                Value::from_entries(value.entries().into_iter().map(member).collect())
            }
            _ => value,
        }
    }

    fn all_but_pieces_in(&self, text: &str) -> Vec<Range<usize>> {
        let mut hidden = secrets_in_source(text, &self.harmless);
        if self.knows_secrets() {
            hidden.extend(self.known_in(text));
            hidden.extend(self.remnants.long_ones_in(text));
            hidden.extend(self.remnants.at_cuts_in(text));
            hidden.extend(self.pieces.at_the_end_of(text));
        }
        hidden
    }

    fn known_in(&self, text: &str) -> Vec<Range<usize>> {
        let search = self.search.get_or_init(|| {
            let guessed = self.guesses.iter().map(|guess| &guess.value);
            AhoCorasick::new(self.values.iter().chain(guessed)).ok()
        });
        // It fails only on gigabytes of secrets. Then nothing is safe to show.
        let Some(search) = search else {
            return Vec::from([Range {
                start: 0,
                end: text.len(),
            }]);
        };
        let mut hidden = Vec::new();
        for found in search.find_overlapping_iter(text) {
            let guess = found.pattern().as_usize().checked_sub(self.values.len());
            if guess.is_none_or(|number| stands_here(&self.guesses[number], text, &found.range())) {
                hidden.push(found.range());
            }
        }
        hidden
    }
}

/// The start of a text that another program has written. It is masked first, since what a cut leaves of a key may not look like one.
pub(crate) fn clip_masked(text: &str, length: usize) -> String {
    let start = clip(text, length + MARGIN);
    clip(&Mask::default().apply(&start), length).into_owned()
}

/// Whether the guess's value, at this place, follows its name, or what an excerpt has left of that, or is a string or a number of its own.
fn stands_here(guess: &Guess, text: &str, place: &Range<usize>) -> bool {
    let (before, after) = (&text[..place.start], &text[place.end..]);
    let is_own_string = (before.is_empty() && after.is_empty())
        || (before.ends_with('"') && after.trim_start_matches('\\').starts_with('"'));
    let is_own_number = guess.value.bytes().all(|byte| byte.is_ascii_digit())
        && before.trim_end().ends_with([':', '[', ','])
        && !after.starts_with(|c: char| c.is_ascii_digit());
    let before_signs = before.trim_end_matches(|c: char| !c.is_alphanumeric());
    let is_assigned = before[before_signs.len()..].contains(|c: char| !c.is_whitespace());
    let is_name_cut = before_signs.len() < before.len()
        && before.rsplit_once('…').is_some_and(|(_, kept)| {
            guess
                .lead
                .ends_with(kept.trim_end_matches(|c: char| !c.is_alphanumeric()))
        });
    is_name_cut
        || (guess.stands_alone && (is_own_string || is_own_number))
        || (before_signs.ends_with(&guess.lead) && (is_assigned || !guess.stands_alone))
}

/// Characters are hidden whole. Line breaks stay, so that lines keep their numbers.
fn hide(text: &str, ranges: Vec<Range<usize>>) -> Cow<'_, str> {
    if ranges.is_empty() {
        return text.into();
    }
    let mut bytes = text.as_bytes().to_vec();
    for range in ranges {
        let start = text.floor_char_boundary(range.start);
        let end = text.ceil_char_boundary(range.end);
        for byte in &mut bytes[start..end] {
            if !matches!(byte, b'\r' | b'\n') {
                *byte = b'*';
            }
        }
    }
    String::from_utf8_lossy(&bytes).into_owned().into()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::secret::Piece;

    #[test]
    fn hides_a_secret_that_was_cut_or_split() {
        let mut secrets = Secrets::default();
        secrets.values.insert("walrus-4471-潮汐".into());
        secrets.pieces.push(Piece {
            event: "e1".into(),
            text: "is wal".into(),
            hidden: 3..6,
        });
        let mask = Mask::new(&secrets);
        assert_eq!(mask.apply("it is walrus-447..."), "it is **********...");
        assert_eq!(
            mask.apply(r#"{"delta": "is wal"}, 4471-潮汐"#),
            r#"{"delta": "is ***"}, ***********"#
        );
        assert_eq!(mask.apply("a walrus is"), "a walrus is");
        assert_eq!(mask.apply("It is a walrus."), "It is a walrus.");
        assert_eq!(mask.apply("so walr… and …潮汐"), "so ****… and …******");

        let events = json!([{"id": "e1", "delta": "is wal"}, {"id": "e2", "delta": "is wal"}]);
        let masked = mask.apply_to_value((&events).into()).to_json();
        assert_eq!(
            (&masked[0]["delta"], &masked[1]),
            (&json!("is ***"), &events[1])
        );
    }

    #[test]
    fn the_words_of_a_secret_stay_where_they_are_only_words() {
        let mut secrets = Secrets::default();
        secrets.values.insert("made-up-for-this-fixture".into());
        secrets.guesses.insert(Guess {
            value: "swordfish".into(),
            lead: "password".into(),
            stands_alone: true,
        });
        let mask = Mask::new(&secrets);
        for (text, expected) in [
            ("agent-ui-fixture was made.", "agent-ui-fixture was made."),
            (
                "is made-up-for-this-fixture.",
                "is ************************.",
            ),
            ("is made-up-for-th", "is **************"),
            ("A password swordfish swims", "A password swordfish swims"),
            ("password=swordfish", "password=*********"),
            ("swordfish", "*********"),
            ("…rd=swordfish then", "…rd=********* then"),
            ("…rdfish then", "…****** then"),
        ] {
            assert_eq!(mask.apply(text), expected);
        }
    }
}
