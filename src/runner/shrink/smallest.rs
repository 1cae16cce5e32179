//! The smallest stream that shows a cause, in a few words for a report.

use super::{
    original::{Original, words_of},
    search::{Search, Stopped},
};
use crate::{
    diagnostic::printable,
    protocol::{Decoded, InputFormat, Selection},
    runner::check::stream::{Conversations, Loaded},
    secret::Harmless,
};

/// How much work a search may do. It is not a time, so that every run gives the same answer.
#[derive(Clone, Copy)]
pub(crate) struct Budget {
    /// How often the caller is asked.
    pub trials: usize,
    /// How many records are read, in all the streams that are tried.
    pub events: usize,
}

/// The word for each record of the smallest stream that `shows` accepts, masked. It is asked only
/// about streams that break no further rule, and a fixture among them has no `expected`.
///
/// `number` is that of the conversation, and `event` the id of the one to start from.
/// `None` if the budget runs out first, or if not even the whole stream shows it.
pub(crate) fn smallest_stream(
    parts: Vec<Decoded>,
    number: Option<usize>,
    format: Option<InputFormat>,
    harmless: &Harmless,
    event: Option<&str>,
    mut budget: Budget,
    shows: &mut dyn FnMut(&Loaded) -> bool,
) -> Option<Vec<String>> {
    let mut conversations = Conversations::in_parts(parts).load_to_cut(format);
    let (cuttable, loaded) = conversations.find(|(_, loaded)| loaded.number == number)?;
    let original = Original::new(cuttable, loaded, format, harmless);

    let mut words = None;
    let mut test = |selection: &Selection| {
        spend(&mut budget.events, selection.pieces.len())?;
        let files = original.cuttable.write(selection, None, &|it| it.into());
        if files.is_empty() {
            return Ok(false);
        }
        let Some((cuttable, loaded)) = Conversations::in_parts(files).load_to_cut(format).next()
        else {
            return Ok(false);
        };
        if loaded.fixture.events().is_empty() || has_new_error(&loaded, &original) {
            return Ok(false);
        }
        spend(&mut budget.trials, 1)?;
        let is_shown = shows(&loaded);
        if is_shown {
            words = Some(words_of(&cuttable, &loaded));
        }
        Ok(is_shown)
    };
    let whole = original.cuttable.whole();
    let suspects = Vec::from_iter(event.and_then(|id| original.piece_of(id)));
    let mut search = Search::new(&original.groups, whole, &mut test);
    if search.begin(&suspects).ok()? {
        search.cut().ok()?;
    }
    let (stream, _) = original.loaded.validate(harmless);
    let safe = |word: &String| printable(&stream.mask.apply(word));
    Some(words?.iter().map(safe).collect())
}

fn spend(left: &mut usize, amount: usize) -> Result<(), Stopped> {
    *left = left.checked_sub(amount).ok_or(Stopped)?;
    Ok(())
}

fn has_new_error(loaded: &Loaded, original: &Original) -> bool {
    let (_, findings) = loaded.validate(&original.harmless);
    let mut errors = findings.iter().filter(|finding| finding.is_error());
    errors.any(|error| !original.broken_rules.contains(&error.rule))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{model::Family, protocol::decode, tests::lime_stream};

    /// The smallest stream in which a call has ended.
    fn smallest(event: Option<&str>, trials: usize) -> Option<String> {
        let stream = lime_stream(&[
            "turn.started",
            r#"tool.started "toolCallId": "a""#,
            "model.delta",
            r#"tool.result "toolCallId": "a""#,
            "model.completed",
            "turn.completed",
        ]);
        let mut shows = |loaded: &Loaded| {
            let mut events = loaded.fixture.events().iter();
            events.any(|it| it.family() == Family::Tool && it.status().name() == "completed")
        };
        let budget = Budget {
            trials,
            events: 1000,
        };
        let parts = vec![decode("a", stream.into())];
        let words = smallest_stream(
            parts,
            None,
            None,
            &Harmless::default(),
            event,
            budget,
            &mut shows,
        )?;
        Some(words.join(" "))
    }

    #[test]
    fn it_keeps_what_the_order_rules_need() {
        for event in [None, Some("e4"), Some("e1"), Some("unknown")] {
            let expected = "`tool.started` `tool.result`";
            assert_eq!(smallest(event, 12).as_deref(), Some(expected), "{event:?}");
        }
    }

    #[test]
    fn it_gives_nothing_if_the_budget_runs_out() {
        assert_eq!(smallest(Some("e4"), 1), None);
    }
}
