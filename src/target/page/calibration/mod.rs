//! Plays the samples from which a page's profile is learned, to a page that may break down on them.

mod approvals;
mod browser_tool;
mod model;
mod sample;
mod text;

use std::{collections::BTreeMap, time::Duration};

use self::sample::{BROWSER_TOOL, Sample, TEXT, TOOL};
use super::{
    browser::{HeldRequest, Scripts, Settled},
    driver::{Driver, keeps_writing},
    load::thrown_note,
    log::{Entry, Log, Moment, snapshots},
    pool::Pool,
    profile::{PageProfile, has_lost_the_chat},
    rules,
    snapshot::{Indicator, PageSnapshot, Slots},
    steps::Action,
    unavailable,
};
use crate::{
    finding::{Finding, Rule},
    protocol::{chat::MockTool, script::Decision},
    view::Fault,
};

/// What the samples have shown.
#[derive(Default)]
pub(super) struct Calibration {
    pub profile: PageProfile,
    /// What was wrong while they were played.
    pub findings: Vec<Finding>,
    /// The page hangs whatever it is played.
    pub always_hangs: bool,
    /// The tools that the page seems to run itself.
    browser_tools: Vec<String>,
}

/// One sample that has been played.
#[derive(Default)]
struct Played {
    log: Log,
    breakdown: Option<Fault>,
    /// The page hung on the first response.
    hung_at_once: bool,
    is_browser_lost: bool,
    has_seen_the_tag: bool,
}

impl Calibration {
    /// It is an error only if the page sends no agent request. What it does after one is its own failure.
    pub(super) fn run(pool: &Pool) -> Result<Self, Fault> {
        let mut it = Self::default();
        let text = it.play(TEXT, pool)?;
        it.profile.learn_from_text(&text.log);
        let mut entries = text.log.entries().iter();
        it.findings.extend(entries.find_map(rules::refused));
        it.findings
            .extend(rules::inaccessible(&text.log, &it.profile));
        if it
            .profile
            .endpoint
            .as_ref()
            .is_some_and(|it| it.codec.is_model())
        {
            it.learn_from_model(&text, pool)?;
        } else {
            it.learn_from_agent(&text, pool)?;
        }
        it.findings.extend(rules::blocked(
            &it.profile.blocked,
            &it.profile,
            &pool.settings.allow,
        ));
        Ok(it)
    }

    fn learn_from_agent(&mut self, text: &Played, pool: &Pool) -> Result<(), Fault> {
        let tool = self.play(TOOL, pool)?;
        self.profile
            .learn_from_loads(text.log.at_start(), tool.log.at_start());
        // A page that breaks on a tool is not one that shows none: the fixtures must meet that.
        if tool.is_broken(&text.log) {
            self.profile.shows_tools = true;
        } else {
            self.profile.learn_from_tool(&tool.log);
        }
        self.always_hangs = text.hung_at_once && tool.hung_at_once;
        if self.always_hangs {
            self.profile.offers_approvals = true;
        } else {
            self.learn_approvals(pool, &text.log, &tool.log)?;
            self.try_browser_tools(pool);
        }
        Ok(())
    }

    /// Plays a sample, and keeps a breakdown for the report. The error is a page that cannot be checked at all.
    fn play(&mut self, sample: Sample, pool: &Pool) -> Result<Played, Fault> {
        let deaths = pool.app.deaths();
        let mut played = self.play_once(sample, &pool.settings.tool, pool, BTreeMap::new());
        // A development server may reload the page once, when it has found what the app imports.
        let has_broken_down = played
            .breakdown
            .as_ref()
            .is_some_and(|it| it.rule == Rule::PageBrokeDown);
        // The app's requests to its model are not of the usual shape, which is known now.
        let was_misread = played.log.transcript.requests.is_empty()
            && self
                .profile
                .endpoint
                .as_ref()
                .is_some_and(|it| it.codec.is_model());
        let may_have_gone_astray = pool.app.model.is_some() && self.profile.endpoint.is_none();
        if (has_broken_down || was_misread) && !played.is_browser_lost && !may_have_gone_astray {
            played = self.play_once(sample, &pool.settings.tool, pool, BTreeMap::new());
        }
        if let Some(death) = pool
            .app
            .death_since(deaths)
            .filter(|_| !may_have_gone_astray)
        {
            played.breakdown = Some(Box::new(death));
        }
        self.profile.learn_from_blocked(&played.log);
        match played.breakdown.clone() {
            Some(fault) if fault.rule == Rule::TargetUnavailable => return Err(fault),
            _ if self.profile.endpoint.is_none() => return Err(played.no_agent_request(pool)),
            Some(fault) => {
                let note = format!(
                    "auic was playing {}, to learn how the page shows it.",
                    sample.title
                );
                self.findings.push(fault.note(note));
            }
            None => {}
        }
        Ok(played)
    }

    fn play_once(
        &mut self,
        sample: Sample,
        tool: &MockTool,
        pool: &Pool,
        buttons: BTreeMap<String, Decision>,
    ) -> Played {
        let mut played = Played::default();
        let mut driver = match pool.open(&self.profile) {
            Ok(tab) => Driver::new(tab, &pool.settings, buttons),
            Err(fault) => {
                played.breakdown = Some(fault);
                played.is_browser_lost = true;
                return played;
            }
        };
        played.breakdown = self
            .take_steps(sample, tool, &mut driver, &mut played.log)
            .err();
        let mut tab = driver.tab;
        let traffic = tab.traffic();
        if self.profile.endpoint.is_none() {
            // The page may have broken down just after its request, or have left the prompt out of it.
            let request = traffic.held.front().or(traffic.stray.as_ref());
            self.profile.endpoint = traffic
                .endpoint
                .clone()
                .or(request.map(HeldRequest::endpoint));
        }
        played.has_seen_the_tag = traffic.has_seen_the_tag;
        played.hung_at_once = traffic.conversation.len() <= 1 && tab.has_hung();
        played.is_browser_lost = tab.is_lost();
        pool.put_back(tab);
        played
    }

    fn take_steps(
        &mut self,
        sample: Sample,
        tool: &MockTool,
        driver: &mut Driver,
        log: &mut Log,
    ) -> Result<(), Fault> {
        if self.profile.endpoint.is_none() {
            let tab = &mut driver.tab;
            tab.is_restless =
                tab.settle()? != Settled::Quiet || keeps_writing(tab, Duration::ZERO)?;
            self.profile.is_restless = tab.is_restless;
        }
        let codec = |profile: &PageProfile| profile.endpoint.as_ref().map(|it| it.codec);
        let mut steps = sample.steps(codec(&self.profile), tool)?;
        let mut next = 0;
        while let Some(step) = steps.list.get(next) {
            let outcome = driver.take_step(step, &steps, &|page| has_finished(page, log));
            log.extend(driver.take_entries());
            outcome?;
            if log.entries().last().is_some_and(Entry::is_a_dead_end) {
                break;
            }
            match step.action {
                Action::Snapshot(moment) if sample == TEXT => {
                    self.look_around(moment, driver, log)?;
                }
                // The tool may take a moment.
                Action::End(_) if sample == BROWSER_TOOL => driver.run_late_timers()?,
                _ => {}
            }
            // The steps up to the first request are the same in every protocol.
            if self.profile.endpoint.is_none() && driver.tab.traffic().endpoint.is_some() {
                self.profile
                    .endpoint
                    .clone_from(&driver.tab.traffic().endpoint);
                steps = sample.steps(codec(&self.profile), tool)?;
            }
            next += 1;
        }
        driver.find_key(Scripts::Searched)?;
        log.extend(driver.take_entries());
        Ok(())
    }
}

impl Played {
    fn no_agent_request(&self, pool: &Pool) -> Fault {
        let url = &pool.settings.url;
        let blocked = &self.log.transcript.blocked;
        let mut finding = if let Some(finding) = model::not_reached(pool) {
            finding
        } else if let Some(request) = blocked.iter().find(|it| it.is_for_the_agent) {
            unavailable(
                format!(
                    "the page at {url} sends its prompt in a request that auic cannot answer: {}",
                    request.pattern
                ),
                &format!(
                    "auic answers the requests that the page itself makes with `fetch`. `auic serve` answers those of any HTTP client. {}",
                    model::try_as_the_model(pool)
                ),
            )
        } else if !blocked.is_empty() {
            let names: Vec<_> = blocked.iter().map(|it| it.pattern.as_str()).collect();
            let message = format!(
                "the page at {url} sends no AG-UI or AI SDK request for a prompt, only {}",
                names.join(", ")
            );
            let allow = rules::allow_line(blocked, &pool.settings.allow);
            let help = format!(
                "If the page must first create a chat or save the prompt, let that through under `[targets.NAME]` in auic.toml:\n{allow}\nAllow no request that asks a model. {}",
                model::try_as_the_model(pool)
            );
            unavailable(message, &help)
        } else if let Some(fault) = &self.breakdown {
            unavailable(
                format!("before it sends any agent request, {}", fault.message),
                &format!("Open {url} in your own browser, or run again with `--headed`."),
            )
        } else {
            unavailable(
                format!("the page at {url} sends no agent request for a prompt"),
                &format!(
                    "Under `[targets.NAME]` in auic.toml, set `prompt` to the right box, or `storage` to a login. `--headed` shows what happens. {}",
                    model::try_as_the_model(pool)
                ),
            )
        };
        if !blocked.is_empty() {
            finding
                .notes
                .push("That was blocked, so nothing reached the back end.".into());
        }
        if let Some(Entry::NoRequest { page, .. }) =
            self.log.entries().iter().rfind(|it| it.is_a_dead_end())
        {
            finding.notes.push(page.text_note());
        }
        finding.notes.extend(thrown_note(self.log.entries()));
        finding
    }

    /// Whether the sample broke the page, so that nothing can be learned from it. An error that plain `text`
    /// brings as well says nothing about this sample.
    fn is_broken(&self, text: &Log) -> bool {
        let has_new_error =
            exceptions(&self.log).any(|error| exceptions(text).all(|it| it != error));
        let mut ends = snapshots(self.log.entries(), Moment::Ended);
        self.breakdown.is_some()
            || has_new_error
            || ends.any(|page| has_lost_the_chat(page, &self.log))
    }
}

/// What was thrown after the first prompt. An error boundary catches it, but logs it.
fn exceptions(log: &Log) -> impl Iterator<Item = &String> {
    let turns = log
        .entries()
        .iter()
        .skip_while(|it| !matches!(it, Entry::Prompt(_)));
    turns.filter_map(|entry| match entry {
        Entry::Thrown(message) => Some(message),
        Entry::Logged(line) if rules::is_an_exception(line) => Some(line),
        _ => None,
    })
}

/// Whether the page shows the end of the turn, and nothing new that says "wait". A failure takes time only behind a server.
fn has_finished(page: &PageSnapshot, log: &Log) -> bool {
    let turn = log.transcript.turn();
    let mut words = turn.speech.values().flat_map(|text| text.split(' '));
    let last_word = words.next_back().unwrap_or_default();
    let gained = page.gained_since(log.at_start(), &Slots::new());
    let is_waiting = gained.iter().any(Indicator::means_waiting);
    match snapshots(log.since_request(), Moment::BeforeFailure).next() {
        Some(before) if log.transcript.is_for_a_model => {
            !is_waiting && !page.gained_since(before, &Slots::new()).is_empty()
        }
        _ => !turn.is_complete || (page.text.contains(last_word) && !is_waiting),
    }
}
