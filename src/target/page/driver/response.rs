//! The agent's side: taking a request, and sending its response.

use std::{collections::VecDeque, time::Duration};

use super::{Driver, wait::TIMEOUT};
use crate::{
    contract::{Break, PageAction},
    protocol::{
        chat::{AgentRequest, Chunk, Confidence, MockCodec},
        script::Close,
    },
    target::page::{
        browser::HeldRequest,
        log::{Ending, Entry, MAX_EXTRA_REQUESTS, Streamed},
        snapshot::Control,
        steps::{Pieces, Steps},
        transcript::REFUSAL,
    },
    view::Fault,
};

/// How long a page may take to send a request, which may follow another.
const REQUEST_TIMEOUT: Duration = Duration::from_secs(4);
/// The page draws after each event of a response's first frames. Then only after each batch, to save time.
const DRAWN_FRAMES: usize = 60;
const BATCH: usize = 200;
/// More bytes take a page longer for their own sake.
const LONGEST_TIMED_FRAMES: usize = 300;

/// A response that has yet to end.
pub(super) struct OpenResponse {
    number: usize,
    pub held: HeldRequest,
    /// The frames that are not sent yet. `None` until the response's head is.
    chunks: Option<VecDeque<Chunk>>,
    frames_sent: usize,
    /// The newest frame, if it is a delta of text.
    last_delta: Option<Vec<u8>>,
    /// The place of the newest event that is due.
    due: Option<usize>,
}

impl OpenResponse {
    pub(super) fn has_begun(&self) -> bool {
        self.chunks.is_some()
    }

    /// Whether the newest frame that was sent is a delta of text.
    pub(super) fn is_in_a_text(&self) -> bool {
        self.last_delta.is_some() && self.has_begun()
    }

    /// The frames that are not sent yet.
    pub(super) fn take_chunks(&mut self, steps: &Steps) -> VecDeque<Chunk> {
        let chunks = self.chunks.take();
        let all = || {
            steps
                .responses
                .chunks(self.number, &self.held.request, &steps.salt)
        };
        chunks.unwrap_or_else(|| all().into())
    }
}

pub(super) fn frames_entry(bytes: &[u8]) -> Entry {
    Entry::Frames(String::from_utf8_lossy(bytes).into())
}

impl Steps {
    /// Whether the page is to draw after each event, once a response has sent so many frames.
    fn is_drawn_after(&self, frames: usize) -> bool {
        frames < DRAWN_FRAMES && self.pieces != Pieces::Batches
    }
}

impl Driver<'_> {
    pub(super) fn await_request(&mut self, number: usize) -> Result<(), Fault> {
        if self.tab.is_behind_a_server() && self.tab.traffic().endpoint.is_none() {
            // An app may take long to load what it needs for its first prompt.
            self.wait_for(self.tab.timeout(), |it| {
                let traffic = it.tab.traffic();
                Ok(traffic
                    .held
                    .front()
                    .or(traffic.stray.as_ref())
                    .map(drop)
                    .into())
            })?;
        }
        let is_unlike_the_usual =
            self.tab.traffic().stray.is_some() && self.tab.traffic().endpoint.is_none();
        let timeout = if is_unlike_the_usual {
            TIMEOUT
        } else {
            REQUEST_TIMEOUT
        };
        let Some(mut held) = self.next_request(timeout)? else {
            let stray = self
                .tab
                .traffic()
                .stray
                .as_ref()
                .map(|it| it.request.clone());
            let page = self.tab.snapshot()?;
            self.record(Entry::NoRequest { stray, page });
            return Ok(());
        };
        if self.tab.traffic().endpoint.is_none() {
            held = self.likeliest_request(held)?;
            self.tab.traffic().endpoint = Some(held.endpoint());
        }
        if held.is_anothers_too {
            self.record(Entry::AnothersTurns);
        }
        self.record(Entry::Request(held.request.clone()));
        if let MockCodec::AppServer = held.request.codec {
            // It repeats the prompt before the model has said anything, and a page may show it only then.
            self.tab.settle()?;
            self.tab.begin_response(&held)?;
        }
        self.last_ending = None;
        self.open = Some(OpenResponse {
            number,
            held,
            chunks: None,
            frames_sent: 0,
            last_delta: None,
            due: None,
        });
        Ok(())
    }

    /// Begins a turn with the prompt of the page's next request, which is left for [`Self::await_request`].
    pub(super) fn await_prompt(&mut self) -> Result<(), Fault> {
        self.has_request_within(TIMEOUT)?;
        let request = self.tab.traffic().held.front().map(|it| &it.request);
        self.last_words = request
            .and_then(AgentRequest::prompt)
            .unwrap_or_default()
            .into();
        self.prompts.push(self.last_words.clone());
        self.record(Entry::Prompt(self.last_words.clone()));
        Ok(())
    }

    pub(super) fn has_request_within(&mut self, timeout: Duration) -> Result<bool, Fault> {
        let found = self.wait_for(timeout, |it| {
            Ok(it.tab.traffic().held.front().map(drop).into())
        })?;
        Ok(found.is_some())
    }

    /// The connection stays open, as a server's does that is not told to stop. A page may tell it
    /// by a request of its own, and then the response ends as a canceled one does.
    /// Otherwise, after a new chat, its last delta comes once more.
    pub(super) fn abandon(&mut self, steps: &Steps) -> Result<(), Fault> {
        if self.tab.is_behind_a_server() {
            return self.go_on_until_aborted(steps);
        }
        if self.tab.traffic().has_asked_to_stop {
            let open = self.open.as_mut().expect("a request has come");
            open.due = Some(usize::MAX);
            self.flush(steps)?;
            return self.end(&Ending::Canceled, steps);
        }
        let open = self.open.take().expect("a request has come");
        if self.last_action == Some(PageAction::Stop) {
            self.is_aborted_within(&open.held, self.time_for_the_server(TIMEOUT * 2))?;
        }
        if let Some(delta) = open
            .last_delta
            .filter(|it| !it.is_empty() && self.last_action == Some(PageAction::NewChat))
        {
            self.entries.push(frames_entry(&delta));
            self.tab.write(&open.held, &[&delta])?;
        }
        self.note_ending(Ending::Canceled);
        Ok(())
    }

    /// Clicks, and gives the agent requests that follow. They get no response.
    pub(crate) fn requests_after_click(
        &mut self,
        control: Control,
    ) -> Result<Vec<AgentRequest>, Fault> {
        self.tab.guard_input("")?;
        self.tab.expect_any_request();
        self.tab.click(control)?;
        let mut requests = Vec::new();
        let mut timeout = TIMEOUT;
        while requests.len() < MAX_EXTRA_REQUESTS
            && let Some(held) = self.next_request(timeout)?
        {
            requests.push(held.request);
            timeout = TIMEOUT / 15;
        }
        Ok(requests)
    }

    fn next_request(&mut self, timeout: Duration) -> Result<Option<HeldRequest>, Fault> {
        self.tab.let_draw()?;
        self.wait_for(timeout, |it| Ok(it.tab.traffic().held.pop_front().into()))
    }

    /// A request that saves the chat can look like one for the agent, and come first.
    fn likeliest_request(&mut self, first: HeldRequest) -> Result<HeldRequest, Fault> {
        if first.request.confidence == Confidence::Likely
            && let Some(second) = self.next_request(TIMEOUT / 3)?
        {
            let (chosen, other) = match second.request.confidence {
                Confidence::Sure => (second, first),
                Confidence::Likely => (first, second),
            };
            self.tab.answer_emptily(&other)?;
            return Ok(chosen);
        }
        Ok(first)
    }

    /// Finds out whether the browser would have sent the request that waits for its response.
    pub(crate) fn try_request(&mut self) -> Result<(), Fault> {
        let open = self.open.as_ref().expect("a request has come");
        if let Some(policy) = self.tab.policy_against(&open.held)? {
            self.record(Entry::Refused(policy));
        }
        Ok(())
    }

    /// Makes the frames of an event due. They may wait for more, until [`Self::flush`].
    pub(super) fn send(
        &mut self,
        event: usize,
        streamed: &[Streamed],
        steps: &Steps,
    ) -> Result<(), Fault> {
        if let Some(Streamed::Text { delta, .. }) = streamed.last() {
            self.last_words.clone_from(delta);
        }
        self.entries
            .extend(streamed.iter().cloned().map(Entry::Streamed));
        let open = self.open.as_mut().expect("a request has come");
        open.due = Some(event);
        open.last_delta = matches!(streamed.last(), Some(Streamed::Text { .. })).then(Vec::new);
        let is_drawn = steps.is_drawn_after(open.frames_sent);
        let last_of_batch = open.chunks.as_ref().and_then(|it| it.get(BATCH));
        if is_drawn || last_of_batch.is_some_and(|it| it.after <= event) {
            self.flush(steps)?;
        }
        Ok(())
    }

    /// Sends the frames that are due.
    pub(crate) fn flush(&mut self, steps: &Steps) -> Result<(), Fault> {
        let Some(open @ OpenResponse { due: Some(_), .. }) = &mut self.open else {
            return Ok(());
        };
        if !open.held.request.is_streamed() {
            return Ok(());
        }
        if !open.has_begun() {
            self.tab.begin_response(&open.held)?;
        }
        let chunks = open.take_chunks(steps);
        let chunks = open.chunks.insert(chunks);
        let is_cut_off = matches!(
            steps.responses.script.responses[open.number].close,
            Close::CutOff
        );
        loop {
            let first_event = chunks.front().map(|it| it.after);
            let is_drawn = steps.is_drawn_after(open.frames_sent);
            let is_due = |it: &&Chunk| {
                Some(it.after) <= open.due && (!is_drawn || Some(it.after) == first_event)
            };
            let due = chunks.iter().take(BATCH).take_while(is_due).count();
            if due == 0 {
                return Ok(());
            }
            let frames: Vec<_> = chunks.drain(..due).map(|it| it.bytes).collect();
            open.frames_sent += due;
            if chunks.is_empty() && !is_cut_off {
                self.tab.traffic().note_whole_response(&open.held);
            }
            if let Some(delta) = &mut open.last_delta {
                delta.clone_from(&frames[due - 1]);
            }
            let is_timed = steps.is_long
                && open.last_delta.is_some()
                && frames.iter().map(Vec::len).sum::<usize>() <= LONGEST_TIMED_FRAMES;
            let before = is_timed.then(|| self.tab.processor_time()).transpose()?;
            let bytes = frames.concat();
            let pieces: Vec<&[u8]> = if steps.pieces == Pieces::Bytes {
                bytes.chunks(1).collect()
            } else if is_drawn {
                frames.iter().map(Vec::as_slice).collect()
            } else {
                vec![&bytes]
            };
            self.entries.push(frames_entry(&bytes));
            self.tab.write(&open.held, &pieces)?;
            if let Some(before) = before {
                let time = self.tab.processor_time()?.saturating_sub(before);
                self.entries.push(Entry::Worked(time));
            }
        }
    }

    pub(super) fn end(&mut self, ending: &Ending, steps: &Steps) -> Result<(), Fault> {
        let mut open = self.open.take().expect("a request has come");
        let is_streamed = open.held.request.is_streamed();
        match ending {
            Ending::Broken(Break::Status(code)) => self.tab.refuse(&open.held, *code, REFUSAL)?,
            Ending::Broken(Break::Cut) => self.tab.cut(&open.held)?,
            _ if is_streamed => self.tab.close(&open.held)?,
            Ending::Broken(Break::Close) => self.tab.cut(&open.held)?,
            Ending::Failed(reason) => self.tab.refuse(&open.held, 500, reason)?,
            _ => {
                let body: Vec<_> = open
                    .take_chunks(steps)
                    .into_iter()
                    .flat_map(|it| it.bytes)
                    .collect();
                self.entries.push(frames_entry(&body));
                self.tab
                    .answer(&open.held, String::from_utf8_lossy(&body).into())?;
            }
        }
        self.note_ending(ending.clone());
        // A prompt that the page has queued goes out now.
        if matches!(self.last_action.take(), Some(PageAction::Interject(_))) {
            self.tab.settle()?;
            self.has_request_within(self.time_for_the_server(TIMEOUT / 2))?;
        }
        Ok(())
    }

    pub(super) fn note_ending(&mut self, ending: Ending) {
        self.record(Entry::Ended(ending.clone()));
        self.last_ending = Some(ending);
    }

    /// A model's client tries again by itself, and the page shows nothing until it gives up. Each try fails as the first did.
    /// Gives whether there was one.
    pub(super) fn answer_retries(&mut self) -> Result<bool, Fault> {
        let is_for_a_model = self
            .tab
            .traffic()
            .held
            .front()
            .is_some_and(|it| it.request.codec.is_model());
        match &self.last_ending {
            Some(ending) if is_for_a_model && *ending != Ending::Waiting => {
                self.answer_extra_requests(ending.status_for_retries())?;
                Ok(true)
            }
            _ => Ok(false),
        }
    }

    pub(super) fn answer_extra_requests(&mut self, status: Option<u16>) -> Result<(), Fault> {
        self.tab.let_draw()?;
        for _ in 0..MAX_EXTRA_REQUESTS {
            let Some(held) = self.tab.traffic().held.pop_front() else {
                break;
            };
            match status {
                Some(status) => self.tab.refuse(&held, status, REFUSAL)?,
                None => self.tab.answer_emptily(&held)?,
            }
            self.record(Entry::ExtraRequest(held.request));
            self.tab.settle()?;
        }
        Ok(())
    }
}
