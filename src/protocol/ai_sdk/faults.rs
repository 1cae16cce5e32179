use crate::{finding::Finding, protocol::translator::Translator, text::Text};

/// Keeps one fault in a response from giving a finding for each chunk that follows from it.
#[derive(Default)]
pub(crate) struct Faults {
    /// A chunk could not be read, so anything may have been opened.
    pub is_lost: bool,
    /// The ids that a finding has been made about.
    excused: foldhash::HashSet<Text>,
}

impl Faults {
    /// Reports a chunk that names a part which the client does not have.
    pub(crate) fn report(&mut self, id: &str, finding: Finding, out: &mut Translator) {
        if self.excused.insert(id.into()) && !self.is_lost {
            out.report(finding);
        }
    }
}
