//! What a page's indicators and buttons mean, learned from the logs of samples whose course is known.

use std::collections::{BTreeMap, BTreeSet};

use enumset::EnumSet;
use serde_json::Value;

use super::{
    guard::BlockedRequest,
    log::{Ending, Entry, Log, Moment, Streamed, snapshots},
    shape::Shape,
    snapshot::{Indicator, IndicatorKind, Indicators, PageSnapshot, Slots},
};
use crate::{
    contract::Part,
    protocol::{
        chat::{Confidence, MockCodec},
        script::Decision,
    },
};

/// How one page behaves.
#[derive(Clone, Default)]
pub(super) struct PageProfile {
    pub endpoint: Option<Endpoint>,
    /// It never comes to rest, even when idle.
    pub is_restless: bool,
    /// Indicators seen before the first prompt.
    idle: Indicators,
    /// Indicators seen when nothing was under way.
    at_rest: Indicators,
    /// Indicators seen while text streamed.
    streaming: Indicators,
    /// Indicators seen while a call ran.
    running: Indicators,
    /// Indicators that appeared while all went well.
    usual: Indicators,
    /// Indicators that appeared with a failed turn.
    pub failure: Indicators,
    /// Indicators seen after a turn whose reasoning has finished.
    after_reasoning: Option<Indicators>,
    /// Where the page shows other words each time, such as a random tip.
    volatile: Slots,
    /// Which of [`Part::CONTROLS`] it has.
    pub controls: EnumSet<Part>,
    /// It shows prompts or earlier answers, unlike a page that shows one answer at a time.
    pub is_a_conversation: bool,
    /// Its model is sent only the newest prompt.
    pub forgets: bool,
    /// The key has been found in the traffic of the samples.
    pub leaks_key: bool,
    pub shows_tools: bool,
    pub shows_outputs: bool,
    /// Its next request holds the result of a call.
    pub sends_outputs: bool,
    pub offers_approvals: bool,
    /// What the buttons mean whose names do not say it, by their labels.
    pub button_meanings: BTreeMap<String, Decision>,
    /// What it sent for Approve.
    pub approval: Option<Value>,
    /// The requests that were blocked during the samples.
    pub blocked: BTreeSet<BlockedRequest>,
    /// The blocked requests without which it still asked the agent.
    pub dispensable: BTreeSet<BlockedRequest>,
}

/// Where a page sends its prompts.
#[derive(Clone)]
pub(super) struct Endpoint {
    pub codec: MockCodec,
    pub path: String,
    pub confidence: Confidence,
    /// Of its requests to a model.
    pub shape: Shape,
    /// The requests come from the app's server, and not from the page.
    pub is_behind_the_app: bool,
}

impl PageProfile {
    pub(super) fn is_played_behind_the_app(&self) -> bool {
        self.endpoint
            .as_ref()
            .is_some_and(|it| it.is_behind_the_app)
    }

    /// Whether the indicator has appeared while all went well. The icon on the button that sends always counts
    /// as usual: it says what a press would do, and a cross there tells nobody that the answer has failed.
    pub(super) fn is_usual(&self, indicator: &Indicator) -> bool {
        indicator.kind == IndicatorKind::Send || self.usual.contains(indicator)
    }

    /// Whether the indicator stays once reasoning has finished, as its heading does. Any may, if that was never seen.
    pub(super) fn may_follow_reasoning(&self, indicator: &Indicator) -> bool {
        let seen = self.after_reasoning.as_ref();
        seen.is_none_or(|it| it.contains(indicator))
    }

    /// Whether the page has shown this word of its own accord.
    pub(super) fn has_word(&self, word: &str) -> bool {
        let word = Indicator {
            kind: IndicatorKind::Word,
            name: word.to_lowercase(),
        };
        self.usual.contains(&word) || self.failure.contains(&word)
    }

    /// The indicators of failure that the page shows `now` more often than `before`.
    ///
    /// One that the samples have not shown with a failure counts too, unless it stands where words change by
    /// themselves, or the page only shows again what it had `at_start`.
    pub(super) fn failure_gained(
        &self,
        now: &PageSnapshot,
        before: &PageSnapshot,
        at_start: &PageSnapshot,
    ) -> Indicators {
        let mut gained =
            &now.gained_since(before, &self.volatile) & &now.gained_since(at_start, &self.volatile);
        gained.extend(&now.gained_since(before, &Slots::new()) & &self.failure);
        gained.retain(|it| !self.is_usual(it));
        gained
    }

    /// The indicators that say that a response is under way. One that says so on any page counts even if this
    /// page never takes it away. A colour is too little: any code block has new ones.
    pub(super) fn busy_indicators(
        &self,
        now: &PageSnapshot,
        at_start: &PageSnapshot,
    ) -> Indicators {
        let mut busy = now.gained_since(at_start, &self.volatile);
        busy.retain(|it| {
            if it.means_waiting() {
                (self.streaming.contains(it) || self.running.contains(it))
                    && !self.idle.contains(it)
            } else {
                // The word on Stop may stand in an error too, so it counts only as that button.
                let as_a_button = Indicator {
                    kind: IndicatorKind::Button,
                    name: it.name.clone(),
                };
                let is_on_stop = it.kind == IndicatorKind::Word && as_a_button.means_waiting();
                self.streaming.contains(it)
                    && !(is_on_stop && self.streaming.contains(&as_a_button))
                    && !self.at_rest.contains(it)
                    && it.kind != IndicatorKind::Colour
            }
        });
        busy
    }

    /// The indicators that say that a call runs.
    pub(super) fn running_indicators(
        &self,
        now: &PageSnapshot,
        at_start: &PageSnapshot,
    ) -> Indicators {
        &(&now.gained_since(at_start, &self.volatile) & &self.running) - &self.at_rest
    }

    /// From a sample of plain text: some turns that go well, some that fail, and one with reasoning.
    pub(super) fn learn_from_text(&mut self, log: &Log) {
        self.idle = log.at_start().indicators().cloned().collect();
        let mut earlier_end: Option<&PageSnapshot> = None;
        let mut has_failed = false;
        for number in 0..log.transcript.turns.len() {
            let turn = log.turn(number);
            let end = snapshots(turn, Moment::Ended).next();
            let Some(end) = end.filter(|it| !has_lost_the_chat(it, log)) else {
                return;
            };
            match snapshots(turn, Moment::BeforeFailure).next() {
                None if log.transcript.turns[number].has_reasoning => {
                    // A failure ends the reasoning too, so what comes of that end shows no failure.
                    for before in snapshots(turn, Moment::BeforePrompt) {
                        let gained = end.gained_since(before, &Slots::new());
                        self.usual.extend(&gained - &self.failure);
                    }
                    self.after_reasoning = Some(end.indicators().cloned().collect());
                }
                None => {
                    if let Some(earlier) = earlier_end.replace(end) {
                        let mut new = end.gained_since(earlier, &Slots::new());
                        new.retain(|it| {
                            !self.is_usual(it) && !it.is_a_word_of(&log.transcript.everything)
                        });
                        self.volatile.extend(end.slots_of(&new));
                    }
                    self.learn_from_good_turn(turn);
                    let turns = &log.transcript.turns;
                    let first_answer = turns[0].speech.values().next();
                    self.is_a_conversation |= end.main_text.contains(&turns[number].prompt)
                        || (number > 0 && first_answer.is_some_and(|it| end.copies_of(it) > 0));
                    let mid_stream = [Moment::ResponseStart, Moment::Streaming].into_iter();
                    for page in mid_stream.flat_map(|it| snapshots(turn, it)) {
                        self.streaming.extend(page.indicators().cloned());
                    }
                }
                Some(before) if !has_failed => {
                    has_failed = true;
                    self.failure = end.gained_since(before, &self.volatile);
                    self.failure.retain(|it| !self.usual.contains(it));
                }
                Some(before) => {
                    // Where words change by themselves, one counts if it has come with both failures.
                    let first = log.turn(number - 1);
                    let ends = snapshots(first, Moment::BeforeFailure)
                        .zip(snapshots(first, Moment::Ended));
                    for (first_before, first_end) in ends {
                        let none = Slots::new();
                        self.failure.extend(
                            &end.gained_since(before, &none)
                                & &first_end.gained_since(first_before, &none),
                        );
                    }
                    self.failure
                        .retain(|it| end.count(it, &Slots::new()) > 0 && !self.usual.contains(it));
                }
            }
        }
    }

    /// From a sample with one call that succeeds, and a second prompt.
    pub(super) fn learn_from_tool(&mut self, log: &Log) {
        let turn = log.turn(0);
        let call = log
            .transcript
            .turns
            .first()
            .and_then(|it| it.calls.values().next());
        let (Some(call), Some(done)) = (call, snapshots(turn, Moment::Ended).next()) else {
            return;
        };
        let known = &self.at_rest | &self.streaming;
        let mut pages = vec![done];
        let is_call = |it: &Entry| matches!(it, Entry::Streamed(Streamed::Call { .. }));
        let is_text = |it: &&Entry| matches!(it, Entry::Streamed(Streamed::Text { .. }));
        for entry in turn
            .iter()
            .skip_while(|it| !is_call(it))
            .take_while(|it| !is_text(it))
        {
            if let Entry::Shown(_, page) = entry {
                self.running.extend(page.indicators().cloned());
                pages.push(page);
            }
        }
        let copies = |page: &PageSnapshot, word: &str| {
            page.text
                .to_lowercase()
                .matches(&word.to_lowercase())
                .count()
        };
        let is_shown = |word: &str| {
            pages
                .iter()
                .any(|it| copies(it, word) > copies(log.at_start(), word))
        };
        let gained = pages
            .iter()
            .flat_map(|it| it.gained_since(log.at_start(), &self.volatile));
        let mut own =
            gained.filter(|it| !known.contains(it) && !it.is_a_word_of(&log.transcript.everything));
        let has_own_indicators = own.next().is_some();
        let mut argument_words = call.arguments.split(|c: char| !c.is_alphanumeric());

        let output = call.first_word_of_output();
        self.shows_outputs = output.is_some_and(is_shown);
        self.shows_tools = self.shows_outputs
            || has_own_indicators
            || is_shown(&call.name)
            || argument_words.any(|it| it.len() > 3 && is_shown(it));
        let next_request = log.transcript.requests.get(1).map(Value::to_string);
        self.sends_outputs = next_request
            .zip(output)
            .is_some_and(|(request, word)| request.contains(word));
        self.learn_from_good_turn(turn);
    }

    /// From a sample in which the button that approves was pressed.
    pub(super) fn learn_from_approval(&mut self, log: &Log) {
        if let Some(answer) = log
            .first_answer()
            .filter(|it| it.decision != Some(Decision::Reject))
        {
            self.approval = Some(answer.payload.clone());
            self.learn_from_good_turn(log.turn(0));
        } else {
            // What a page shows after the opposite of what was pressed says nothing of all going well.
            let mut parts = log.turn(0).split(|it| matches!(it, Entry::Pressed(_)));
            self.learn_from_good_turn(parts.next().unwrap_or_default());
        }
    }

    /// From two loads of the page: a slot in which each has a word that the other lacks changes by itself.
    pub(super) fn learn_from_loads(&mut self, first: &PageSnapshot, second: &PageSnapshot) {
        let slots =
            |one: &PageSnapshot, other| one.slots_of(&one.gained_since(other, &Slots::new()));
        self.volatile
            .extend(&slots(first, second) & &slots(second, first));
    }

    /// From any sample: which requests were blocked, and which of them the page did not wait for.
    pub(super) fn learn_from_blocked(&mut self, log: &Log) {
        let mut since_request = Vec::new();
        for entry in log.entries() {
            match entry {
                Entry::Blocked(request) => since_request.push(request.clone()),
                Entry::AnsweredBlocked(_) => since_request.clear(),
                Entry::Request(_) => self.dispensable.extend(since_request.drain(..)),
                _ => {}
            }
        }
        self.blocked.extend(log.transcript.blocked.iter().cloned());
    }

    fn learn_from_good_turn(&mut self, turn: &[Entry]) {
        let mut previous = None;
        let mut is_waiting = false;
        for entry in turn {
            match entry {
                Entry::Ended(ending) => is_waiting = *ending == Ending::Waiting,
                Entry::Shown(moment, page) => {
                    if let Some(previous) = previous.replace(page) {
                        self.usual
                            .extend(page.gained_since(previous, &Slots::new()));
                    }
                    if matches!(moment, Moment::BeforePrompt | Moment::Typed | Moment::Ended)
                        && !is_waiting
                    {
                        self.at_rest.extend(page.indicators().cloned());
                    }
                }
                _ => {}
            }
        }
    }
}

/// Whether the page has lost both its text box and every prompt, as when a framework gives up rendering.
pub(super) fn has_lost_the_chat(page: &PageSnapshot, log: &Log) -> bool {
    let mut turns = log.transcript.turns.iter();
    log.at_start().has_text_box
        && !page.has_text_box
        && turns.all(|it| page.copies_of(&it.prompt) == 0)
}
