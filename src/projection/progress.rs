//! The three lists of ids that tool calls and subagents are sorted into.

use crate::json::Value;

/// Which list an item is in.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Progress {
    Active,
    Completed,
    Failed,
}

/// How long each list is, kept as statuses change.
#[derive(Default)]
pub(crate) struct ProgressCounts([usize; 3]);

impl ProgressCounts {
    /// An item has gone from one list to another. It may be in none.
    pub(crate) fn shift(&mut self, from: Option<Progress>, to: Option<Progress>) {
        if let Some(from) = from {
            self.0[from as usize] -= 1;
        }
        if let Some(to) = to {
            self.0[to as usize] += 1;
        }
    }

    /// One list, out of all the ids. Its length is known without a search.
    pub(crate) fn ids<'a>(
        &self,
        list: Progress,
        all: impl Iterator<Item = (&'a str, Option<Progress>)> + 'a,
    ) -> Value<'a> {
        Value::counted(self.0[list as usize], move || {
            all.filter(|(_, progress)| *progress == Some(list))
                .map(|(id, _)| id.into())
                .collect()
        })
    }
}
