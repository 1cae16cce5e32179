//! The browsers of a run. There is one for each play that is under way at the same time.

use std::{
    sync::{
        Arc, Mutex,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use super::{
    app::App,
    browser::{Login, PageErrorKind, Tab},
    load,
    model::MockModel,
    profile::PageProfile,
    settings::PageSettings,
};
use crate::{finding::Rule, view::Fault};

/// Once a page has hung for a whole timeout, it is waited for no longer than this.
const TIMEOUT_AFTER_A_HANG: Duration = Duration::from_secs(5);

pub(super) struct Pool {
    pub settings: Arc<PageSettings>,
    timeout: Duration,
    login: Login,
    has_hung: AtomicBool,
    has_failed_to_open: AtomicBool,
    /// Their tabs are empty.
    idle: Mutex<Vec<Tab>>,
    /// It is dropped last, and so stops after the browsers.
    pub app: App,
}

impl Pool {
    /// Starts the first browser, and the app.
    pub(super) fn start(
        settings: &Arc<PageSettings>,
        timeout: Duration,
        login: Login,
    ) -> Result<Self, Fault> {
        Ok(Self {
            idle: Mutex::new(vec![Tab::launch(settings, timeout)?]),
            app: App::start(settings, timeout)?,
            settings: settings.clone(),
            timeout,
            login,
            has_hung: AtomicBool::new(false),
            has_failed_to_open: AtomicBool::new(false),
        })
    }

    /// A browser with the page as on a first visit.
    pub(super) fn open(&self, profile: &PageProfile) -> Result<Tab, Fault> {
        let inbox = self.app.model.as_ref().map(MockModel::inbox);
        let idle = self.idle.lock().ok().and_then(|mut idle| idle.pop());
        let mut tab = match idle {
            Some(tab) => tab,
            None => Tab::launch(&self.settings, self.timeout)?,
        };
        tab.is_restless = profile.is_restless;
        tab.traffic().endpoint.clone_from(&profile.endpoint);
        tab.traffic().inbox = inbox;
        tab.set_timeout(self.timeout_unless(&self.has_failed_to_open, TIMEOUT_AFTER_A_HANG * 2));
        if let Err(fault) = load::open(&mut tab, &self.settings, &self.login) {
            self.put_back(tab);
            if profile.endpoint.is_none() {
                return Err(fault);
            }
            self.has_failed_to_open.store(true, Ordering::Relaxed);
            return Err(no_longer_opens(fault));
        }
        tab.set_timeout(self.timeout_unless(&self.has_hung, TIMEOUT_AFTER_A_HANG));
        Ok(tab)
    }

    /// The page is left at once, while auic can still block what it sends as it goes.
    pub(super) fn put_back(&self, mut tab: Tab) {
        let is_empty = tab.leave();
        tab.traffic().end_play();
        self.has_hung.fetch_or(tab.has_hung(), Ordering::Relaxed);
        if is_empty && let Ok(mut idle) = self.idle.lock() {
            idle.push(tab);
        }
    }

    /// The user's timeout, or a shorter one once it has been waited out in vain.
    fn timeout_unless(&self, was_in_vain: &AtomicBool, shorter: Duration) -> Duration {
        if was_in_vain.load(Ordering::Relaxed) {
            self.timeout.min(shorter)
        } else {
            self.timeout
        }
    }
}

/// The page has shown a chat before, so that it now shows none is no matter of the settings.
fn no_longer_opens(fault: Fault) -> Fault {
    if fault.rule != Rule::TargetUnavailable {
        return fault;
    }
    let mut finding = Fault::from(PageErrorKind::Load.with("does not open again"));
    finding.notes.push(format!("This time, {}.", fault.message));
    finding.notes.extend(fault.notes);
    finding.help = Some(
        "Look at the log of the app's server, and at what it keeps from one visit to the next."
            .into(),
    );
    finding
}
