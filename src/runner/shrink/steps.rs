//! The fewest steps of a scenario, with the shortest texts, that still fail.

use std::{ops::Range, sync::LazyLock};

use regex::Regex;

use super::{
    groups::{Container, Groups},
    search::{Search, Stopped, Test},
};
use crate::{protocol::Selection, text::pattern};

/// Each of the `steps` is a line of a spec, with what it belongs to. `suspect` is the one that the failure points at.
/// If `fails` stops the search, the best so far is given. `None` if not even all of them fail.
pub(crate) fn smallest_steps(
    steps: Vec<(String, Container)>,
    suspect: Option<usize>,
    fails: Test,
) -> Option<Selection> {
    let (lines, containers): (Vec<_>, _) = steps.into_iter().unzip();
    let groups = Groups(containers);
    let mut search = Search::new(&groups, groups.select(|_| true), fails);
    if !search.begin(suspect.as_slice()).ok()? {
        return None;
    }
    let _ = improve(&mut search, &lines);
    Some(search.best)
}

fn improve(search: &mut Search, lines: &[String]) -> Result<(), Stopped> {
    search.cut()?;
    for step in search.best.pieces.clone() {
        search.shorten_texts(step, &lines[step], texts_in(&lines[step]))?;
    }
    Ok(())
}

/// The places of the strings that have more than one word.
fn texts_in(line: &str) -> Vec<Range<usize>> {
    static STRING: LazyLock<Regex> = LazyLock::new(|| pattern(r#""(?:[^"\\]|\\.)*""#));
    let has_words = |text: &str| text.trim_matches('"').split_whitespace().count() > 1;
    let strings = STRING.find_iter(line).filter(|it| has_words(it.as_str()));
    strings.map(|it| it.range()).collect()
}
