//! From what the grammar matched in one statement to its syntax tree.

use pest::iterators::Pairs;

use super::{
    Parsed,
    parts::{Pair, Parts, text_of},
    syntax_error,
};
use crate::{
    contract::Play,
    json::{MAX_DEPTH, Number, Scanner},
    spec::{
        ast::{
            Argument, Assertion, Expr, ExprKind, Fragment, Header, Operator, PathStep,
            PathStepKind, Query, Sent, Sign, StatementKind, Str, Test, TestKind,
        },
        grammar::Production,
    },
    text::Source,
};

/// Has a method for each node, and gives the node its span.
pub(super) struct Builder<'s> {
    pub source: &'s Source,
}

impl<'s> Builder<'s> {
    pub(super) fn statement(&self, matched: Pairs<'s, Production>) -> Parsed<StatementKind<'s>> {
        let statement = Parts::among(matched).required();
        let pair = Parts::of(statement).required();
        let production = pair.as_rule();
        let mut parts = Parts::of(pair);
        let block = |header| StatementKind::Block(header, Vec::new());
        Ok(match production {
            Production::fixture => {
                if parts.eat(Production::EACH) {
                    StatementKind::FixtureEach(self.string(&parts.required())?)
                } else {
                    let files = parts.map(|file| self.string(&file));
                    StatementKind::Fixture(files.collect::<Parsed<_>>()?)
                }
            }
            Production::include => StatementKind::Use(self.string(&parts.required())?),
            Production::allow => StatementKind::Allow(self.fragment(&parts.required())),
            Production::reject => StatementKind::Reject {
                code: self.fragment(&parts.required()),
                at: self.optional_string(parts)?,
            },
            Production::transport => {
                StatementKind::Transport(parts.map(|surface| self.fragment(&surface)).collect())
            }
            Production::needs => {
                StatementKind::Needs(parts.map(|part| self.fragment(&part)).collect())
            }
            Production::play => self.play(parts)?,
            Production::definition => StatementKind::Let {
                name: self.fragment(&parts.required()),
                value: Box::new(self.expr(parts.required())?),
            },
            Production::after => {
                if parts.eat(Production::EACH) {
                    block(Header::AfterEach(Box::new(self.expr(parts.required())?)))
                } else {
                    block(Header::After(self.string(&parts.required())?))
                }
            }
            Production::eventually => block(Header::Eventually),
            Production::case => block(Header::Case(self.string(&parts.required())?)),
            Production::scenario => block(Header::Scenario(self.string(&parts.required())?)),
            Production::step => StatementKind::Step(Box::new(self.scenario_step(parts)?)),
            Production::props => StatementKind::Props(Box::new(self.expr(parts.required())?)),
            Production::always => block(Header::Always),
            _ => {
                let assertion = parts.required();
                StatementKind::Assert {
                    written: self.fragment(&assertion),
                    assertion: Box::new(self.assertion(assertion)?),
                    because: self.optional_string(parts)?,
                }
            }
        })
    }

    fn play(&self, mut parts: Parts<'s>) -> Parsed<StatementKind<'s>> {
        let (play, event) = match parts.required().as_rule() {
            Production::BYTES => (Play::Bytes, None),
            Production::BATCHED => (Play::Batched, None),
            Production::STATUS => {
                let code = self.status(&parts.required())?;
                let id = self.optional_string(parts)?;
                let (at, span) = id.map(|id| (id.value, id.span)).unzip();
                (Play::Status { code, at }, span)
            }
            Production::CUT => {
                let id = self.string(&parts.required())?;
                (Play::Cut(id.value), Some(id.span))
            }
            _ => {
                let id = self.string(&parts.required())?;
                (Play::Close(id.value), Some(id.span))
            }
        };
        Ok(StatementKind::Play { play, event })
    }

    pub(super) fn status(&self, pair: &Pair<'s>) -> Parsed<u16> {
        let Fragment { text, span } = self.fragment(pair);
        match text.parse() {
            Ok(code) if Play::STATUSES.contains(&code) => Ok(code),
            _ => {
                let (least, most) = Play::STATUSES.into_inner();
                let message = format!("a status must be a whole number from {least} to {most}");
                Err(syntax_error(&message, span, "not the status of a failed request").into())
            }
        }
    }

    fn assertion(&self, pair: Pair<'s>) -> Parsed<Assertion<'s>> {
        let production = pair.as_rule();
        let mut parts = Parts::of(pair);
        Ok(match production {
            Production::expect => Assertion::Expect(self.expr(parts.required())?),
            Production::click => self.click(parts)?,
            _ => Assertion::Dom {
                selector: self.string(&parts.required())?,
                query: self.query(parts)?,
            },
        })
    }

    fn click(&self, mut parts: Parts<'s>) -> Parsed<Assertion<'s>> {
        let selector = self.string(&parts.required())?;
        if !parts.eat(Production::SENDS) {
            return Ok(Assertion::Click {
                selector,
                callback: self.fragment(&parts.required()),
                condition: self.optional_expr(parts)?,
            });
        }
        let sent = if parts.eat(Production::NOTHING) {
            Sent::Nothing
        } else {
            Sent::OneRequest(self.optional_expr(parts)?)
        };
        Ok(Assertion::Sends { selector, sent })
    }

    fn query(&self, mut parts: Parts<'s>) -> Parsed<Query<'s>> {
        let has_not = parts.eat(Production::NOT);
        Ok(match parts.required().as_rule() {
            Production::COUNT => Query::Count(self.test(parts.required())?),
            Production::TEXT => Query::Text(self.test(parts.required())?),
            Production::ATTR => {
                let name = self.string(&parts.required())?;
                Query::Attribute(name, self.test(parts.required())?)
            }
            Production::EXISTS if !has_not => Query::Exists,
            Production::ABSENT if has_not => Query::Exists,
            _ => Query::Absent,
        })
    }

    pub(super) fn expr(&self, pair: Pair<'s>) -> Parsed<Expr<'s>> {
        let Fragment { text, span } = self.fragment(&pair);
        let mut parts = Parts::of(pair.clone());
        let kind = match pair.as_rule() {
            Production::condition
            | Production::conjunction
            | Production::sum
            | Production::operand
                if parts.remaining() == 1 =>
            {
                return self.expr(parts.required());
            }
            Production::negation => return self.negation(pair),
            Production::condition => ExprKind::Or(self.exprs(parts)?),
            Production::conjunction => ExprKind::And(self.exprs(parts)?),
            Production::operand => {
                let start = self.expr(parts.required())?;
                let steps = parts.map(|step| self.step(&pair, step));
                ExprKind::Path(Box::new(start), steps.collect::<Parsed<_>>()?)
            }
            Production::sum => ExprKind::Sum(self.operands(parts)?),
            Production::call => {
                let name = self.fragment(&parts.required());
                ExprKind::Call(name, self.argument(parts.required())?.map(Box::new))
            }
            Production::list => ExprKind::List(self.exprs(parts)?),
            Production::object => ExprKind::Object(self.members(parts)?),
            Production::root => ExprKind::Name,
            Production::string => ExprKind::Literal(self.string(&pair)?.value.into()),
            _ => {
                let Ok(value) = text.parse() else {
                    return Err(syntax_error("this is not a JSON number", span, "here").into());
                };
                match Number::parse(text) {
                    Some(number) => ExprKind::Number(number),
                    None => ExprKind::Literal(value),
                }
            }
        };
        Ok(Expr { text, span, kind })
    }

    pub(super) fn exprs(&self, parts: Parts<'s>) -> Parsed<Vec<Expr<'s>>> {
        parts.map(|part| self.expr(part)).collect()
    }

    pub(super) fn optional_expr(&self, mut parts: Parts<'s>) -> Parsed<Option<Expr<'s>>> {
        parts.next().map(|part| self.expr(part)).transpose()
    }

    fn operands(&self, parts: Parts<'s>) -> Parsed<Vec<(Sign, Expr<'s>)>> {
        let mut operands = Vec::new();
        let mut sign = Sign::Plus;
        for part in parts {
            match (part.as_rule(), part.as_str()) {
                (Production::sign, "+") => sign = Sign::Plus,
                (Production::sign, _) => sign = Sign::Minus,
                _ => operands.push((sign, self.expr(part)?)),
            }
        }
        Ok(operands)
    }

    /// `None` if the parentheses are empty.
    fn argument(&self, parentheses: Pair<'s>) -> Parsed<Option<Argument<'s>>> {
        let mut item_name = None;
        for part in Parts::of(parentheses) {
            if part.as_rule() == Production::item_name {
                item_name = Some(self.fragment(&Parts::of(part).required()));
            } else {
                let value = self.expr(part)?;
                return Ok(Some(Argument { item_name, value }));
            }
        }
        Ok(None)
    }

    fn members(&self, parts: Parts<'s>) -> Parsed<Vec<(Str<'s>, Expr<'s>)>> {
        let mut members = Vec::new();
        for mut member in parts.map(Parts::of) {
            let key = self.string(&member.required())?;
            members.push((key, self.expr(member.required())?));
        }
        Ok(members)
    }

    /// Any number of `not`, an operand, and perhaps a test.
    fn negation(&self, pair: Pair<'s>) -> Parsed<Expr<'s>> {
        let whole = self.fragment(&pair);
        let start = pair.as_span().start();
        let mut parts = Parts::of(pair);
        let mut nots = 0;
        while parts.eat(Production::NOT) {
            // Three mean the same as one, and the tree stays shallow. Two still demand a condition.
            nots = if nots == 1 { 2 } else { 1 };
        }
        let operand = parts.required();
        let without_nots = &whole.text[operand.as_span().start() - start..];
        let mut expr = self.expr(operand)?;
        if let Some(test) = parts.next() {
            expr = Expr {
                text: without_nots,
                span: self.source.span_of(without_nots),
                kind: ExprKind::Test(Box::new(expr), Box::new(self.test(test)?)),
            };
        }
        for _ in 0..nots {
            expr = Expr {
                text: whole.text,
                span: whole.span,
                kind: ExprKind::Not(Box::new(expr)),
            };
        }
        Ok(expr)
    }

    fn step(&self, path: &Pair<'s>, pair: Pair<'s>) -> Parsed<PathStep<'s>> {
        let written = self.fragment(&pair);
        let start = pair.as_span().start() - path.as_span().start();
        let mut parts = Parts::of(pair);
        let first = parts.required();
        let word = self.fragment(&first);
        let kind = match (first.as_rule(), parts.next()) {
            (Production::string, _) => PathStepKind::Key(self.string(&first)?),
            (Production::number, _) => {
                let Ok(index) = word.text.parse() else {
                    let message = "an index must be a whole number";
                    return Err(syntax_error(message, word.span, "here").into());
                };
                PathStepKind::Index(index)
            }
            (_, Some(arguments)) => PathStepKind::Call(word, self.argument(arguments)?),
            (_, None) => PathStepKind::Member(word),
        };
        let path = path.as_str();
        Ok(PathStep {
            span: written.span,
            owner: Fragment::new(self.source, path[..start].trim_end()),
            path: Fragment::new(self.source, &path[..start + written.text.len()]),
            kind,
        })
    }

    fn test(&self, pair: Pair<'s>) -> Parsed<Test<'s>> {
        let Fragment { text, span } = self.fragment(&pair);
        let mut parts = Parts::of(pair);
        let has_not = parts.eat(Production::NOT);
        let word = parts.required().as_str();
        let kind = match operator(word) {
            Some(operator) => TestKind::Binary(operator, self.expr(parts.required())?),
            None if word == "matches" => TestKind::Matches(self.fragment(&parts.required())),
            None => TestKind::Exists,
        };
        Ok(Test {
            text,
            span,
            is_negated: has_not != matches!(word, "absent" | "!="),
            kind,
        })
    }

    /// In double quotes it is JSON. In single quotes, or as a bare key, it is what it says.
    pub(super) fn string(&self, pair: &Pair<'s>) -> Parsed<Str<'s>> {
        let Fragment { text, span } = self.fragment(pair);
        let value = if text.starts_with('"') {
            self.unescape(text)?
        } else {
            text.trim_matches('\'').into()
        };
        Ok(Str { value, text, span })
    }

    pub(super) fn optional_string(&self, mut parts: Parts<'s>) -> Parsed<Option<Str<'s>>> {
        parts.next().map(|part| self.string(&part)).transpose()
    }

    fn unescape(&self, text: &'s str) -> Parsed<String> {
        match Scanner::new(text, MAX_DEPTH).only_value() {
            Ok(json) => Ok(json.as_str().unwrap_or_default().into()),
            Err(error) => {
                let finding = syntax_error(&error.message, self.source.span_of(error.at), "here");
                let help = "A string in single quotes has no escapes.";
                Err(finding.help(help.to_owned()).into())
            }
        }
    }

    fn fragment(&self, pair: &Pair<'s>) -> Fragment<'s> {
        Fragment::new(self.source, text_of(pair))
    }
}

fn operator(word: &str) -> Option<Operator> {
    Some(match word {
        "==" | "!=" => Operator::Equal,
        "<" => Operator::Less,
        "<=" => Operator::AtMost,
        ">" => Operator::Greater,
        ">=" => Operator::AtLeast,
        "contains" => Operator::Contains,
        "startsWith" => Operator::StartsWith,
        "endsWith" => Operator::EndsWith,
        "in" => Operator::In,
        _ => return None,
    })
}
