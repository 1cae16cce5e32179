//! A target that is any chat page, in a real browser. auic is both the person and the agent.

mod app;
mod browser;
mod course;
mod habits;
mod hands;
mod laws;
mod look;
mod performance;
mod player;
mod session;
mod settings;

use std::{
    sync::{Arc, Mutex},
    time::Duration,
};

use enumset::EnumSet;
pub(crate) use settings::PageSettings;

use self::{
    browser::{Login, Tab},
    habits::Habits,
    hands::Hands,
    performance::Performance,
    session::PageSession,
};
use super::{Ability, Input, LoadedCode, Session, Target, process::Process};
use crate::{
    contract::Part,
    finding::{Finding, Rule},
    protocol::play::PageProtocol,
    view::Fault,
};

/// A pool of browsers, which grows to one for each session that is open at the same time.
pub(super) struct Page {
    settings: Arc<PageSettings>,
    timeout: Duration,
    login: Login,
    habits: Habits,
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
            login,
            habits: Habits::default(),
            idle: Mutex::new(vec![tab]),
            _app: Mutex::new(app::start(settings, timeout)?),
        };
        // A development server may reload the page once, when it has found what the app imports.
        let first = match page.learn(Habits::learn_from_text) {
            Err(fault) if fault.rule == Rule::PageBrokeDown => page.learn(Habits::learn_from_text),
            other => other,
        };
        first.map_err(|mut fault| {
            fault.rule = Rule::TargetUnavailable;
            fault
        })?;
        // A page that breaks down on a tool is not one that shows none: the fixtures must meet that.
        if page.learn(Habits::learn_from_tool).is_err() {
            page.habits.shows_tools = true;
        }
        if page.learn(Habits::learn_from_approval).is_err() {
            page.habits.offers_approvals = true;
        }
        Ok(page)
    }

    fn learn(
        &mut self,
        lesson: fn(&mut Habits, &mut Hands) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        let mut habits = self.habits.clone();
        let mut hands = self.open_anew()?;
        let outcome = lesson(&mut habits, &mut hands);
        self.keep(hands.tab);
        self.habits = habits;
        outcome
    }

    fn protocol(&self) -> PageProtocol {
        let endpoint = self.habits.endpoint.as_ref();
        endpoint.map_or(PageProtocol::AiSdk, |it| it.protocol)
    }

    /// An idle browser, or else a new one, with the page as on a first visit.
    fn open_anew(&self) -> Result<Hands<'_>, Fault> {
        let mut tab = match self.idle.lock().ok().and_then(|mut idle| idle.pop()) {
            Some(tab) => tab,
            None => Tab::launch(&self.settings, self.timeout)?,
        };
        tab.watch()
            .traffic
            .endpoint
            .clone_from(&self.habits.endpoint);
        let mut hands = Hands {
            tab,
            settings: &self.settings,
            is_restless: self.habits.is_restless,
        };
        hands.open(&self.login, self.timeout)?;
        Ok(hands)
    }

    fn give_back(&self, performance: Option<Performance>) {
        if let Some(performance) = performance {
            self.keep(performance.hands.tab);
        }
    }

    fn keep(&self, tab: Tab) {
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

/// For what keeps any play from beginning. An empty `help` leaves the manual's.
fn unavailable(message: impl Into<String>, help: &str) -> Box<Finding> {
    let help = (!help.is_empty()).then(|| help.to_owned());
    Box::new(Finding::error(Rule::TargetUnavailable, message).help(help))
}
