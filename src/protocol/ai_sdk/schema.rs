//! Holds each chunk to the schemas of the majors.

use super::{
    fields,
    major::{Major, Majors},
    message::is_interrupted,
    readers::{Readers, Refusal},
    wire::ChunkType,
};
use crate::{
    finding::Rule,
    json::Members,
    protocol::{
        shape::{Holder, ShapeChecker, Strictness},
        translator::Translator,
    },
    text::{nearest, quote},
};

/// Reports each sort of slip once.
pub(super) struct ChunkChecker {
    checker: ShapeChecker,
}

impl ChunkChecker {
    pub(super) fn new() -> Self {
        Self {
            checker: ShapeChecker::new(Rule::AisdkInvalidChunk, Strictness::Lenient),
        }
    }

    /// Whether some major that is allowed accepts the chunk.
    pub(super) fn check(
        &mut self,
        ty: Option<ChunkType>,
        chunk: &Members,
        readers: &mut Readers,
        out: &mut Translator,
    ) -> bool {
        let Some(ty) = ty else {
            self.refuse_type(chunk, out);
            return false;
        };
        if ty.since() != Major::Five && !self.check_age(ty, chunk, readers, out) {
            return false;
        }
        let mut fits = self.checker.check(chunk, ty.shape(), Holder::Record, out);
        if fits && is_plain_delta(ty, chunk) {
            return true;
        }
        if ty == ChunkType::Finish && is_interrupted(chunk) {
            readers.needs(Major::Seven);
        }
        for refusal in fields::refusals(ty, chunk, out) {
            fits &= self.survives(refusal, readers, out);
        }
        fits
    }

    /// Whether some major that is allowed has this type of chunk.
    fn check_age(
        &mut self,
        ty: ChunkType,
        chunk: &Members,
        readers: &mut Readers,
        out: &mut Translator,
    ) -> bool {
        readers.needs(ty.since());
        let refusal = Refusal {
            by: Majors::before(ty.since()),
            rule: Rule::AisdkInvalidChunk,
            message: format!(
                "the chunk {} came with {}",
                out.word(),
                Majors::only(ty.since())
            ),
            span: out
                .record()
                .span_of(chunk.get("type").unwrap_or(chunk.object())),
        };
        self.survives(refusal, readers, out)
    }

    fn survives(&mut self, refusal: Refusal, readers: &mut Readers, out: &mut Translator) -> bool {
        let Some(finding) = readers.refuse(refusal, out) else {
            return true;
        };
        self.checker.once(finding, out);
        out.fixture.is_broken = true;
        false
    }

    fn refuse_type(&mut self, chunk: &Members, out: &mut Translator) {
        let message = match chunk.string("type") {
            Some(name) => match nearest(&name, ChunkType::NAMES.iter().copied()) {
                Some(meant) => format!(
                    "the AI SDK has no chunk {}; the nearest is `{meant}`",
                    quote(&name)
                ),
                None => format!("the AI SDK has no chunk {}", quote(&name)),
            },
            None => "a chunk must be an object with a string `type`".into(),
        };
        self.checker
            .refuse(message, chunk.get("type").unwrap_or(chunk.object()), out);
    }
}

/// A delta that fits and has three members has only its type, its id and its text.
fn is_plain_delta(ty: ChunkType, chunk: &Members) -> bool {
    matches!(
        ty,
        ChunkType::TextDelta | ChunkType::ReasoningDelta | ChunkType::InputDelta
    ) && chunk.iter().count() == 3
}
