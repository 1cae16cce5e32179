//! The text and reasoning parts of the assistant's message.

use std::sync::Arc;

use foldhash::HashMap;

use super::{
    faults::Faults,
    major::{Major, Majors},
    readers::Refusal,
};
use crate::{
    finding::{Finding, Rule},
    json::Members,
    model::{Body, Piece, Role, Scope, TextKind},
    protocol::{ids::UniqueIds, translator::Translator},
    text::{Text, quote},
};

/// The text parts, or the reasoning parts. Each sort has its own ids.
pub(super) struct TextParts {
    kind: TextKind,
    open: HashMap<Text, Arc<Scope>>,
    /// The parts that were open at a `finish-step`, and have had no chunk since. Only 7 still has them.
    left_open: HashMap<Text, Arc<Scope>>,
    /// What a `reset-step` would take back.
    of_step: Vec<Arc<Scope>>,
    ids: UniqueIds,
}

impl TextParts {
    pub(super) fn new(kind: TextKind) -> Self {
        Self {
            kind,
            open: HashMap::default(),
            left_open: HashMap::default(),
            of_step: Vec::new(),
            ids: UniqueIds::default(),
        }
    }

    pub(super) fn start(&mut self, chunk: &Members, faults: &Faults, out: &mut Translator) {
        let id = chunk.string("id").unwrap_or_default();
        let scope = out.scope_with(|scope| scope.message = Some(self.ids.next(&id)));
        self.left_open.remove(&*id);
        if self
            .open
            .insert(id.as_ref().into(), scope.clone())
            .is_some()
            && !faults.has_any()
        {
            let message = format!(
                "{} uses the id {} of a part that is open, so that part never ends",
                out.word(),
                quote(&id)
            );
            out.report(Finding::warning(Rule::AisdkIdReused, message));
        }
        self.of_step.push(scope.clone());
        out.emit_in(scope, Body::text_delta(self.kind, "".into()));
    }

    pub(super) fn delta(&mut self, chunk: &Members, faults: &mut Faults, out: &mut Translator) {
        let id = chunk.string("id").unwrap_or_default();
        if let Some(scope) = self.find(&id, faults, out) {
            let delta = chunk
                .get("delta")
                .and_then(|delta| Piece::read(out.record(), delta));
            let delta = delta.unwrap_or_else(|| "".into());
            out.emit_in(scope, Body::text_delta(self.kind, delta));
        }
    }

    pub(super) fn end(&mut self, chunk: &Members, faults: &mut Faults, out: &mut Translator) {
        let id = chunk.string("id").unwrap_or_default();
        if let Some(scope) = self.find(&id, faults, out) {
            self.open.remove(&*id);
            out.emit_in(scope, Body::text_end(self.kind, None));
        }
    }

    /// A `steering-message`: what the user said while the assistant was at work.
    pub(super) fn steer(&mut self, chunk: &Members, out: &mut Translator) {
        let parts = chunk.object().list("parts");
        let text: String = parts
            .filter(|part| part.string("type").as_deref() == Some("text"))
            .filter_map(|part| part.string("text"))
            .collect();
        let scope = out.scope_with(|scope| {
            scope.message = Some(self.ids.next(&chunk.string("id").unwrap_or_default()));
            scope.role = Some(Role::User);
        });
        self.of_step.push(scope.clone());
        out.emit_in(scope, Body::text_end(self.kind, Some(text.as_str().into())));
    }

    pub(super) fn begin_step(&mut self) {
        self.of_step.clear();
    }

    pub(super) fn finish_step(&mut self) {
        self.left_open.extend(std::mem::take(&mut self.open));
    }

    pub(super) fn has_open(&self) -> bool {
        !self.open.is_empty()
    }

    pub(super) fn reset_step(&mut self, out: &mut Translator) {
        self.close();
        for scope in self.of_step.drain(..) {
            out.emit_in(scope, Body::TextTakenBack(self.kind));
        }
    }

    pub(super) fn close(&mut self) {
        self.open.clear();
        self.left_open.clear();
    }

    #[inline]
    fn find(&mut self, id: &str, faults: &mut Faults, out: &mut Translator) -> Option<Arc<Scope>> {
        match self.open.get(id) {
            Some(scope) => Some(scope.clone()),
            None => self.reopen(id, faults, out),
        }
    }

    fn reopen(
        &mut self,
        id: &str,
        faults: &mut Faults,
        out: &mut Translator,
    ) -> Option<Arc<Scope>> {
        let naming = format!("{} names the part {}", out.word(), quote(id));
        let Some(scope) = self.left_open.remove(id) else {
            let message = format!("{naming}, which is not open");
            faults.report(id, Finding::error(Rule::AisdkPartNotOpen, message), out);
            return None;
        };
        let refusal = Refusal {
            by: Majors::before(Major::Seven),
            rule: Rule::AisdkPartNotOpen,
            message: format!("{naming} after `finish-step`"),
            span: out.span(),
        };
        faults.refuse(id, refusal, out);
        self.open.insert(id.into(), scope.clone());
        Some(scope)
    }
}
