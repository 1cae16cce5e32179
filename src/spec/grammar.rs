//! The parser that pest makes of `grammar/aui.pest`.

#[derive(pest_derive::Parser)]
#[grammar = "../grammar/aui.pest"]
pub(super) struct Grammar;

/// A rule of the grammar. Elsewhere in the crate, a rule is what a finding is found under.
pub(super) type Production = Rule;
