//! The answer's words are shown whole, once and in order, and stay text.

use indexmap::IndexSet;

use super::{
    broken,
    markdown::{plain_paragraphs, runs_of, spelling},
};
use crate::{
    finding::{Finding, Rule},
    target::page::{
        look::Look,
        player::{Said, Turn},
    },
    text::{collapse_space, count, quote},
};

/// Shorter words are too likely to be the page's own.
const SHORTEST_COUNTED: usize = 5;
const MAX_COUNTED: usize = 200;

/// The newest turn, and the one before it if that was completed. A long chat may show no more.
pub(crate) fn whole(said: &Said, look: &Look, at_start: &Look) -> Option<Finding> {
    let page = spelling(&look.text);
    let newest = said.turns.len() - 1;
    let mut from = 0;
    for (number, turn) in said.turns.iter().enumerate().skip(newest.saturating_sub(1)) {
        if number < newest && !turn.is_complete {
            continue;
        }
        let answer = if number < newest {
            "the earlier answer"
        } else {
            "the answer"
        };
        for run in runs_in(turn) {
            let wanted = spelling(&run);
            match page[from..].find(&wanted) {
                Some(at) => from += at + wanted.len(),
                None => return Some(not_whole(answer, &run, &page)),
            }
        }
    }
    // A history that the app has saved may hold the same answer from an earlier play.
    let longest = runs_in(said.turn()).max_by_key(String::len)?;
    let copies = |page: &str| page.matches(&spelling(&longest)).count();
    let is_old = said.turns.len() == 1 && copies(&page) == copies(&spelling(&at_start.text));
    (is_old && longest.len() > 20).then(|| not_whole("the answer", &longest, ""))
}

/// Whether the page has caught up with an answer that still streams.
pub(crate) fn has_caught_up(said: &Said, look: &Look) -> bool {
    let last_run = runs_in(said.turn()).last().unwrap_or_default();
    spelling(&look.text).contains(&spelling(&last_run))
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
    broken(Rule::AnswerNotShown, kind, message)
}

/// Counts only words that nothing but the assistant's speech can have put on the page.
pub(crate) fn once(
    said: &Said,
    look: &Look,
    at_start: &Look,
    is_own: &dyn Fn(&str) -> bool,
) -> Option<Finding> {
    let texts = said.turns.iter().flat_map(|turn| turn.speech.values());
    let speech = spelling(&texts.map(String::as_str).collect::<Vec<_>>().join(" "));
    let others = spelling(&said.besides_speech).to_lowercase();
    let (page, page_at_start) = (spelling(&look.main_text), spelling(&at_start.main_text));

    let runs: Vec<_> = said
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
        let is_speech_alone = !others.contains(&word.to_lowercase()) && !is_own(word);
        let said = speech.matches(word).count();
        let shown = page
            .matches(word)
            .count()
            .saturating_sub(page_at_start.matches(word).count());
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
            return Some(broken(Rule::AnswerRepeated, "", message));
        }
    }
    None
}

/// A warning, since some libraries tidy or sanitise plain text on purpose.
pub(crate) fn literal(turn: &Turn, look: &Look) -> Option<Finding> {
    let page = collapse_space(&look.text);
    let mut paragraphs = turn.speech.values().flat_map(|text| plain_paragraphs(text));
    let altered = paragraphs.find(|paragraph| !page.contains(paragraph))?;
    let message = format!(
        "the page does not show this as it was written: {}",
        quote(&altered)
    );
    Some(broken(Rule::TextAltered, "", message))
}

pub(crate) fn inert(said: &Said, look: &Look, at_start: &Look) -> Option<Finding> {
    let is_from_the_stream = |code: &&String| {
        let was_said =
            said.everything.contains(&code.to_lowercase()) || said.besides_speech.contains(*code);
        was_said && !at_start.code.contains(code)
    };
    let code = look.code.iter().find(is_from_the_stream)?;
    let message = format!(
        "markup from the stream is live in the page: {}",
        quote(code)
    );
    Some(broken(Rule::MarkupRuns, "", message))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The message of the first law that a page with this text breaks, after these two answers.
    fn fault(page: &str) -> Option<String> {
        let mut said = Said::default();
        for answer in ["The night train.", "Four **lower berths** remain."] {
            said.begin_turn("Any berths?");
            said.turn_mut().speech.insert(0, answer.into());
            said.turn_mut().is_complete = true;
        }
        let mut look = Look::default();
        (look.text, look.main_text) = (page.into(), page.into());
        let empty = Look::default();
        let finding =
            whole(&said, &look, &empty).or_else(|| once(&said, &look, &empty, &|_| false));
        finding.map(|it| it.message)
    }

    #[test]
    fn raw_and_rendered_markdown_both_pass_and_so_does_a_word_of_the_prompt() {
        assert_eq!(
            fault("The night train.\nAny berths?\nFour lower berths remain."),
            None
        );
        assert_eq!(
            fault("The night train.\nFour **lower berths** remain."),
            None
        );
    }

    #[test]
    fn each_way_to_spoil_an_answer_has_its_words() {
        for (page, expected) in [
            (
                "The night train. Four",
                "does not show this of the answer: \"lower berths\"",
            ),
            (
                "The night train. Four lowerberths remain.",
                "loses or adds spaces",
            ),
            (
                "The night train. Four lower remain.",
                "only part of the answer",
            ),
            (
                "Four lower berths remain.",
                "does not show this of the earlier answer",
            ),
            ("Four lower berths remain. The night train.", "out of order"),
            (
                "The night train. Four lower berths remain. remain.",
                "\"remain\" 2 times",
            ),
        ] {
            let message = fault(page).unwrap_or_default();
            assert!(message.contains(expected), "{page}: {message}");
        }
    }
}
