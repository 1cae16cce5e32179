//! What each token of a spec is, as the grammar reads it.

use std::ops::Range;

use pest::Parser;

use crate::spec::{
    grammar::{Grammar, Production},
    token::{KEYWORDS, Line, MAX_NESTING, lines, tokens},
};

/// What an editor colours a token as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Highlight {
    Keyword,
    String,
    Number,
    Regex,
    Comment,
    Operator,
    Function,
    Variable,
    Property,
    /// The name of a rule, a class, a callback or a part.
    Constant,
}

/// In order. None goes on over a line break.
pub(crate) fn highlights(text: &str) -> Vec<(Range<usize>, Highlight)> {
    let mut all = Vec::new();
    for line in lines(text) {
        all.extend(of_statement(&line).unwrap_or_else(|| of_tokens(&line)));
    }
    let comments = tokens(text)
        .into_iter()
        .filter(|it| it.kind == Production::remark);
    all.extend(comments.map(|it| (it.start..it.end(), Highlight::Comment)));
    all.sort_by_key(|(range, _)| range.start);
    all
}

/// `None` if the statement has a syntax error.
fn of_statement(line: &Line) -> Option<Vec<(Range<usize>, Highlight)>> {
    if line.depth > MAX_NESTING {
        return None;
    }
    let mut found = Vec::new();
    for pair in Grammar::parse(Production::statement, line.text)
        .ok()?
        .flatten()
    {
        let span = pair.as_span();
        let is_called = line.text[span.end()..].trim_start().starts_with('(');
        let highlight = match pair.as_rule() {
            Production::string => Highlight::String,
            Production::number => Highlight::Number,
            Production::regex => Highlight::Regex,
            Production::comparison | Production::sign | Production::equals => Highlight::Operator,
            Production::root | Production::name if is_called => Highlight::Function,
            Production::root => Highlight::Variable,
            Production::name => Highlight::Property,
            Production::code
            | Production::callback
            | Production::surface
            | Production::part
            | Production::class => Highlight::Constant,
            _ if pair.as_str().starts_with(char::is_alphabetic)
                && pair.clone().into_inner().next().is_none() =>
            {
                Highlight::Keyword
            }
            _ => continue,
        };
        let start = line.first().start;
        found.push((start + span.start()..start + span.end(), highlight));
    }
    Some(found)
}

fn of_tokens(line: &Line) -> Vec<(Range<usize>, Highlight)> {
    let mut found = Vec::new();
    for (index, token) in line.tokens.iter().enumerate() {
        let highlight = match token.kind {
            Production::string | Production::open_string => Highlight::String,
            Production::number => Highlight::Number,
            Production::regex => Highlight::Regex,
            _ if index == 0 && KEYWORDS.contains(&token.text) => Highlight::Keyword,
            _ => continue,
        };
        found.push((token.start..token.end(), highlight));
    }
    found
}

#[cfg(test)]
mod tests {
    #[track_caller]
    fn check(text: &str, expected: &str) {
        let found = super::highlights(text).into_iter();
        let found: Vec<_> = found
            .map(|(range, it)| format!("{}:{it:?}", &text[range]))
            .collect();
        assert_eq!(found.join(" "), expected);
    }

    #[test]
    fn a_word_is_a_keyword_only_where_the_grammar_reads_one() {
        check(
            "user says text #why",
            "user:Keyword says:Keyword text:Variable #why:Comment",
        );
        check(
            "expect a.any(in.not == 1)",
            "expect:Keyword a:Variable any:Function in:Variable not:Property ==:Operator 1:Number",
        );
        check(
            "event tool.args {a: true}",
            "event:Keyword tool.args:Constant a:Property true:Keyword",
        );
        check("expect ( 'a", "expect:Keyword 'a:String");
    }
}
