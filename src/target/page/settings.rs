//! What a user can say about a page. All but its address is optional.

use std::path::PathBuf;

use super::Address;
use crate::view::Selector;

/// A `page:` target.
pub(crate) struct PageSettings {
    pub url: Address,
    /// The folder in which `start` runs.
    pub folder: PathBuf,
    /// A shell command that serves the app.
    pub start: Option<String>,
    /// What to click first, where the chat is in a popup.
    pub open: Option<Selector>,
    pub prompt: Option<Selector>,
    pub approve: Option<Selector>,
    pub reject: Option<Selector>,
    /// The name of a tool that the app can show.
    pub tool: Option<String>,
    /// A storage-state file of Playwright's, with a login.
    pub storage: Option<PathBuf>,
    pub browser: Option<PathBuf>,
    pub is_headed: bool,
    /// A report will show screenshots.
    pub takes_pictures: bool,
}
