//! The client drops what is still streamed to a message or call that a snapshot has removed.

use std::borrow::Cow;

use super::chunks::{Fragment, Phase};
use crate::{
    finding::{Finding, Rule},
    protocol::translator::Translator,
    text::{Span, quote},
};

/// The ids that were removed, each with the place of its removal until that has been reported.
#[derive(Default)]
pub(super) struct TakenBack<'a>(foldhash::HashMap<Cow<'a, str>, Option<Span>>);

impl<'a> TakenBack<'a> {
    pub(super) fn add(&mut self, id: Cow<'a, str>, out: &Translator) {
        self.0.insert(id, Some(out.span()));
    }

    pub(super) fn contains(&self, id: &str) -> bool {
        self.0.contains_key(id)
    }

    /// Whether a fragment, whose id the client does not hold, goes on with something that was removed.
    pub(super) fn swallows(&mut self, fragment: &Fragment, out: &mut Translator) -> bool {
        let removal = match self.0.get_mut(&*fragment.id) {
            Some(removal) if fragment.phase != Phase::Start => removal,
            _ => return false,
        };
        if fragment.phase == Phase::Content
            && let Some(snapshot) = removal.take()
        {
            let message = format!(
                "{} is lost, because a snapshot has removed the {} {} while it was streaming",
                out.word(),
                fragment.stream.noun(),
                quote(&fragment.id)
            );
            let finding = Finding::warning(Rule::AguiSnapshotRenames, message)
                .at(out.span(), "never shown")
                .at(snapshot, "this does not list that id");
            out.report(finding);
        }
        fragment.emit_unshown(out);
        true
    }
}
