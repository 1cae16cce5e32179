//! The `sequence` of Lime's and an App Server's events, which must close up when some are left out.

use foldhash::HashMap;

use crate::{
    json::RawJson,
    model::Protocol,
    protocol::{detect, framing::Document},
    text::{Text, range_within},
};

/// The numbers that a whole conversation has, from the lowest. Each session of a server counts by itself.
#[derive(Default)]
pub(super) struct Numbering {
    sessions: HashMap<Text, Vec<i64>>,
    /// `None` for a protocol without numbers.
    protocol: Option<Protocol>,
}

/// The new numbers for some of a conversation's records.
pub(super) struct Renumbering<'n> {
    whole: &'n Numbering,
    kept: Numbering,
    /// A read model that is kept has events up to this number, so these stay as they are.
    fixed_up_to: i64,
}

/// The number of one record.
struct Sequence<'r> {
    session: Text,
    number: i64,
    written: &'r str,
}

impl Numbering {
    pub(super) fn of(documents: &[Document]) -> Self {
        let protocol = documents.iter().find_map(detect::of_document);
        let protocol = protocol.filter(|it| matches!(it, Protocol::Lime | Protocol::AppServer));
        let records = documents.iter().flat_map(|document| &document.records);
        Self::of_records(protocol, records.map(|record| record.json()))
    }

    /// `members` are those of a fixture that are kept beside the records.
    pub(super) fn keeping<'j>(
        &self,
        records: impl Iterator<Item = RawJson<'j>>,
        members: impl Iterator<Item = RawJson<'j>>,
    ) -> Renumbering<'_> {
        let events = members.flat_map(|model| model.list("events"));
        let numbers = events.filter_map(|event| event.get("source.sequence")?.as_integer());
        Renumbering {
            whole: self,
            kept: Self::of_records(self.protocol, records),
            fixed_up_to: numbers.max().unwrap_or(i64::MIN),
        }
    }

    fn of_records<'j>(
        protocol: Option<Protocol>,
        records: impl Iterator<Item = RawJson<'j>>,
    ) -> Self {
        let mut sessions = HashMap::<_, Vec<_>>::default();
        for record in records {
            if let Some(sequence) = Sequence::of(record, protocol) {
                let numbers = sessions.entry(sequence.session).or_default();
                numbers.push(sequence.number);
            }
        }
        for numbers in sessions.values_mut() {
            numbers.sort_unstable();
            numbers.dedup();
        }
        Self { sessions, protocol }
    }

    /// How many of the session's numbers are above `floor` and below this one.
    fn count_below(&self, sequence: &Sequence, floor: i64) -> usize {
        let Some(numbers) = self.sessions.get(&sequence.session) else {
            return 0;
        };
        let below = numbers.partition_point(|&number| number < sequence.number);
        below.saturating_sub(numbers.partition_point(|&number| number <= floor))
    }
}

impl Renumbering<'_> {
    /// The record, with its number lowered by one for each that is left out before it. So a gap,
    /// a repeat and a late event stay what they were. `None` if it does not change.
    pub(super) fn apply(&self, record: RawJson) -> Option<String> {
        let sequence = Sequence::of(record, self.whole.protocol)?;
        let count = |numbering: &Numbering| numbering.count_below(&sequence, self.fixed_up_to);
        let left_out = count(self.whole).saturating_sub(count(&self.kept));
        if left_out == 0 {
            return None;
        }
        let mut text = record.text().to_owned();
        let number = sequence.number - left_out as i64;
        text.replace_range(
            range_within(record.text(), sequence.written)?,
            &number.to_string(),
        );
        Some(text)
    }
}

impl<'r> Sequence<'r> {
    fn of(record: RawJson<'r>, protocol: Option<Protocol>) -> Option<Self> {
        let mut event = record;
        let mut session = Text::new();
        if protocol? == Protocol::AppServer {
            for wrapper in ["message", "params", "event"] {
                event = event.get(wrapper).unwrap_or(event);
            }
            session = event.string("sessionId").unwrap_or_default().into();
        }
        let number = event.get("sequence")?;
        Some(Self {
            session,
            number: number.as_integer()?,
            written: number.text(),
        })
    }
}
