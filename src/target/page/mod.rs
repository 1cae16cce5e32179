//! A target that is any chat page, in a real browser. auic is both the person and the agent.

mod address;
mod app;
mod arrival;
mod browser;
mod course;
mod habits;
mod hands;
mod laws;
mod lessons;
mod look;
mod performance;
mod player;
mod secrets;
mod session;
mod settings;

use std::{
    sync::{
        Arc, Mutex,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

pub(crate) use address::Address;
use enumset::EnumSet;
pub(crate) use settings::PageSettings;

use self::{
    browser::{Login, Mishap, Tab, broke_down},
    habits::Habits,
    hands::Hands,
    performance::Performance,
    session::PageSession,
};
use super::{Ability, Input, LoadedCode, Package, Proof, Session, Target, process::Process};
use crate::{
    contract::Part,
    diagnostic::Mask,
    finding::{Finding, Rule},
    protocol::play::PageProtocol,
    secret::Secrets,
    view::Fault,
};

/// Once a page has hung for a whole timeout, the same silence is waited out no longer than this.
const PATIENCE_AFTER_A_HANG: Duration = Duration::from_secs(5);

/// A pool of browsers, which grows to one for each session that is open at the same time.
pub(super) struct Page {
    settings: Arc<PageSettings>,
    timeout: Duration,
    login: Login,
    secrets: Secrets,
    habits: Habits,
    /// What was wrong while the habits were learned.
    of_samples: Vec<Finding>,
    has_hung: AtomicBool,
    has_failed_to_open: AtomicBool,
    /// It hangs whatever it is played, so it is played no more.
    always_hangs: bool,
    idle: Mutex<Vec<Tab>>,
    /// It is dropped last, and so stops after the browsers.
    _app: Mutex<Option<Process>>,
}

impl Page {
    /// Starts the app and a browser, and learns the page's habits.
    pub(super) fn start(
        settings: &Arc<PageSettings>,
        timeout: Duration,
    ) -> Result<Self, Box<Finding>> {
        let login = match &settings.storage {
            Some(path) => Login::read(path)?,
            None => Login::default(),
        };
        let tab = Tab::launch(settings, timeout)?;
        let mut page = Self {
            settings: settings.clone(),
            timeout,
            secrets: secrets::among(login.values().chain(settings.url.private_parts())),
            login,
            habits: Habits::default(),
            of_samples: Vec::new(),
            has_hung: AtomicBool::new(false),
            has_failed_to_open: AtomicBool::new(false),
            always_hangs: false,
            idle: Mutex::new(vec![tab]),
            _app: Mutex::new(app::start(settings, timeout)?),
        };
        match page.learn_habits() {
            Ok(()) => Ok(page),
            Err(fault) => Err(page.cannot_begin(fault)),
        }
    }

    /// No stream is at hand to mask what the page has shown.
    fn cannot_begin(&self, mut fault: Fault) -> Fault {
        if fault.rule == Rule::PageBrokeDown {
            let message = format!("before it sends any agent request, {}", fault.message);
            let help = format!(
                "Open {} in your own browser, or run again with `--headed`.",
                self.settings.url
            );
            fault = unavailable(message, &help);
            let blocked = self.of_samples.iter().map(|it| it.message.clone());
            fault.notes.extend(blocked);
        }
        let mask = Mask::new(&self.secrets);
        for text in fault.notes.iter_mut().chain([&mut fault.message]) {
            *text = mask.apply(text).into_owned();
        }
        fault
    }

    fn protocol(&self) -> PageProtocol {
        let endpoint = self.habits.endpoint.as_ref();
        endpoint.map_or(PageProtocol::AiSdk, |it| it.protocol)
    }

    fn open_to_play(&self) -> Result<Hands<'_>, Fault> {
        if self.always_hangs {
            let problem = "hangs on every sample that it is played, so this was not tried";
            return Err(broke_down(Mishap::new(Mishap::HANG, problem)));
        }
        self.open_anew()
    }

    /// A browser with the page as on a first visit.
    fn open_anew(&self) -> Result<Hands<'_>, Fault> {
        let mut hands = Hands {
            tab: self.empty_tab()?,
            settings: &self.settings,
            is_restless: self.habits.is_restless,
        };
        let Some(endpoint) = self.habits.endpoint.clone() else {
            return hands.open(&self.login).map(|()| hands);
        };
        hands.tab.know_agent(endpoint);
        hands
            .tab
            .set_timeout(if self.has_failed_to_open.load(Ordering::Relaxed) {
                self.timeout.min(PATIENCE_AFTER_A_HANG * 2)
            } else {
                self.timeout
            });
        match hands.open(&self.login) {
            Ok(()) => {
                hands.tab.set_timeout(self.patience());
                Ok(hands)
            }
            Err(fault) => {
                self.has_failed_to_open.store(true, Ordering::Relaxed);
                self.keep(hands.tab);
                Err(no_longer_opens(fault))
            }
        }
    }

    /// That of an idle browser, or else of a new one.
    fn empty_tab(&self) -> Result<Tab, Fault> {
        let idle = self.idle.lock().ok().and_then(|mut idle| idle.pop());
        if let Some(mut tab) = idle {
            tab.set_timeout(self.patience());
            if tab.leave() {
                return Ok(tab);
            }
            self.has_hung.fetch_or(tab.has_hung(), Ordering::Relaxed);
        }
        Tab::launch(&self.settings, self.timeout)
    }

    fn patience(&self) -> Duration {
        if self.has_hung.load(Ordering::Relaxed) {
            self.timeout.min(PATIENCE_AFTER_A_HANG)
        } else {
            self.timeout
        }
    }

    fn give_back(&self, performance: Option<Performance>) {
        if let Some(performance) = performance {
            self.keep(performance.hands.tab);
        }
    }

    fn keep(&self, tab: Tab) {
        self.has_hung.fetch_or(tab.has_hung(), Ordering::Relaxed);
        if !tab.is_lost()
            && let Ok(mut idle) = self.idle.lock()
        {
            idle.push(tab);
        }
    }
}

impl Target for Page {
    fn abilities(&self) -> EnumSet<Ability> {
        Ability::Page.into()
    }

    fn lacks(&self) -> EnumSet<Part> {
        let mut lacks = EnumSet::empty();
        if !self.habits.shows_tools {
            lacks.insert(Part::PageTools);
        }
        if !self.habits.offers_approvals {
            lacks.insert(Part::PageApprovals);
        }
        lacks
    }

    fn secrets(&self) -> Option<&Secrets> {
        Some(&self.secrets)
    }

    fn prove(&self, _: Package) -> Proof {
        Proof {
            findings: self.of_samples.clone(),
            ..Proof::default()
        }
    }

    fn loaded(&self) -> LoadedCode {
        let protocol = match self.protocol() {
            PageProtocol::AgUi => "AG-UI",
            PageProtocol::AiSdk => "the AI SDK's protocol",
        };
        let path = self.habits.endpoint.as_ref().map_or("", |it| &it.path);
        let tools = if self.habits.shows_tools {
            "shows tools"
        } else {
            "shows no tools"
        };
        let approvals = if self.habits.offers_approvals {
            "asks for approvals"
        } else {
            "asks for no approvals"
        };
        LoadedCode::of_line(format!(
            "page  {} speaks {protocol} at {path}, {tools} and {approvals}",
            self.settings.url
        ))
    }

    fn open<'s>(&'s self, input: Input<'s>) -> Result<Box<dyn Session + 's>, Box<Finding>> {
        Ok(Box::new(PageSession::new(self, input)))
    }
}

/// The page has shown a chat before, so that it now shows none is no matter of the settings.
fn no_longer_opens(fault: Fault) -> Fault {
    if fault.rule != Rule::TargetUnavailable {
        return fault;
    }
    let mut finding = broke_down(Mishap::new("load", "does not open again"));
    finding.notes.push(format!("This time, {}.", fault.message));
    finding.notes.extend(fault.notes);
    finding.help = Some(
        "Look at the log of the app's server, and at what it keeps from one visit to the next."
            .into(),
    );
    finding
}

/// For what keeps any play from beginning. An empty `help` leaves the manual's.
fn unavailable(message: impl Into<String>, help: &str) -> Box<Finding> {
    let help = (!help.is_empty()).then(|| help.to_owned());
    Box::new(Finding::error(Rule::TargetUnavailable, message).help(help))
}
