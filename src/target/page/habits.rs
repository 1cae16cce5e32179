//! What a page's signs mean. That is learned by playing it a few conversations whose course is known.

use std::time::Duration;

use super::{
    browser::{Endpoint, Held, Rest, Use},
    hands::{Hands, MAX_UNASKED, NoRequest, PATIENCE, verdict_of},
    look::{Look, Sign, Signs},
    player::Player,
    unavailable,
};
use crate::{
    fixture::Delivery,
    protocol::{
        self, Capture,
        play::{Ending, Happening, Likeness, PageProtocol, Playlist, Verdict},
    },
    view::Fault,
};

/// Two turns that go well, and one that fails.
const TEXT: &str = include_str!("samples/text.jsonl");
const TOOL: &str = include_str!("samples/tool.jsonl");
const APPROVAL: &str = include_str!("samples/approval.jsonl");
const PROMPTS: [&str; 3] = ["Zquestion", "Zfollowing", "Zfinally"];

/// How one page behaves.
#[derive(Clone, Default)]
pub(super) struct Habits {
    pub endpoint: Option<Endpoint>,
    pub is_restless: bool,
    /// Its signs when nothing is under way.
    at_rest: Signs,
    /// Those before the first prompt.
    idle: Signs,
    /// Those while a response streams.
    streaming: Signs,
    /// Those while a call runs.
    running: Signs,
    /// Those while it asks for an approval, and just after it has one.
    asking: Signs,
    /// Those that its failed turn had, and nothing that went well.
    pub of_failure: Signs,
    pub shows_tools: bool,
    pub shows_outputs: bool,
    /// Its next request holds the result of a call.
    pub sends_outputs: bool,
    pub offers_approvals: bool,
    /// What it sent for Approve.
    pub approval: Option<serde_json::Value>,
}

impl Habits {
    /// Whether a sign has been seen while all went well, or is too little to say otherwise.
    pub(super) fn is_usual(&self, sign: &Sign) -> bool {
        let usual = [&self.at_rest, &self.streaming, &self.running, &self.asking];
        sign.is_on_the_send_button() || usual.iter().any(|signs| signs.contains(sign))
    }

    /// Whether the page has shown this word of its own accord.
    pub(super) fn has_word(&self, word: &str) -> bool {
        let word = Sign::word(word.to_lowercase());
        self.is_usual(&word) || self.of_failure.contains(&word)
    }

    /// Those of the signs that say that a response is under way. One that says so on any page counts
    /// even if this page never takes it away.
    pub(super) fn busy_among(&self, signs: &Signs) -> Signs {
        let mut busy = &self.streaming & signs;
        busy.extend(
            (&self.running & signs)
                .into_iter()
                .filter(Sign::is_of_waiting),
        );
        busy.retain(|sign| {
            let resting = if sign.is_of_waiting() {
                &self.idle
            } else {
                &self.at_rest
            };
            !resting.contains(sign) && !sign.is_a_colour()
        });
        busy
    }

    /// Those of the signs that say that a call runs.
    pub(super) fn running_among(&self, signs: &Signs) -> Signs {
        &(&self.running & signs) - &self.at_rest
    }

    /// The page must be open. If the page sends nothing that auic can answer, the endpoint stays unknown.
    pub(super) fn learn_from_text(&mut self, hands: &mut Hands) -> Result<(), Fault> {
        self.is_restless = hands.settle()? != Rest::Quiet || hands.keeps_writing(Duration::ZERO)?;
        hands.is_restless = self.is_restless;
        self.idle = hands.tab.look()?.signs("");
        self.at_rest = self.idle.clone();

        let mut player = Player::new(playlist(TEXT, PageProtocol::AiSdk, hands));
        let held = match self.ask(0, &mut player, hands)? {
            Ok(held) => likeliest(held, hands)?,
            // The request is of a known kind but lacks the prompt, which the plays will report.
            Err(_) => return self.learn_from_stray(hands),
        };
        self.endpoint = Some(held.endpoint());
        hands.tab.know_agent(held.endpoint());
        player.playlist = playlist(TEXT, held.request.protocol, hands);
        self.play_text(held, &mut player, hands)
    }

    fn learn_from_stray(&mut self, hands: &mut Hands) -> Result<(), Fault> {
        self.endpoint = hands.tab.watch().traffic.stray.as_ref().map(Held::endpoint);
        match self.endpoint {
            Some(_) => Ok(()),
            None => Err(no_agent_request(hands)),
        }
    }

    fn play_text(
        &mut self,
        first: Held,
        player: &mut Player,
        hands: &mut Hands,
    ) -> Result<(), Fault> {
        let mut held = first;
        for number in 0..PROMPTS.len() {
            player.take(number, held);
            let mut streaming = signs_now(hands)?;
            for place in places_of_happenings(player) {
                player.send_through(place, hands)?;
                streaming.extend(signs_now(hands)?);
            }
            self.streaming.extend(streaming);
            if player
                .response()
                .is_some_and(|it| matches!(it.ending, Ending::Failed(_)))
            {
                player.finish(hands)?;
                hands.settle()?;
                let mut signs = signs_now(hands)?;
                signs.retain(|sign| !self.is_usual(sign));
                self.of_failure = signs;
                break;
            }
            self.finish(player, hands)?;
            match self.ask(number + 1, player, hands)? {
                Ok(next) => held = next,
                Err(_) => break,
            }
        }
        Ok(())
    }

    /// The page must be open anew.
    pub(super) fn learn_from_tool(&mut self, hands: &mut Hands) -> Result<(), Fault> {
        let Some(mut player) = self.begin(TOOL, hands)? else {
            return Ok(());
        };
        let before = hands.tab.look()?;
        let places = places_of_happenings(&player);
        // The call runs from its start until the event before its result.
        for place in places[0]..places[1] {
            player.send_through(place, hands)?;
            hands.settle()?;
            self.running.extend(signs_now(hands)?);
        }
        let running = hands.tab.look()?;
        player.send_through(places[1], hands)?;
        self.running.extend(signs_now(hands)?);
        let known = &self.at_rest | &self.streaming;
        let done = self.finish(&mut player, hands)?;

        let name = player
            .said
            .turn()
            .calls
            .values()
            .map(|it| it.name.as_str())
            .collect::<String>();
        let is_new = |word: &str| {
            let count = |look: &Look| {
                look.text
                    .to_lowercase()
                    .matches(&word.to_lowercase())
                    .count()
            };
            count(&running).max(count(&done)) > count(&before)
        };
        self.shows_outputs = is_new("Zoutput");
        let said = &player.said.everything;
        let has_signs = !(&running.signs(said) | &done.signs(said)).is_subset(&known);
        self.shows_tools = self.shows_outputs || is_new("Zinput") || is_new(&name) || has_signs;
        if let Ok(next) = self.ask(1, &mut player, hands)? {
            self.sends_outputs = next.request.body.to_string().contains("Zoutput");
        }
        Ok(())
    }

    /// The page must be open anew.
    pub(super) fn learn_from_approval(&mut self, hands: &mut Hands) -> Result<(), Fault> {
        let Some(mut player) = self.begin(APPROVAL, hands)? else {
            return Ok(());
        };
        let before = hands.tab.look()?;
        let errors_before = hands.tab.watch().errors.len();
        player.finish(hands)?;
        let approve = hands.wait_for_buttons(Verdict::Approve, &before)?;
        let look = hands.tab.look()?;
        let mut new_buttons = look
            .buttons
            .iter()
            .filter(|new| before.buttons.iter().all(|old| old.number != new.number));
        let is_named = hands.settings.approve.is_some() || hands.settings.reject.is_some();
        // A page that answers by itself, or breaks, must not be let off as one that cannot be asked.
        let mut held = hands.tab.watch().traffic.held.iter();
        let has_answered = held.any(|it| it.request.answer.is_some());
        let has_broken = hands.tab.watch().errors.len() > errors_before
            || hands.prompt_box()? == Err(Use::Hidden);
        self.offers_approvals = is_named
            || has_answered
            || has_broken
            || new_buttons.any(|it| verdict_of(&it.name).is_some());
        let Some(button) = approve.first() else {
            return Ok(());
        };
        self.asking = look.signs("");
        hands.tab.click(*button)?;
        let Ok(held) = hands.wait_for_answer()? else {
            return Ok(());
        };
        let answer = held.request.answer.as_ref();
        // What a page shows after the opposite of what was pressed is no sign of all going well.
        if answer.is_none_or(|it| it.decision == Some(Verdict::Reject)) {
            return Ok(());
        }
        self.approval = answer.map(|it| it.payload.clone());
        self.asking.extend(signs_now(hands)?);
        player.take(1, held);
        self.finish(&mut player, hands)?;
        Ok(())
    }

    /// Asks the first prompt of a sample. `None` if the page sends no request.
    fn begin(&mut self, sample: &str, hands: &mut Hands) -> Result<Option<Player>, Fault> {
        let protocol = self
            .endpoint
            .as_ref()
            .map_or(PageProtocol::AiSdk, |it| it.protocol);
        let mut player = Player::new(playlist(sample, protocol, hands));
        let Ok(held) = self.ask(0, &mut player, hands)? else {
            return Ok(None);
        };
        player.take(0, held);
        Ok(Some(player))
    }

    fn ask(
        &mut self,
        turn: usize,
        player: &mut Player,
        hands: &mut Hands,
    ) -> Result<Result<Held, NoRequest>, Fault> {
        player.said.begin_turn(PROMPTS[turn]);
        match hands.type_prompt(PROMPTS[turn])? {
            Ok(prompt_box) => {
                self.at_rest.extend(signs_now(hands)?);
                hands.submit(prompt_box)
            }
            Err(problem) => Ok(Err(problem)),
        }
    }

    /// Ends a response that goes well, and gives the page once it shows that.
    fn finish(&mut self, player: &mut Player, hands: &mut Hands) -> Result<Look, Fault> {
        player.finish(hands)?;
        let said = &player.said;
        let mut words = said.turn().speech.values().flat_map(|text| text.split(' '));
        let last_word = words.next_back().unwrap_or_default();
        let look = hands.look_for(|look| {
            let signs = &look.signs(&said.everything) - &self.idle;
            look.text.contains(last_word) && !signs.iter().any(Sign::is_of_waiting)
        })?;
        self.at_rest.extend(look.signs(""));
        for _ in 0..MAX_UNASKED {
            let Some(extra) = hands.tab.watch().traffic.held.pop_front() else {
                break;
            };
            hands.tab.answer_emptily(&extra)?;
        }
        Ok(look)
    }
}

/// With the samples' own words, which may be the page's too.
fn signs_now(hands: &mut Hands) -> Result<Signs, Fault> {
    Ok(hands.tab.look()?.signs(""))
}

fn places_of_happenings(player: &Player) -> Vec<usize> {
    let happenings = player.response().into_iter().flat_map(|it| &it.happenings);
    happenings
        .map(|(place, _): &(usize, Happening)| *place)
        .collect()
}

fn playlist(sample: &str, protocol: PageProtocol, hands: &Hands) -> Playlist {
    let parts = vec![protocol::decode("sample", sample.into())];
    let capture = Capture::all_in(parts).remove(0);
    let fixture = protocol::read_capture("sample", capture, None, &mut Vec::new());
    let delivery = Delivery::of(&fixture, &mut Vec::new());
    Playlist::of(
        &fixture,
        &delivery.applied,
        protocol,
        hands.settings.tool.as_deref(),
    )
}

/// A request for a title can look like one for the agent, and come first.
fn likeliest(first: Held, hands: &mut Hands) -> Result<Held, Fault> {
    if first.request.likeness == Likeness::Likely
        && let Some(second) = hands.wait_for_request(PATIENCE / 2)?
    {
        let (chosen, other) = if second.request.likeness == Likeness::Sure {
            (second, first)
        } else {
            (first, second)
        };
        hands.tab.answer_emptily(&other)?;
        return Ok(chosen);
    }
    Ok(first)
}

fn no_agent_request(hands: &mut Hands) -> Fault {
    let url = &hands.settings.url;
    let blocked = hands.tab.watch().traffic.blocked.first().cloned();
    let mut finding = match blocked {
        Some(request) => unavailable(
            format!(
                "the page at {url} sends its prompt in a request that auic cannot answer: {request}"
            ),
            "auic answers AG-UI and AI SDK requests that the page makes with `fetch`. `auic serve` answers them over any HTTP client, but no WebSocket and no other protocol. If the request only creates a chat, give the address of one that exists.",
        ),
        None => unavailable(
            format!("the page at {url} sends no agent request for a prompt"),
            "Under `[targets.NAME]` in auic.toml, set `prompt` to the right box, or `storage` to a login. `--headed` shows what happens.",
        ),
    };
    if !hands.tab.watch().traffic.blocked.is_empty() {
        finding
            .notes
            .push("It was blocked, so nothing reached the back end.".into());
    }
    if let Ok(look) = hands.tab.look() {
        finding.notes.push(look.reading());
    }
    if let Some(error) = hands.tab.watch().errors.first() {
        finding.notes.push(format!("It threw: {}", error.message));
    }
    finding
}
