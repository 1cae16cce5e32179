//! Comparisons and predicates.

use regex::RegexBuilder;

use super::Checker;
use crate::{
    contract::Type,
    finding::{Finding, Rule},
    spec::{
        ast::{self, Expr, ExprKind, Operator},
        plan::{PathStepKind, Term, TermKind, Test, TestKind},
        types::{Kind, Ty},
    },
    text::{Span, clip, one_typo_from, quote},
};

impl Checker<'_> {
    /// `subject` is the text of what is tested.
    pub(crate) fn test(&mut self, subject: &str, ty: &Ty, test: &ast::Test) -> Test {
        let name = format!("`{}`", clip(subject, 60));
        let mut need = |kinds: &[Kind], what: &str| {
            let fits = ty.may_be(kinds);
            if !fits {
                let word = test
                    .text
                    .trim_start_matches("not")
                    .split_whitespace()
                    .next()
                    .unwrap_or_default();
                let help = if ty.kind() == Kind::List {
                    "Use `.len`, `.any(…)` or `.all(…)`."
                } else {
                    ""
                };
                self.mismatch(
                    format!(
                        "`{}` needs {what}, but {name} is {}",
                        clip(word, 12),
                        ty.described()
                    ),
                    subject,
                    ty,
                    help,
                );
            }
            fits
        };
        let kind = match &test.kind {
            ast::TestKind::Exists => TestKind::Exists,
            ast::TestKind::Matches(ast::Fragment { text, .. }) => {
                need(&[Kind::String], "a string");
                self.regex(text).map_or(TestKind::Exists, |regex| {
                    TestKind::Matches(regex, (*text).into())
                })
            }
            ast::TestKind::Binary(operator, operand) => {
                let fits = match operator {
                    Operator::Equal | Operator::In => true,
                    Operator::Contains => need(
                        &[Kind::String, Kind::List, Kind::Object],
                        "a string, list or object",
                    ),
                    Operator::StartsWith | Operator::EndsWith => need(&[Kind::String], "a string"),
                    _ => need(&[Kind::Number, Kind::String], "a number or string"),
                };
                let (term, given) = self.expr(operand);
                if fits {
                    self.check_operand(&name, ty, *operator, operand, &given);
                }
                TestKind::Binary(*operator, term)
            }
        };
        Test {
            span: test.span,
            is_negated: test.is_negated,
            kind,
        }
    }

    /// A test of an element's `count` or `text`, which are always there.
    pub(crate) fn element_test(&mut self, subject: &str, ty: &Ty, test: &ast::Test) -> Test {
        if matches!(test.kind, ast::TestKind::Exists) {
            let finding = Finding::error(
                Rule::TypeMismatch,
                format!("`{subject}` always exists, so this tests nothing"),
            );
            let help = "To test for the element, write `dom \"…\" exists` or `absent`.".to_owned();
            self.findings
                .push(finding.at(test.span, "always the same").help(help));
        }
        let known = self.findings.len();
        let checked = self.test(subject, ty, test);
        // The word `subject` is not a slice of the spec, so it cannot be pointed at.
        let labels = self.findings[known..]
            .iter_mut()
            .flat_map(|finding| &mut finding.labels);
        labels
            .filter(|label| label.span == Span::of(subject))
            .for_each(|label| label.span = checked.span);
        checked
    }

    fn check_operand(
        &mut self,
        name: &str,
        ty: &Ty,
        operator: Operator,
        operand: &Expr,
        given: &Ty,
    ) {
        match (operator, ty.kind()) {
            (Operator::Equal, _) => self.fit(ty, name, operand, given, false),
            (Operator::In, _) => self.fit(
                &Ty::List(Box::new(ty.clone())),
                "what follows `in`",
                operand,
                given,
                false,
            ),
            (Operator::Contains, Kind::List) => self.fit(
                &ty.item(),
                &format!("an item of {name}"),
                operand,
                given,
                false,
            ),
            (Operator::Contains, Kind::Object | Kind::Any) => {
                self.fit(ty, name, operand, given, true)
            }
            (Operator::Contains | Operator::StartsWith | Operator::EndsWith, _)
            | (_, Kind::String) => {
                self.fit(&Ty::STRING, name, operand, given, false);
            }
            _ => self.fit(ty, name, operand, given, false),
        }
    }

    /// Whether `expr` could equal a value of the `wanted` type, or with `is_subset` be a part of one.
    pub(super) fn fit(
        &mut self,
        wanted: &Ty,
        name: &str,
        expr: &Expr,
        given: &Ty,
        is_subset: bool,
    ) {
        let are_lists = wanted.kind() == Kind::List && matches!(expr.kind, ExprKind::List(_));
        let are_objects =
            is_subset && wanted.kind() == Kind::Object && given.kind() == Kind::Object;
        if !could_equal(wanted, given) && !are_lists && !are_objects {
            let help = match (wanted.kind(), given.kind()) {
                (Kind::Number | Kind::Bool, Kind::String) => "Remove the quotes.",
                (Kind::String, Kind::Number | Kind::Bool) => "Put it in quotes.",
                (Kind::List, Kind::Number) => "For the number of items, write `.len`.",
                (Kind::List, _) => "Pick an item, as in `[0]`, or compare with a list.",
                _ => "",
            };
            let (a, b) = if wanted.kind() == given.kind() {
                (format!("a {wanted}"), format!("a {given}"))
            } else {
                (wanted.described(), given.described())
            };
            return self.mismatch(
                format!("{name} is {a}, but `{}` is {b}", clip(expr.text, 60)),
                expr.text,
                given,
                help,
            );
        }
        match (&expr.kind, wanted) {
            (ExprKind::Literal(serde_json::Value::String(word)), Ty::Of(Type::Word(known))) => {
                self.note(expr.text, wanted, wanted, true, None);
                self.findings
                    .extend(one_typo_from(word, known).map(|meant| {
                        let finding = Finding::warning(
                            Rule::ProbableTypo,
                            format!("{} is not a usual value of {name}", quote(word)),
                        );
                        finding
                            .at(Span::of(expr.text), "probably a typo")
                            .suggest(Some(&quote(meant)))
                    }));
            }
            (ExprKind::List(items), _) => {
                items.iter().for_each(|item| {
                    self.fit(
                        &wanted.item(),
                        "each item",
                        item,
                        &self.type_of(item),
                        false,
                    )
                });
            }
            (ExprKind::Object(members), _) => {
                for (key, value) in members {
                    let field = self.field(name, wanted, &key.value, key.text, false);
                    self.note(key.text, wanted, &field, false, None);
                    self.fit(
                        &field,
                        &format!("`{}`", clip(&key.value, 60)),
                        value,
                        &self.type_of(value),
                        is_subset,
                    );
                }
                self.findings
                    .extend(never_equal(wanted, expr, members).filter(|_| !is_subset));
            }
            _ => {}
        }
    }

    /// `"faild" != runtime.status` is held to the same as its mirror image.
    pub(super) fn check_literal_subject(&mut self, subject: &Expr, ty: &Ty, test: &ast::Test) {
        let ast::TestKind::Binary(operator, operand) = &test.kind else {
            return;
        };
        let (name, whole) = (
            format!("`{}`", clip(operand.text, 60)),
            self.type_of(operand),
        );
        match operator {
            _ if !is_literal(subject) || is_literal(operand) => {}
            Operator::Equal => self.fit(&whole, &name, subject, ty, false),
            Operator::In => self.fit(
                &whole.item(),
                &format!("an item of {name}"),
                subject,
                ty,
                false,
            ),
            _ => {}
        }
    }

    /// `.where(…) exists` would hold even if nothing matched, and `.any(…) exists` even if it were false.
    pub(super) fn check_can_be_absent(&mut self, subject: &Term, test: &ast::Test) {
        let last_step = match &subject.kind {
            _ if !matches!(test.kind, ast::TestKind::Exists) => return,
            // The length of a field is missing if the field is.
            TermKind::Path(_, steps) => {
                match steps
                    .iter()
                    .map(|step| &step.kind)
                    .rfind(|it| !matches!(it, PathStepKind::Len))
                {
                    None | Some(PathStepKind::Field(_) | PathStepKind::Index(_)) => return,
                    Some(_) => steps.last().map(|step| &step.kind),
                }
            }
            _ => None,
        };
        let (message, help) = match last_step {
            Some(PathStepKind::Where(_) | PathStepKind::Map(_)) => (
                "`where` and `map` always give a list, even an empty one",
                "Write `.len > 0` or `.len == 0`.",
            ),
            _ => (
                "a computed value exists even if it is false, empty or 0",
                "Test the value itself.",
            ),
        };
        let finding =
            Finding::error(Rule::TypeMismatch, message).at(test.span, "this does not look at it");
        self.findings.push(finding.help(help.to_owned()));
    }

    fn type_of(&self, expr: &Expr) -> Ty {
        self.types
            .get(&Span::of(expr.text))
            .cloned()
            .unwrap_or(Ty::ANY)
    }

    fn regex(&mut self, text: &str) -> Option<regex::Regex> {
        let (pattern, flags) = text[1..].rsplit_once('/')?;
        let built = match flags.chars().find(|flag| !"ims".contains(*flag)) {
            Some(flag) => Err(format!(
                "the flag `{flag}` is unknown; the flags are `i`, `m` and `s`"
            )),
            None => RegexBuilder::new(pattern)
                .case_insensitive(flags.contains('i'))
                .multi_line(flags.contains('m'))
                .dot_matches_new_line(flags.contains('s'))
                .build()
                .map_err(|error| {
                    error
                        .to_string()
                        .lines()
                        .last()
                        .unwrap_or_default()
                        .trim_start_matches("error: ")
                        .into()
                }),
        };
        let finding = |problem| {
            Finding::error(
                Rule::InvalidRegex,
                format!("invalid regular expression: {problem}"),
            )
        };
        built
            .map_err(|problem| {
                self.findings
                    .push(finding(problem).at(Span::of(text), "here"))
            })
            .ok()
    }
}

fn could_equal(a: &Ty, b: &Ty) -> bool {
    match (a.kind(), b.kind()) {
        (Kind::Any | Kind::Null, _) | (_, Kind::Any | Kind::Null) => true,
        (Kind::List, Kind::List) => could_equal(&a.item(), &b.item()),
        _ if let (Ty::Of(Type::Record(a)), Ty::Of(Type::Record(b))) = (a, b) => {
            std::ptr::eq(*a, *b)
        }
        (a, b) => a == b,
    }
}

fn is_literal(expr: &Expr) -> bool {
    matches!(
        expr.kind,
        ExprKind::Literal(_) | ExprKind::List(_) | ExprKind::Object(_)
    )
}

/// An object that leaves out a field which is always there equals nothing, so its negation would always hold.
fn never_equal(wanted: &Ty, object: &Expr, members: &[(ast::Str, Expr)]) -> Option<Finding> {
    let Ty::Of(Type::Record(shape)) = wanted else {
        return None;
    };
    let missing = shape.fields.iter().find(|field| {
        field.is_required && !members.iter().any(|(key, _)| key.value == field.name)
    })?;
    let message = format!(
        "this object can never equal {}, which always has `{}`",
        wanted.described(),
        missing.name
    );
    let finding = Finding::error(Rule::TypeMismatch, message)
        .at(Span::of(object.text), "only some of the fields");
    Some(
        finding.help(
            "To match some fields, write `item contains {…}` or `list.any(it contains {…})`."
                .to_owned(),
        ),
    )
}
