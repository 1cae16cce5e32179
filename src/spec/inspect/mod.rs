//! What an editor asks about a place in a spec.

mod complete;
mod highlight;
mod outline;
mod steps;
mod words;

pub(crate) use complete::{Completion, Completions, FileKind, complete};
pub(crate) use highlight::{Highlight, highlights};
pub(crate) use outline::{Item, ItemKind, outline};
pub(crate) use words::word_at;

use super::{
    compile::Compiled,
    evaluate::Evaluator,
    grammar::Production,
    names::Meaning,
    note::Note,
    plan::{Check, Plan, When},
    reach::Reach,
    term::{Root, TermKind},
    token::{Token, lines},
};
use crate::{model::Event, text::Span, view::Frame};

/// Of a longer list, an editor is shown only the newest items.
const MAX_ITEMS: usize = 20;

/// What a string or a word in a spec names.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Link {
    File(String),
    Event(String),
    /// A rule or a category.
    Rule(String),
}

/// The check that a place in a spec belongs to, or whose `after each` it does.
pub(crate) fn check_at(plan: &Plan, place: Span) -> Option<&Check> {
    plan.checks.iter().map(|check| &**check).find(|check| {
        check.members().iter().any(|it| it.span.contains(place))
            || matches!(&check.when, When::AfterEach(trigger) if trigger.span().contains(place))
    })
}

/// What an editor shows of a path.
pub(crate) enum Shown {
    Value(serde_json::Value),
    Absent,
}

/// The value of the path, or of the `let`, at `path`. `None` if it needs more than it is given.
pub(crate) fn value_at(
    plan: &Plan,
    path: Span,
    frame: &dyn Frame,
    event: Option<&Event>,
) -> Option<Shown> {
    let mut terms = Vec::new();
    let mut named = None;
    if let Some(check) = check_at(plan, path) {
        terms = check.assertion.terms();
        if let When::AfterEach(trigger) = &check.when {
            trigger.condition.gather(&mut terms);
        }
    } else {
        let definition = plan.definitions.iter().find(|it| it.span.contains(path))?;
        definition.term.gather(&mut terms);
        named = Some(&definition.term);
    }
    // A term comes after those inside it, so the first is the smallest. A root is smaller than its field.
    let around = terms
        .iter()
        .copied()
        .find(|term| term.span.contains(path) && !matches!(term.kind, TermKind::Root(_)));
    let term = around.or(named)?;
    let mut inside = Vec::new();
    term.gather(&mut inside);
    let reads_event = inside
        .iter()
        .any(|it| matches!(it.kind, TermKind::Root(Root::Event)));
    if Reach::of_terms(&inside).page || (reads_event && event.is_none()) {
        return None;
    }
    let evaluator = Evaluator::new(frame, event, &When::End);
    let value = match &term.kind {
        TermKind::Path(start, steps) if around.is_some() => {
            let wanted = steps.iter().take_while(|step| step.end <= path.len());
            wanted.fold(evaluator.value(start), |value, step| {
                evaluator.step(value?, &step.kind)
            })
        }
        _ => evaluator.value(term),
    };
    Some(value.map_or(Shown::Absent, |it| {
        Shown::Value(it.newest(MAX_ITEMS).to_json())
    }))
}

/// What the string or word at an offset names. It reads tokens, so that it works in a broken statement too.
pub(crate) fn link_at(text: &str, offset: usize) -> Option<Link> {
    let line = lines(text)
        .into_iter()
        .find(|line| (line.first().start..=line.last().end()).contains(&offset))?;
    let is_at_offset = |token: &&Token| (token.start..=token.end()).contains(&offset);
    if let ("allow" | "reject", Some(code)) =
        (line.first().text, line.tokens.get(1).filter(is_at_offset))
    {
        return Some(Link::Rule(code.text.into()));
    }
    let mut strings = line
        .tokens
        .iter()
        .filter(|token| token.kind == Production::string);
    let value = string_value(*strings.find(is_at_offset)?);
    match line.first().text {
        "use" | "fixture" => Some(Link::File(value)),
        "after" if line.tokens.get(1)?.text == "each" => None,
        "after" | "reject" | "play" => Some(Link::Event(value)),
        _ => None,
    }
}

fn string_value(string: Token) -> String {
    serde_json::from_str(string.text).unwrap_or_else(|_| string.text.trim_matches('\'').to_owned())
}

/// The places of the `let` that gives the name at `place`, and of each use of it. The first is that of the `let`.
pub(crate) fn references(compiled: &Compiled, place: Span) -> Option<Vec<Span>> {
    let given = |note: &Note| {
        let mut sources = compiled.sources.iter();
        let name = sources.find_map(|it| Some(&it.text[it.range_of(note.span)?]))?;
        let given = note.names.find(name)?;
        matches!(given.meaning, Meaning::Let(_)).then_some(given.span)
    };
    let definition = compiled
        .notes
        .iter()
        .filter(|it| it.span.contains(place))
        .find_map(given)?;
    let mut places = vec![definition];
    for note in compiled
        .notes
        .iter()
        .filter(|it| given(it) == Some(definition))
    {
        if !places.contains(&note.span) {
            places.push(note.span);
        }
    }
    Some(places)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `|` is the cursor.
    fn link(marked: &str) -> Option<Link> {
        link_at(&marked.replace('|', ""), marked.find('|').unwrap())
    }

    #[test]
    fn the_statement_says_what_a_string_names() {
        assert_eq!(link("fixture 'a', 'b'|"), Some(Link::File("b".into())));
        assert_eq!(
            link("\nafter \"e|\\u0031\""),
            Some(Link::Event("e1".into()))
        );
        assert_eq!(link("play cut after 'e|'"), Some(Link::Event("e".into())));
        assert_eq!(link("after each (id == 'e|') {"), None);
        assert_eq!(link("reject g|ap at 'e'"), Some(Link::Rule("gap".into())));
        assert_eq!(link("u|se 'a'"), None);
        assert_eq!(link("case 'a|' {"), None);
    }
}
