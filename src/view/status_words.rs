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
    words::{self, Alike},
};
use crate::{contract::state::STATUSES, finding::Finding};

/// The pairs of statuses that must read differently.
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

/// The words of each item in one rendering, by the item's path.
type WordsByItem = foldhash::HashMap<String, String>;

/// Gives at most one finding for each kind of item. `roots` are the parts that show the whole state.
pub(super) fn check(
    frame: &dyn Frame,
    roots: &[&'static Part],
    state: &ShownValue,
) -> Result<Vec<Finding>, Fault> {
    let render = |status: &str| -> Result<Option<Vec<Reading>>, Fault> {
        let dom = frame.dom_with_status(status)?;
        Ok(dom.map(|dom| read_items(&dom, roots, state)))
    };
    let mut renderings = Vec::new();
    for status in STATUSES {
        let Some(readings) = render(status)? else {
            return Ok(Vec::new());
        };
        let by_item = readings.into_iter().map(|it| (it.shown.path, it.words));
        renderings.push((*status, by_item.collect::<WordsByItem>()));
    }

    let mut findings = Vec::new();
    let mut reported_kinds = foldhash::HashSet::default();
    // The first status is rendered again, since words may also change by themselves, as a clock's do.
    for Reading { shown, words } in render(STATUSES[0])?.unwrap_or_default() {
        let by_status: Vec<_> = renderings
            .iter()
            .filter_map(|(status, items)| Some((*status, items.get(&shown.path)?.as_str())))
            .collect();
        let is_steady = by_status.first().is_some_and(|it| read_alike(it.1, &words));
        if is_steady
            && let Some(alike) = first_alike(&by_status)
            && reported_kinds.insert(shown.selector.clone())
        {
            findings.push(shown.statuses_alike(&alike));
        }
    }
    Ok(findings)
}

/// Takes each status with the words of one item. An item whose words never change has no fault.
fn first_alike(by_status: &[(&str, &str)]) -> Option<Alike> {
    let (_, first) = by_status.first()?;
    if by_status.iter().all(|(_, words)| read_alike(words, first)) {
        return None;
    }
    let words_for = |status| by_status.iter().find(|it| it.0 == status).map(|it| it.1);
    DISTINCT.iter().find_map(|pair| {
        let (one, other) = (words_for(pair[0])?, words_for(pair[1])?);
        read_alike(one, other).then(|| Alike {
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
