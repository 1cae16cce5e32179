//! The prompt, the texts, the calls and the errors of a conversation each stand in their place.

use super::{
    Context, finding,
    markdown::{runs_of, spelling},
};
use crate::{
    finding::{Finding, Rule},
    target::page::{
        log::{Ending, Entry, Moment, snapshots},
        snapshot::PageSnapshot,
        transcript::{Item, Turn},
    },
    text::quote,
};

/// A page may cut a prompt short after so many bytes.
const PROMPT_START: usize = 24;

impl Context<'_> {
    /// A prompt that is still in its box, or back in it, is not lost.
    pub(super) fn prompt_not_shown(
        &self,
        ending: Option<&Ending>,
        page: &PageSnapshot,
    ) -> Option<Finding> {
        let (turn, entries) = (self.log.transcript.turn(), self.log.newest_turn());
        let start = start_of(&turn.prompt).filter(|_| self.profile.is_a_conversation)?;
        let shows_it = |page: &PageSnapshot| {
            spelling(&page.main_text).contains(&start)
                || spelling(&page.fields.join(" ")).contains(&start)
        };
        // What a click sends need not be what the page shows.
        let was_typed = entries.iter().any(|it| matches!(it, Entry::Typed(_)));
        let (kind, message) = match (ending, snapshots(entries, Moment::ResponseStart).next()) {
            _ if !was_typed || shows_it(page) => return None,
            (None, None) => (
                "sent",
                "the prompt has been sent, but the page does not show it".into(),
            ),
            (Some(ending), Some(earlier)) if shows_it(earlier) => (
                "lost",
                format!(
                    "after {}, the prompt is gone from the page and from its box",
                    ending.describe()
                ),
            ),
            _ => return None,
        };
        Some(finding(Rule::PromptNotShown, kind, message))
    }

    /// Judges the turn before the newest. Only a call that stands between its prompt and the next one is
    /// part of the conversation's column, and not of a panel beside it.
    pub(super) fn calls_out_of_order(&self, page: &PageSnapshot) -> Option<Finding> {
        let transcript = &self.log.transcript;
        let turn = transcript
            .previous_turn()
            .filter(|it| it.is_complete && !it.calls.is_empty())?;
        let shown = spelling(&page.main_text);
        let from = shown.rfind(&start_of(&turn.prompt)?)?;
        let to = shown.rfind(&start_of(&transcript.turn().prompt)?)?;
        let shown = shown.get(from..to)?;
        let mut placed = Vec::new();
        for item in &turn.order {
            let (name, marks) = marks_of(*item, turn);
            let only_place = |mark: &String| {
                shown
                    .find(mark)
                    .filter(|_| shown.matches(mark).count() == 1)
            };
            placed.extend(marks.iter().find_map(only_place).map(|place| (name, place)));
        }
        let [(earlier, _), (later, _)] = placed.array_windows().find(|[a, b]| a.1 > b.1)?;
        let message = format!("the page shows {later} above {earlier}, though it came after that");
        Some(finding(Rule::WrongOrder, "calls", message))
    }

    pub(super) fn joined_texts(&self, page: &PageSnapshot) -> Option<Finding> {
        let turn = self.log.transcript.turn();
        let mut before_calls: Option<&String> = None;
        for (index, item) in turn.order.iter().enumerate() {
            let Item::Message(number) = item else {
                continue;
            };
            let text = &turn.speech[number];
            if let Some(earlier) = before_calls.replace(text)
                && matches!(turn.order[index - 1], Item::Call(_))
                && let (Some(end), Some(start)) = (
                    earlier.rsplit(char::is_whitespace).next(),
                    text.split(char::is_whitespace).next(),
                )
                && !spelling(end).is_empty()
                && !spelling(start).is_empty()
                && page.copies_of(&format!("{end}{start}"))
                    > self.log.at_start().copies_of(&format!("{end}{start}"))
            {
                let message = format!(
                    "the texts before and after a call run together: {}",
                    quote(&format!("{end}{start}"))
                );
                return Some(finding(Rule::WrongOrder, "joined", message));
            }
        }
        None
    }

    pub(super) fn stale_error(&self, page: &PageSnapshot) -> Option<Finding> {
        let turn = self.log.transcript.turn();
        let last_run = spelling(&runs_of(turn.speech.values().next_back()?).pop()?);
        let lines: Vec<_> = page.main_text.lines().collect();
        let answer = lines
            .iter()
            .rposition(|line| spelling(line).contains(&last_run))?;
        let below = lines[answer + 1..].iter().copied();
        let line = self.earlier_error(below.filter(|it| !page.floating_text.contains(it)))?;
        let message = format!(
            "the error of an earlier turn stands below a good answer: {}",
            quote(line)
        );
        Some(finding(Rule::StaleError, "", message))
    }

    /// Most toasts go by themselves, which takes seconds to see. So only that of a failure which Retry has mended is judged.
    pub(super) fn stale_toast(&self, page: &PageSnapshot) -> Option<Finding> {
        let turn = self.log.transcript.turn();
        let line = self.earlier_error(page.floating_text.lines())?;
        let message = format!(
            "Retry has given a good answer, but the error still floats over the page: {}",
            quote(line)
        );
        (turn.is_retry && turn.is_complete).then(|| finding(Rule::StaleError, "toast", message))
    }

    /// The first of these lines that came with a failure of the turn before the newest.
    fn earlier_error<'l>(&self, mut lines: impl Iterator<Item = &'l str>) -> Option<&'l str> {
        let failed = self
            .log
            .turn(self.log.transcript.turns.len().checked_sub(2)?);
        let before = snapshots(failed, Moment::BeforeFailure).next_back()?;
        let after = snapshots(failed, Moment::Ended).next_back()?;
        let words = self.failure_gained(after, before);
        let reason = failed.iter().find_map(|entry| match entry {
            Entry::Ended(Ending::Failed(reason)) if !reason.is_empty() => Some(reason),
            _ => None,
        });
        lines.find(|line| {
            let is_telling = reason.is_some_and(|it| line.contains(it))
                || words.iter().any(|it| it.is_a_word_of(&line.to_lowercase()));
            is_telling && after.copies_of(line) > before.copies_of(line)
        })
    }
}

/// What any page shows of a prompt, spelled.
pub(super) fn start_of(prompt: &str) -> Option<String> {
    let run = spelling(runs_of(prompt).first()?);
    Some(
        run[..run.floor_char_boundary(PROMPT_START)]
            .trim_end()
            .into(),
    )
}

/// What to call an item, and the texts by which it may be found, spelled.
fn marks_of(item: Item, turn: &Turn) -> (String, Vec<String>) {
    let (name, mut marks) = match item {
        Item::Message(number) => {
            let first_run = runs_of(&turn.speech[&number])
                .into_iter()
                .next()
                .unwrap_or_default();
            return (
                format!("the text {}", quote(&first_run)),
                vec![spelling(&first_run)],
            );
        }
        Item::Call(number) => {
            let call = &turn.calls[&number];
            let output = call.first_word_of_output();
            let name = match output {
                Some(word) => format!("the call that gave {}", quote(word)),
                None => format!("the call of {}", quote(&call.name)),
            };
            (
                name,
                output
                    .into_iter()
                    .chain([call.name.as_str()])
                    .map(spelling)
                    .collect::<Vec<_>>(),
            )
        }
    };
    let is_only_the_calls = |mark: &String| {
        let mut said = turn.speech.values().chain([&turn.prompt]);
        let sharers = turn.calls.values().filter(|it| {
            spelling(&format!(
                "{} {} {}",
                it.name,
                it.arguments,
                it.text_output().unwrap_or_default()
            ))
            .contains(mark)
        });
        sharers.count() == 1 && !said.any(|it| spelling(it).contains(mark))
    };
    marks.retain(is_only_the_calls);
    (name, marks)
}
