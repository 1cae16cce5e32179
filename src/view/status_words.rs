//! Whether the words that a view has for a status tell all the statuses apart, and say nothing contrary.
//!
//! The view is rendered once for each status with nothing else changed. Whatever then differs is
//! its words for the status, in whichever language.

use super::{
    Dom, Element, Fault, Frame,
    dom::WHOLE_DOM,
    finder::Finder,
    meaning,
    part::{Part, Shown},
    shown_text::is_nested_item,
    shown_value::ShownValue,
    words::{self, SameWords},
};
use crate::{contract::state::STATUSES, finding::Finding};

/// The pairs of statuses that mislead most if they read alike. They are compared first.
const WORST_PAIRS: [[&str; 2]; 3] = [
    ["running", "failed"],
    ["completed", "failed"],
    ["running", "completed"],
];

/// An item of the state, and what its element reads in one rendering.
struct Reading<'v> {
    shown: ShownValue<'v>,
    words: String,
}

/// The words of each item when all have one status, by the item's path.
struct Rendering {
    status: &'static str,
    words: foldhash::HashMap<String, String>,
}

/// Gives at most one finding for each kind of item. `roots` are the parts that show the whole state.
pub(super) fn check(
    frame: &dyn Frame,
    roots: &[&'static Part],
    state: &ShownValue,
) -> Result<Vec<Finding>, Fault> {
    let render = |status: &'static str| -> Result<Option<Rendering>, Fault> {
        Ok(frame.dom_with_status(status)?.map(|dom| {
            let readings = read_items(&dom, roots, state).into_iter();
            let words = readings.map(|it| (it.shown.path, it.words)).collect();
            Rendering { status, words }
        }))
    };
    let mut suspects = read_items(frame.dom()?, roots, state);
    let mut renderings = Vec::new();
    for status in STATUSES.iter().filter(|_| !suspects.is_empty()) {
        renderings.extend(render(status)?);
    }
    suspects.retain(|it| fault_of(&it.shown, &renderings).is_some());
    let (Some(first), false) = (renderings.first(), suspects.is_empty()) else {
        return Ok(Vec::new());
    };
    // Words may also change by themselves, as a clock's do. Then the first rendering cannot be repeated.
    let repeated = Vec::from_iter(render(first.status)?);

    let mut findings = Vec::new();
    let mut reported_kinds = foldhash::HashSet::default();
    for Reading { shown, .. } in suspects {
        if let [(_, first), ..] = words_by_status(&renderings, &shown)[..]
            && let [(_, again)] = words_by_status(&repeated, &shown)[..]
            && read_alike(first, again)
            && reported_kinds.insert(shown.selector.clone())
        {
            findings.extend(fault_of(&shown, &renderings));
        }
    }
    Ok(findings)
}

fn fault_of(item: &ShownValue, renderings: &[Rendering]) -> Option<Finding> {
    let by_status = words_by_status(renderings, item);
    match first_alike(&by_status) {
        Some(alike) => Some(item.statuses_alike(&alike)),
        None => first_contrary(&by_status)
            .map(|(status, words)| item.status_contradicted(status, &words)),
    }
}

/// Each status with the item's words for it.
fn words_by_status<'r>(renderings: &'r [Rendering], item: &ShownValue) -> Vec<(&'r str, &'r str)> {
    let words_in = |it: &'r Rendering| Some((it.status, it.words.get(&item.path)?.as_str()));
    renderings.iter().filter_map(words_in).collect()
}

/// Takes each status with the words of one item. An item whose words never change has no fault.
fn first_alike(by_status: &[(&str, &str)]) -> Option<SameWords> {
    let (_, first) = by_status.first()?;
    if by_status.iter().all(|(_, words)| read_alike(words, first)) {
        return None;
    }
    let words_for = |status| by_status.iter().find(|it| it.0 == status).map(|it| it.1);
    let others = STATUSES
        .iter()
        .enumerate()
        .flat_map(|(index, one)| STATUSES[index + 1..].iter().map(|other| [*one, *other]));
    WORST_PAIRS.into_iter().chain(others).find_map(|pair| {
        let (one, other) = (words_for(pair[0])?, words_for(pair[1])?);
        read_alike(one, other).then(|| SameWords {
            names: pair.map(String::from),
            words: one.into(),
        })
    })
}

/// The first status whose own words say that it is a contrary one, with those words.
fn first_contrary<'s>(by_status: &[(&'s str, &str)]) -> Option<(&'s str, String)> {
    let all: Vec<_> = by_status
        .iter()
        .map(|(_, it)| meaning::words_in(it))
        .collect();
    let copies = |words: &[&str], word: &str| words.iter().filter(|it| **it == word).count();
    // "40% complete" says how far it has come.
    let mut without_progress = by_status
        .iter()
        .zip(&all)
        .filter(|((_, text), _)| !text.contains('%'));
    without_progress.find_map(|((status, _), words)| {
        // What every rendering has is the item's own text.
        let mut own = words.clone();
        own.retain(|word| {
            all.iter()
                .any(|other| copies(other, word) < copies(words, word))
        });
        let own: Vec<_> = indexmap::IndexSet::<_>::from_iter(own)
            .into_iter()
            .collect();
        meaning::contradicts_status(&own, status).then(|| (*status, own.join(" ")))
    })
}

/// Digits do not count: a timer that runs on says nothing of the status.
fn read_alike(one: &str, other: &str) -> bool {
    fn letters(words: &str) -> impl Iterator<Item = char> {
        let kept = words.chars().filter(|c| !c.is_numeric());
        kept.flat_map(char::to_lowercase)
    }
    letters(one).eq(letters(other))
}

/// Each item that has a status, in the order of the layout.
fn read_items<'v>(dom: &Dom, roots: &[&'static Part], state: &ShownValue<'v>) -> Vec<Reading<'v>> {
    let mut reader = ItemReader {
        finder: Finder::new(dom),
        readings: Vec::new(),
    };
    for root in roots {
        reader.part(root, state, None);
    }
    reader.readings
}

/// Walks the layout, the state and one rendering side by side.
struct ItemReader<'d, 'v> {
    finder: Finder<'d>,
    readings: Vec<Reading<'v>>,
}

impl<'d, 'v> ItemReader<'d, 'v> {
    fn part(&mut self, part: &'static Part, parent: &ShownValue<'v>, around: Option<Element<'d>>) {
        if matches!(part.shown, Shown::Wrapper) {
            for inner in part.parts() {
                self.part(inner, parent, around);
            }
            return;
        }
        let Some(values) = part.values(&parent.value) else {
            return;
        };
        let within = around.map_or(WHOLE_DOM, Element::descendants);
        let values: Vec<_> = values.collect();
        let elements = self.finder.find(part, within, values.len());
        for (index, (value, element)) in values.into_iter().zip(elements).enumerate() {
            let shown = parent.child(part, index, value);
            let is_item = matches!(part.shown, Shown::Each(_) | Shown::Picked(..));
            if is_item && shown.value.string("status").is_some() {
                self.readings.push(Reading {
                    shown: shown.clone(),
                    words: words::read(element, &|inner| is_nested_item(part, inner)),
                });
            }
            for inner in part.parts() {
                self.part(inner, &shown, Some(element));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_that_change_at_all_must_tell_every_status_apart() {
        let statuses = ["pending", "running", "completed", "failed"];
        for (words, expected) in [
            (["a", "a", "a", "a"], None),
            (["a 1s", "a 2s", "a 2s", "a 3s"], None),
            (["等待", "运行中", "完成", "失败"], None),
            (["Done", "Busy", "Done", "Oops"], Some("pending completed")),
            (["", "…", "✓", "✗"], None),
            (["Soon", "Busy", "Done", "busy"], Some("running failed")),
            (["", "Busy 1", "Done 2", "Done 3"], Some("completed failed")),
            (["", "", "", "Failed"], Some("running completed")),
            (["Soon", "Busy", "Busy", "Busy"], Some("running failed")),
        ] {
            let by_status: Vec<_> = statuses.into_iter().zip(words).collect();
            let names = first_alike(&by_status).map(|alike| alike.names.join(" "));
            assert_eq!(names.as_deref(), expected, "{words:?}");
        }
    }

    #[test]
    fn the_text_of_an_item_is_no_word_for_its_status() {
        let contrary =
            |completed, failed| first_contrary(&[("completed", completed), ("failed", failed)]);
        assert_eq!(contrary("Upload done ✓", "Upload done ✗"), None);
        assert_eq!(
            contrary("Upload done ✓", "Upload done done"),
            Some(("failed", "done".into()))
        );
    }
}
