//! The second pass: each statement through the grammar, into the syntax tree.

use pest::Parser;

use super::{
    ast::{
        Assertion, Expr, ExprKind, Header, Operator, Query, Statement, StatementKind, Step,
        StepKind, Str, Test, TestKind,
    },
    grammar::{Grammar, Rule},
    syntax_error::{self, syntax_error},
    token::{Line, MAX_NESTING, lines},
};
use crate::{
    finding::{self, Finding},
    json::{MAX_DEPTH, Scanner},
    text::Span,
};

type Pair<'s> = pest::iterators::Pair<'s, Rule>;
type Built<T> = Result<T, Box<Finding>>;

/// The statements that could be read. Each of the others leaves a finding.
pub(super) fn parse<'s>(text: &'s str, findings: &mut Vec<Finding>) -> Vec<Statement<'s>> {
    let mut statements = Vec::new();
    let mut open_blocks: Vec<(&str, Header, Vec<Statement>)> = Vec::new();
    for line in lines(text) {
        if line.text == "}" {
            match open_blocks.pop() {
                Some(block) => close(block, &mut statements),
                None => findings.push(syntax_error(
                    "this `}` closes no block",
                    line.text,
                    "nothing is open here",
                )),
            }
        } else if line.depth + open_blocks.len() + usize::from(line.opens_block()) > MAX_NESTING {
            let message = format!("the spec is nested deeper than the limit of {MAX_NESTING}");
            findings.push(
                Finding::error(finding::Rule::SpecLimit, message)
                    .at(Span::of(line.tokens[0].text), "in this statement"),
            );
            return Vec::new();
        } else {
            match statement(&line).map_err(|finding| findings.push(*finding)) {
                Ok(StatementKind::Block(header, _)) => {
                    open_blocks.push((line.text, header, std::mem::take(&mut statements)))
                }
                Ok(kind) => statements.push(Statement {
                    text: line.text,
                    kind,
                }),
                Err(()) if line.opens_block() => {
                    open_blocks.push((line.text, Header::Broken, std::mem::take(&mut statements)))
                }
                Err(()) => {}
            }
        }
    }
    while let Some(block) = open_blocks.pop() {
        findings.push(syntax_error(
            "this block is never closed",
            block.0,
            "its `}` is missing",
        ));
        close(block, &mut statements);
    }
    statements
}

fn close<'s>(
    (text, header, before): (&'s str, Header<'s>, Vec<Statement<'s>>),
    statements: &mut Vec<Statement<'s>>,
) {
    let body = std::mem::replace(statements, before);
    statements.push(Statement {
        text,
        kind: StatementKind::Block(header, body),
    });
}

fn statement<'s>(line: &Line<'s>) -> Built<StatementKind<'s>> {
    syntax_error::check_habits(line)?;
    let pairs = Grammar::parse(Rule::statement, line.text)
        .map_err(|error| syntax_error::explain(line, &error))?;
    let pair = Parts(pairs.collect::<Vec<_>>().into_iter())
        .next_parts()
        .next();
    let (rule, mut parts) = (pair.as_rule(), Parts::of(pair));
    let block = |header| StatementKind::Block(header, Vec::new());
    Ok(match rule {
        Rule::fixture if parts.eat(Rule::EACH) => StatementKind::FixtureEach(parts.string()?),
        Rule::fixture => StatementKind::Fixture(parts.0.map(string).collect::<Built<_>>()?),
        Rule::include => StatementKind::Use(parts.string()?),
        Rule::allow => StatementKind::Allow(parts.next().as_str()),
        Rule::reject => StatementKind::Reject(
            parts.next().as_str(),
            parts.0.next().map(string).transpose()?,
        ),
        Rule::transport => {
            StatementKind::Transport(parts.0.map(|surface| surface.as_str()).collect())
        }
        Rule::after => block(Header::After(parts.string()?)),
        Rule::case => block(Header::Case(parts.string()?)),
        Rule::always => block(Header::Always),
        _ => {
            let pair = parts.next();
            let text = text_of(&pair);
            StatementKind::Assert {
                text,
                assertion: assertion(pair)?,
                because: parts.0.next().map(string).transpose()?,
            }
        }
    })
}

fn assertion(pair: Pair<'_>) -> Built<Assertion<'_>> {
    let (rule, mut parts) = (pair.as_rule(), Parts::of(pair));
    if rule == Rule::expect {
        return Ok(Assertion::Expect(expr(parts.next())?));
    }
    let selector = parts.string()?;
    if rule == Rule::click {
        return Ok(Assertion::Click {
            selector,
            callback: parts.next().as_str(),
            condition: parts.0.next().map(expr).transpose()?,
        });
    }
    let is_negated = parts.eat(Rule::NOT);
    let query = match parts.next().as_rule() {
        Rule::COUNT => Query::Count(test(parts.next())?),
        Rule::TEXT => Query::Text(test(parts.next())?),
        Rule::ATTR => Query::Attribute(parts.string()?, test(parts.next())?),
        other => Query::Exists((other == Rule::EXISTS) != is_negated),
    };
    Ok(Assertion::Dom(selector, query))
}

fn expr(pair: Pair<'_>) -> Built<Expr<'_>> {
    let (text, rule) = (text_of(&pair), pair.as_rule());
    if rule == Rule::string {
        return Ok(Expr {
            text,
            kind: ExprKind::Literal(string(pair)?.value.into()),
        });
    }
    let mut parts = Parts::of(pair);
    let kind = match rule {
        Rule::condition | Rule::conjunction | Rule::operand if parts.0.len() == 1 => {
            return expr(parts.next());
        }
        Rule::condition => ExprKind::Or(parts.0.map(expr).collect::<Built<_>>()?),
        Rule::conjunction => ExprKind::And(parts.0.map(expr).collect::<Built<_>>()?),
        Rule::negation => return negation(text, parts),
        Rule::operand => ExprKind::Path(
            Box::new(expr(parts.next())?),
            parts.0.map(step).collect::<Built<_>>()?,
        ),
        Rule::list => ExprKind::List(parts.0.map(expr).collect::<Built<_>>()?),
        Rule::object => ExprKind::Object(
            parts
                .0
                .map(Parts::of)
                .map(|mut pair| Ok((pair.string()?, expr(pair.next())?)))
                .collect::<Built<_>>()?,
        ),
        Rule::root => ExprKind::Name,
        _ => ExprKind::Literal(
            text.parse()
                .map_err(|_| syntax_error("this is not a JSON number", text, "here"))?,
        ),
    };
    Ok(Expr { text, kind })
}

/// A long run of `not` is folded, so that the tree stays shallow.
fn negation<'s>(text: &'s str, mut parts: Parts<'s>) -> Built<Expr<'s>> {
    let nots = std::iter::from_fn(|| parts.eat(Rule::NOT).then_some(())).count();
    let operand = parts.next();
    let tested = &text[Span::of(operand.as_str())
        .range_in(text)
        .map_or(0, |range| range.start)..];
    let mut inner = expr(operand)?;
    if let Some(pair) = parts.0.next() {
        inner = Expr {
            text: tested,
            kind: ExprKind::Test(Box::new(inner), Box::new(test(pair)?)),
        };
    }
    Ok((0..nots.min(2 - nots % 2)).fold(inner, |inner, _| Expr {
        text,
        kind: ExprKind::Not(Box::new(inner)),
    }))
}

fn step(pair: Pair<'_>) -> Built<Step<'_>> {
    let (text, mut parts) = (text_of(&pair), Parts::of(pair));
    let first = parts.next();
    let kind = match (first.as_rule(), parts.0.next()) {
        (Rule::string, _) => StepKind::Key(string(first)?),
        (Rule::number, _) => StepKind::Index(first.as_str().parse().map_err(|_| {
            syntax_error("an index must be a whole number", first.as_str(), "here")
        })?),
        (_, Some(arguments)) => StepKind::Call(
            first.as_str(),
            Parts::of(arguments).0.next().map(expr).transpose()?,
        ),
        (_, None) => StepKind::Member(first.as_str()),
    };
    Ok(Step { text, kind })
}

fn test(pair: Pair<'_>) -> Built<Test<'_>> {
    let (text, mut parts) = (text_of(&pair), Parts::of(pair));
    let has_not = parts.eat(Rule::NOT);
    let word = parts.next().as_str();
    let mut binary =
        |operator| expr(parts.next()).map(|operand| TestKind::Binary(operator, operand));
    let kind = match word {
        "exists" | "absent" => TestKind::Exists,
        "==" | "!=" => binary(Operator::Equal)?,
        "<" => binary(Operator::Less)?,
        "<=" => binary(Operator::AtMost)?,
        ">" => binary(Operator::Greater)?,
        ">=" => binary(Operator::AtLeast)?,
        "contains" => binary(Operator::Contains)?,
        "startsWith" => binary(Operator::StartsWith)?,
        "endsWith" => binary(Operator::EndsWith)?,
        "in" => binary(Operator::In)?,
        _ => TestKind::Matches(parts.next().as_str()),
    };
    Ok(Test {
        text,
        is_negated: has_not != matches!(word, "absent" | "!="),
        kind,
    })
}

fn string(pair: Pair<'_>) -> Built<Str<'_>> {
    let text = pair.as_str();
    let value = if text.starts_with('"') {
        let json = Scanner::new(text, MAX_DEPTH)
            .only_value()
            .map_err(|error| {
                syntax_error(&error.message, error.at, "here")
                    .help("A string in single quotes has no escapes.".to_owned())
            })?;
        json.as_str().unwrap_or_default().into()
    } else {
        text.strip_prefix('\'')
            .and_then(|rest| rest.strip_suffix('\''))
            .unwrap_or(text)
            .into()
    };
    Ok(Str { value, text })
}

/// A pair's span may run on over white space and comments; its last token does not.
fn text_of<'s>(pair: &Pair<'s>) -> &'s str {
    let mut last = pair.clone();
    while let Some(inner) = last.clone().into_inner().next_back() {
        last = inner;
    }
    &pair.as_str()[..last.as_span().end() - pair.as_span().start()]
}

/// The children of a pair that mean something. The grammar says which are there.
struct Parts<'s>(std::vec::IntoIter<Pair<'s>>);

impl<'s> Parts<'s> {
    fn of(pair: Pair<'s>) -> Self {
        use Rule::{
            AFTER, ALLOW, ALWAYS, AND, AT, BECAUSE, CALLS, CASE, CLICK, DOM, EXPECT, FIXTURE,
            OFFERS, OR, REJECT, TRANSPORT, USE, WHERE, close_brace, close_bracket, close_paren,
            colon, comma, open_block,
        };
        const SILENT: [Rule; 24] = [
            comma,
            colon,
            open_block,
            close_brace,
            close_bracket,
            close_paren,
            FIXTURE,
            USE,
            ALLOW,
            REJECT,
            AT,
            TRANSPORT,
            OFFERS,
            AFTER,
            ALWAYS,
            CASE,
            BECAUSE,
            EXPECT,
            DOM,
            CLICK,
            CALLS,
            WHERE,
            AND,
            OR,
        ];
        Self(
            pair.into_inner()
                .filter(|pair| !SILENT.contains(&pair.as_rule()))
                .collect::<Vec<_>>()
                .into_iter(),
        )
    }

    fn next(&mut self) -> Pair<'s> {
        self.0.next().expect("the grammar requires this part")
    }

    fn next_parts(&mut self) -> Self {
        Self::of(self.next())
    }

    fn string(&mut self) -> Built<Str<'s>> {
        string(self.next())
    }

    fn eat(&mut self, rule: Rule) -> bool {
        self.0
            .as_slice()
            .first()
            .is_some_and(|pair| pair.as_rule() == rule)
            && self.0.next().is_some()
    }
}
