//! The steps that have been drawn, and the spec that they make.

use std::{path::Path, sync::Arc};

use indexmap::IndexSet;

use super::moves::{Move, State};
use crate::{
    finding::{Finding, Rule, Severity},
    runner::{
        check::stream::Loaded,
        work::{
            files::{self, name_of},
            job::{Job, Spec},
        },
    },
    secret::Harmless,
    spec::{self, in_block, literal},
    text::Source,
};

/// The class of the last event that a step with this start gives.
const LAST_CLASSES: [(&str, &str); 9] = [
    ("user says", "turn.started"),
    ("agent says", "model.delta"),
    ("agent thinks", "reasoning.delta"),
    ("agent calls", "tool.started"),
    ("agent asks", "action.required"),
    (r#"tool "$name" returns"#, "tool.result"),
    (r#"tool "$name" fails"#, "tool.failed"),
    ("agent ends", "turn.completed"),
    ("agent fails", "turn.failed"),
];

/// How many steps a scenario's name lists.
const MAX_NAMED_STEPS: usize = 5;

/// One line of a scenario.
#[derive(Clone)]
pub(super) struct Step {
    pub kind: &'static Move,
    pub line: String,
    /// Its place in the scenario as that was drawn.
    pub number: usize,
    pub turn: usize,
    pub task: usize,
    /// The number of the step whose last event it delivers again.
    pub repeats: Option<usize>,
}

/// A spec with one scenario.
pub(super) struct Draft<'d> {
    pub path: &'d Path,
    /// Its lines, without `#`.
    pub comment: &'d str,
    pub steps: &'d [Step],
    /// What follows the last step. With none, it is a scenario for a page.
    pub assertions: &'d str,
}

impl Step {
    pub(super) fn last_class(&self) -> Option<&'static str> {
        let step = self.kind.step;
        if let Some(rest) = step.strip_prefix("event ") {
            return rest.split(' ').next().filter(|it| *it != "$earlier");
        }
        let mut classes = LAST_CLASSES.iter();
        classes.find_map(|(start, class)| step.starts_with(start).then_some(*class))
    }

    /// "tool fails", "tool.progress".
    fn summary(&self) -> String {
        if self.repeats.is_some() {
            return "a repeat".into();
        }
        let step = self.kind.step.trim_start_matches("event ");
        let words = step
            .split(' ')
            .take_while(|it| !it.starts_with('{') && *it != "to");
        let words: Vec<_> = words.filter(|it| !it.contains(['"', '$'])).collect();
        words.join(" ")
    }
}

/// Whether the generator could have drawn these steps.
pub(super) fn are_legal(steps: &[Step]) -> bool {
    let mut state = State::default();
    let is_there = |number| steps.iter().any(|it| it.number == number);
    steps
        .iter()
        .all(|step| step.repeats.is_none_or(is_there) && state.take(step.kind, step.task))
        && state.turns > 0
}

/// The place of the step that a finding points at. An event's id has the number of its step.
pub(super) fn blamed_step(finding: &Finding, steps: &[Step]) -> Option<usize> {
    let id = finding.event.as_deref().or(finding.after.as_deref())?;
    let number: usize = id.split(['-', '.']).nth(1)?.parse().ok()?;
    // `play` stands among the steps, and is not counted as one.
    let mut places = (0..steps.len()).filter(|it| !steps[*it].line.starts_with("play "));
    places.nth(number.checked_sub(1)?)
}

/// The steps as a scenario has them, with an empty line between two turns.
pub(super) fn lines_of(steps: &[Step]) -> Vec<String> {
    let mut lines = Vec::new();
    let mut state = State::default();
    for step in steps {
        let turns = state.turns;
        state.take(step.kind, step.task);
        if turns > 0 && state.turns > turns {
            lines.push(String::new());
        }
        let repeated = steps.iter().position(|it| Some(it.number) == step.repeats);
        lines.push(match repeated {
            Some(place) => {
                let class = steps[place].last_class().unwrap_or_default();
                format!("event {class} {{id: \"step-{}\"}}", place + 1)
            }
            None => step.line.clone(),
        });
    }
    lines
}

impl Draft<'_> {
    /// `None` if it does not compile.
    pub(super) fn compile(&self) -> Option<(Job, Loaded)> {
        let (job, loaded) = self.compile_allowing(&IndexSet::new())?;
        // A gap and a turn that breaks off with work open are drawn on purpose.
        let (_, findings) = loaded.validate(&Harmless::default());
        let foreseen = findings
            .iter()
            .filter(|it| it.severity == Severity::Warning || it.rule == Rule::SequenceGap);
        let foreseen: IndexSet<_> = foreseen.map(|it| it.rule).collect();
        if foreseen.is_empty() {
            Some((job, loaded))
        } else {
            self.compile_allowing(&foreseen)
        }
    }

    fn compile_allowing(&self, foreseen: &IndexSet<Rule>) -> Option<(Job, Loaded)> {
        let source = Source::new(name_of(self.path), self.text(foreseen));
        let compiled = spec::compile(self.path, source, &files::read_text, Path::to_path_buf);
        if compiled.has_errors() {
            return None;
        }
        let path = self.path.into();
        let job = Arc::new(Spec { path, compiled }).jobs().ok()?.pop()?;
        let loaded = Loaded::of_job(&job, None).ok()?;
        Some((job, loaded))
    }

    fn text(&self, foreseen: &IndexSet<Rule>) -> String {
        let mut header: Vec<_> = self.comment.lines().map(|it| format!("# {it}")).collect();
        if self.assertions.is_empty() {
            let parts = self.steps.iter().filter_map(|it| it.kind.needs);
            let parts: IndexSet<_> = parts.map(|it| format!(", {}", it.name())).collect();
            header.push(format!("needs page{}", String::from_iter(parts)));
        }
        header.extend(foreseen.iter().map(|it| format!("allow {}", it.name())));

        let mut body = lines_of(self.steps);
        body.extend(self.assertions.lines().map(String::from));
        let scenario = in_block(
            &format!("scenario {}", literal(&self.name())),
            &body.join("\n"),
        );
        format!("{}\n\n{scenario}\n", header.join("\n"))
    }

    /// Its last few steps.
    fn name(&self) -> String {
        let steps: Vec<_> = self.steps.iter().map(Step::summary).collect();
        steps[steps.len().saturating_sub(MAX_NAMED_STEPS)..].join(", ")
    }
}
