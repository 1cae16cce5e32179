//! Ids that stay apart. Servers use the same ones again and again, as the AI SDK lets them.

use crate::text::{Text, is_blank};

/// Gives out ids that differ from all before and are not blank. A repeated `a` becomes `a#2`.
#[derive(Default)]
pub(crate) struct UniqueIds {
    uses: foldhash::HashMap<Text, usize>,
}

impl UniqueIds {
    pub(crate) fn next(&mut self, wanted: &str) -> Text {
        let mut id = Text::from(wanted);
        loop {
            let uses = self.uses.entry(id.clone()).or_default();
            *uses += 1;
            if *uses == 1 && !is_blank(&id) {
                return id;
            }
            id = format!("{id}#{uses}").into();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_id_is_given_twice() {
        let mut ids = UniqueIds::default();
        let given = ["a", "a#2", "a", "a", "a#3", ""].map(|id| ids.next(id));
        assert_eq!(given, ["a", "a#2", "a#2#2", "a#3", "a#3#2", "#1"]);
    }
}
