//! The tool parts of the assistant's message.

mod lookup;

use foldhash::HashMap;

use super::{
    approval::MissingApproval,
    call::{CallPart, CallStart, CallState, Sort},
    faults::Faults,
    request::StoredCall,
    wire::ChunkType,
};
use crate::{
    json::Members,
    protocol::{
        call_findings::FinishedCalls, ids::UniqueIds, translator::Translator, turns::OpenTurn,
    },
    text::Text,
};

/// The calls in the message. A place is an index into `parts`.
#[derive(Default)]
pub(super) struct CallParts {
    parts: Vec<CallPart>,
    /// The places of the calls with each id.
    places: HashMap<CallKey, Vec<usize>>,
    by_approval: HashMap<Text, usize>,
    /// What the response's `tool-input-start` said, for each id that has had one.
    started: HashMap<Text, StartedInput>,
    /// For each of these, 5 has made a second part at a `tool-input-error`.
    only_in_five: foldhash::HashSet<CallKey>,
    /// The calls that chunks have named since the last `start`.
    touched: Vec<usize>,
    /// The calls named before that, which must have ended when the turn does.
    due: Vec<usize>,
    /// The calls that this response has asked the user about.
    asked: Vec<usize>,
    ids: UniqueIds,
    step: usize,
    response: usize,
    pub unseen: Unseen,
}

/// Which calls a chunk may name that only the request, which the capture lacks, would show.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Unseen {
    #[default]
    Nothing,
    AnyCall,
    /// The response has gone on to parts of its own.
    ProvidersCalls,
}

#[derive(PartialEq, Eq, Hash)]
struct CallKey {
    id: Text,
    sort: Sort,
}

#[derive(Clone)]
struct StartedInput {
    name: Text,
    sort: Sort,
}

impl CallParts {
    pub(super) fn begin_response(&mut self) {
        self.response += 1;
        self.unseen = Unseen::Nothing;
        self.started.clear();
        // The user may have answered since. Only the request can tell.
        for place in self.asked.drain(..) {
            if let Some(call) = self.parts.get_mut(place) {
                call.missing_approval
                    .take_if(|it| matches!(it, MissingApproval::Open(_)));
            }
        }
    }

    pub(super) fn begin_step(&mut self) {
        self.step += 1;
    }

    /// The response makes a text or a call.
    pub(super) fn begin_own_part(&mut self) {
        if self.unseen == Unseen::AnyCall {
            self.unseen = Unseen::ProvidersCalls;
        }
    }

    pub(super) fn forget(&mut self) {
        *self = Self {
            ids: std::mem::take(&mut self.ids),
            step: self.step,
            response: self.response,
            ..Self::default()
        };
    }

    pub(super) fn reset_step(&mut self, turn: &mut OpenTurn, out: &mut Translator) {
        self.started.clear();
        while let Some(call) = self.parts.pop_if(|call| call.step == self.step) {
            if let Some(places) = self
                .places
                .get_mut(&CallKey::new(&call.given_id, call.sort))
            {
                places.pop();
            }
            call.take_back(turn, out);
        }
    }

    /// Excuses the calls whose input is streaming, and gives whether there were any.
    pub(super) fn give_up_inputs(&mut self) -> bool {
        let mut has_any = false;
        for &place in &self.touched {
            if let Some(call) = self.parts.get_mut(place)
                && call.state == CallState::InputStreaming
            {
                call.is_excused = true;
                has_any = true;
            }
        }
        self.due.append(&mut self.touched);
        has_any
    }

    /// Warns of each call that nothing can end any more.
    pub(super) fn report_open(&mut self, turn: &OpenTurn, out: &mut Translator) {
        self.report_duplicates(out);
        // The next response may bring an output, but not the rest of an input.
        for &place in &self.touched {
            if let Some(call) = self.parts.get_mut(place)
                && call.state == CallState::InputStreaming
            {
                call.report_if_open(out);
            }
        }
        self.due.append(&mut self.touched);
        if turn.is_waiting() {
            return;
        }
        for place in self.due.drain(..) {
            if let Some(call) = self.parts.get_mut(place) {
                call.report_if_open(out);
            }
        }
    }

    /// Warns of each call that is open at an `error`, where a chat stops reading.
    pub(super) fn report_left_by_error(&mut self, out: &mut Translator) {
        self.due.append(&mut self.touched);
        for place in self.due.drain(..) {
            if let Some(call) = self.parts.get_mut(place)
                && (call.response == self.response || !call.may_have_run_in_browser())
            {
                call.report_no_end("the response fails, and gives it no output first", out);
            }
        }
    }

    /// Warns of each call that seems left to the browser, although the server has run the same call.
    fn report_duplicates(&mut self, out: &mut Translator) {
        let first = self.parts.partition_point(|it| it.response < self.response);
        let of_response = &mut self.parts[first..];
        if !of_response.iter().any(CallPart::is_for_browser) {
            return;
        }
        let ended = of_response.iter().filter(|call| call.state.has_ended());
        let finished = FinishedCalls::new(ended.map(|it| (it.invocation(), it.given_id.clone())));
        for call in of_response {
            if call.state == CallState::InputAvailable
                && let Some(why) = finished.explain(&call.invocation())
            {
                call.report_no_end(&why, out);
            }
        }
    }

    /// The user has gone on without an answer.
    pub(super) fn withdraw_all(&mut self, turn: &mut OpenTurn, out: &mut Translator) {
        for call in &mut self.parts {
            call.withdraw(turn, out);
        }
    }

    /// Brings the calls up to date with the request. Gives those that no response has had.
    pub(super) fn catch_up(
        &mut self,
        stored_calls: Vec<StoredCall>,
        turn: &mut OpenTurn,
        out: &mut Translator,
    ) -> Vec<StoredCall> {
        let mut unseen = Vec::new();
        let mut uses = HashMap::<CallKey, usize>::default();
        for stored in stored_calls {
            let key = CallKey::new(&stored.id, stored.sort);
            let places = self.places.get(&key).map_or(&[][..], Vec::as_slice);
            let earlier_uses = uses.entry(key).or_default();
            match places.get(*earlier_uses) {
                Some(&place) => {
                    self.parts[place].catch_up(&stored, turn, out);
                    self.touched.push(place);
                }
                None => unseen.push(stored),
            }
            *earlier_uses += 1;
        }
        unseen
    }

    /// Adds the calls that only the request has.
    pub(super) fn adopt(
        &mut self,
        unseen: &[StoredCall],
        turn: &mut OpenTurn,
        out: &mut Translator,
    ) {
        let mut is_in_last_step = false;
        for stored in unseen {
            if stored.is_in_last_step && !is_in_last_step {
                is_in_last_step = true;
                self.begin_step();
            }
            let start = CallStart {
                given_id: &stored.id,
                name: &stored.name,
                sort: stored.sort,
                json: stored.part.json(),
            };
            let place = self.add(&start, out);
            let call = &mut self.parts[place];
            call.response -= 1;
            call.catch_up(stored, turn, out);
            if let Some(id) = stored.approval_id() {
                self.by_approval.insert(id, place);
            }
        }
        if !unseen.is_empty() && !is_in_last_step {
            self.begin_step();
        }
    }

    pub(super) fn chunk(
        &mut self,
        ty: ChunkType,
        chunk: &Members,
        turn: &mut OpenTurn,
        faults: &mut Faults,
        out: &mut Translator,
    ) {
        let id = chunk.string("toolCallId").unwrap_or_default();
        let place = match ty {
            ChunkType::InputStart | ChunkType::InputAvailable | ChunkType::InputError => {
                Some(self.find_for_input(ty, &id, chunk, faults, out))
            }
            ChunkType::InputDelta => self.find_for_delta(&id, chunk, faults, out),
            ChunkType::ApprovalResponse => self.find_by_approval(chunk, faults, out),
            _ => self.find_for_result(ty, &id, chunk, faults, out),
        };
        let Some(place) = place else { return };
        if ty == ChunkType::ApprovalRequest {
            self.asked.push(place);
            self.add_approval(
                &chunk.string("approvalId").unwrap_or_default(),
                place,
                faults,
                out,
            );
        }
        let call = &mut self.parts[place];
        let is_plain_delta = ty == ChunkType::InputDelta && call.state == CallState::InputStreaming;
        if !is_plain_delta && self.touched.last() != Some(&place) {
            self.touched.push(place);
        }
        if !faults.has_any() {
            call.check(ty, self.response, out);
        }
        call.apply(ty, chunk, turn, out);
    }

    fn add(&mut self, start: &CallStart, out: &mut Translator) -> usize {
        let mut call = CallPart::begin(self.ids.next(start.given_id), start, out);
        call.step = self.step;
        call.response = self.response;
        let place = self.parts.len();
        self.parts.push(call);
        let key = CallKey::new(start.given_id, start.sort);
        self.places.entry(key).or_default().push(place);
        self.touched.push(place);
        place
    }
}

impl CallKey {
    fn new(id: &str, sort: Sort) -> Self {
        Self {
            id: id.into(),
            sort,
        }
    }
}
