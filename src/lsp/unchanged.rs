//! The scenarios of a buffer that had nothing to report, and need no new check until they change.

use std::{path::Path, sync::Arc};

use foldhash::HashSet;

use super::buffers::Buffers;
use crate::{
    spec::inspect::{Item, ItemKind, outline},
    text::Source,
};

/// What is remembered of one buffer.
#[derive(Default)]
pub(super) struct Unchanged {
    /// All the text that is in no scenario.
    top_level: String,
    /// The files that the buffer uses.
    used: Vec<Arc<Source>>,
    /// Each quiet scenario: how much of the top level stands before it, and its text.
    quiet: HashSet<(usize, String)>,
}

/// A buffer's text, parted into its scenarios and the rest.
pub(super) struct Parts<'t> {
    text: &'t str,
    top_level: String,
    /// Each with how much of the top level stands before it.
    scenarios: Vec<(usize, Item)>,
}

impl<'t> Parts<'t> {
    pub(super) fn of(text: &'t str) -> Self {
        let mut parts = Self {
            text,
            top_level: String::new(),
            scenarios: Vec::new(),
        };
        let mut end = 0;
        for item in outline(text)
            .into_iter()
            .filter(|it| it.kind == ItemKind::Scenario)
        {
            parts.top_level += text[end..item.whole.start].trim();
            end = item.whole.end;
            parts.scenarios.push((parts.top_level.len(), item));
        }
        parts.top_level += text[end..].trim();
        parts
    }

    pub(super) fn scenarios(&self) -> impl Iterator<Item = &Item> {
        self.scenarios.iter().map(|(_, item)| item)
    }

    fn key(&self, (place, item): &(usize, Item)) -> (usize, String) {
        (*place, self.text[item.whole.clone()].into())
    }
}

impl Unchanged {
    /// The text with a comment in the place of each line of a quiet scenario, so that no offset moves.
    /// The first scenario stays, so that the spec still has one, and so does that at `cursor`.
    pub(super) fn leave_out(&self, parts: &Parts, cursor: usize, buffers: &Buffers) -> String {
        let mut text = parts.text.to_owned();
        if !self.holds_for(parts, buffers) {
            return text;
        }
        let mut counts = foldhash::HashMap::<&str, usize>::default();
        for item in parts.scenarios() {
            *counts.entry(&item.name).or_default() += 1;
        }
        for scenario @ (_, item) in parts.scenarios.iter().skip(1) {
            let ends_its_line = parts.text[item.whole.end..]
                .chars()
                .next()
                .is_none_or(|it| it == '\n' || it == '\r');
            if ends_its_line
                && counts[&*item.name] == 1
                && !item.whole.contains(&cursor)
                && self.quiet.contains(&parts.key(scenario))
            {
                let is_break = |byte| byte == b'\n' || byte == b'\r';
                let comment = parts.text[item.whole.clone()]
                    .bytes()
                    .map(|it| if is_break(it) { char::from(it) } else { '#' });
                text.replace_range(item.whole.clone(), &comment.collect::<String>());
            }
        }
        text
    }

    /// `passed` names the scenarios that a check has found quiet, and `used` has the files that it has read.
    pub(super) fn remember(
        &mut self,
        parts: &Parts,
        passed: &HashSet<String>,
        used: &[Arc<Source>],
        buffers: &Buffers,
    ) {
        if !self.holds_for(parts, buffers) {
            *self = Self {
                top_level: parts.top_level.clone(),
                ..Self::default()
            };
        }
        for source in used {
            if self.used.iter().all(|it| it.name != source.name) {
                self.used.push(source.clone());
            }
        }
        let mut quiet = HashSet::default();
        for scenario @ (_, item) in &parts.scenarios {
            let key = parts.key(scenario);
            if self.quiet.contains(&key) || passed.contains(&item.name) {
                quiet.insert(key);
            }
        }
        self.quiet = quiet;
    }

    fn holds_for(&self, parts: &Parts, buffers: &Buffers) -> bool {
        let is_as_it_was = |old: &Arc<Source>| {
            let path = std::path::absolute(Path::new(&old.name)).unwrap_or_default();
            buffers.load(&path).is_ok_and(|new| new.text == old.text)
        };
        self.top_level == parts.top_level && self.used.iter().all(is_as_it_was)
    }
}
