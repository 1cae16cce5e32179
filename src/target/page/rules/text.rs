//! The answer's words are shown whole, once and in order, and stay text.

use indexmap::IndexSet;

use super::{
    Context, finding,
    markdown::{plain_paragraphs, runs_of, spelling},
};
use crate::{
    finding::{Finding, Rule},
    target::page::{
        log::{Ending, Log, Moment, snapshots},
        snapshot::PageSnapshot,
        transcript::Turn,
    },
    text::{collapse_space, count, quote},
};

/// Shorter words are too likely to be the page's own.
pub(super) const SHORTEST_COUNTED: usize = 5;
const MAX_COUNTED: usize = 200;
/// What JavaScript makes of a value that is no text.
const STRAY_TEXTS: [&str; 4] = ["undefined", "[object Object]", "null", "NaN"];

impl Context<'_> {
    /// Looks for the newest answer, and the one before it if that was completed. A long chat may show no more.
    pub(super) fn missing_text(&self, page: &PageSnapshot) -> Option<Finding> {
        let transcript = &self.log.transcript;
        let shown = spelling(&page.text);
        let earlier = transcript.previous_turn().filter(|it| it.is_complete);
        let earlier = earlier.map(|turn| ("the earlier answer", turn));
        let mut from = 0;
        let mut matched = String::new();
        for (answer, turn) in earlier
            .into_iter()
            .chain([("the answer", transcript.turn())])
        {
            for run in runs_in(turn) {
                let wanted = spelling(&run);
                match shown[from..].find(&wanted) {
                    Some(at) => from += at + wanted.len(),
                    // An answer may repeat itself, and then the earlier copies are in their place.
                    None if shown.matches(&wanted).count() <= matched.matches(&wanted).count()
                        && matched.contains(&wanted) =>
                    {
                        return Some(not_whole(answer, &run, &shown[from..]));
                    }
                    None => return Some(not_whole(answer, &run, &shown)),
                }
                matched += &format!("{wanted}\n");
            }
        }
        // A history that the app has saved may hold the same answer from an earlier play.
        let longest = runs_in(transcript.turn()).max_by_key(String::len)?;
        let copies = |text: &str| text.matches(&spelling(&longest)).count();
        let is_old = transcript.turns.len() == 1
            && copies(&shown) == copies(&spelling(&self.log.at_start().text));
        (is_old && longest.len() > 20).then(|| not_whole("the answer", &longest, ""))
    }

    /// Counts only words that nothing but the assistant's speech can have put on the page.
    pub(super) fn repeated_text(&self, page: &PageSnapshot) -> Option<Finding> {
        let transcript = &self.log.transcript;
        let texts = transcript
            .turns
            .iter()
            .flat_map(|turn| turn.speech.values());
        let speech = spelling(&texts.map(String::as_str).collect::<Vec<_>>().join(" "));
        let others = spelling(&transcript.besides_speech).to_lowercase();
        let (now, at_start) = (
            spelling(&page.main_text),
            spelling(&self.log.at_start().main_text),
        );

        let runs: Vec<_> = transcript
            .turns
            .iter()
            .rev()
            .flat_map(runs_in)
            .map(|run| spelling(&run))
            .collect();
        let words = runs.iter().flat_map(|run| run.split(' '));
        let words: IndexSet<_> = words
            .filter(|word| word.len() >= SHORTEST_COUNTED)
            .collect();
        for word in words.into_iter().take(MAX_COUNTED) {
            let is_speech_alone =
                !others.contains(&word.to_lowercase()) && !self.profile.has_word(word);
            let said = speech.matches(word).count();
            let shown = now
                .matches(word)
                .count()
                .saturating_sub(at_start.matches(word).count());
            if shown > said && is_speech_alone && !word.chars().all(char::is_numeric) {
                let times = |number| {
                    if number == 1 {
                        "once".into()
                    } else {
                        count(number, "time")
                    }
                };
                let message = format!(
                    "the page shows {} {}, but the agent said it {}",
                    quote(word),
                    times(shown),
                    times(said)
                );
                return Some(finding(Rule::AnswerRepeated, "", message));
            }
        }
        None
    }

    /// Looks only right beside the answer. Elsewhere such a word may come of auic's made-up values.
    pub(super) fn stray_text(&self, page: &PageSnapshot) -> Option<Finding> {
        let squeezed = |text: &str| spelling(text).replace(' ', "");
        let lines = |page: &PageSnapshot| {
            page.main_text
                .lines()
                .map(squeezed)
                .collect::<Vec<_>>()
                .join("\n")
        };
        let (now, at_start) = (lines(page), lines(self.log.at_start()));
        let said = &self.log.transcript.everything;
        let texts = self.log.transcript.turn().speech.values();
        let runs: Vec<_> = texts.map(|text| runs_of(text)).collect();
        for stray in STRAY_TEXTS
            .into_iter()
            .filter(|it| !has_word(said, &it.to_lowercase()))
        {
            let before = runs
                .iter()
                .filter_map(|it| it.first())
                .map(|run| format!("{stray}{run}"));
            let after = runs
                .iter()
                .filter_map(|it| it.last())
                .map(|run| format!("{run}{stray}"));
            let mut joined = before.chain(after).map(|it| squeezed(&it));
            if joined.any(|it| now.matches(&it).count() > at_start.matches(&it).count()) {
                let message = format!(
                    "the page shows {} beside the answer, though the agent did not say it",
                    quote(stray)
                );
                return Some(finding(Rule::StrayText, "", message));
            }
        }
        None
    }

    /// What was wrong while the response streamed, whatever the `page` shows now that it has ended.
    pub(super) fn while_streaming(&self, page: &PageSnapshot) -> Vec<Finding> {
        let mut findings = Vec::new();
        for rule in [Self::repeated_text, Self::stray_text] {
            let mut earlier = snapshots(self.log.since_request(), Moment::Streaming);
            if rule(self, page).is_none()
                && let Some((mut found, earlier)) =
                    earlier.find_map(|it| Some((rule(self, it)?, it)))
            {
                found.message.insert_str(0, "while the answer streams, ");
                findings.push(
                    finding(found.rule, "streaming", found.message).note(earlier.text_note()),
                );
            }
        }
        let transcript = &self.log.transcript;
        let was_said = |code: &str| {
            transcript.everything.contains(&code.to_lowercase())
                || transcript.besides_speech.contains(code)
        };
        let is_from_the_stream =
            |code: &&String| was_said(code) && !self.log.at_start().code.contains(code);
        let live: IndexSet<_> = page.code.iter().filter(is_from_the_stream).collect();
        if let Some(code) = live.first() {
            let message = format!(
                "markup from the stream is live in the page: {}",
                quote(code)
            );
            let mut found = finding(Rule::MarkupRuns, "", message);
            found.notes.extend(
                live.iter()
                    .skip(1)
                    .map(|it| format!("So is {}.", quote(it))),
            );
            findings.push(found.note(page.text_note()));
        }
        findings
    }

    /// What was right when the last response ended must still be right a few seconds later.
    pub(super) fn changed_later(&self, ending: &Ending, page: &PageSnapshot) -> Vec<Finding> {
        let Some(at_end) = snapshots(self.log.newest_turn(), Moment::Ended).next_back() else {
            return Vec::new();
        };
        let mut rules = vec![Self::repeated_text as fn(&Self, &PageSnapshot) -> Option<Finding>];
        if *ending == Ending::Completed && self.log.transcript.turn().is_complete {
            rules.push(Self::missing_text);
        }
        let broken = rules
            .into_iter()
            .filter(|rule| rule(self, at_end).is_none())
            .filter_map(|rule| rule(self, page));
        broken
            .map(|it| {
                finding(
                    it.rule,
                    "later",
                    format!("a few seconds after the turn, {}", it.message),
                )
            })
            .collect()
    }

    /// A warning, since some libraries tidy or sanitise plain text on purpose.
    pub(super) fn altered_text(&self, page: &PageSnapshot) -> Option<Finding> {
        let shown = collapse_space(&page.text);
        // A renderer that mends unfinished Markdown may close what was never opened.
        let is_unaltered = |text: &str| {
            shown
                .split(text)
                .skip(1)
                .any(|rest| !rest.starts_with(['_', '*', '`', '~', '$']))
        };
        let texts = self.log.transcript.turn().speech.values();
        let altered = texts
            .flat_map(|text| plain_paragraphs(text))
            .find(|it| !is_unaltered(it))?;
        let message = format!(
            "the page does not show this as it was written: {}",
            quote(&altered)
        );
        Some(finding(Rule::TextAltered, "", message).note(page.text_note()))
    }
}

/// Whether the page shows all that has been sent of an answer that still streams.
pub(crate) fn has_caught_up(page: &PageSnapshot, log: &Log) -> bool {
    let turn = log
        .transcript
        .turns
        .last()
        .filter(|_| log.transcript.is_streaming);
    let last_run = turn.and_then(|it| runs_in(it).last());
    last_run.is_none_or(|run| spelling(&page.text).contains(&spelling(&run)))
}

fn runs_in(turn: &Turn) -> impl Iterator<Item = String> {
    turn.speech.values().flat_map(|text| runs_of(text))
}

fn not_whole(answer: &str, run: &str, page: &str) -> Finding {
    let wanted = spelling(run);
    let run = quote(run.trim());
    let has_some = wanted
        .split(' ')
        .any(|word| word.len() >= SHORTEST_COUNTED && page.contains(word));
    let (kind, message) = if page.contains(&wanted) {
        (
            "order",
            format!("the page shows {answer} out of order: {run} stands too early"),
        )
    } else if page.replace(' ', "").contains(&wanted.replace(' ', "")) {
        (
            "spaces",
            format!("the page loses or adds spaces in {answer}, which should read {run}"),
        )
    } else if has_some {
        (
            "words",
            format!("the page shows only part of {answer}, or changes it: it should read {run}"),
        )
    } else {
        (
            "words",
            format!("the page does not show this of {answer}: {run}"),
        )
    };
    finding(Rule::AnswerNotShown, kind, message)
}

/// Whether the word stands in the text with no Latin letter beside it, as "nan" does not in "financial".
fn has_word(text: &str, word: &str) -> bool {
    let is_letter = |c: char| c.is_ascii_alphabetic();
    text.match_indices(word).any(|(at, _)| {
        !text[..at].ends_with(is_letter) && !text[at + word.len()..].starts_with(is_letter)
    })
}
