//! One check, written so that it stands without the rest of its spec.

use std::sync::Arc;

use indexmap::IndexSet;

use super::{
    literal,
    plan::{Check, When},
    term::{Term, TermKind},
};
use crate::text::{Source, Span};

impl Check {
    /// With each `let` that it needs, and in its block, unless that is an `after` of one event.
    pub(crate) fn restated(&self, sources: &[Arc<Source>]) -> String {
        // `Check::text` has lost the spacing within its strings.
        let written = |span: Span| {
            let mut sources = sources.iter();
            let text = sources.find_map(|source| Some(&source.text[source.range_of(span)?]));
            text.unwrap_or_default().to_owned()
        };
        let mut of_header = Vec::new();
        if let When::AfterEach(trigger) = &self.when {
            trigger.condition.gather(&mut of_header);
        }
        let outside = definitions_in(&of_header);
        let inside = definitions_in(&self.assertion.terms());

        let mut lines: Vec<_> = inside.difference(&outside).map(|it| written(*it)).collect();
        for member in self.members() {
            lines.push(match &member.because {
                Some(because) => format!("{} because {}", written(member.span), literal(because)),
                None => written(member.span),
            });
        }
        let body = lines.join("\n");
        let mut lines: Vec<_> = outside.into_iter().map(written).collect();
        lines.push(match &self.when {
            When::Start | When::End | When::After(..) => body,
            When::AfterEach(trigger) => {
                in_block(&format!("after each ({})", trigger.condition.text), &body)
            }
            When::Always => in_block("always", &body),
            When::Eventually => in_block("eventually", &body),
        });
        lines.join("\n")
    }
}

/// The statements, indented under the header.
pub(crate) fn in_block(header: &str, statements: &str) -> String {
    let indented = |line: &str| {
        if line.is_empty() {
            "\n".into()
        } else {
            format!("  {line}\n")
        }
    };
    format!(
        "{header} {{\n{}}}",
        statements.lines().map(indented).collect::<String>()
    )
}

/// The places of the `let` statements, each after those that it uses.
fn definitions_in(terms: &[&Term]) -> IndexSet<Span> {
    let mut spans = IndexSet::new();
    for term in terms {
        if let TermKind::Named(definition) = &term.kind {
            spans.insert(definition.span);
        }
    }
    spans
}
