//! What an editor asks about a place in a spec.

mod complete;

pub(crate) use complete::{Completion, Completions, complete};

use super::{
    compile::compile_snippet,
    evaluate::Evaluator,
    grammar::Production,
    plan::{Assertion, TermKind, When},
    token::lines,
};
use crate::view::Frame;

/// Of a longer list, an editor is shown only the newest items.
const MAX_ITEMS: usize = 20;

/// What a string in a spec names.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Link {
    File(String),
    Event(String),
}

/// The value of a path, as JSON.
pub(crate) fn value_of(path: &str, frame: &dyn Frame) -> Option<serde_json::Value> {
    // Only a condition compiles, and a value of any type can be compared with `null`.
    let compiled = compile_snippet(format!("expect ({path}\n) == null"));
    if compiled.has_errors() {
        return None;
    }
    let Assertion::Expect(comparison) = &compiled.plan.checks.first()?.assertion else {
        return None;
    };
    let TermKind::Test(path, _) = &comparison.kind else {
        return None;
    };
    let value = Evaluator::new(frame, &When::End).value(path)?;
    Some(value.newest(MAX_ITEMS).to_json())
}

/// What the string at an offset names. It reads tokens, so that it works in a broken statement too.
pub(crate) fn link_at(text: &str, offset: usize) -> Option<Link> {
    let line = lines(text)
        .into_iter()
        .find(|line| (line.first().start..=line.last().end()).contains(&offset))?;
    let string = line.tokens.iter().find(|token| {
        token.kind == Production::string && (token.start..=token.end()).contains(&offset)
    })?;
    let value = serde_json::from_str(string.text)
        .unwrap_or_else(|_| string.text.trim_matches('\'').to_owned());
    match line.first().text {
        "use" | "fixture" => Some(Link::File(value)),
        "after" | "reject" | "play" => Some(Link::Event(value)),
        _ => None,
    }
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
        assert_eq!(link("u|se 'a'"), None);
        assert_eq!(link("case 'a|' {"), None);
    }
}
