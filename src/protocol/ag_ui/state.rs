//! The shared state. It starts as the request has it, and a capture may lack the request.

use super::patched::{Miss, Patched, Patcher, operations_in};
use crate::{
    finding::{Finding, Rule},
    json::{Action, Operation, PatchError, RawJson, SharedJson},
    model::{Body, PatchPurpose},
    protocol::{shared_state, translator::Translator},
};

/// What the capture has shown of the state.
#[derive(Default)]
pub(super) struct SharedState {
    /// An event has given the projected state a value to patch.
    exists: bool,
    /// It is known in full, so a patch that misses is wrong.
    is_seen: bool,
    guess: Option<Guess>,
}

/// What patches make of a state that was never seen, if it was empty.
struct Guess {
    value: Patched,
    patcher: Patcher,
    /// The members that patches have written. These are known, whatever else there is.
    written: foldhash::HashSet<String>,
    /// A patch may have applied for the client but not here, so nothing is known any more.
    has_missed: bool,
}

impl SharedState {
    pub(super) fn set(&mut self, state: SharedJson, out: &mut Translator) {
        *self = Self {
            exists: true,
            is_seen: true,
            guess: None,
        };
        let add = shared_state::operation(Action::Add(state), &[], out.span());
        out.emit(Body::state_patch(vec![add], PatchPurpose::Sent));
    }

    /// The client starts each run from the state that it sends.
    pub(super) fn take_from_request(&mut self, request: &SharedJson, out: &mut Translator) {
        match request.get("state") {
            Some(state) if self.exists || !is_empty(&state) => self.set(state, out),
            _ => self.is_seen |= self.guess.is_none(),
        }
    }

    /// The `input` of `RUN_STARTED`. An empty state there does not undo what the stream has built.
    pub(super) fn take_from_echo(&mut self, input: &SharedJson, out: &mut Translator) {
        match input.get("state") {
            Some(state) if is_empty(&state) => self.is_seen |= self.guess.is_none(),
            Some(state) if state.json().is_object() || !self.exists => self.set(state, out),
            _ => {}
        }
    }

    /// A `STATE_DELTA`.
    pub(super) fn patch(&mut self, out: &mut Translator) {
        if !self.exists {
            self.exists = true;
            let add = shared_state::add_empty(RawJson::EMPTY_OBJECT, &[], out.span());
            out.emit(Body::state_patch(vec![add], PatchPurpose::Assumed));
        }
        let operations = operations_in(out.record(), "delta");
        if !self.is_seen {
            let guess = self.guess.get_or_insert_with(|| Guess::new(out));
            if !guess.can_judge(&operations, out) {
                out.emit(Body::Note);
                return;
            }
            self.is_seen = operations.iter().any(replaces_all);
        }
        let operations = operations.into_iter().map(shared_state::from_root);
        out.emit(Body::state_patch(operations.collect(), PatchPurpose::Sent));
    }
}

impl Guess {
    fn new(out: &Translator) -> Self {
        Self {
            value: Patched::new(SharedJson::standing_for(RawJson::EMPTY_OBJECT, out.span())),
            patcher: Patcher::default(),
            written: foldhash::HashSet::default(),
            has_missed: false,
        }
    }

    /// Whether the patch applies, or fails whatever the state was. If neither, it warns.
    fn can_judge(&mut self, operations: &[Operation], out: &mut Translator) -> bool {
        let Err(Miss { operation, error }) = self.patcher.apply(operations, &mut self.value) else {
            let paths = operations.iter().map(|operation| &operation.path);
            self.written
                .extend(paths.filter_map(|path| path.first().cloned()));
            return true;
        };
        let is_written =
            |path: &Vec<String>| path.first().is_some_and(|it| self.written.contains(it));
        let is_certain = !self.has_missed && operation.pointers().all(is_written);
        if is_certain || !matches!(error, PatchError::DoesNotApply(_)) {
            return true;
        }
        if !self.has_missed {
            let message = "`STATE_DELTA` patches state that this capture never showed, \
                and that may have come in the request";
            let finding = Finding::warning(Rule::AguiPatchOnUnseenState, message)
                .at(operation.span, "left out of the state")
                .note(format!("On an empty state it does not apply: {error}."));
            out.report(finding);
        }
        self.has_missed = true;
        false
    }
}

fn is_empty(state: &SharedJson) -> bool {
    state.json().is_object() && state.json().members().next().is_none()
}

fn replaces_all(operation: &Operation) -> bool {
    operation.path.is_empty() && matches!(operation.action, Action::Add(_) | Action::Replace(_))
}
