//! The agent's side: taking a request, and sending its response.

use std::{collections::VecDeque, time::Duration};

use super::{Driver, wait::TIMEOUT};
use crate::{
    contract::{Break, PageAction},
    protocol::chat::{AgentRequest, Chunk, Confidence},
    target::page::{
        browser::HeldRequest,
        log::{Ending, Entry, MAX_EXTRA_REQUESTS, Streamed},
        snapshot::Control,
        steps::Steps,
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
    held: HeldRequest,
    /// The frames that are not sent yet. `None` until the response's head is.
    chunks: Option<VecDeque<Chunk>>,
    frames_sent: usize,
    /// The newest frame, if it is a delta of text.
    last_delta: Option<Vec<u8>>,
    /// The place of the newest event that is due.
    due: Option<usize>,
}

impl Driver<'_> {
    pub(super) fn await_request(&mut self, number: usize) -> Result<(), Fault> {
        let Some(mut held) = self.next_request(REQUEST_TIMEOUT)? else {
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
        self.record(Entry::Request(held.request.clone()));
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
        if self.tab.traffic().has_asked_to_stop {
            let open = self.open.as_mut().expect("a request has come");
            open.due = Some(usize::MAX);
            self.flush(steps)?;
            return self.end(&Ending::Canceled);
        }
        let open = self.open.take().expect("a request has come");
        if let Some(delta) = open
            .last_delta
            .filter(|it| !it.is_empty() && self.last_action == Some(PageAction::NewChat))
        {
            self.tab.write(&open.held, &[&delta])?;
        }
        self.record(Entry::Ended(Ending::Canceled));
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
        let last_of_batch = open.chunks.as_ref().and_then(|it| it.get(BATCH));
        if open.frames_sent < DRAWN_FRAMES || last_of_batch.is_some_and(|it| it.after <= event) {
            self.flush(steps)?;
        }
        Ok(())
    }

    /// Sends the frames that are due.
    pub(crate) fn flush(&mut self, steps: &Steps) -> Result<(), Fault> {
        let Some(open @ OpenResponse { due: Some(_), .. }) = &mut self.open else {
            return Ok(());
        };
        if open.chunks.is_none() {
            self.tab.begin_response(&open.held)?;
        }
        let chunks = open.chunks.get_or_insert_with(|| {
            steps
                .responses
                .chunks(open.number, &open.held.request, &steps.salt)
                .into()
        });
        loop {
            let first_event = chunks.front().map(|it| it.after);
            let is_drawn = open.frames_sent < DRAWN_FRAMES;
            let is_due = |it: &&Chunk| {
                Some(it.after) <= open.due && (!is_drawn || Some(it.after) == first_event)
            };
            let due = chunks.iter().take(BATCH).take_while(is_due).count();
            if due == 0 {
                return Ok(());
            }
            let frames: Vec<_> = chunks.drain(..due).map(|it| it.bytes).collect();
            open.frames_sent += due;
            if let Some(delta) = &mut open.last_delta {
                delta.clone_from(&frames[due - 1]);
            }
            let is_timed = steps.is_long
                && open.last_delta.is_some()
                && frames.iter().map(Vec::len).sum::<usize>() <= LONGEST_TIMED_FRAMES;
            let before = is_timed.then(|| self.tab.processor_time()).transpose()?;
            let bytes = frames.concat();
            let pieces: Vec<&[u8]> = if steps.is_bytewise {
                bytes.chunks(1).collect()
            } else if is_drawn {
                frames.iter().map(Vec::as_slice).collect()
            } else {
                vec![&bytes]
            };
            self.tab.write(&open.held, &pieces)?;
            if let Some(before) = before {
                let time = self.tab.processor_time()?.saturating_sub(before);
                self.entries.push(Entry::Worked(time));
            }
        }
    }

    pub(super) fn end(&mut self, ending: &Ending) -> Result<(), Fault> {
        let OpenResponse { held, .. } = self.open.take().expect("a request has come");
        match ending {
            Ending::Broken(Break::Status(code)) => self.tab.refuse(&held, *code, REFUSAL)?,
            Ending::Broken(Break::Cut) => self.tab.cut(&held)?,
            _ => self.tab.close(&held)?,
        }
        self.record(Entry::Ended(ending.clone()));
        self.has_failed = ending.is_a_failure();
        // A prompt that the page has queued goes out now.
        if matches!(self.last_action.take(), Some(PageAction::Interject(_))) {
            self.tab.settle()?;
        }
        Ok(())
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
