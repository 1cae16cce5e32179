//! The wording of syntax errors.

use pest::error::{Error, ErrorVariant, InputLocation};

use super::{
    grammar::Rule,
    token::{KEYWORDS, Line, PREDICATES, Token},
};
use crate::{
    finding::{self, Finding},
    text::{Span, clip, code_list, nearest},
};

const ODD_QUOTES: [&str; 5] = ["“", "”", "‘", "’", "`"];

pub(super) fn syntax_error(message: &str, at: &str, label: &str) -> Finding {
    Finding::error(finding::Rule::SyntaxError, message).at(Span::of(at), label)
}

fn odd_quotes(line: &Line, opening: &str) -> Finding {
    let start = Span::of(opening)
        .range_in(line.text)
        .map_or(0, |range| range.start);
    let inside = &line.text[start + opening.len()..];
    let closed = ODD_QUOTES
        .iter()
        .filter_map(|quote| Some((inside.find(quote)?, quote.len())))
        .min();
    let whole = closed.map_or(opening, |(end, length)| {
        &line.text[start..start + opening.len() + end + length]
    });
    let fix = closed.map_or("\"".into(), |(end, _)| super::literal(&inside[..end]));
    Finding {
        fix: Some(fix),
        ..syntax_error("strings take straight quotes", whole, "write `\"`")
    }
}

/// Habits from other languages each get their own message.
pub(super) fn check_habits(line: &Line) -> Result<(), Box<Finding>> {
    for token in &line.tokens {
        let (message, fix) = match token.text {
            _ if token.kind == Rule::open_string => ("this string is not closed on its line", None),
            "===" => ("equality is `==`, which never converts types", Some("==")),
            "!==" => ("inequality is `!=`, which never converts types", Some("!=")),
            "=" => (
                "a lone `=` assigns nothing here; equality is `==`",
                Some("=="),
            ),
            "&&" => ("`&&` is written `and`", Some("and")),
            "||" => ("`||` is written `or`", Some("or")),
            "!" => ("`!` is written `not`", Some("not ")),
            "//" => ("a comment starts with `#`", Some("#")),
            ";" => ("a statement ends at its line break, without `;`", Some("")),
            "=>" => (
                "there are no lambdas: inside `where`, `map`, `all` and `any`, a bare name is a field of the item",
                None,
            ),
            quote if ODD_QUOTES.contains(&quote) => return Err(Box::new(odd_quotes(line, quote))),
            _ => continue,
        };
        let label = fix
            .filter(|fix| !fix.is_empty())
            .map_or("here".into(), |fix| format!("write `{}`", fix.trim()));
        return Err(Box::new(Finding {
            fix: fix.map(String::from),
            ..syntax_error(message, token.text, &label)
        }));
    }
    Ok(())
}

pub(super) fn explain(line: &Line, error: &Error<Rule>) -> Box<Finding> {
    let first = line.tokens[0].text;
    if !KEYWORDS.contains(&first) {
        return Box::new(unknown_statement(first));
    }
    let (InputLocation::Pos(offset) | InputLocation::Span((offset, _))) = error.location;
    let is_past = |token: &&Token| {
        Span::of(token.text)
            .range_in(line.text)
            .is_some_and(|range| range.end > offset)
    };
    let expected = match &error.variant {
        ErrorVariant::ParsingError { positives, .. } => &positives[..],
        ErrorVariant::CustomError { .. } => &[],
    };
    let wanted = wanted(expected);
    Box::new(match line.tokens.iter().find(is_past) {
        Some(found) => unexpected(found, expected, &wanted),
        None => {
            let last = line.tokens[line.tokens.len() - 1].text;
            syntax_error(
                &format!("the statement ends too early: expected {wanted}"),
                last,
                "after this",
            )
        }
    })
}

fn unknown_statement(word: &str) -> Finding {
    let finding = syntax_error(
        &format!("a statement cannot start with `{}`", clip(word, 40)),
        word,
        "not a statement",
    );
    let meant = match word {
        "assert" => Some("expect"),
        "import" | "include" => Some("use"),
        "test" | "describe" => Some("case"),
        _ => nearest(word, KEYWORDS),
    };
    match word {
        "and" | "or" | "because" | "." => finding
            .help("To go on over a line break, break the line inside parentheses.".to_owned()),
        "{" => {
            finding.help("Put the `{` on the line of its `after`, `always` or `case`.".to_owned())
        }
        _ if meant.is_some() => finding.suggest(meant),
        _ => finding.help(format!(
            "A statement starts with {}.",
            code_list(KEYWORDS, "or")
        )),
    }
}

fn unexpected(found: &Token, expected: &[Rule], wanted: &str) -> Finding {
    let may_end = expected.contains(&Rule::AND);
    if may_end && matches!(found.text, "==" | "!=" | "<" | "<=" | ">" | ">=") {
        return syntax_error(
            "comparisons do not chain",
            found.text,
            "a second comparison",
        )
        .help("Join them with `and`.".to_owned());
    }
    let finding = syntax_error(
        &format!("expected {wanted}, found `{}`", clip(found.text, 40)),
        found.text,
        "unexpected",
    );
    if expected == [Rule::string] && found.kind != Rule::string {
        return finding.help("Put it in quotes.".to_owned());
    }
    let keywords: Vec<_> = expected.iter().filter_map(|rule| keyword(*rule)).collect();
    let predicates = PREDICATES
        .into_iter()
        .filter(|_| expected.contains(&Rule::test));
    let synonym = match found.text {
        "includes" | "has" => Some("contains"),
        "equals" | "is" | "eq" => Some("=="),
        _ => None,
    };
    finding.suggest(
        synonym.or(nearest(
            found.text,
            keywords
                .iter()
                .map(String::as_str)
                .chain(predicates.map(|word| -> &str { word })),
        )),
    )
}

fn wanted(expected: &[Rule]) -> String {
    let has = |rules: &[Rule]| rules.iter().any(|rule| expected.contains(rule));
    let phrases: [(&[Rule], &str); 14] = [
        (&[Rule::test, Rule::comparison], "a comparison or predicate"),
        (
            &[
                Rule::operand,
                Rule::negation,
                Rule::condition,
                Rule::conjunction,
                Rule::root,
            ],
            "a path or a value",
        ),
        (&[Rule::number], "a number"),
        (&[Rule::string], "a string"),
        (&[Rule::regex], "a regular expression such as `/done/i`"),
        (&[Rule::name, Rule::pair], "a name"),
        (&[Rule::code], "a category or rule"),
        (&[Rule::callback], "the name of a callback"),
        (&[Rule::surface], "`events`, `read` or `evidence`"),
        (&[Rule::comma], "`,`"),
        (&[Rule::colon], "`:`"),
        (&[Rule::open_block], "`{`"),
        (&[Rule::close_brace], "`}`"),
        (&[Rule::close_bracket], "`]`"),
    ];
    let mut wanted: Vec<String> = phrases
        .iter()
        .filter(|(rules, _)| has(rules))
        .map(|(_, phrase)| (*phrase).into())
        .collect();
    wanted.extend(
        expected
            .iter()
            .filter(|rule| **rule != Rule::NOT)
            .filter_map(|rule| keyword(*rule))
            .map(|word| format!("`{word}`")),
    );
    wanted.extend(has(&[Rule::close_paren]).then(|| "`)`".into()));
    let last = if has(&[Rule::EOI]) {
        None
    } else {
        wanted.pop()
    }
    .unwrap_or("the end of the statement".into());
    if wanted.is_empty() {
        last
    } else {
        format!("{} or {last}", wanted.join(", "))
    }
}

/// The grammar names each keyword's rule in capitals.
fn keyword(rule: Rule) -> Option<String> {
    let name = format!("{rule:?}");
    (rule != Rule::EOI && name.starts_with(char::is_uppercase))
        .then(|| name.to_lowercase().replace("_with", "With"))
}
