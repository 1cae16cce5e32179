//! The first pass: tokens, and where each statement ends.

use pest::Parser;

use super::{Grammar, Rule};
use crate::text::Span;

pub(super) const KEYWORDS: [&str; 11] = [
    "expect",
    "dom",
    "click",
    "after",
    "always",
    "case",
    "use",
    "fixture",
    "allow",
    "reject",
    "transport",
];

#[derive(Clone, Copy)]
pub(super) struct Token<'s> {
    pub kind: Rule,
    pub text: &'s str,
}

/// A statement, or a `}` that ends a block.
pub(super) struct Line<'s> {
    pub text: &'s str,
    /// Without comments and line breaks. Never empty.
    pub tokens: Vec<Token<'s>>,
    pub depth: usize,
}

pub(super) fn tokens(text: &str) -> Vec<Token<'_>> {
    let pairs = Grammar::parse(Rule::tokens, text)
        .into_iter()
        .flatten()
        .flat_map(|all| all.into_inner());
    pairs
        .filter(|pair| pair.as_rule() != Rule::EOI)
        .map(|pair| Token {
            kind: pair.as_rule(),
            text: pair.as_str(),
        })
        .collect()
}

pub(super) fn lines(text: &str) -> Vec<Line<'_>> {
    let all = tokens(text);
    let mut lines = Vec::new();
    let mut current: Vec<Token> = Vec::new();
    let (mut open, mut depth) = (Vec::new(), 0);
    for (index, &token) in all.iter().enumerate() {
        let (mut ends_before, mut ends_after) = (false, false);
        match token.text {
            // An unclosed bracket must not swallow the rest of the file.
            _ if token.kind == Rule::line_break => {
                ends_before = open.is_empty() || starts_statement(&all[index + 1..])
            }
            "{" if open.is_empty() && opens_block(&current, &all[index + 1..]) => ends_after = true,
            "(" | "[" | "{" => open.push(token.text),
            "}" if !open.contains(&"{") => (ends_before, ends_after) = (true, true),
            ")" | "]" | "}" => drop(open.pop()),
            _ => {}
        }
        depth = depth.max(open.len());
        for (is_end, takes_token) in [(ends_before, false), (ends_after, true)] {
            current.extend(
                (takes_token && !matches!(token.kind, Rule::line_break | Rule::remark))
                    .then_some(token),
            );
            if is_end {
                lines.extend(Line::of(
                    text,
                    std::mem::take(&mut current),
                    std::mem::take(&mut depth),
                ));
                open.clear();
            }
        }
        // Past the nesting limit the statement is refused anyway; this keeps the search above short.
        open.truncate(super::parse::MAX_NESTING + 1);
    }
    lines.extend(Line::of(text, current, depth));
    lines
}

impl<'s> Line<'s> {
    fn of(text: &'s str, tokens: Vec<Token<'s>>, depth: usize) -> Option<Self> {
        let range = Span::of(tokens.first()?.text)
            .to(Span::of(tokens.last()?.text))
            .range_in(text)?;
        Some(Self {
            text: &text[range],
            tokens,
            depth,
        })
    }

    pub(super) fn opens_block(&self) -> bool {
        self.tokens.last().is_some_and(|token| token.text == "{")
            && !is_assertion(self.tokens[0].text)
    }
}

fn is_assertion(keyword: &str) -> bool {
    matches!(keyword, "expect" | "dom" | "click")
}

/// Only assertions hold object literals, so a mistyped `after` still opens its block.
fn opens_block(before: &[Token], after: &[Token]) -> bool {
    let is_literal = matches!(after, [_, colon, ..] if colon.text == ":");
    before.first().is_none_or(|first| !is_assertion(first.text)) && !is_literal
}

fn starts_statement(tokens: &[Token]) -> bool {
    let [first, second, ..] = tokens else {
        return false;
    };
    match first.text {
        "expect" => {
            matches!(second.kind, Rule::name | Rule::number | Rule::string) || second.text == "("
        }
        "always" => second.text == "{",
        "allow" | "reject" | "transport" | "fixture" if second.kind == Rule::name => ![
            "exists",
            "absent",
            "contains",
            "in",
            "not",
            "and",
            "or",
            "matches",
            "startsWith",
            "endsWith",
        ]
        .contains(&second.text),
        keyword => KEYWORDS.contains(&keyword) && second.kind == Rule::string,
    }
}
