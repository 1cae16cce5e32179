//! The wording of the grammar's errors.

use pest::error::{Error, ErrorVariant, InputLocation};

use crate::{
    finding::{Finding, Rule},
    spec::{
        ast::Fragment,
        grammar::Production,
        token::{KEYWORDS, Line, PREDICATES, Token},
    },
    text::{Source, Span, clip, code_list, nearest},
};

/// What a message calls the productions that are no keywords, in the order in which it lists them.
const PHRASES: [(&[Production], &str); 18] = [
    (
        &[Production::test, Production::comparison],
        "a comparison or predicate",
    ),
    (
        &[
            Production::operand,
            Production::sum,
            Production::negation,
            Production::condition,
            Production::conjunction,
            Production::root,
        ],
        "a path or a value",
    ),
    (&[Production::number], "a number"),
    (&[Production::string], "a string"),
    (
        &[Production::regex],
        "a regular expression such as `/done/i`",
    ),
    (&[Production::name, Production::pair], "a name"),
    (&[Production::code], "a category or rule"),
    (&[Production::callback], "the name of a callback"),
    (&[Production::surface], "`events`, `read` or `evidence`"),
    (
        &[Production::part],
        "a part of the contract, such as `hydration`",
    ),
    (&[Production::class], "a class such as `tool.progress`"),
    (&[Production::comma], "`,`"),
    (&[Production::colon], "`:`"),
    (&[Production::equals], "`=`"),
    (&[Production::open_paren], "`(`"),
    (&[Production::open_block], "`{`"),
    (&[Production::close_brace], "`}`"),
    (&[Production::close_bracket], "`]`"),
];

pub(in crate::spec) fn syntax_error(message: &str, span: Span, label: &str) -> Finding {
    Finding::error(Rule::SyntaxError, message).at(span, label)
}

/// Says why the grammar refused a line, in terms of the line's tokens.
pub(super) fn explain(source: &Source, line: &Line, error: &Error<Production>) -> Finding {
    let first = line.first();
    if !KEYWORDS.contains(&first.text) {
        return unknown_statement(Fragment::new(source, first.text));
    }
    let expected = match &error.variant {
        ErrorVariant::ParsingError { positives, .. } => &positives[..],
        ErrorVariant::CustomError { .. } => &[],
    };
    let (InputLocation::Pos(in_line) | InputLocation::Span((in_line, _))) = error.location;
    let offset = first.start + in_line;
    if let Some(found) = line.tokens.iter().find(|token| token.end() > offset) {
        let finding = unexpected(found, source.span_of(found.text), expected);
        return finding.help(advice(line));
    }
    let message = format!(
        "the statement ends too early: expected {}",
        describe(expected)
    );
    syntax_error(&message, source.span_of(line.last().text), "after this")
}

/// For the slips that show in a statement's first words.
fn advice(line: &Line) -> Option<String> {
    let words: Vec<_> = line.tokens.iter().take(3).map(|it| it.text).collect();
    let advice = match words[..] {
        ["dom", "(", _] => "`dom(…)` is a value. Start the statement with `expect`.",
        ["after", "each", next] if next != "(" => {
            "Put a condition in parentheses: `after each (eventClass == \"tool.failed\") {`."
        }
        ["after", "(", _] => "For a condition, write `after each (…) {`.",
        ["tool", name, _] | ["agent", "calls" | "asks", name] if !name.starts_with(['"', '\'']) => {
            "Put the name of the tool in quotes."
        }
        ["let", _, next] if next != "=" => {
            "Write `let NAME = …`, with a name of letters, digits and `_`."
        }
        _ => return None,
    };
    Some(advice.into())
}

fn unknown_statement(word: Fragment) -> Finding {
    let message = format!("a statement cannot start with `{}`", clip(word.text, 40));
    let finding = syntax_error(&message, word.span, "not a statement");
    let meant = match word.text {
        "assert" => Some("expect"),
        "import" | "include" => Some("use"),
        "const" | "var" => Some("let"),
        "test" | "describe" => Some("case"),
        "require" | "requires" => Some("needs"),
        "assistant" | "model" => Some("agent"),
        other => nearest(other, KEYWORDS),
    };
    let help = match word.text {
        "and" | "or" | "because" | "." | "+" | "-" => {
            "To go on over a line break, break the line inside parentheses.".into()
        }
        "{" => {
            "Put the `{` on the line of its `after`, `always`, `eventually`, `case` or `scenario`."
                .into()
        }
        _ if meant.is_some() => return finding.suggest(meant),
        _ => format!("A statement starts with {}.", code_list(KEYWORDS, "or")),
    };
    finding.help(help)
}

fn unexpected(found: &Token, span: Span, expected: &[Production]) -> Finding {
    let is_after_condition = expected.contains(&Production::AND);
    if is_after_condition && matches!(found.text, "==" | "!=" | "<" | "<=" | ">" | ">=") {
        return syntax_error("comparisons do not chain", span, "a second comparison")
            .help("Join them with `and`.".to_owned());
    }
    let message = format!(
        "expected {}, found `{}`",
        describe(expected),
        clip(found.text, 40)
    );
    let finding = syntax_error(&message, span, "unexpected");
    if expected == [Production::string] && found.kind != Production::string {
        return finding.help("Put it in quotes.".to_owned());
    }
    if expected == [Production::part] && found.kind == Production::string {
        return finding.help("Write it without quotes.".to_owned());
    }
    let mut words: Vec<_> = expected.iter().copied().filter_map(keyword).collect();
    if expected.contains(&Production::test) {
        words.extend(PREDICATES.map(String::from));
    }
    let meant = match found.text {
        "includes" | "has" => Some("contains"),
        "equals" | "is" | "eq" => Some("=="),
        other => nearest(other, words.iter().map(String::as_str)),
    };
    finding.suggest(meant)
}

/// "a string, `each` or the end of the statement".
fn describe(expected: &[Production]) -> String {
    let mut choices = Vec::new();
    for (productions, phrase) in PHRASES {
        if productions.iter().any(|it| expected.contains(it)) {
            choices.push(phrase.to_owned());
        }
    }
    for &production in expected {
        if production != Production::NOT
            && let Some(word) = keyword(production)
        {
            choices.push(format!("`{word}`"));
        }
    }
    if expected.contains(&Production::close_paren) {
        choices.push("`)`".into());
    }
    if expected.contains(&Production::EOI) || choices.is_empty() {
        choices.push("the end of the statement".into());
    }
    match &choices[..] {
        [others @ .., last] if !others.is_empty() => format!("{} or {last}", others.join(", ")),
        only => only.concat(),
    }
}

/// The grammar names each keyword's production in capitals.
fn keyword(production: Production) -> Option<String> {
    let name = format!("{production:?}");
    if production == Production::EOI || !name.starts_with(char::is_uppercase) {
        return None;
    }
    Some(name.to_lowercase().replace("_with", "With"))
}
