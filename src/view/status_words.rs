//! Whether the words that a view has for a status tell running, completed and failed apart.
//!
//! The view is rendered once for each status with nothing else changed. Whatever then differs is
//! its words for the status, in whichever language.

use super::{
    Dom, Element, Fault, Frame,
    dom::WHOLE_DOM,
    finder::Finder,
    part::{Part, Shown},
    shown_text::is_nested_item,
    shown_value::ShownValue,
    words::{self, SameWords},
};
use crate::{contract::state::STATUSES, finding::Finding};

/// The statuses that must read differently.
const TOLD_APART: [&str; 3] = ["running", "completed", "failed"];
/// Their pairs, the most misleading first.
const DISTINCT: [[&str; 2]; 3] = [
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
    let mut renderings = Vec::new();
    for status in TOLD_APART {
        let Some(rendering) = render(status)? else {
            return Ok(Vec::new());
        };
        renderings.push(rendering);
    }

    // Rendering is slow, so the other statuses are tried only if the real view hints at a fault.
    let mut suspects = read_items(frame.dom()?, roots, state);
    suspects.retain(|real| {
        let mut by_status = words_by_status(&renderings, &real.shown);
        by_status.push(("its own", &real.words));
        first_alike(&by_status).is_some()
    });
    if suspects.is_empty() {
        return Ok(Vec::new());
    }
    for status in STATUSES.iter().filter(|it| !TOLD_APART.contains(it)) {
        renderings.extend(render(status)?);
    }
    // Words may also change by themselves, as a clock's do. Then the first rendering cannot be repeated.
    let repeated = Vec::from_iter(render(TOLD_APART[0])?);

    let mut findings = Vec::new();
    let mut reported_kinds = foldhash::HashSet::default();
    for Reading { shown, .. } in suspects {
        let by_status = words_by_status(&renderings, &shown);
        if let [(_, first), ..] = by_status[..]
            && let [(_, again)] = words_by_status(&repeated, &shown)[..]
            && read_alike(first, again)
            && let Some(alike) = first_alike(&by_status)
            && reported_kinds.insert(shown.selector.clone())
        {
            findings.push(shown.statuses_alike(&alike));
        }
    }
    Ok(findings)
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
    DISTINCT.iter().find_map(|pair| {
        let (one, other) = (words_for(pair[0])?, words_for(pair[1])?);
        read_alike(one, other).then(|| SameWords {
            names: pair.map(String::from),
            words: one.into(),
        })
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
    fn words_that_change_at_all_must_tell_the_three_apart() {
        let statuses = ["pending", "running", "completed", "failed"];
        for (words, expected) in [
            (["a", "a", "a", "a"], None),
            (["a 1s", "a 2s", "a 2s", "a 3s"], None),
            (["运行中", "运行中", "完成", "失败"], None),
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
}
