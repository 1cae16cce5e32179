//! What AG-UI and the AI SDK both let a server do to a call, although it misleads the user.

use foldhash::HashMap;
use serde_json::Value;

use super::translator::Translator;
use crate::{
    finding::{Finding, Rule},
    json::is_same_json,
    text::{Span, Text, is_blank, quote},
};

/// The calls that have their result, to be found by their tool and their arguments.
pub(super) struct FinishedCalls(HashMap<Invocation, Text>);

/// A tool with its arguments. Two calls that have the same are one call under two ids.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct Invocation {
    tool: Text,
    arguments: Value,
}

impl Invocation {
    pub(super) fn new(tool: &str, arguments: &str) -> Self {
        Self {
            tool: tool.into(),
            arguments: serde_json::from_str(arguments).unwrap_or_else(|_| arguments.into()),
        }
    }
}

impl FinishedCalls {
    /// Each call comes with its id.
    pub(super) fn new(calls: impl Iterator<Item = (Invocation, Text)>) -> Self {
        Self(calls.collect())
    }

    /// Why a call with no result will get none, if one of these is the same call.
    pub(super) fn explain(&self, open: &Invocation) -> Option<String> {
        let id = quote(self.0.get(open)?);
        Some(format!(
            "the same call comes as {id} too, and only that one gets a result"
        ))
    }
}

/// The current record ends a call that the record at `first` has ended in the same response.
pub(super) fn report_second_result(rule: Rule, id: &str, first: Span, out: &mut Translator) {
    let message = format!(
        "{} names the call {}, which has already ended",
        out.word(),
        quote(id)
    );
    let finding = Finding::warning(rule, message)
        .at(out.span(), "a second result")
        .at(first, "the first");
    out.report(finding.help("Give each call one result.".to_owned()));
}

/// `sign` says how the current record shows that the call had arguments.
pub(super) fn report_missing_arguments(id: &str, sign: &str, start: Span, out: &mut Translator) {
    let message = format!("the call {} streams no arguments, but {sign}", quote(id));
    let finding = Finding::warning(Rule::ArgumentsNeverSent, message)
        .at(out.span(), "here")
        .at(start, "the call starts here");
    out.report(finding);
}

/// Whether the arguments are blank or an empty object.
pub(super) fn has_no_arguments(arguments: &str) -> bool {
    is_blank(arguments) || is_same_json(arguments, "{}")
}
