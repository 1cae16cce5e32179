//! Measuring where the newest turn stands, and what reaches a screen reader.

use std::time::Duration;

use super::{Driver, wait::Attempt};
use crate::{
    target::page::{log::Entry, measures::Layout},
    view::Fault,
};

/// A view that stands still for so long has stopped scrolling.
const SCROLL_TIMEOUT: Duration = Duration::from_millis(120);
const SCROLLED_PIXELS: i32 = 500;

impl Driver<'_> {
    pub(super) fn record_layout(&mut self) -> Result<Option<Layout>, Fault> {
        let layout = self.layout_when(Layout::shows_the_answer)?;
        self.entries.extend(layout.clone().map(Entry::Placed));
        Ok(layout)
    }

    /// Nothing is done on a page that does not show the newest turn.
    pub(super) fn scroll_up(&mut self) -> Result<(), Fault> {
        if let Some(layout) = self.record_layout()? {
            self.tab.scroll_up(layout.middle, SCROLLED_PIXELS)?;
            let layout = self.layout_when(|_| false)?;
            self.entries.extend(layout.map(Entry::Scrolled));
        }
        Ok(())
    }

    pub(crate) fn record_access(&mut self) -> Result<(), Fault> {
        let prompt_box = self.tab.prompt_box(self.settings.prompt.as_ref())?;
        let access = self.tab.access(prompt_box.map(|(control, _)| control))?;
        self.record(Entry::Access(access));
        Ok(())
    }

    /// Measures until the layout is as wanted, or stands still.
    fn layout_when(&mut self, is_ready: fn(&Layout) -> bool) -> Result<Option<Layout>, Fault> {
        let is_a_word = |word: &&str| !word.is_empty();
        let is_a_mark = |c: char| !c.is_alphanumeric();
        let prompt = self.prompts.last().cloned().unwrap_or_default();
        let said = self.last_words.clone();
        let (Some(first), Some(last)) = (
            prompt.split(is_a_mark).find(is_a_word),
            said.rsplit(is_a_mark).find(is_a_word),
        ) else {
            return Ok(None);
        };
        let mut newest = None::<Layout>;
        self.wait_for(SCROLL_TIMEOUT, |driver| {
            let earlier = std::mem::replace(&mut newest, driver.tab.layout(first, last)?);
            Ok(match (earlier, &newest) {
                (_, None) => Attempt::Done(()),
                (_, Some(now)) if is_ready(now) => Attempt::Done(()),
                (Some(earlier), Some(now)) if (earlier.prompt - now.prompt).abs() >= 1.0 => {
                    Attempt::Changing
                }
                _ => Attempt::Still,
            })
        })?;
        Ok(newest)
    }
}
