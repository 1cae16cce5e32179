//! Shortens the texts in the pieces that are left.

use std::ops::Range;

use super::search::{Search, Stopped};
use crate::{
    json::RawJson,
    protocol::{Cuttable, PieceKind},
    text::range_within,
};

/// The members that hold what is said, in any of the protocols.
const TEXT_KEYS: [&str; 5] = ["delta", "text", "content", "output", "detail"];
/// Text without spaces is cut after so many characters.
const LONGEST_WORD: usize = 24;

impl Search<'_> {
    /// Shortens what is said in each record.
    pub(super) fn shorten_records(&mut self, cuttable: &Cuttable) -> Result<(), Stopped> {
        for piece in self.best.pieces.clone() {
            if cuttable.pieces[piece].kind == PieceKind::Record {
                let record = cuttable.json_of(piece, &self.best).unwrap_or_default();
                let record = record.to_owned();
                self.shorten_texts(piece, &record, texts_in(&record))?;
            }
        }
        Ok(())
    }

    /// `places` are those of JSON strings in the piece, which is `written` so now.
    pub(super) fn shorten_texts(
        &mut self,
        piece: usize,
        written: &str,
        places: Vec<Range<usize>>,
    ) -> Result<(), Stopped> {
        // From the last, so that the places of the others stay as they are.
        for place in places.into_iter().rev() {
            let edited = self.best.edits.get(&piece);
            let record = edited.map_or(written, String::as_str).to_owned();
            self.shorten(piece, &record, place)?;
        }
        Ok(())
    }

    /// Takes words off the end of a text, and then off its start.
    fn shorten(&mut self, piece: usize, record: &str, place: Range<usize>) -> Result<(), Stopped> {
        let text = RawJson::parse(&record[place.clone()]).and_then(RawJson::as_str);
        let text = text.unwrap_or_default();
        let words = words_of(&text);
        let mut fails_with = |words: &[&str]| {
            let mut edited = record.to_owned();
            let string = serde_json::Value::from(words.concat()).to_string();
            edited.replace_range(place.clone(), &string);
            let mut candidate = self.best.clone();
            candidate.edits.insert(piece, edited);
            self.accept(candidate)
        };
        let end = fewest(words.len(), |count| fails_with(&words[..count]))?;
        fewest(end, |count| fails_with(&words[end - count..end]))?;
        Ok(())
    }
}

/// The least count from 1 that is enough, by halving. `all` is known to be. Most often 1 is too.
fn fewest(
    all: usize,
    mut is_enough: impl FnMut(usize) -> Result<bool, Stopped>,
) -> Result<usize, Stopped> {
    let (mut too_few, mut enough) = (0, all);
    let mut count = 1;
    while too_few < count && count < enough {
        if is_enough(count)? {
            enough = count;
        } else {
            too_few = count;
        }
        count = too_few.midpoint(enough);
    }
    Ok(enough)
}

/// The places of a record's texts, in order.
fn texts_in(record: &str) -> Vec<Range<usize>> {
    let mut strings = Vec::new();
    if let Some(json) = RawJson::parse(record) {
        gather(json, &mut strings);
    }
    let place = |string: RawJson| range_within(record, string.text());
    strings.into_iter().filter_map(place).collect()
}

fn gather<'j>(json: RawJson<'j>, strings: &mut Vec<RawJson<'j>>) {
    for item in json.items() {
        gather(item, strings);
    }
    for (key, value) in json.members() {
        match value.as_str() {
            // Text that holds JSON, as a call's arguments do, would no longer parse.
            Some(text) if text.contains("\":") => {}
            Some(_) if TEXT_KEYS.contains(&&*key) => strings.push(value),
            _ => gather(value, strings),
        }
    }
}

/// Each has the white space before it, so none but the last can be blank.
fn words_of(text: &str) -> Vec<&str> {
    let mut words = Vec::new();
    let mut start = 0;
    let mut letters = 0;
    for (at, character) in text.char_indices() {
        if letters == LONGEST_WORD || (letters > 0 && character.is_whitespace()) {
            words.push(&text[start..at]);
            (start, letters) = (at, 0);
        }
        letters += usize::from(!character.is_whitespace());
    }
    words.push(&text[start..]);
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn halving_finds_each_least_count() {
        for least in 1..=9 {
            assert_eq!(fewest(9, |count| Ok(count >= least)).ok(), Some(least));
        }
    }

    #[test]
    fn the_words_add_up_to_the_text() {
        let long = "夜".repeat(LONGEST_WORD);
        let text = format!(" a  b\n{long}车");
        assert_eq!(words_of(&text), [" a", "  b", &format!("\n{long}"), "车"]);
    }
}
