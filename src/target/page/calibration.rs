//! Plays the samples from which a page's profile is learned, to a page that may break down on them.

use std::{collections::BTreeMap, time::Duration};

use super::{
    browser::{HeldRequest, Settled},
    driver::{Driver, decision_named_by, keeps_writing},
    load::thrown_note,
    log::{Entry, Log, Moment, snapshots},
    pool::Pool,
    profile::{PageProfile, has_lost_the_chat},
    rules,
    settings::PageSettings,
    snapshot::{Button, Indicator, PageSnapshot, Slots},
    steps::{Action, Purpose, Steps},
    unavailable,
};
use crate::{
    contract::Part,
    finding::{Finding, Rule},
    fixture::Delivery,
    protocol::{
        self, Capture,
        chat::{ChatCodec, MockResponses},
        script::Decision,
    },
    view::Fault,
};

/// A conversation whose course is known.
#[derive(Clone, Copy)]
struct Sample {
    /// What it is, in a sentence.
    title: &'static str,
    stream: &'static str,
}

/// Three turns that go well, and two that fail.
const TEXT: Sample = Sample {
    title: "plain text",
    stream: include_str!("samples/text.sse"),
};
const TOOL: Sample = Sample {
    title: "a tool call",
    stream: include_str!("samples/tool.sse"),
};
const APPROVAL: Sample = Sample {
    title: "an approval",
    stream: include_str!("samples/approval.sse"),
};
/// How many buttons with unusual names are pressed to see what they send.
const MAX_TRIED_BUTTONS: usize = 4;

/// What the samples have shown.
#[derive(Default)]
pub(super) struct Calibration {
    pub profile: PageProfile,
    /// What was wrong while they were played.
    pub findings: Vec<Finding>,
    /// The page hangs whatever it is played.
    pub always_hangs: bool,
}

/// One sample that has been played.
#[derive(Default)]
struct Played {
    log: Log,
    breakdown: Option<Fault>,
    /// The page hung on the first response.
    hung_at_once: bool,
    is_browser_lost: bool,
}

impl Calibration {
    /// It is an error only if the page sends no agent request. What it does after one is its own failure.
    pub(super) fn run(pool: &Pool) -> Result<Self, Fault> {
        let mut it = Self::default();
        let text = it.play(TEXT, pool)?;
        it.profile.learn_from_text(&text.log);
        let mut entries = text.log.entries().iter();
        it.findings.extend(entries.find_map(rules::refused));

        let tool = it.play(TOOL, pool)?;
        it.profile
            .learn_from_loads(text.log.at_start(), tool.log.at_start());
        // A page that breaks on a tool is not one that shows none: the fixtures must meet that.
        if tool.is_broken(&text.log) {
            it.profile.shows_tools = true;
        } else {
            it.profile.learn_from_tool(&tool.log);
        }
        it.always_hangs = text.hung_at_once && tool.hung_at_once;
        if it.always_hangs {
            it.profile.offers_approvals = true;
        } else {
            it.learn_approvals(pool, &text.log, &tool.log)?;
        }
        it.findings.extend(rules::blocked(
            &it.profile.blocked,
            &it.profile,
            &pool.settings.allow,
        ));
        Ok(it)
    }

    fn learn_approvals(&mut self, pool: &Pool, text: &Log, tool: &Log) -> Result<(), Fault> {
        let played = self.play(APPROVAL, pool)?;
        self.profile
            .learn_from_loads(text.at_start(), played.log.at_start());
        let settings = &pool.settings;
        // A page that answers by itself, or breaks, must not be let off as one that cannot be asked.
        let answers_unasked =
            |it: &Entry| matches!(it, Entry::ExtraRequest(it) if !it.answers.is_empty());
        if played.is_broken(text) || played.log.entries().iter().any(answers_unasked) {
            self.profile.offers_approvals = true;
            return Ok(());
        }
        self.profile.learn_from_approval(&played.log);

        let mut offered = vec![];
        offered.extend(settings.approve.as_ref().map(|_| Decision::Approve));
        offered.extend(settings.reject.as_ref().map(|_| Decision::Reject));
        let mut unusual = Vec::new();
        for (label, name) in new_buttons(&played.log, [text, tool]) {
            match decision_named_by(&name) {
                Some(decision) => offered.push(decision),
                None => unusual.push(label),
            }
        }
        let lacks_one =
            !(offered.contains(&Decision::Approve) && offered.contains(&Decision::Reject));
        if lacks_one && offered.len() + unusual.len() >= 2 {
            for label in unusual.into_iter().rev().take(MAX_TRIED_BUTTONS) {
                self.try_button(label, pool);
            }
            // A button that the user has named, or that has a usual name, stays the one that is pressed.
            self.profile
                .button_meanings
                .retain(|_, it| !offered.contains(it));
        }
        self.profile.offers_approvals =
            !offered.is_empty() || !self.profile.button_meanings.is_empty();
        Ok(())
    }

    /// Presses the button with this label, and learns what it means from what it sends.
    fn try_button(&mut self, label: String, pool: &Pool) {
        let played = self.play_once(
            APPROVAL,
            pool,
            BTreeMap::from([(label.clone(), Decision::Approve)]),
        );
        let decision = played.log.first_answer().and_then(|it| it.decision);
        if decision == Some(Decision::Approve) {
            self.profile.learn_from_approval(&played.log);
        }
        self.profile
            .button_meanings
            .extend(decision.map(|it| (label, it)));
    }

    /// Plays a sample, and keeps a breakdown for the report. The error is a page that cannot be checked at all.
    fn play(&mut self, sample: Sample, pool: &Pool) -> Result<Played, Fault> {
        let mut played = self.play_once(sample, pool, BTreeMap::new());
        // A development server may reload the page once, when it has found what the app imports.
        if played
            .breakdown
            .as_ref()
            .is_some_and(|it| it.rule == Rule::PageBrokeDown)
            && !played.is_browser_lost
        {
            played = self.play_once(sample, pool, BTreeMap::new());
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
            .take_steps(sample, &mut driver, &mut played.log, pool)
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
        played.hung_at_once = traffic.conversation.len() <= 1 && tab.has_hung();
        played.is_browser_lost = tab.is_lost();
        pool.put_back(tab);
        played
    }

    fn take_steps(
        &mut self,
        sample: Sample,
        driver: &mut Driver,
        log: &mut Log,
        pool: &Pool,
    ) -> Result<(), Fault> {
        if self.profile.endpoint.is_none() {
            let tab = &mut driver.tab;
            tab.is_restless =
                tab.settle()? != Settled::Quiet || keeps_writing(tab, Duration::ZERO)?;
            self.profile.is_restless = tab.is_restless;
        }
        let mut steps = sample.steps(
            self.profile.endpoint.as_ref().map(|it| it.codec),
            &pool.settings,
        )?;
        let mut next = 0;
        while let Some(step) = steps.list.get(next) {
            let outcome = driver.take_step(step, &steps, &|page| has_finished(page, log));
            for entry in driver.take_entries() {
                log.push(entry);
            }
            outcome?;
            if log.entries().last().is_some_and(Entry::is_a_dead_end) {
                break;
            }
            if let (true, Action::Snapshot(moment)) = (sample.title == TEXT.title, &step.action) {
                for part in controls_due(*moment, log) {
                    if !self.profile.controls.contains(*part) && driver.shows_control(*part)? {
                        self.profile.controls.insert(*part);
                    }
                }
            }
            // The steps up to the first request are the same in every protocol.
            if self.profile.endpoint.is_none() && driver.tab.traffic().endpoint.is_some() {
                self.profile
                    .endpoint
                    .clone_from(&driver.tab.traffic().endpoint);
                steps = sample.steps(
                    self.profile.endpoint.as_ref().map(|it| it.codec),
                    &pool.settings,
                )?;
            }
            next += 1;
        }
        Ok(())
    }
}

impl Sample {
    /// The sample's steps in the page's protocol, or in its own while that is not known.
    fn steps(
        self,
        codec: Option<&'static dyn ChatCodec>,
        settings: &PageSettings,
    ) -> Result<Steps, Fault> {
        let capture =
            Capture::all_in(vec![protocol::decode("sample", self.stream.into())]).remove(0);
        let fixture = protocol::read_capture("sample", capture, None, &mut Vec::new());
        let applied = Delivery::of(&fixture, &mut Vec::new()).applied;
        let codec = codec
            .or(protocol::chat_codec(fixture.protocol))
            .expect("the samples are streams of a chat");
        let responses = MockResponses::new(&fixture, &applied, codec, &settings.tool, &|text| {
            text.into()
        });
        Steps::compile(
            responses,
            &[],
            &super::user_steps::Timeline::of(&applied, &[]),
            Purpose::Calibration,
        )
    }
}

impl Played {
    fn no_agent_request(&self, pool: &Pool) -> Fault {
        let url = &pool.settings.url;
        let blocked = &self.log.transcript.blocked;
        let mut finding = if let Some(request) = blocked.iter().find(|it| it.is_for_the_agent) {
            unavailable(
                format!(
                    "the page at {url} sends its prompt in a request that auic cannot answer: {}",
                    request.pattern
                ),
                "auic answers the requests that the page itself makes with `fetch`. `auic serve` answers those of any HTTP client.",
            )
        } else if !blocked.is_empty() {
            let names: Vec<_> = blocked.iter().map(|it| it.pattern.as_str()).collect();
            let message = format!(
                "the page at {url} sends no AG-UI or AI SDK request for a prompt, only {}",
                names.join(", ")
            );
            let allow = rules::allow_line(blocked, &pool.settings.allow);
            let help = format!(
                "If the page must first create a chat or save the prompt, let that through under `[targets.NAME]` in auic.toml:\n{allow}\nAllow no request that asks a model: a chat in another protocol cannot be played."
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
                "Under `[targets.NAME]` in auic.toml, set `prompt` to the right box, or `storage` to a login. `--headed` shows what happens.",
            )
        };
        if !blocked.is_empty() {
            finding
                .notes
                .push("That was blocked, so nothing reached the back end.".into());
        }
        if let Some(Entry::NoRequest { page, .. }) = self.log.entries().last() {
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

/// The controls to look for at this moment of the sample of plain text.
fn controls_due(moment: Moment, log: &Log) -> &'static [Part] {
    match (moment, log.transcript.turns.len()) {
        (Moment::ResponseStart, 1) => &[Part::PageEarlyStop],
        (Moment::Streaming, 1) if !log.transcript.turn().speech.is_empty() => {
            &[Part::PageStop, Part::PageNewChat]
        }
        (Moment::Ended, 3) => &[Part::PageRegenerate, Part::PageEdit, Part::PageEarlierEdit],
        (Moment::Ended, 4) => &[Part::PageRetry],
        _ => &[],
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

/// The label and name of each button that the page has only while it asks for the approval.
fn new_buttons(approval: &Log, others: [&Log; 2]) -> Vec<(String, String)> {
    let earlier = approval
        .entries()
        .iter()
        .take_while(|it| !matches!(it, Entry::Streamed(_)));
    let mut known = Vec::new();
    for entry in others.iter().flat_map(|it| it.entries()).chain(earlier) {
        if let Entry::Shown(_, page) = entry {
            known.extend(page.buttons.iter().map(Button::label));
        }
    }
    let mut new = Vec::new();
    for entry in approval.entries() {
        if let Entry::Shown(Moment::Asking, page) | Entry::NoButton { page, .. } = entry {
            let copies = |page: &PageSnapshot, label: &str| {
                page.buttons.iter().filter(|it| it.label() == label).count()
            };
            let started = snapshots(approval.entries(), Moment::ResponseStart).next();
            for button in page.buttons.iter().filter(|it| !it.is_disabled) {
                let label = button.label();
                // A history that the server keeps may show the buttons of an older approval.
                let is_new = match decision_named_by(&button.name) {
                    Some(_) => started.is_none_or(|it| copies(page, label) > copies(it, label)),
                    None => !known.contains(&label) && !label.is_empty(),
                };
                if is_new && !new.contains(&(label.into(), button.name.clone())) {
                    new.push((label.into(), button.name.clone()));
                }
            }
        }
    }
    new
}

/// Whether the page shows the end of a turn that went well, and nothing new that says "wait".
fn has_finished(page: &PageSnapshot, log: &Log) -> bool {
    let turn = log.transcript.turn();
    let mut words = turn.speech.values().flat_map(|text| text.split(' '));
    let last_word = words.next_back().unwrap_or_default();
    let gained = page.gained_since(log.at_start(), &Slots::new());
    !turn.is_complete
        || (page.text.contains(last_word) && !gained.iter().any(Indicator::means_waiting))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::target::page::log::Ending;

    #[test]
    fn each_sample_has_the_responses_that_are_learned_from() {
        for (sample, expected) in [
            (TEXT, "ok ok ok failed failed"),
            (TOOL, "ok ok"),
            (APPROVAL, "waits ok"),
        ] {
            for codec in protocol::chat_codecs() {
                let steps = sample
                    .steps(Some(codec), &PageSettings::for_tests())
                    .unwrap();
                let endings = steps.list.iter().filter_map(|step| match &step.action {
                    Action::End(Ending::Completed) => Some("ok"),
                    Action::End(Ending::Waiting) => Some("waits"),
                    Action::End(_) => Some("failed"),
                    _ => None,
                });
                assert_eq!(endings.collect::<Vec<_>>().join(" "), expected);
            }
        }
    }
}
