//! A call that gives its output without approval. The client shows it as any other success.

use crate::{
    finding::{Finding, Rule},
    protocol::translator::Translator,
    text::{Span, quote},
};

/// Why a call may not run.
#[derive(Clone, Copy)]
pub(super) enum MissingApproval {
    /// It was asked for here, and nobody has answered.
    Open(Span),
    /// It was refused here. Only a new request sets that aside.
    Refused(Span),
}

impl MissingApproval {
    /// The current chunk gives an output to the call with this id.
    pub(super) fn report(self, id: &str, out: &mut Translator) {
        let (why, span, label) = match self {
            Self::Open(span) => ("is still open", span, "never answered"),
            Self::Refused(span) => ("was refused", span, "refused here"),
        };
        let message = format!(
            "the call {} gives its output, but its approval {why}",
            quote(id)
        );
        let finding = Finding::error(Rule::ToolSucceededWithoutApproval, message)
            .at(out.span(), "the tool has run")
            .at(span, label);
        let help = "Run the tool only after the approval, and end a refused call with `tool-output-denied`.";
        out.report(finding.help(help.to_owned()));
    }
}
