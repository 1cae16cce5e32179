//! What is looked for while the sample of plain text is played, besides the page's indicators.

use super::Calibration;
use crate::{
    contract::Part,
    target::page::{
        driver::Driver,
        log::{Log, Moment},
        rules::{FAILED_TURN, GOOD_TURN},
    },
    view::Fault,
};

impl Calibration {
    /// Follows each snapshot of the sample.
    pub(super) fn look_around(
        &mut self,
        moment: Moment,
        driver: &mut Driver,
        log: &mut Log,
    ) -> Result<(), Fault> {
        let turn = log.transcript.turns.len() - 1;
        if turn == 0 && moment == Moment::ResponseStart {
            driver.try_request()?;
        }
        if turn == 0 && moment == Moment::Ended {
            self.browser_tools.clone_from(&log.transcript.page_tools);
            self.browser_tools.extend(driver.tab.tools_in_scripts()?);
        }
        if moment == Moment::Ended && [GOOD_TURN, FAILED_TURN].contains(&turn) {
            // A page may wait a moment before it announces something, or takes the focus back.
            driver.run_late_timers()?;
        }
        driver.record_access()?;
        log.extend(driver.take_entries());
        for part in controls_due(moment, log) {
            if !self.profile.controls.contains(*part) && driver.shows_control(*part)? {
                self.profile.controls.insert(*part);
            }
        }
        Ok(())
    }
}

/// The controls to look for at this moment of the sample of plain text.
fn controls_due(moment: Moment, log: &Log) -> &'static [Part] {
    match (moment, log.transcript.turns.len()) {
        (Moment::ResponseStart, 1) => &[Part::PageEarlyStop],
        (Moment::Streaming, 1) if !log.transcript.turn().speech.is_empty() => {
            &[Part::PageStop, Part::PageNewChat]
        }
        (Moment::Ended, 3) => &[Part::PageRegenerate, Part::PageEdit, Part::PageEarlierEdit],
        (Moment::Ended, 4) => &[Part::PageRetry],
        (Moment::Ended, 6) => &[Part::PageAttachments],
        _ => &[],
    }
}
