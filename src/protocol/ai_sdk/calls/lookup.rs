//! How the client finds the call that a chunk names.

use super::{CallKey, CallParts, StartedInput, Unseen};
use crate::{
    finding::{Finding, Rule},
    json::{Members, Value},
    protocol::{
        ai_sdk::{
            call::{CallPart, CallStart, CallState, Sort},
            faults::Faults,
            major::{Major, Majors},
            readers::Refusal,
            wire::ChunkType,
        },
        translator::Translator,
    },
    text::quote,
};

impl CallParts {
    /// An input goes to the call of this step that has its id and its `dynamic`, or makes one.
    pub(super) fn find_for_input(
        &mut self,
        ty: ChunkType,
        id: &str,
        chunk: &Members,
        faults: &mut Faults,
        out: &mut Translator,
    ) -> usize {
        let name = chunk.string("toolName").unwrap_or_default();
        let mut sort = Sort::of(chunk);
        // Since 6, an error goes to the step's call of either sort.
        if ty == ChunkType::InputError
            && !faults.readers.is_only_five()
            && let Some(place) = self.first_in_step(id)
            && self.parts[place].sort != sort
        {
            self.only_in_five.insert(CallKey::new(id, sort));
            sort = sort.other();
        }
        if ty == ChunkType::InputStart {
            let name = name.as_ref().into();
            self.started.insert(id.into(), StartedInput { name, sort });
        }
        let Some(place) = self.in_step(id, sort) else {
            let start = CallStart {
                given_id: id,
                name: &name,
                sort,
                json: chunk.object(),
            };
            return self.begin(&start, faults, out);
        };
        let call = &mut self.parts[place];
        if is_another_call(ty, chunk, call) && !faults.has_any() {
            let message = format!(
                "{} uses the id {} again in one step, so it overwrites the earlier call",
                out.word(),
                quote(id)
            );
            out.report(Finding::warning(Rule::AisdkIdReused, message));
        }
        call.rename(&name, out);
        place
    }

    pub(super) fn find_for_delta(
        &mut self,
        id: &str,
        chunk: &Members,
        faults: &mut Faults,
        out: &mut Translator,
    ) -> Option<usize> {
        let Some(started) = self.started.get(id) else {
            // An input that an earlier response left streaming may go on.
            if let Some(place) = self.first_in_step(id)
                && self.parts[place].state == CallState::InputStreaming
            {
                return Some(place);
            }
            let message = format!(
                "{} names the call {}, which has had no `tool-input-start`",
                out.word(),
                quote(id)
            );
            faults.report(id, Finding::error(Rule::AisdkInputNotStarted, message), out);
            return None;
        };
        if let Some(place) = self.in_step(id, started.sort) {
            self.parts[place].rename(&started.name, out);
            return Some(place);
        }
        let started = started.clone();
        let start = CallStart {
            given_id: id,
            name: &started.name,
            sort: started.sort,
            json: chunk.object(),
        };
        Some(self.begin(&start, faults, out))
    }

    /// An output, a denial or a request goes to this step's call, or else to the newest.
    pub(super) fn find_for_result(
        &mut self,
        ty: ChunkType,
        id: &str,
        chunk: &Members,
        faults: &mut Faults,
        out: &mut Translator,
    ) -> Option<usize> {
        let newest = self
            .newest(id, Sort::Static)
            .max(self.newest(id, Sort::Dynamic));
        let Some(place) = self.first_in_step(id).or(newest) else {
            let message = format!(
                "{} names the call {}, which is not in the message",
                out.word(),
                quote(id)
            );
            self.report_missing(
                id,
                Finding::error(Rule::AisdkUnknownCall, message),
                chunk,
                faults,
                out,
            );
            return None;
        };
        if !matches!(ty, ChunkType::OutputAvailable | ChunkType::OutputError) {
            return Some(place);
        }
        // 5 looks only among the calls of the sort that the output says.
        let sort = Sort::of(chunk);
        match self.newest(id, sort) {
            Some(place) if faults.readers.is_only_five() => return Some(place),
            None if !self.only_in_five.contains(&CallKey::new(id, sort)) => {
                let refusal = Refusal {
                    by: Majors::only(Major::Five),
                    rule: Rule::AisdkUnknownCall,
                    message: format!(
                        "{} and the input of the call {} differ in `dynamic`",
                        out.word(),
                        quote(id)
                    ),
                    span: out.span(),
                };
                faults.refuse(id, refusal, out);
            }
            _ => {}
        }
        Some(place)
    }

    pub(super) fn find_by_approval(
        &mut self,
        chunk: &Members,
        faults: &mut Faults,
        out: &mut Translator,
    ) -> Option<usize> {
        let id = chunk.string("approvalId").unwrap_or_default();
        let place = self.with_approval(&id);
        if place.is_none() {
            let message = format!(
                "{} names the approval {}, which is not in the message",
                out.word(),
                quote(&id)
            );
            let finding = Finding::error(Rule::AisdkUnknownApproval, message);
            if !faults.has_any() {
                self.report_missing(&id, finding, chunk, faults, out);
            }
        }
        place
    }

    /// Results for an earlier response's calls come before all else, unless the provider defers them.
    fn report_missing(
        &self,
        id: &str,
        finding: Finding,
        chunk: &Members,
        faults: &mut Faults,
        out: &mut Translator,
    ) {
        let may_be_in_request = match self.unseen {
            Unseen::Nothing => false,
            Unseen::AnyCall => true,
            Unseen::ProvidersCalls => chunk.is_true("providerExecuted") || faults.is_in_doubt(id),
        };
        if may_be_in_request {
            faults.doubt(id, finding, out);
        } else {
            faults.report(id, finding, out);
        }
    }

    /// An answer goes to the first call that has the approval's id.
    pub(super) fn add_approval(
        &mut self,
        id: &str,
        place: usize,
        faults: &mut Faults,
        out: &mut Translator,
    ) {
        faults.introduce(id, out);
        let other = self.with_approval(id).filter(|&other| other != place);
        if let Some(other) = other.filter(|&other| !self.parts[other].state.has_ended()) {
            let message = format!(
                "the approval {} is already that of the call {}, so an answer cannot tell the two apart",
                quote(id),
                quote(&self.parts[other].given_id)
            );
            out.report(Finding::warning(Rule::AisdkIdReused, message));
        }
        self.by_approval
            .insert(id.into(), other.unwrap_or(place).min(place));
    }

    /// Makes a call, and warns if it leaves another with its id behind.
    fn begin(&mut self, start: &CallStart, faults: &mut Faults, out: &mut Translator) -> usize {
        let id = start.given_id;
        faults.introduce(id, out);
        self.begin_own_part();
        let twin = self.in_step(id, start.sort.other());
        // A call that is sent again before it has ended is still the one that was asked about.
        let missing_approval = twin
            .or(self.newest(id, start.sort))
            .map(|earlier| &self.parts[earlier])
            .filter(|earlier| !earlier.state.has_ended())
            .and_then(|earlier| earlier.missing_approval);
        if let Some(twin) = twin {
            self.parts[twin].is_excused = true;
            let message = format!(
                "{} and the earlier chunks of the call {} differ in `dynamic`, so the client makes two calls and one never ends",
                out.word(),
                quote(id)
            );
            let help = "Give every chunk of a call the same `dynamic`.".to_owned();
            out.report(Finding::warning(Rule::AisdkIdReused, message).help(help));
        } else if let Some(earlier) = self.newest(id, start.sort)
            && let earlier = &mut self.parts[earlier]
            && earlier.response != self.response
            && earlier.state != CallState::InputStreaming
            && !earlier.state.has_ended()
        {
            earlier.is_excused = true;
            let message = format!(
                "{} starts the call {} again, so the first never ends",
                out.word(),
                quote(id)
            );
            out.report(Finding::warning(Rule::AisdkCallRepeated, message));
        }
        let place = self.add(start, out);
        self.parts[place].is_excused = twin.is_some();
        self.parts[place].missing_approval = missing_approval;
        place
    }

    fn newest(&self, id: &str, sort: Sort) -> Option<usize> {
        self.places.get(&CallKey::new(id, sort))?.last().copied()
    }

    fn in_step(&self, id: &str, sort: Sort) -> Option<usize> {
        self.newest(id, sort)
            .filter(|&place| self.parts[place].step == self.step)
    }

    fn first_in_step(&self, id: &str) -> Option<usize> {
        let places = [
            self.in_step(id, Sort::Static),
            self.in_step(id, Sort::Dynamic),
        ];
        places.into_iter().flatten().min()
    }

    /// The call may since have been taken back, or been given another approval.
    fn with_approval(&self, id: &str) -> Option<usize> {
        let place = *self.by_approval.get(id)?;
        let approval = self.parts.get(place)?.approval.as_ref()?;
        (approval.id == id).then_some(place)
    }
}

/// Whether a chunk about the input of a known call can only be meant for a second call.
fn is_another_call(ty: ChunkType, chunk: &Members, call: &CallPart) -> bool {
    let is_same_input = || match (&call.input, chunk.get("input")) {
        (Some(known), Some(input)) => known.value().equals(&Value::from(input)),
        (known, input) => known.is_none() && input.is_none(),
    };
    match (call.state, ty) {
        (CallState::InputStreaming, _) | (_, ChunkType::InputError) => false,
        (state, ChunkType::InputAvailable) if !state.has_ended() => !is_same_input(),
        _ => true,
    }
}
