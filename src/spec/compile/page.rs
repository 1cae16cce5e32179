//! `play`, and what follows from a spec's need of a page.

use super::Compiler;
use crate::{
    contract::{Part, Play},
    finding::{Finding, Rule},
    spec::plan::{Need, Plan},
    text::Span,
};

/// A warning of a near miss of the DOM contract's words.
pub(super) struct DomTypo {
    pub warning: Finding,
    pub case: Option<String>,
}

impl Compiler<'_> {
    /// `event` is where the statement names an event. To say the same twice is no mistake.
    pub(super) fn play(&mut self, play: &Play, event: Option<Span>, statement: Span) {
        let span = event.unwrap_or(statement);
        let plan = &mut self.compiled.plan;
        let rivals = self
            .plays_at
            .entry(play.event().map(String::from))
            .or_default();
        for &index in &*rivals {
            let (earlier, earlier_span) = &plan.plays[index];
            if earlier == play {
                return;
            }
            if earlier.contradicts(play) {
                self.compiled
                    .findings
                    .push(contradiction(span, *earlier_span));
                return;
            }
        }
        rivals.push(plan.plays.len());
        plan.plays.push((play.clone(), span));
        // No other target could play the stream that way.
        plan.needs.push(Need {
            part: Part::Page,
            case: None,
            span: statement,
        });
    }
}

/// A page has classes and attributes of its own, so what needs one is not held to the contract's.
pub(super) fn report_dom_typos(typos: Vec<DomTypo>, plan: &Plan, findings: &mut Vec<Finding>) {
    let on_a_page = plan.on_a_page();
    for typo in typos {
        if !on_a_page(typo.case.as_deref()) {
            findings.push(typo.warning);
        }
    }
}

/// For each `play` of a scenario that contradicts one at the top level.
pub(super) fn contradictions<'p>(
    top: &'p Plan,
    scenario: &'p Plan,
) -> impl Iterator<Item = Finding> + 'p {
    top.plays
        .iter()
        .filter(|it| it.0.sets_chunk_size())
        .filter_map(|(outer, earlier)| {
            let (_, span) = scenario.plays.iter().find(|it| outer.contradicts(&it.0))?;
            Some(contradiction(*span, *earlier))
        })
}

fn contradiction(span: Span, earlier: Span) -> Finding {
    Finding::error(
        Rule::MisplacedStatement,
        "this `play` contradicts an earlier one",
    )
    .at(span, "a response can be played in only one way")
    .at(earlier, "the earlier one")
    .help("Give each its own spec.".to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::spec::compile::compile_snippet;

    fn rules_broken_by(spec: &str) -> Vec<Rule> {
        let findings = compile_snippet(spec.into()).findings;
        findings.iter().map(|finding| finding.rule).collect()
    }

    #[test]
    fn each_play_is_in_the_plan_once_and_needs_a_page() {
        let spec = "play cut after 'a'\nplay close after 'b'\nplay status 400\n\
                    play status 599 at 'c'\nplay bytes\nplay bytes\nexpect true";
        let compiled = compile_snippet(spec.into());
        assert!(compiled.findings.is_empty());
        let written = |span| &spec[compiled.sources[0].range_of(span).unwrap()];
        let plays = compiled.plan.plays.iter();
        let plays: Vec<_> = plays
            .map(|(play, span)| (play.clone(), written(*span)))
            .collect();
        let status = |code, at: Option<&str>| Play::Status {
            code,
            at: at.map(String::from),
        };
        assert_eq!(
            plays,
            [
                (Play::Cut("a".into()), "'a'"),
                (Play::Close("b".into()), "'b'"),
                (status(400, None), "play status 400"),
                (status(599, Some("c")), "'c'"),
                (Play::Bytes, "play bytes"),
            ]
        );
        let need = &compiled.plan.needs[0];
        assert_eq!((need.part, &need.case), (Part::Page, &None));
    }

    #[test]
    fn a_response_fails_in_one_way() {
        for plays in [
            "play cut after 'a'\nplay close after 'a'",
            "play status 500 at 'a'\nplay cut after 'a'",
            "play bytes\nplay batched",
            "play status 500\nplay bytes\nplay status 429",
        ] {
            let broken = rules_broken_by(&format!("{plays}\nexpect true"));
            assert_eq!(broken, [Rule::MisplacedStatement], "{plays}");
        }
    }

    #[test]
    fn what_needs_a_page_is_not_held_to_the_words_of_the_contract() {
        let slips = "dom '.agent-tool-cal' attr 'data-tool-status' == 'faild'";
        for (spec, warnings) in [
            (slips.to_owned(), 2),
            (format!("{slips}\nneeds page"), 0),
            (format!("play bytes\ncase 'a' {{ {slips} }}"), 0),
            (format!("case 'a' {{ needs pageTools\n{slips} }}"), 0),
            (
                format!("case 'a' {{ needs page\nexpect true }}\n{slips}"),
                2,
            ),
            (
                "needs page\nexpect requests[0].decision == 'rejet'".into(),
                1,
            ),
        ] {
            assert_eq!(
                rules_broken_by(&spec),
                vec![Rule::ProbableTypo; warnings],
                "{spec}"
            );
        }
    }
}
