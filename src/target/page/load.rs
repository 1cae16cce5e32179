//! From an empty tab to a prompt box that is ready, or to the reason why there is none.

use std::time::{Duration, Instant};

use super::{
    browser::{Login, Tab},
    driver::POLL,
    log::Entry,
    settings::PageSettings,
    snapshot::Usability,
    unavailable,
};
use crate::view::{Fault, Selector};

/// The longest wait for a page that came with an error's status. Some hosts serve a whole app so.
const TIMEOUT_AFTER_AN_ERROR: Duration = Duration::from_secs(4);

/// Loads the page, and waits for its prompt box.
pub(super) fn open(tab: &mut Tab, settings: &PageSettings, login: &Login) -> Result<(), Fault> {
    tab.load(settings, login)?;
    let started = Instant::now();
    let mut opener = settings.open.as_ref();
    loop {
        let outcome = try_to_open(tab, settings, &mut opener);
        let is_late = started.elapsed() > tab.timeout()
            || (started.elapsed() > TIMEOUT_AFTER_AN_ERROR && tab.error_status().is_some());
        match outcome {
            Ok(true) => return Ok(()),
            Ok(false) if is_late => return Err(no_prompt_box(tab, settings, opener)),
            Err(fault) if is_late || tab.is_lost() => return Err(fault),
            // A page may go to another address as it starts.
            Ok(false) | Err(_) => {}
        }
    }
}

/// Whether the prompt box is ready. `opener` is taken once it has been clicked.
fn try_to_open(
    tab: &mut Tab,
    settings: &PageSettings,
    opener: &mut Option<&Selector>,
) -> Result<bool, Fault> {
    if let Some(selector) = opener {
        if let Some(control) = tab.usable(selector)?.first() {
            tab.settle()?;
            tab.click(*control)?;
            *opener = None;
        }
    } else if let Some((_, Usability::Ready)) = tab.prompt_box(settings.prompt.as_ref())? {
        // A script may yet take away the box that came with the document.
        tab.settle()?;
        let found = tab.prompt_box(settings.prompt.as_ref())?;
        return Ok(matches!(found, Some((_, Usability::Ready))));
    }
    tab.pause(POLL)?;
    Ok(false)
}

fn no_prompt_box(tab: &mut Tab, settings: &PageSettings, opener: Option<&Selector>) -> Fault {
    let url = &settings.url;
    let login = "If it needs a login, set `storage` under `[targets.NAME]` in auic.toml.";
    let (message, help) = if let Some(status) = tab.error_status() {
        let help = match status {
            401 | 403 => login,
            _ => "Check the address in `page` or `--target`, and the log of the app's server.",
        };
        (format!("{url} answers with the status {status}"), help)
    } else if let Some(Selector { text, .. }) = opener {
        let message = format!("nothing that can be clicked at {url} matches `{text}`");
        (message, "Check `open` in auic.toml.")
    } else if let Ok(Some((_, Usability::Disabled))) = tab.prompt_box(settings.prompt.as_ref()) {
        (format!("the prompt box at {url} stays disabled"), login)
    } else if let Some(Selector { text, .. }) = &settings.prompt {
        let message = format!("nothing that can be seen at {url} matches `{text}`");
        (message, "Check `prompt` in auic.toml.")
    } else {
        let help = "Under `[targets.NAME]` in auic.toml, set `open` to what opens the chat, `storage` to a login, or `prompt` to the box. `--timeout` gives a slow page more time.";
        (format!("there is no prompt box at {url}"), help)
    };
    let mut finding = unavailable(message, help);
    if let Ok(page) = tab.snapshot() {
        finding.notes.push(page.text_note());
        finding.notes.extend(page.buttons_note());
    }
    finding
        .notes
        .extend(thrown_note(&tab.state().take_errors()));
    finding
}

/// The first uncaught error among these entries, as a note for a finding.
pub(super) fn thrown_note(entries: &[Entry]) -> Option<String> {
    entries.iter().find_map(|entry| match entry {
        Entry::Thrown(message) => Some(format!("It threw: {message}")),
        _ => None,
    })
}
