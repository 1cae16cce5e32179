//! Findings made fit to show: placed in their files, clipped, and with secrets masked.

mod cause;
mod excerpt;
mod manual;
mod mask;
mod printable;
mod selection;

use std::sync::Arc;

pub(crate) use cause::{Cause, CauseKind};
pub(crate) use excerpt::Excerpt;
pub(crate) use manual::Page;
pub(crate) use mask::{Mask, clip_masked};
pub(crate) use printable::{printable, without_commands};

use crate::{
    finding::{Category, Finding, Label, Rule, Severity},
    text::{Source, clip},
};

/// The one type that every renderer takes. All of its text is safe to print.
#[derive(Clone, Debug)]
pub(crate) struct Diagnostic {
    pub rule: Rule,
    pub severity: Severity,
    pub message: String,
    /// The id of the event to blame.
    pub event: Option<String>,
    /// The first is the diagnostic's place.
    pub excerpts: Vec<Excerpt>,
    pub notes: Vec<String>,
    /// What to try: the finding's own advice, or else the manual's.
    pub help: Option<String>,
    /// The text that should stand at the first excerpt. There is none if it would show a secret.
    pub fix: Option<String>,
    /// The value that a failed assertion expects, with the one found as its label. There is none if that is long or has a secret.
    pub accepted: Option<Box<Excerpt>>,
    /// The `case` that it belongs to.
    pub case: Option<String>,
    /// How many more of its rule were left out after it.
    pub omitted: usize,
    /// Who has to mend it. An error that keeps a check from running has no owner.
    pub owner: Option<&'static str>,
    /// Only a failure of a run has one.
    pub cause: Option<Cause>,
    /// A JPEG, in Base64. A picture cannot be masked, so a stream that has a secret has none.
    pub screenshot: Option<Arc<str>>,
}

impl Diagnostic {
    /// A label that points into none of the `sources` is left out.
    pub(crate) fn new(finding: &Finding, sources: &[Arc<Source>], mask: &Mask) -> Self {
        let labels = finding.labels.iter();
        let notes = finding.notes.iter();
        let accepted = finding.accepted.as_deref();
        Self {
            rule: finding.rule,
            severity: finding.severity,
            message: safe_line(&finding.message, mask),
            event: finding.event.as_ref().map(|id| safe_line(id, mask)),
            excerpts: labels
                .filter_map(|label| excerpt(label, sources, mask))
                .collect(),
            notes: notes.map(|note| safe_lines(note, mask)).collect(),
            help: match &finding.help {
                Some(help) => Some(safe_lines(help, mask)),
                None => Page::of(finding.rule.name()).and_then(|page| page.advice()),
            },
            fix: finding.fix.clone().filter(|fix| mask.apply(fix) == **fix),
            accepted: accepted
                .and_then(|label| excerpt(label, sources, mask).filter(|it| it.label == label.text))
                .map(Box::new),
            case: finding.case.as_ref().map(|case| safe_line(case, mask)),
            omitted: finding.omitted,
            owner: match finding.owner {
                Some(owner) => Some(owner.name()),
                None => finding.rule.category().map(Category::owner),
            },
            cause: None,
            screenshot: if mask.knows_secrets() {
                None
            } else {
                finding.screenshot.clone()
            },
        }
    }

    /// For a finding that points into no file.
    pub(crate) fn unplaced(finding: &Finding) -> Self {
        Self::new(finding, &[], &Mask::default())
    }

    /// At most twenty of a rule, and then a count.
    pub(crate) fn of_all(findings: &[Finding], sources: &[Arc<Source>], mask: &Mask) -> Vec<Self> {
        Self::of_many(findings, |finding| Self::new(finding, sources, mask))
    }

    /// As [`Self::of_all`], with the cause of each failure. `stream` names the conversation.
    pub(crate) fn of_run(
        findings: &[Finding],
        stream: &str,
        sources: &[Arc<Source>],
        mask: &Mask,
    ) -> Vec<Self> {
        Self::of_many(findings, |finding| Self {
            cause: Cause::of(finding, stream, mask),
            ..Self::new(finding, sources, mask)
        })
    }

    /// The findings that [`Self::of_all`] and [`Self::of_run`] give a diagnostic for, in the same order.
    pub(crate) fn shown_of(findings: &[Finding]) -> Vec<&Finding> {
        let kept = selection::of(findings).into_iter();
        kept.map(|it| it.finding).collect()
    }

    fn of_many(findings: &[Finding], make: impl Fn(&Finding) -> Self) -> Vec<Self> {
        let mut diagnostics = Vec::new();
        for selection::Kept { finding, omitted } in selection::of(findings) {
            let mut diagnostic = Self {
                omitted,
                ..make(finding)
            };
            if omitted > 0 {
                diagnostic.message += &format!(" (and {omitted} more of this rule)");
            }
            diagnostics.push(diagnostic);
        }
        diagnostics
    }

    /// What is wrong, if this was traced to its origin.
    pub(crate) fn cause_summary(&self) -> Option<&str> {
        self.cause.as_ref()?.summary.as_deref()
    }

    pub(crate) fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}

fn excerpt(label: &Label, sources: &[Arc<Source>], mask: &Mask) -> Option<Excerpt> {
    let find = |span| {
        let mut sources = sources.iter();
        sources.find_map(|source| Some((source, source.range_of(span)?)))
    };
    let (source, offsets) = find(label.span)?;
    let excerpt = Excerpt::new(source, offsets.clone(), safe_line(&label.text, mask), mask);
    if let Some((span, encoding)) = source.encoded_span(offsets)
        && let Some((file, offsets)) = find(span)
    {
        return Some(excerpt.decoded_from(file, offsets, encoding));
    }
    Some(excerpt)
}

/// More is masked than is shown, so that a secret at the cut is still known by its shape.
fn safe_line(text: &str, mask: &Mask) -> String {
    let masked = printable(&mask.apply(&clip(text, 2000)));
    clip(&masked, 700).into_owned()
}

fn safe_lines(text: &str, mask: &Mask) -> String {
    let clipped = clip(text, 6000);
    let lines: Vec<_> = mask.apply(&clipped).lines().map(printable).collect();
    lines.join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::secret::Secrets;

    #[test]
    fn a_fix_that_holds_a_secret_is_not_offered() {
        let mut secrets = Secrets::default();
        secrets.values.insert("walrus-4471".into());
        let fix_for = |word| {
            let finding = Finding::error(Rule::UnknownKey, "").suggest(Some(word));
            Diagnostic::new(&finding, &[], &Mask::new(&secrets)).fix
        };
        assert_eq!(fix_for("id-walrus-4471"), None);
        assert_eq!(fix_for("delta").unwrap(), "delta");
    }
}
