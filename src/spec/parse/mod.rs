//! The second pass: each statement through the grammar, and the statements into blocks.

mod build;
mod foreign_syntax;
mod parts;
mod step;
mod syntax_error;

use pest::Parser;
pub(super) use syntax_error::syntax_error;

use self::build::Builder;
use super::{
    ast::{Fragment, Header, Statement, StatementKind},
    grammar::{Grammar, Production},
    token::{Line, MAX_NESTING, lines},
};
use crate::{
    finding::{Finding, Rule},
    text::Source,
};

/// The error is a syntax error.
type Parsed<T> = Result<T, Box<Finding>>;

/// The statements that could be read. Each of the others leaves a finding.
pub(super) fn parse<'s>(source: &'s Source, findings: &mut Vec<Finding>) -> Vec<Statement<'s>> {
    let mut tree = Tree::default();
    for line in lines(&source.text) {
        let span = source.span_of(line.text);
        if line.text == "}" {
            if !tree.close_block() {
                let message = "this `}` closes no block";
                findings.push(syntax_error(message, span, "nothing is open here"));
            }
            continue;
        }
        let keyword = Fragment::new(source, line.first().text);
        if line.depth + tree.open_blocks.len() + usize::from(line.opens_block()) > MAX_NESTING {
            let message = format!("the spec is nested deeper than the limit of {MAX_NESTING}");
            let finding = Finding::error(Rule::SpecLimit, message);
            findings.push(finding.at(keyword.span, "in this statement"));
            return Vec::new();
        }
        let kind = match statement(source, &line) {
            Ok(kind) => kind,
            Err(finding) => {
                findings.push(*finding);
                if !line.opens_block() {
                    continue;
                }
                StatementKind::Block(Header::Broken, Vec::new())
            }
        };
        tree.read(Statement {
            keyword,
            span,
            kind,
        });
    }
    while let Some(block) = tree.open_blocks.last() {
        let message = "this block is never closed";
        findings.push(syntax_error(message, block.span, "its `}` is missing"));
        tree.close_block();
    }
    tree.top_level
}

/// A block comes back empty: what it holds is on other lines.
fn statement<'s>(source: &'s Source, line: &Line<'s>) -> Parsed<StatementKind<'s>> {
    foreign_syntax::check(source, line)?;
    match Grammar::parse(Production::statement, line.text) {
        Ok(pairs) => Builder { source }.statement(pairs),
        Err(error) => Err(Box::new(syntax_error::explain(source, line, &error))),
    }
}

/// The statements read so far.
#[derive(Default)]
struct Tree<'s> {
    top_level: Vec<Statement<'s>>,
    /// The blocks that wait for their `}`, the outermost first.
    open_blocks: Vec<Statement<'s>>,
}

impl<'s> Tree<'s> {
    fn read(&mut self, statement: Statement<'s>) {
        if matches!(statement.kind, StatementKind::Block(..)) {
            self.open_blocks.push(statement);
        } else {
            self.append(statement);
        }
    }

    /// Gives whether a block was open.
    fn close_block(&mut self) -> bool {
        let Some(block) = self.open_blocks.pop() else {
            return false;
        };
        self.append(block);
        true
    }

    fn append(&mut self, statement: Statement<'s>) {
        match self.open_blocks.last_mut().map(|block| &mut block.kind) {
            Some(StatementKind::Block(_, body)) => body.push(statement),
            _ => self.top_level.push(statement),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The keywords, with each block's in braces.
    fn outline(statements: &[Statement]) -> String {
        let outlines = statements.iter().map(|statement| match &statement.kind {
            StatementKind::Block(_, body) => {
                format!("{} {{{}}}", statement.keyword.text, outline(body))
            }
            _ => statement.keyword.text.into(),
        });
        outlines.collect::<Vec<_>>().join(" ")
    }

    #[track_caller]
    fn check(text: &str, expected: &str, errors: usize) {
        let source = Source::new("", text.into());
        let mut findings = Vec::new();
        assert_eq!(outline(&parse(&source, &mut findings)), expected);
        assert_eq!(findings.len(), errors, "{findings:?}");
    }

    /// `marked` is the text that the one error points at.
    #[track_caller]
    fn check_error(text: &str, marked: &str, message: &str, fix: Option<&str>) {
        let source = Source::new("", text.into());
        let mut findings = Vec::new();
        parse(&source, &mut findings);
        let [finding] = &findings[..] else {
            panic!("{findings:?}");
        };
        assert_eq!(
            &text[source.range_of(finding.labels[0].span).unwrap()],
            marked
        );
        assert_eq!(finding.message, message);
        assert_eq!(finding.fix.as_deref(), fix);
    }

    #[test]
    fn a_broken_statement_costs_no_other() {
        check(
            "case 'a' { always { expect a } }\nuse 'b'",
            "case {always {expect}} use",
            0,
        );
        check("expect ==\nuse 'b'", "use", 1);
        check("afer 'e' { expect a }", "afer {expect}", 1);
        check("case 'a' { always { expect a", "case {always {expect}}", 2);
        check("}\nexpect a", "expect", 1);
    }

    #[test]
    fn errors_point_at_the_token_to_change() {
        check_error("expect a && b", "&&", "`&&` is written `and`", Some("and"));
        check_error(
            "use “a” # b",
            "“a”",
            "strings take straight quotes",
            Some("\"a\""),
        );
        check_error(
            "assert a",
            "assert",
            "a statement cannot start with `assert`",
            Some("expect"),
        );
        check_error("\nuse a", "a", "expected a string, found `a`", None);
        check_error(
            "use",
            "use",
            "the statement ends too early: expected a string",
            None,
        );
        check_error("expect 1 < 2 <= 3", "<=", "comparisons do not chain", None);
        check_error(
            "expect a[1.5]",
            "1.5",
            "an index must be a whole number",
            None,
        );
    }
}
