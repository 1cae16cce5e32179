//! A target that is any chat page, in a real browser. auic is both the person and the agent.
//!
//! A fixture is compiled to [steps]. The [driver] takes them and writes a [log], which the [rules] read.

mod address;
mod app;
mod app_server;
mod breaks;
mod browser;
mod calibration;
mod connection;
mod driver;
mod guard;
mod load;
mod log;
mod measures;
mod model;
mod pool;
mod profile;
mod reported_log;
mod rules;
mod run;
mod secrets;
mod session;
mod settings;
mod shape;
mod snapshot;
mod steps;
mod transcript;
mod user_steps;

use std::{sync::Arc, time::Duration};

use enumset::EnumSet;

pub(crate) use self::{
    address::Address,
    app::notice,
    guard::RequestPattern,
    reported_log::LogLine,
    settings::{Mock, PageSettings},
    user_steps::Timeline,
};
use self::{
    browser::{Login, PageErrorKind},
    calibration::Calibration,
    driver::Driver,
    model::MockModel,
    pool::Pool,
    profile::Endpoint,
    run::PageRun,
    session::PageSession,
    steps::{Purpose, Steps},
};
use super::{Ability, Input, LoadedCode, Package, PackageReport, Session, Target};
use crate::{
    contract::Part,
    diagnostic::Mask,
    finding::{Finding, Rule},
    protocol::chat::{MockCodec, MockResponses},
    secret::Secrets,
    text::{clip, quote},
    view::Fault,
};

pub(super) struct Page {
    pool: Pool,
    calibration: Calibration,
    /// Of the login, and of the page's address.
    private_values: Vec<String>,
}

impl Page {
    /// Starts the app and a browser, and learns the page's profile.
    pub(super) fn start(settings: &Arc<PageSettings>, timeout: Duration) -> Result<Self, Fault> {
        let login = match &settings.storage {
            Some(path) => Login::read(path)?,
            None => Login::default(),
        };
        let private_values = [login.values(), settings.url.private_parts()].concat();
        let pool = Pool::start(settings, timeout, login)
            .map_err(|fault| masked(fault, &secrets::among(private_values.clone())))?;
        let mut page = Self {
            pool,
            calibration: Calibration::default(),
            private_values,
        };
        page.calibration =
            Calibration::run(&page.pool).map_err(|fault| masked(fault, &page.secrets_so_far()))?;
        Ok(page)
    }

    fn secrets_so_far(&self) -> Secrets {
        let keys = self.pool.app.model.iter().flat_map(MockModel::keys);
        let real_keys = keys.filter(|key| key != model::KEY);
        secrets::among(real_keys.chain(self.private_values.clone()))
    }

    fn endpoint(&self) -> &Endpoint {
        let endpoint = self.calibration.profile.endpoint.as_ref();
        endpoint.expect("calibration fails without an agent request")
    }

    /// Loads the page for a play of this fixture.
    fn begin(&self, input: &Input) -> Result<PageRun<'_>, Fault> {
        let (settings, profile) = (&*self.pool.settings, &self.calibration.profile);
        let mut timeline = Timeline::of(&input.delivery.applied, input.plays);
        timeline.is_scenario = input.fixture.scenario.is_some();
        let (events, codec) = (&timeline.events, self.endpoint().codec);
        let responses = MockResponses::new(input.fixture, events, codec, &settings.tool, &|text| {
            text.into()
        });
        let steps = Steps::compile(responses, input.plays, &timeline, Purpose::Check)?;
        if self.calibration.always_hangs {
            let problem = "hangs on every sample that it is played, so this was not tried";
            return Err(PageErrorKind::Hang.with(problem).into());
        }
        let deaths = self.pool.app.deaths();
        let tab = self.pool.open(profile).or_else(|fault| {
            // The app may have died of another play while this one loaded.
            self.pool.app.death_since(deaths).ok_or(fault)?;
            self.pool.open(profile)
        })?;
        let deaths = self.pool.app.deaths();
        let driver = Driver::new(tab, settings, profile.button_meanings.clone());
        Ok(PageRun::new(driver, steps, settings, profile, deaths))
    }
}

impl Target for Page {
    fn abilities(&self) -> EnumSet<Ability> {
        match self.endpoint().codec {
            MockCodec::AppServer => Ability::Page | Ability::LimesChat,
            _ => Ability::Page.into(),
        }
    }

    fn lacks(&self) -> EnumSet<Part> {
        let mut lacks = Part::CONTROLS - self.calibration.profile.controls;
        if !self.calibration.profile.shows_tools {
            lacks.insert(Part::PageTools);
        }
        if !self.calibration.profile.offers_approvals {
            lacks.insert(Part::PageApprovals);
        }
        if !self.endpoint().shape.is_streamed {
            lacks.insert(Part::PageStreaming);
        }
        if !self.endpoint().codec.is_model() {
            lacks.insert(Part::PageModel);
        }
        lacks
    }

    fn secrets(&self) -> Option<Secrets> {
        Some(self.secrets_so_far())
    }

    fn check(&self, _: Package) -> PackageReport {
        PackageReport {
            findings: self.calibration.findings.clone(),
            ..PackageReport::default()
        }
    }

    fn loaded(&self) -> LoadedCode {
        let (settings, profile) = (&self.pool.settings, &self.calibration.profile);
        let Endpoint {
            codec, path, shape, ..
        } = self.endpoint();
        let tools = if profile.shows_tools {
            "tools"
        } else {
            "no tools"
        };
        let approvals = if profile.offers_approvals {
            "approvals"
        } else {
            "no approvals"
        };
        let (url, protocol) = (&settings.url, codec.title());
        let stream = if shape.is_streamed { "with" } else { "without" };
        let mut line = if codec.is_model() {
            format!("page  {url} asks its model by {protocol} at {path}, {stream} a stream")
        } else {
            format!(
                "page  {url} speaks {protocol} at {path}, shows {tools} and asks for {approvals}"
            )
        };
        // Only a reader can tell whether such a label says the opposite of what its button does.
        for (label, decision) in &profile.button_meanings {
            line += &format!(
                ". Its button {} sends the decision to {}",
                quote(&clip(label, 40)),
                decision.name()
            );
        }
        if settings.takes_screenshots
            && (settings.storage.is_some() || Mask::new(&self.secrets_so_far()).knows_secrets())
        {
            line += ". No screenshots are taken, since they could show the login, a key or a token of the address";
        }
        LoadedCode::of_line(line)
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

/// For a finding that belongs to no stream, and so gets no stream's mask.
fn masked(mut fault: Fault, secrets: &Secrets) -> Fault {
    let mask = Mask::new(secrets);
    let Finding {
        message,
        notes,
        help,
        ..
    } = &mut *fault;
    for text in notes.iter_mut().chain(help).chain([message]) {
        *text = mask.apply(text).into_owned();
    }
    fault
}
