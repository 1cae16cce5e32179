//! A snapshot, and its text. `docs/snapshots.md` describes it.

use serde_json::{Value, json};

use super::change::{Change, PathStep, is_only_a_comment, take_json};
use crate::text::quote;

const SIGNATURE: &str = "auic snapshot ";
const VERSION: &str = "1";

/// What each event changed in a target's state and DOM. All text in it is masked.
pub(super) struct Snapshot {
    pub steps: Vec<Step>,
}

pub(super) struct Step {
    pub heading: Heading,
    pub changes: Vec<Change>,
}

/// The moment that a step is about. Only the last step is not `After`.
#[derive(PartialEq)]
pub(super) enum Heading {
    /// The event with this id.
    After(String),
    End,
    /// The target broke down here, against the rule of this name.
    Stopped(String),
}

/// Why a text is no snapshot.
pub(super) struct ParseError {
    pub line: usize,
    pub problem: String,
}

/// The value that the first step changes.
pub(super) fn blank() -> Value {
    json!({"state": {}, "dom": []})
}

/// The first lines of a snapshot's text.
pub(super) fn header(fixtures: &[String]) -> String {
    let mut text = format!("{SIGNATURE}{VERSION}\n");
    for fixture in fixtures {
        text += &format!("fixture {}\n", json!(fixture));
    }
    text
}

/// What the header names. `None` if the text is no snapshot that this version wrote.
pub(super) fn fixtures_in(text: &str) -> Option<Vec<String>> {
    let mut lines = text.lines();
    if lines.next()?.strip_prefix(SIGNATURE)?.trim_end() != VERSION {
        return None;
    }
    Some(
        lines
            .map_while(|line| string_after("fixture ", line))
            .collect(),
    )
}

impl Snapshot {
    /// Every change in the result can be applied in its turn.
    pub(super) fn parse(text: &str) -> Result<Self, ParseError> {
        let Some(fixtures) = fixtures_in(text) else {
            let problem = match text
                .lines()
                .next()
                .and_then(|it| it.strip_prefix(SIGNATURE))
            {
                Some(other) => format!(
                    "its version is {}, and this auic reads {VERSION}",
                    quote(other)
                ),
                None => format!("it does not start with `{SIGNATURE}{VERSION}`"),
            };
            return Err(ParseError { line: 1, problem });
        };
        let lines = (1..).zip(text.lines()).skip(1 + fixtures.len());
        let mut snapshot = Self { steps: Vec::new() };
        let mut value = blank();
        for (line, content) in lines.filter(|(_, content)| !is_only_a_comment(content)) {
            if let Err(problem) = snapshot.read_line(content.trim(), &mut value) {
                let problem = format!("{} {problem}", quote(content.trim()));
                return Err(ParseError { line, problem });
            }
        }
        if !snapshot.has_ended() {
            return Err(ParseError {
                line: text.lines().count(),
                problem: "it is cut short".into(),
            });
        }
        Ok(snapshot)
    }

    fn read_line(&mut self, line: &str, value: &mut Value) -> Result<(), &'static str> {
        if let Some(heading) = Heading::parse(line) {
            if self.has_ended() {
                return Err("comes after the last step");
            }
            let changes = Vec::new();
            self.steps.push(Step { heading, changes });
            return Ok(());
        }
        let change = Change::parse(line).ok_or("is neither a step nor a change")?;
        let step = self.steps.last_mut().ok_or("comes before the first step")?;
        change
            .apply(value)
            .ok_or("does not fit the lines before it")?;
        if value
            .as_object()
            .is_none_or(|root| !root.keys().eq(["state", "dom"]))
        {
            return Err("changes neither the state nor the DOM");
        }
        step.changes.push(change);
        Ok(())
    }

    fn has_ended(&self) -> bool {
        let last = self.steps.last();
        last.is_some_and(|step| !matches!(step.heading, Heading::After(_)))
    }
}

impl Step {
    /// `root` is `state` or `dom`.
    pub(super) fn changes_to(&self, root: &'static str) -> impl Iterator<Item = &Change> {
        let is_below = move |it: &&Change| matches!(&it.path[0], PathStep::Key(key) if key == root);
        self.changes.iter().filter(is_below)
    }
}

impl Heading {
    pub(super) fn text(&self) -> String {
        match self {
            Self::After(id) => format!("after {}", json!(id)),
            Self::End => "end".into(),
            Self::Stopped(rule) => format!("stopped {}", json!(rule)),
        }
    }

    fn parse(line: &str) -> Option<Self> {
        if line.strip_prefix("end").is_some_and(is_only_a_comment) {
            return Some(Self::End);
        }
        let after = string_after("after ", line).map(Self::After);
        after.or_else(|| string_after("stopped ", line).map(Self::Stopped))
    }
}

/// The string of a line that has only a keyword and a JSON string.
fn string_after(keyword: &str, line: &str) -> Option<String> {
    match take_json(line.strip_prefix(keyword)?)? {
        (Value::String(text), rest) if is_only_a_comment(rest) => Some(text),
        _ => None,
    }
}
