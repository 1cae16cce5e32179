//! The first pass: tokens, and where each statement ends.

use pest::Parser;

use super::grammar::{Grammar, Production};

/// The limit on brackets and blocks around a token, and on the steps of a path.
pub(super) const MAX_NESTING: usize = 64;

/// The words that start a statement.
pub(super) const KEYWORDS: [&str; 23] = [
    "expect",
    "dom",
    "click",
    "let",
    "after",
    "always",
    "eventually",
    "case",
    "use",
    "fixture",
    "allow",
    "reject",
    "transport",
    "needs",
    "play",
    "scenario",
    "props",
    "user",
    "agent",
    "tool",
    "event",
    "connection",
    "server",
];

/// The tests that are written as words.
pub(super) const PREDICATES: [&str; 7] = [
    "contains",
    "startsWith",
    "endsWith",
    "matches",
    "in",
    "exists",
    "absent",
];

/// The words that combine conditions.
pub(super) const CONNECTIVES: [&str; 3] = ["not", "and", "or"];

/// The words that an operand follows. After any other word, a bracket is a step and a minus subtracts.
pub(super) const BEFORE_OPERAND: [&str; 10] = [
    "expect",
    "where",
    "each",
    "and",
    "or",
    "not",
    "in",
    "contains",
    "startsWith",
    "endsWith",
];

/// A word, literal, symbol, comment or line break.
#[derive(Clone, Copy)]
pub(super) struct Token<'s> {
    pub kind: Production,
    pub text: &'s str,
    /// Its offset in the spec.
    pub start: usize,
}

/// A statement, or a `}` that ends a block. Inside brackets it may go on over line breaks.
pub(super) struct Line<'s> {
    pub text: &'s str,
    /// Without comments and line breaks. Never empty.
    pub tokens: Vec<Token<'s>>,
    /// The most brackets that are open at once.
    pub depth: usize,
}

/// All but the blanks. Any text is made of tokens.
pub(super) fn tokens(text: &str) -> Vec<Token<'_>> {
    let Ok(parsed) = Grammar::parse(Production::tokens, text) else {
        return Vec::new();
    };
    let mut tokens = Vec::new();
    for pair in parsed.flat_map(pest::iterators::Pair::into_inner) {
        let mut token = Token {
            kind: pair.as_rule(),
            text: pair.as_str(),
            start: pair.as_span().start(),
        };
        // `len-1` has a minus and a 1.
        if token.kind == Production::number
            && let Some(digits) = token.text.strip_prefix('-')
            && ends_with_operand(&tokens)
        {
            tokens.push(Token {
                kind: Production::symbol,
                text: &token.text[..1],
                start: token.start,
            });
            token.text = digits;
            token.start += 1;
        }
        if token.kind != Production::EOI {
            tokens.push(token);
        }
    }
    tokens
}

/// Whether the last of the tokens is the end of a value.
pub(super) fn ends_with_operand(tokens: &[Token]) -> bool {
    let Some((last, before)) = tokens.split_last() else {
        return false;
    };
    let previous = before.last();
    match last.kind {
        // A step's value follows the name of its tool, or `returns`.
        Production::string if previous.is_some_and(|it| matches!(it.text, "calls" | "asks")) => {
            false
        }
        Production::name
            if previous.is_some_and(|it| it.kind == Production::string)
                && last.text == "returns" =>
        {
            false
        }
        Production::name => {
            !BEFORE_OPERAND.contains(&last.text) || previous.is_some_and(|it| it.text == ".")
        }
        Production::number | Production::string => true,
        _ => matches!(last.text, ")" | "]" | "}"),
    }
}

/// Cuts a spec into statements, broken ones included.
pub(super) fn lines(text: &str) -> Vec<Line<'_>> {
    let all = tokens(text);
    let mut splitter = Splitter {
        text,
        ..Splitter::default()
    };
    for (index, &token) in all.iter().enumerate() {
        splitter.read(token, &all[index + 1..]);
    }
    splitter.end_line();
    splitter.lines
}

impl Token<'_> {
    pub(super) fn end(&self) -> usize {
        self.start + self.text.len()
    }
}

impl<'s> Line<'s> {
    pub(super) fn first(&self) -> Token<'s> {
        self.tokens[0]
    }

    pub(super) fn last(&self) -> Token<'s> {
        self.tokens[self.tokens.len() - 1]
    }

    pub(super) fn opens_block(&self) -> bool {
        self.last().text == "{" && !takes_values(self.first().text)
    }
}

/// Gathers tokens into lines.
#[derive(Default)]
struct Splitter<'s> {
    text: &'s str,
    lines: Vec<Line<'s>>,
    /// The tokens of the line being read.
    current: Vec<Token<'s>>,
    open_brackets: Vec<&'s str>,
    depth: usize,
}

impl<'s> Splitter<'s> {
    fn read(&mut self, token: Token<'s>, after: &[Token]) {
        match (token.kind, token.text) {
            (Production::remark, _) => {}
            (Production::line_break, _) => {
                // An unclosed bracket must not swallow the rest of the file.
                if self.open_brackets.is_empty() || starts_statement(after) {
                    self.end_line();
                }
            }
            (_, "{") if self.open_brackets.is_empty() && opens_block(&self.current, after) => {
                self.current.push(token);
                self.end_line();
            }
            (_, "}") if !self.open_brackets.contains(&"{") => {
                self.end_line();
                self.current.push(token);
                self.end_line();
            }
            (_, "(" | "[" | "{") => {
                self.current.push(token);
                self.open_brackets.push(token.text);
                self.depth = self.depth.max(self.open_brackets.len());
                // Past the limit the statement is refused anyway; this keeps the search for `{` short.
                self.open_brackets.truncate(MAX_NESTING + 1);
            }
            (_, ")" | "]" | "}") => {
                self.current.push(token);
                self.open_brackets.pop();
            }
            _ => self.current.push(token),
        }
    }

    fn end_line(&mut self) {
        let tokens = std::mem::take(&mut self.current);
        if let Some(first) = tokens.first()
            && let Some(last) = tokens.last()
        {
            self.lines.push(Line {
                text: &self.text[first.start..last.end()],
                tokens,
                depth: self.depth,
            });
        }
        self.open_brackets.clear();
        self.depth = 0;
    }
}

fn takes_values(keyword: &str) -> bool {
    matches!(
        keyword,
        "expect" | "dom" | "click" | "let" | "props" | "user" | "agent" | "tool" | "event"
    )
}

/// Only an assertion, a step, `props` or a `let` holds bare object literals, so a mistyped `after` still opens its block.
fn opens_block(before: &[Token], after: &[Token]) -> bool {
    let is_literal = matches!(after, [_, colon, ..] if colon.text == ":");
    before.first().is_none_or(|first| !takes_values(first.text)) && !is_literal
}

/// A keyword alone is not enough, since a field may have the same name.
fn starts_statement(tokens: &[Token]) -> bool {
    let [first, second, ..] = tokens else {
        return false;
    };
    match (first.text, second.kind) {
        ("expect", Production::name | Production::number) => true,
        ("expect", _) if second.text == "(" => true,
        ("always" | "eventually" | "props", _) => second.text == "{",
        ("after", Production::name) => second.text == "each",
        (
            "allow" | "reject" | "transport" | "fixture" | "needs" | "play" | "let" | "user"
            | "agent" | "event" | "connection" | "server",
            Production::name,
        ) => !PREDICATES.contains(&second.text) && !CONNECTIVES.contains(&second.text),
        (keyword, Production::string) => KEYWORDS.contains(&keyword),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    #[track_caller]
    fn check(text: &str, expected: &[&str]) {
        let lines: Vec<_> = super::lines(text).iter().map(|line| line.text).collect();
        assert_eq!(lines, expected);
    }

    #[test]
    fn a_statement_ends_at_a_line_break_or_a_brace() {
        check("expect a # why\n\nexpect b", &["expect a", "expect b"]);
        check("always { expect a }", &["always {", "expect a", "}"]);
        check(
            "afer 'e' { expect a == {} }",
            &["afer 'e' {", "expect a == {}", "}"],
        );
    }

    #[test]
    fn brackets_hold_a_statement_open_until_another_starts() {
        check("expect (a\nand b)", &["expect (a\nand b)"]);
        check("expect (a\nexpect b", &["expect (a", "expect b"]);
        check(
            "expect a.any(\nallow exists)",
            &["expect a.any(\nallow exists)"],
        );
        check("expect (a\nneeds mcp", &["expect (a", "needs mcp"]);
        check("expect (a\nplay bytes", &["expect (a", "play bytes"]);
        check("expect (a\nlet b = {}", &["expect (a", "let b = {}"]);
        check("expect (\ndom('a').len)", &["expect (\ndom('a').len)"]);
        check("expect (\nplay exists)", &["expect (\nplay exists)"]);
        check("expect (\nneeds in a)", &["expect (\nneeds in a)"]);
    }
}
