//! The steps of a scenario: their values are checked here, and their order by the builder.

use serde_json::{Value, json};

use super::{Blocks, Compiler, ParsedFile};
use crate::{
    contract::{Keystroke, PageAction, Part},
    finding::{Finding, Rule},
    model::{Class, TextKind},
    protocol::script::Decision,
    spec::{
        ast::{Expr, Statement, Step, Str},
        plan::{Need, When},
        scenario::{Builder, StepResult},
        typecheck::Checker,
    },
    text::{Span, code_list, collapse_space, nearest, quote},
};

/// In bytes. A long text that a `let` names can stand in many steps.
const MAX_EVENTS_SIZE: usize = 64 << 20;

/// A step whose values have been checked.
enum CheckedStep<'s> {
    UserSays(String),
    AgentSays(TextKind, Vec<String>),
    AgentCalls(&'s str, Option<Value>),
    AgentAsks(&'s str, Option<Value>),
    Answer(Decision, Option<&'s str>),
    EndCall(&'s str, Result<Value, String>),
    AgentEnds,
    AgentFails(String),
    Event(Class, Value),
    Page(PageAction),
}

impl Compiler<'_> {
    pub(super) fn step(
        &mut self,
        step: &Step,
        statement: &Statement,
        file: &ParsedFile,
        blocks: &Blocks,
    ) {
        if self.events_size > MAX_EVENTS_SIZE {
            return;
        }
        let span = statement.span;
        let checked = self.check(file, blocks, |checker| check(step, checker));
        if let Some(CheckedStep::Page(_)) = checked {
            let (part, case) = (Part::Page, None);
            self.compiled.plan.needs.push(Need { part, case, span });
        }
        let open = self.scenario.as_mut().expect("a step stands in a scenario");
        let mut checks = self.compiled.plan.checks[open.checks_before_step..].iter();
        if open.is_after_a_repeat
            && let Some(check) = checks.find(|it| it.when.is_same_moment(&open.moment))
        {
            let message = "an assertion right after a repeated event would look at the state before the repeat";
            let help = "Make the repeat the last step, or assert after the next new event.";
            let finding =
                Finding::error(Rule::InvalidStep, message).at(check.span, "this assertion");
            self.compiled.findings.push(finding.help(help.to_owned()));
        }
        let builder = &mut open.builder;
        let id_before = builder.newest_id.clone();
        let events_before = builder.events.len();
        let written = file
            .source
            .range_of(span)
            .map_or("", |it| &file.source.text[it]);
        // After a step that has an error, the later ones would seem out of place.
        open.has_broken_step |= checked.is_none() || file.has_syntax_errors;
        if let Some(Err(finding)) = checked.map(|it| take(it, builder, written, span))
            && !std::mem::replace(&mut open.has_broken_step, true)
        {
            self.compiled.findings.push(finding.at(span, "this step"));
        }
        builder.finish_step(span);
        open.is_after_a_repeat =
            builder.events.len() > events_before && builder.newest_id == id_before;
        if let Some(id) = &builder.newest_id {
            open.moment = When::After(id.clone(), span);
        }
        open.checks_before_step = self.compiled.plan.checks.len();
        self.events_size += builder.events[events_before..]
            .iter()
            .map(|it| it.json.len())
            .sum::<usize>();
        if self.events_size > MAX_EVENTS_SIZE {
            let message = "the events of the scenarios add up to more than the limit of 64 MiB";
            self.error(Rule::SpecLimit, message, span, "here");
        }
    }
}

fn take(step: CheckedStep, builder: &mut Builder, written: &str, span: Span) -> StepResult {
    match step {
        CheckedStep::UserSays(text) => builder.user_says(&text),
        CheckedStep::AgentSays(kind, deltas) => builder.agent_says(kind, &deltas)?,
        CheckedStep::AgentCalls(name, input) => builder.agent_calls(name, input)?,
        CheckedStep::AgentAsks(name, input) => builder.agent_asks(name, input)?,
        CheckedStep::Answer(decision, name) => builder.answer(decision, name)?,
        CheckedStep::EndCall(name, outcome) => builder.end_call(name, outcome)?,
        CheckedStep::AgentEnds => builder.agent_ends()?,
        CheckedStep::AgentFails(reason) => builder.agent_fails(&reason)?,
        CheckedStep::Event(class, fields) => builder.event(&class, fields),
        CheckedStep::Page(action) => builder.on_the_page(action, &collapse_space(written), span)?,
    }
    Ok(())
}

/// `None` if the step has an error, which the checker has reported.
fn check<'s>(step: &'s Step, checker: &mut Checker) -> Option<CheckedStep<'s>> {
    let input = |checker: &mut Checker, input: &Option<Expr>| match input {
        Some(input) => checker.constant(input).map(Some),
        None => Some(None),
    };
    Some(match step {
        Step::UserSays(text) => CheckedStep::UserSays(checker.filled_text(text, "a prompt")?),
        Step::AgentSays(kind, texts) => {
            let deltas: Vec<_> = texts.iter().map(|it| checker.constant_text(it)).collect();
            CheckedStep::AgentSays(*kind, deltas.into_iter().collect::<Option<_>>()?)
        }
        Step::AgentCalls(name, value) => {
            CheckedStep::AgentCalls(checker.tool_name(name)?, input(checker, value)?)
        }
        Step::AgentAsks(name, value) => {
            CheckedStep::AgentAsks(checker.tool_name(name)?, input(checker, value)?)
        }
        Step::Answer(decision, name) => {
            CheckedStep::Answer(*decision, name.as_ref().map(|it| &*it.value))
        }
        Step::ToolReturns(name, output) => {
            CheckedStep::EndCall(&name.value, Ok(checker.constant(output)?))
        }
        Step::ToolFails(name, error) => {
            CheckedStep::EndCall(&name.value, Err(checker.constant_text(error)?))
        }
        Step::AgentEnds => CheckedStep::AgentEnds,
        Step::AgentFails(reason) => CheckedStep::AgentFails(checker.constant_text(reason)?),
        Step::Event(class, fields) => {
            let class = checker.event_class(class);
            let fields = match fields {
                Some(fields) => checker.event_fields(fields)?,
                None => json!({}),
            };
            CheckedStep::Event(class?, fields)
        }
        Step::Break(how) => CheckedStep::Page(PageAction::Break(*how)),
        Step::Stop => CheckedStep::Page(PageAction::Stop),
        Step::Retry => CheckedStep::Page(PageAction::Retry),
        Step::Edit { old, new } => CheckedStep::Page(PageAction::Edit {
            old: checker.constant_text(old)?,
            new: checker.filled_text(new, "a prompt")?,
        }),
        Step::NewChat => CheckedStep::Page(PageAction::NewChat),
        Step::Reload => CheckedStep::Page(PageAction::Reload),
        Step::Click(selector) => {
            checker.selector(selector)?;
            CheckedStep::Page(PageAction::Click(selector.value.clone()))
        }
        Step::Type(text) => CheckedStep::Page(PageAction::Type(checker.constant_text(text)?)),
        Step::Interject(text) => CheckedStep::Page(PageAction::Interject(
            checker.filled_text(text, "a prompt")?,
        )),
        Step::Compose(text) => CheckedStep::Page(PageAction::Compose(
            checker.filled_text(text, "a composition")?,
        )),
        Step::Attach(name) => CheckedStep::Page(PageAction::Attach(name.value.clone())),
        Step::ScrollUp => CheckedStep::Page(PageAction::ScrollUp),
        Step::Press(key) => CheckedStep::Page(PageAction::Press(keystroke(key, checker)?)),
    })
}

fn keystroke(written: &Str, checker: &mut Checker) -> Option<Keystroke> {
    let unknown = match Keystroke::parse(&written.value) {
        Ok(keystroke) => return Some(keystroke),
        Err(unknown) => unknown,
    };
    let meant = match unknown {
        "Ctrl" => Some("Control"),
        "Cmd" => Some("Meta"),
        "Esc" => Some("Escape"),
        "Return" => Some("Enter"),
        _ => nearest(unknown, Keystroke::names()),
    };
    let help = match meant {
        Some(meant) => format!("Did you mean `{meant}`?"),
        None => format!(
            "A key is one character, or {}. For a text, write `user types`.",
            code_list(Keystroke::names(), "or")
        ),
    };
    let finding = Finding::error(
        Rule::UnknownName,
        format!("there is no key {}", quote(unknown)),
    );
    checker.report(finding.at(written.span, "in this keystroke").help(help));
    None
}
