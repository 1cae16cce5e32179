//! What each statement adds to the plan.

use std::sync::Arc;

use super::{Blocks, Compiled, Compiler, ParsedFile, page::DomTypo};
use crate::{
    contract::{Part, Surface},
    finding::{Code, Finding, Rule},
    spec::{
        ast::{Assertion, Fragment, Header, Statement, StatementKind, Str},
        names::Meaning,
        plan::{Check, Fixtures, Need, PACKAGE_PREFIX, Trigger, Waiver, When},
        typecheck::{Checker, unknown_name},
    },
    text::{Span, collapse_space},
};

impl Compiler<'_> {
    pub(super) fn statement(&mut self, statement: &Statement, file: &ParsedFile, blocks: &Blocks) {
        if blocks.is_broken && matches!(statement.kind, StatementKind::Step(_)) {
            return;
        }
        if let Some(place) = self.proper_place(&statement.kind, blocks) {
            let keyword = statement.keyword;
            let message = format!("`{}` can only stand {place}", keyword.text);
            let label = if blocks.is_top_level && self.scenario.is_none() {
                "outside any scenario"
            } else {
                "inside a block"
            };
            self.error(Rule::MisplacedStatement, &message, keyword.span, label);
            return;
        }
        match &statement.kind {
            StatementKind::Fixture(parts) => self.fixtures(self.named_by(parts), statement.span),
            StatementKind::FixtureEach(pattern) => {
                let each = Fixtures::Each(self.resolve(""), pattern.value.clone(), pattern.span);
                self.fixtures(each, statement.span);
            }
            StatementKind::Use(path) => self.include(path, blocks),
            StatementKind::Allow(code) => self.allow(*code),
            StatementKind::Reject { code, at } => self.reject(*code, at.as_ref()),
            StatementKind::Transport(names) => {
                for name in names {
                    self.surface(*name);
                }
            }
            StatementKind::Needs(names) => {
                for name in names {
                    self.need(*name, blocks);
                }
            }
            StatementKind::Play { play, event } => self.play(play, *event, statement.span),
            StatementKind::Assert {
                written,
                assertion,
                because,
            } => self.assertion(*written, assertion, because.as_ref(), file, blocks),
            StatementKind::Let { name, value } => {
                let (definition, names) = self.check(file, blocks, |checker| {
                    checker.definition(*name, value, statement.span)
                });
                self.compiled.plan.definitions.push(definition);
                self.names = names;
            }
            StatementKind::Step(step) => self.step(step, statement, file, blocks),
            StatementKind::Props(value) => self.props(value, file, blocks),
            StatementKind::Block(Header::Scenario(name), body) => {
                self.scenario(name, statement.span, body, file);
            }
            StatementKind::Block(header, body) => {
                let outer_names = self.names.clone();
                let inner = self.enter(statement, header, file, blocks);
                self.block(statement, body, file, &inner);
                self.names = outer_names;
            }
        }
    }

    /// Has the type checker look at one statement.
    pub(super) fn check<T>(
        &mut self,
        file: &ParsedFile,
        blocks: &Blocks,
        look: impl FnOnce(&mut Checker) -> T,
    ) -> T {
        let Compiled {
            findings, notes, ..
        } = &mut self.compiled;
        let mut checker = Checker::new(file.source, self.names.clone(), findings, notes);
        let checked = look(&mut checker);
        for warning in checker.dom_typos {
            let case = blocks.case.clone();
            self.dom_typos.push(DomTypo { warning, case });
        }
        checked
    }

    fn assertion(
        &mut self,
        written: Fragment,
        assertion: &Assertion,
        because: Option<&Str>,
        file: &ParsedFile,
        blocks: &Blocks,
    ) {
        self.assertions += 1;
        if let Some(assertion) = self.check(file, blocks, |checker| checker.assertion(assertion)) {
            let when = match (&blocks.when, &self.scenario) {
                (When::End, Some(scenario)) => scenario.moment.clone(),
                (when, _) => when.clone(),
            };
            self.compiled.plan.checks.push(Arc::new(Check {
                when,
                case: blocks.case.clone(),
                file_needs: Vec::new(),
                is_shared: false,
                reach: assertion.reach(),
                assertion,
                because: because.map(|because| because.value.clone()),
                text: collapse_space(written.text),
                span: written.span,
            }));
        }
    }

    fn enter(
        &mut self,
        block: &Statement,
        header: &Header,
        file: &ParsedFile,
        outer: &Blocks,
    ) -> Blocks {
        let mut inner = outer.clone();
        inner.is_top_level = false;
        inner.is_top_of_file = false;
        match header {
            Header::After(id) => inner.when = When::After(id.value.clone(), id.span),
            Header::AfterEach(condition) => {
                let (condition, names) = self.check(file, outer, |checker| {
                    checker.trigger(condition, block.keyword.span)
                });
                inner.when = When::AfterEach(Arc::new(Trigger::new(condition)));
                self.names = names;
            }
            Header::Always => inner.when = When::Always,
            Header::Eventually => inner.when = When::Eventually,
            Header::Case(name) => {
                self.compiled.plan.cases.insert(name.value.clone());
                self.compiled
                    .plan
                    .case_names
                    .push((name.value.clone(), name.span));
                inner.case = Some(name.value.clone());
            }
            Header::Scenario(_) => {}
            // It may have been an `after each`.
            Header::Broken => {
                inner.is_broken = true;
                self.names = self.names.with("event", block.keyword.span, Meaning::Event);
            }
        }
        inner
    }

    fn block(&mut self, block: &Statement, body: &[Statement], file: &ParsedFile, inner: &Blocks) {
        let assertions_before = self.assertions;
        let findings_before = self.compiled.findings.len();
        let checks_before = self.compiled.plan.checks.len();
        self.statements(body, file, inner);
        if let StatementKind::Block(Header::Eventually, _) = block.kind {
            let checks = &mut self.compiled.plan.checks;
            let members = checks
                .drain(checks_before..)
                .filter_map(Arc::into_inner)
                .collect();
            let together = Check::eventually(members, inner.case.clone(), block.keyword.span);
            checks.push(Arc::new(together));
        }
        // After an error, a block that seems empty may only have lost a broken statement.
        let new_findings = &self.compiled.findings[findings_before..];
        let may_have_lost_one =
            file.has_syntax_errors || new_findings.iter().any(Finding::is_error);
        if self.assertions == assertions_before && !may_have_lost_one {
            self.nothing_asserted(&format!("this `{}`", block.keyword.text), block.span);
        }
    }

    /// What the strings of a `fixture` statement stand for.
    fn named_by(&self, parts: &[Str]) -> Fixtures {
        if let [only] = parts
            && let Some(id) = only.value.strip_prefix(PACKAGE_PREFIX)
        {
            return Fixtures::Package {
                id: id.into(),
                file: self.resolve(&only.value),
                span: only.span,
            };
        }
        let parts = parts.iter().map(|it| (self.resolve(&it.value), it.span));
        Fixtures::Parts(parts.collect())
    }

    fn fixtures(&mut self, fixtures: Fixtures, span: Span) {
        if self.compiled.plan.fixtures.is_some() {
            let message = "a spec has one `fixture` statement";
            let help = "For parts of one conversation write `fixture \"a\", \"b\"`; for separate runs, `fixture each`.";
            let finding = Finding::error(Rule::MisplacedStatement, message);
            self.report(finding.at(span, "the second").help(help.to_owned()));
        }
        self.compiled.plan.fixtures = Some(fixtures);
        self.fixture_statement = Some(span);
    }

    fn allow(&mut self, name: Fragment) {
        if let Some(code) = self.waivable_code(name) {
            self.compiled.plan.waivers.push(Waiver {
                code,
                is_required: false,
                at: None,
                span: name.span,
            });
        }
    }

    fn reject(&mut self, name: Fragment, at: Option<&Str>) {
        self.assertions += 1;
        if let Some(code) = self.waivable_code(name) {
            self.compiled.plan.waivers.push(Waiver {
                code,
                is_required: true,
                at: at.map(|id| (id.value.clone(), id.span)),
                span: name.span,
            });
        }
    }

    /// The category or rule that an `allow` or `reject` names. Without one, it reports why.
    fn waivable_code(&mut self, name: Fragment) -> Option<Code> {
        let finding = match Code::named(name.text) {
            Some(code) if code.can_be_waived() => return Some(code),
            Some(_) => {
                let message = "`allow` and `reject` take only validation and transport findings";
                let help = "Assert the opposite, or keep a known failure in a baseline.";
                Finding::error(Rule::UnknownName, message)
                    .at(name.span, "this would switch off an assertion")
                    .help(help.to_owned())
            }
            None => unknown_name("category or rule", name, &waivable_names()),
        };
        self.report(finding);
        None
    }

    fn surface(&mut self, name: Fragment) {
        self.assertions += 1;
        let known = Surface::ALL.map(Surface::name);
        match Surface::ALL.into_iter().find(|it| it.name() == name.text) {
            Some(surface) => self.compiled.plan.surfaces.push((surface, name.span)),
            None => self.report(unknown_name("surface", name, &known)),
        }
    }

    fn need(&mut self, name: Fragment, blocks: &Blocks) {
        let Some(part) = enumset::EnumSet::<Part>::all()
            .iter()
            .find(|it| it.name() == name.text)
        else {
            self.report(unknown_name("part", name, &Part::names()));
            return;
        };
        let span = name.span;
        match self.file_needs.last_mut() {
            Some(of_file) if blocks.is_top_of_file => of_file.push(Need {
                part,
                case: None,
                span,
            }),
            _ => self.compiled.plan.needs.push(Need {
                part,
                case: blocks.case.clone(),
                span,
            }),
        }
    }

    /// Where a statement belongs, if it may not stand inside these blocks.
    fn proper_place(&self, statement: &StatementKind, blocks: &Blocks) -> Option<&'static str> {
        let is_in_scenario = self.scenario.is_some();
        match statement {
            StatementKind::Assert { .. }
            | StatementKind::Let { .. }
            | StatementKind::Use(_)
            | StatementKind::Block(Header::Broken, _) => None,
            StatementKind::Step(_) if is_in_scenario && blocks.is_top_level => None,
            StatementKind::Step(_) => Some("directly in a `scenario`"),
            StatementKind::Block(Header::Scenario(_), _) if is_in_scenario => {
                Some("at the top level")
            }
            StatementKind::Fixture(_) | StatementKind::FixtureEach(_) if is_in_scenario => {
                Some("in a spec that has no scenarios")
            }
            StatementKind::Needs(_)
            | StatementKind::Block(
                Header::After(_) | Header::AfterEach(_) | Header::Always | Header::Eventually,
                _,
            ) => match blocks.when {
                When::End => None,
                _ => Some("at the top level or in a `case`"),
            },
            _ if blocks.is_top_level || blocks.is_broken => None,
            _ => Some("at the top level"),
        }
    }
}

/// What may follow `allow` or `reject`. A category and a rule may share a name, which is here once.
pub(in crate::spec) fn waivable_names() -> Vec<&'static str> {
    let codes = Code::all().filter(|code| code.can_be_waived());
    let names: indexmap::IndexSet<_> = codes.map(Code::name).collect();
    names.into_iter().collect()
}
