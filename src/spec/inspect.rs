//! What an editor asks about a place in a spec.

use super::{
    When,
    compile::compile_snippet,
    evaluate::Evaluator,
    grammar::Production,
    note::{Access, Note},
    plan::{Assertion, TermKind},
    token::{KEYWORDS, Line, lines},
    typecheck::Helper,
    types::Ty,
};
use crate::{
    contract::{Callback, Surface, Type},
    text::Span,
    view::{Frame, vocabulary},
};

/// Stands for the word being typed, so that the checker says what could stand there.
const CURSOR: &str = "auicCursor";
const OPERATORS: [&str; 11] = [
    "contains",
    "startsWith",
    "endsWith",
    "matches",
    "in",
    "exists",
    "absent",
    "not",
    "and",
    "or",
    "because",
];

pub(crate) struct Completion {
    pub word: String,
    pub detail: String,
}

pub(crate) enum Completions {
    /// With the number of bytes before the cursor that a word replaces.
    Words(usize, Vec<Completion>),
    /// Only the caller knows them.
    EventIds(usize),
}

/// What a string in a spec names.
pub(crate) enum Link {
    File(String),
    Event(String),
}

impl Note {
    fn choices(&self) -> Vec<Completion> {
        let is_bare = self.access == Access::Bare;
        let fields = match self.owner {
            Ty::Of(Type::Record(shape)) => shape
                .fields
                .iter()
                .map(|field| Completion {
                    word: field.name.into(),
                    detail: field.ty.to_string(),
                })
                .collect(),
            Ty::Of(Type::Word(known)) if self.path.is_none() && is_bare => {
                words(known.iter().copied())
            }
            _ => Vec::new(),
        };
        let helpers = Helper::names_for(&self.owner).filter(|_| !is_bare);
        let roots: &[&str] = if self.path.is_some() {
            &["events"]
        } else {
            &["it", "state"]
        };
        let roots = roots
            .iter()
            .copied()
            .filter(|_| is_bare && !matches!(self.owner, Ty::Of(Type::Word(_))));
        fields
            .into_iter()
            .chain(words(helpers.chain(roots)))
            .collect()
    }
}

/// What could be typed at the end of `before`, which is the spec up to the cursor.
pub(crate) fn complete(before: &str) -> Completions {
    let probe = format!("{before}{CURSOR}");
    let all = lines(&probe);
    let Some(line) = all.last().filter(|line| line.text.ends_with(CURSOR)) else {
        return Completions::Words(0, Vec::new());
    };
    let (texts, last) = (
        line.tokens
            .iter()
            .map(|token| token.text)
            .collect::<Vec<_>>(),
        line.tokens[line.tokens.len() - 1],
    );
    let typed = &last.text[..last.text.len() - CURSOR.len()];
    let in_string = typed
        .get(1..)
        .filter(|_| last.kind == Production::open_string);
    let known = match (&texts[..texts.len() - 1], in_string) {
        (["after"] | ["reject", _, "at"], Some(typed)) => {
            return Completions::EventIds(typed.len());
        }
        (["dom" | "click"], Some(typed)) => return in_selector(typed),
        (["dom", _, "attr"], Some(_)) => words(vocabulary().attributes.keys().copied()),
        ([], _) => words(KEYWORDS),
        (["allow" | "reject"], _) => words(super::compile::waivable_names()),
        (["transport"], _) => words(["offers"]),
        (["transport", ..], _) => words(Surface::ALL.map(Surface::name)),
        (["dom", _], _) => words(["exists", "absent", "count", "text", "attr"]),
        (["click", _], _) => words(["calls"]),
        (["click", _, "calls"], _) => words(Callback::ALL.map(Callback::name)),
        (["click", _, "calls", _], _) => words(["where", "because"]),
        (["expect" | "click", .., "==" | "!="], None)
            if typed.is_empty()
                && let Completions::Words(_, values) = complete(&format!("{before}\""))
                && !values.is_empty() =>
        {
            words(values.iter().map(|value| super::literal(&value.word)))
        }
        (["expect" | "dom" | "click", ..], _) => checked_choices(line)
            .unwrap_or_else(|| words(OPERATORS.into_iter().filter(|_| in_string.is_none()))),
        _ => Vec::new(),
    };
    Completions::Words(in_string.unwrap_or(typed).len(), known)
}

/// Closes what is open, and asks the checker.
fn checked_choices(line: &Line) -> Option<Vec<Completion>> {
    let mut closers = Vec::new();
    for token in &line.tokens {
        match token.text {
            "(" => closers.push(")"),
            "[" => closers.push("]"),
            "{" => closers.push("}"),
            ")" | "]" | "}" => drop(closers.pop()),
            text => closers.extend(
                text.get(..1)
                    .filter(|_| token.kind == Production::open_string),
            ),
        }
    }
    let is_key = closers.last() == Some(&"}")
        && matches!(line.tokens[line.tokens.len() - 2].text, "{" | ",");
    closers.extend(is_key.then_some(": null"));
    let compiled = compile_snippet(format!(
        "{}{}",
        line.text,
        closers.into_iter().rev().collect::<String>()
    ));
    let cursor =
        Span::of(&compiled.sources[0].text[line.text.len() - CURSOR.len()..line.text.len()]);
    compiled
        .notes
        .iter()
        .find(|note| note.span.contains(cursor))
        .map(Note::choices)
}

fn in_selector(typed: &str) -> Completions {
    let head = typed.trim_end_matches(|c: char| c.is_ascii_alphanumeric() || c == '-' || c == '_');
    let attribute = head
        .trim_end_matches(['\'', '"', '\\'])
        .strip_suffix('=')
        .and_then(|head| Some(head.rsplit_once('[')?.1));
    let known = match (attribute, head.chars().next_back()) {
        (Some(name), _) => words(
            vocabulary()
                .attributes
                .get(name)
                .into_iter()
                .flatten()
                .copied(),
        ),
        (_, Some('[')) => words(vocabulary().attributes.keys().copied()),
        (_, Some('.')) => words(vocabulary().classes.iter().copied()),
        _ => words(
            vocabulary()
                .classes
                .iter()
                .filter(|class| class.starts_with("agent-"))
                .map(|class| format!(".{class}")),
        ),
    };
    Completions::Words(typed.len() - head.len(), known)
}

/// The value of a path, as JSON.
pub(crate) fn value_of(path: &str, frame: &dyn Frame) -> Option<serde_json::Value> {
    let compiled = compile_snippet(format!("expect ({path}\n) == null"));
    let Assertion::Expect(term) = &compiled
        .plan
        .checks
        .first()
        .filter(|_| !compiled.has_errors())?
        .assertion
    else {
        return None;
    };
    let TermKind::Test(subject, _) = &term.kind else {
        return None;
    };
    Evaluator::new(frame, &When::End)
        .value(subject)
        .map(|value| value.newest(20).to_json())
}

/// What the string at an offset names.
pub(crate) fn link_at(text: &str, offset: usize) -> Option<Link> {
    let holds = |part: &str| {
        Span::of(part)
            .range_in(text)
            .is_some_and(|range| (range.start..=range.end).contains(&offset))
    };
    let line = lines(text).into_iter().find(|line| holds(line.text))?;
    let string = line
        .tokens
        .iter()
        .find(|token| token.kind == Production::string && holds(token.text))?
        .text;
    let value =
        serde_json::from_str(string).unwrap_or_else(|_| string.trim_matches('\'').to_owned());
    match line.tokens[0].text {
        "use" | "fixture" => Some(Link::File(value)),
        "after" | "reject" => Some(Link::Event(value)),
        _ => None,
    }
}

fn words(words: impl IntoIterator<Item = impl Into<String>>) -> Vec<Completion> {
    words
        .into_iter()
        .map(|word| Completion {
            word: word.into(),
            detail: String::new(),
        })
        .collect()
}
