//! Syntax from other languages. Each gets its own message, before the grammar can give a vaguer one.

use super::{Parsed, syntax_error};
use crate::{
    finding::Finding,
    spec::{
        grammar::Production,
        literal,
        token::{Line, Token},
    },
    text::Source,
};

const ODD_QUOTES: [&str; 5] = ["“", "”", "‘", "’", "`"];

/// Refuses a line at the first token that has no place in any statement.
pub(super) fn check(source: &Source, line: &Line) -> Parsed<()> {
    for (index, token) in line.tokens.iter().enumerate() {
        if ODD_QUOTES.contains(&token.text) {
            return Err(Box::new(odd_quotes(source, line, token)));
        }
        if is_in_its_place(token, &line.tokens[..index]) {
            continue;
        }
        let Some((message, fix)) = message_and_fix(token) else {
            continue;
        };
        let label = match fix {
            None | Some("") => "here".into(),
            Some(fix) => format!("write `{}`", fix.trim()),
        };
        let mut finding = syntax_error(message, source.span_of(token.text), &label);
        finding.fix = fix.map(String::from);
        return Err(Box::new(finding));
    }
    Ok(())
}

/// The first `=` of a `let`, or of what is meant as one, and the `=>` after the name of an item.
fn is_in_its_place(token: &Token, before: &[Token]) -> bool {
    match (token.text, before) {
        ("=", [first, ..]) if matches!(first.text, "let" | "const" | "var") => {
            before.iter().all(|earlier| earlier.text != "=")
        }
        ("=>", [.., helper, open, name]) => {
            helper.kind == Production::name && open.text == "(" && name.kind == Production::name
        }
        _ => false,
    }
}

fn message_and_fix(token: &Token) -> Option<(&'static str, Option<&'static str>)> {
    if token.kind == Production::open_string {
        return Some(("this string is not closed on its line", None));
    }
    Some(match token.text {
        "===" => ("equality is `==`, which never converts types", Some("==")),
        "!==" => ("inequality is `!=`, which never converts types", Some("!=")),
        "=" => (
            "a lone `=` assigns nothing here; equality is `==`",
            Some("=="),
        ),
        "&&" => ("`&&` is written `and`", Some("and")),
        "||" => ("`||` is written `or`", Some("or")),
        "!" => ("`!` is written `not`", Some("not ")),
        "*" | "%" => ("the only arithmetic is `+` and `-`", None),
        "//" => ("a comment starts with `#`", Some("#")),
        ";" => ("a statement ends at its line break, without `;`", Some("")),
        "=>" => (
            "`=>` follows the one name of an item, as in `.all(call => call.status == \"failed\")`",
            None,
        ),
        _ => return None,
    })
}

/// If the quote is closed, the fix replaces the whole string.
fn odd_quotes(source: &Source, line: &Line, opening: &Token) -> Finding {
    let rest = &source.text[opening.end()..line.last().end()];
    let closing = ODD_QUOTES
        .iter()
        .filter_map(|quote| Some((rest.find(quote)?, quote.len())))
        .min();
    let (end, fix) = match closing {
        Some((at, length)) => (opening.end() + at + length, literal(&rest[..at])),
        None => (opening.end(), "\"".into()),
    };
    let span = source.span(opening.start..end);
    Finding {
        fix: Some(fix),
        ..syntax_error("strings take straight quotes", span, "write `\"`")
    }
}
