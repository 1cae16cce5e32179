//! The AI SDK's ids count only within a step, and servers use the same ones again and again.

use crate::text::{Text, is_blank};

/// Gives each use of an id one of its own: the id itself the first time, then `ID#2` and so on.
#[derive(Default)]
pub(crate) struct FreshIds {
    uses: foldhash::HashMap<Text, usize>,
}

impl FreshIds {
    pub(crate) fn next(&mut self, id: &str) -> Text {
        let uses = self.uses.entry(id.into()).or_default();
        *uses += 1;
        if *uses == 1 && !is_blank(id) {
            id.into()
        } else {
            format!("{id}#{uses}").into()
        }
    }
}
