//! What is left of a secret where text is cut, wrapped or escaped.

use std::ops::Range;

use foldhash::{HashMap, HashSet};

use crate::secret::is_ordinary;

/// So many bytes of a secret are masked wherever they stand, unless ordinary text may have them too.
const WINDOW: usize = 8;
/// Less than this would match too much that is harmless.
const LEAST: usize = 3;
/// Past this, a start or an end has windows enough.
const MOST: usize = 64;

/// The parts of the secrets.
#[derive(Default)]
pub(super) struct Remnants {
    windows: HashSet<[u8; WINDOW]>,
    /// Each with whether it is a short word, which counts only before an ellipsis.
    starts: HashMap<String, bool>,
    ends: HashSet<String>,
}

impl Remnants {
    pub(super) fn add(&mut self, secret: &str) {
        for length in LEAST..=MOST.min(secret.len()) {
            // Once its line breaks are escaped, each line of a key starts anew.
            let lines = secret
                .lines()
                .take(if length < WINDOW { usize::MAX } else { 1 });
            for start in lines.filter_map(|line| line.trim_start().get(..length)) {
                self.starts
                    .insert(start.into(), length <= WINDOW && is_ordinary(start));
            }
        }
        self.add_ends(secret);
        for window in secret.as_bytes().array_windows::<WINDOW>() {
            if !window.is_ascii() || !is_ordinary(&String::from_utf8_lossy(window)) {
                self.windows.insert(*window);
            }
        }
    }

    /// An excerpt may begin in the middle of any secret, also of one that is only a guess.
    pub(super) fn add_ends(&mut self, secret: &str) {
        let ends =
            (LEAST..=MOST.min(secret.len())).filter_map(|it| secret.get(secret.len() - it..));
        self.ends.extend(ends.map(String::from));
    }

    pub(super) fn long_ones_in(&self, text: &str) -> Vec<Range<usize>> {
        let mut found = Vec::new();
        if self.windows.is_empty() {
            return found;
        }
        for (at, window) in text.as_bytes().array_windows().enumerate() {
            if self.windows.contains(window) {
                found.push(at..at + WINDOW);
            }
        }
        found
    }

    /// The starts that stand just before an ellipsis, a quote or the end, and the ends just after an ellipsis.
    pub(super) fn at_cuts_in(&self, text: &str) -> Vec<Range<usize>> {
        let mut found = Vec::new();
        if self.ends.is_empty() {
            return found;
        }
        let marks = text.match_indices(['…', '.', '"', '\\']).map(|(at, _)| at);
        for cut in marks.chain([text.len()]) {
            let rest = &text[cut..];
            let is_ellipsis = rest.starts_with('…') || rest.starts_with("...");
            for length in LEAST..=MOST.min(cut) {
                if let Some(part) = text.get(cut - length..cut)
                    && self
                        .starts
                        .get(part)
                        .is_some_and(|is_word| is_ellipsis || !is_word)
                {
                    found.push(cut - length..cut);
                }
            }
            if let Some(after) = rest.strip_prefix('…') {
                let start = text.len() - after.len();
                let is_end = |length: &usize| {
                    after
                        .get(..*length)
                        .is_some_and(|it| self.ends.contains(it))
                };
                found.extend(
                    (LEAST..=MOST)
                        .filter(is_end)
                        .map(|length| start..start + length),
                );
            }
        }
        found
    }
}
