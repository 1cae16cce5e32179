//! `scenario` and `props`: each scenario gets a plan of its own, which also holds the spec's top level.

use std::sync::Arc;

use super::{Blocks, Compiler, ParsedFile};
use crate::{
    contract::{Callback, Play},
    finding::{Finding, Rule},
    spec::{
        ast::{Expr, Statement, StatementKind, Step, Str},
        plan::{Plan, Scenario, When},
        scenario::Builder,
    },
    text::{Span, is_blank, quote},
};

/// The scenario whose statements are being compiled.
pub(super) struct OpenScenario {
    pub builder: Builder,
    /// Where an assertion looks if it stands here.
    pub moment: When,
    /// How many checks there were at the newest step.
    pub checks_before_step: usize,
    pub has_broken_step: bool,
    /// The newest step only delivers an event again, so no point of the stream follows it but the end.
    pub is_after_a_repeat: bool,
}

impl Compiler<'_> {
    pub(super) fn scenario(
        &mut self,
        name: &Str,
        header: Span,
        body: &[Statement],
        file: &ParsedFile,
    ) {
        self.check_scenario_name(name);
        let outer_plan = std::mem::take(&mut self.compiled.plan);
        let outer_typos = std::mem::take(&mut self.dom_typos);
        let outer_needs = std::mem::take(&mut self.file_needs);
        let outer_plays = std::mem::take(&mut self.plays_at);
        let outer_names = self.names.clone();
        let outer_assertions = std::mem::take(&mut self.assertions);
        let findings_before = self.compiled.findings.len();
        self.scenario = Some(OpenScenario {
            builder: Builder::default(),
            moment: When::Start,
            checks_before_step: 0,
            has_broken_step: false,
            is_after_a_repeat: false,
        });
        self.statements(body, file, &Blocks::TOP_LEVEL);

        let open = self.scenario.take().expect("scenarios do not nest");
        let mut plan = std::mem::replace(&mut self.compiled.plan, outer_plan);
        // What follows the last step looks at the end.
        for check in &mut plan.checks[open.checks_before_step..] {
            if let Some(check) = Arc::get_mut(check)
                && check.when.is_same_moment(&open.moment)
            {
                check.when = When::End;
            }
        }
        let has_errors = self.compiled.findings[findings_before..]
            .iter()
            .any(Finding::is_error);
        let findings = &mut self.compiled.findings;
        let impossible_values = findings
            .extract_if(findings_before.., |it| it.rule == Rule::ImpossibleValue)
            .collect();
        plan.plays.extend(open.builder.plays);
        self.scenarios.push(CompiledScenario {
            scenario: Scenario {
                name: name.value.clone(),
                number: self.scenarios.len() + 1,
                span: header,
                events: open.builder.events,
                plan,
            },
            dom_typos: std::mem::replace(&mut self.dom_typos, outer_typos),
            impossible_values,
            may_have_lost_a_statement: has_errors || file.has_syntax_errors,
        });
        self.file_needs = outer_needs;
        self.plays_at = outer_plays;
        self.names = outer_names;
        self.assertions = outer_assertions;
    }

    /// Tells the scenario, before each answer to an approval, which calls the next steps end.
    pub(super) fn look_ahead(&mut self, statement: &Statement, later: &[Statement]) {
        let (Some(open), StatementKind::Step(step)) = (&mut self.scenario, &statement.kind) else {
            return;
        };
        if !matches!(**step, Step::Answer(..)) {
            return;
        }
        let steps = later.iter().filter_map(|statement| match &statement.kind {
            StatementKind::Step(step) => Some(&**step),
            _ => None,
        });
        let names = steps.map_while(|step| match step {
            Step::ToolReturns(name, _) | Step::ToolFails(name, _) => Some(name.value.clone()),
            _ => None,
        });
        open.builder.ended_next = names.collect();
    }

    pub(super) fn props(&mut self, value: &Expr, file: &ParsedFile, blocks: &Blocks) {
        let Some(props) = self.check(file, blocks, |checker| checker.constant_object(value)) else {
            return;
        };
        for key in props.keys() {
            if key == "state" || Callback::ALL.iter().any(|it| it.name() == key) {
                let message = format!("`props` cannot give `{key}`, which auic gives the view");
                self.error(Rule::NameTaken, &message, value.span, "in this object");
            }
        }
        self.compiled.plan.props.extend(props);
    }

    /// Adds the top level's statements to each scenario, now that they are all known. Gives the warnings
    /// that were held back until then, and still apply.
    pub(super) fn finish_scenarios(&mut self) -> Vec<Finding> {
        self.refuse_other_input();
        let mut held_back = Vec::new();
        for compiled in std::mem::take(&mut self.scenarios) {
            let CompiledScenario {
                mut scenario,
                dom_typos,
                impossible_values: mut warnings,
                ..
            } = compiled;
            let findings = &mut self.compiled.findings;
            findings.extend(super::page::contradictions(
                &self.compiled.plan,
                &scenario.plan,
            ));
            scenario.plan.prepend_top_level(&self.compiled.plan);
            super::page::report_dom_typos(dom_typos, &scenario.plan, &mut warnings);
            if super::foresees_unknown_status(&scenario.plan) {
                warnings.retain(|it| it.rule != Rule::ImpossibleValue);
            }
            held_back.append(&mut warnings);
            if !compiled.may_have_lost_a_statement && !can_fail(&scenario) {
                self.nothing_asserted("this scenario", scenario.span);
            }
            self.compiled.plan.scenarios.push(Arc::new(scenario));
        }
        held_back
    }

    fn check_scenario_name(&mut self, name: &Str) {
        if is_blank(&name.value) {
            let message = "a scenario needs a name, which reports know it by";
            self.error(Rule::InvalidStep, message, name.span, "this is empty");
        } else if let Some(earlier) = self.scenario_names.insert(name.value.clone(), name.span) {
            let message = format!("two scenarios are named {}", quote(&name.value));
            let finding = Finding::error(Rule::NameTaken, message)
                .at(name.span, "the second")
                .at(earlier, "the first");
            self.report(
                finding.help(
                    "Reports and baselines know a scenario by its name. Rename one.".to_owned(),
                ),
            );
        }
    }

    /// A spec has scenarios or a fixture, and only a fixture's responses are broken by `play`.
    fn refuse_other_input(&mut self) {
        let Some(first) = self.scenarios.first() else {
            return;
        };
        let findings = &mut self.compiled.findings;
        if let Some(span) = self.fixture_statement {
            let finding = Finding::error(
                Rule::MisplacedStatement,
                "a spec has scenarios or a `fixture`, not both",
            )
            .at(span, "the fixture")
            .at(first.scenario.span, "a scenario");
            findings.push(finding.help("Move the scenarios to a spec of their own.".to_owned()));
        }
        let plans = self.scenarios.iter().map(|it| &it.scenario.plan);
        for (play, span) in plans.chain([&self.compiled.plan]).flat_map(|it| &it.plays) {
            if !matches!(play, Play::Bytes | Play::Batched | Play::Step(_)) {
                let help = "Write the step `connection breaks`, `connection closes` or `server answers 500`.";
                let finding =
                    Finding::error(Rule::MisplacedStatement, "this `play` is for a fixture");
                findings.push(
                    finding
                        .at(*span, "in a spec with scenarios")
                        .help(help.to_owned()),
                );
            }
        }
    }
}

/// A scenario that waits for the end of the spec.
pub(super) struct CompiledScenario {
    pub scenario: Scenario,
    dom_typos: Vec<super::page::DomTypo>,
    /// Held back until it is known whether `allow unknown_status` holds for it.
    impossible_values: Vec<Finding>,
    may_have_lost_a_statement: bool,
}

/// On a page the rules assert. With no step, there is no event for `always` to look after.
fn can_fail(scenario: &Scenario) -> bool {
    let has_steps = !scenario.events.is_empty();
    let Plan {
        checks,
        waivers,
        surfaces,
        ..
    } = &scenario.plan;
    let is_on_a_page = scenario.plan.on_a_page()(None);
    (has_steps && is_on_a_page)
        || checks
            .iter()
            .any(|check| has_steps || !matches!(check.when, When::Always))
        || waivers.iter().any(|waiver| waiver.is_required)
        || !surfaces.is_empty()
}
