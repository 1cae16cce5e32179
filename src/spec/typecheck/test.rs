//! Comparisons and predicates.

use regex::{Regex, RegexBuilder};

use super::{Checker, as_code, fit::Likeness};
use crate::{
    finding::{Finding, Rule},
    spec::{
        ast::{self, Expr, Fragment, Operator},
        term::{PathStepKind, Term, TermKind, Test, TestKind},
        token::tokens,
        types::{Kind, Ty},
    },
    text::Span,
};

impl Checker<'_> {
    /// An expression followed by a test.
    pub(super) fn tested_expr(&mut self, subject: &Expr, test: &ast::Test) -> TermKind {
        let term = self.expr(subject);
        if matches!(test.kind, ast::TestKind::Exists) && !can_be_absent(&term) && !self.has_errors()
        {
            self.findings.push(always_exists(&term, test.span));
        }
        let findings_before = self.findings.len();
        let checked = self.test(subject.fragment(), &term.ty, test);
        // A mismatch that has been reported from one side is not reported again from the other.
        if self.findings.len() == findings_before
            && let TestKind::Binary(operator, operand) = &checked.kind
            && term.resolved().is_written_out()
            && !operand.resolved().is_written_out()
        {
            self.fit_literal_subject(&term, *operator, operand);
        }
        TermKind::Test(Box::new(term), Box::new(checked))
    }

    /// A test of `subject`, whose type is `ty`.
    pub(super) fn test(&mut self, subject: Fragment, ty: &Ty, test: &ast::Test) -> Test {
        let is_suitable = self.check_subject(subject, ty, test);
        let kind = match &test.kind {
            ast::TestKind::Exists => TestKind::Exists,
            ast::TestKind::Matches(pattern) => match build_regex(pattern.text) {
                Ok(regex) => TestKind::Matches(regex, pattern.text.into()),
                Err(problem) => {
                    let message = format!("invalid regular expression: {problem}");
                    let finding = Finding::error(Rule::InvalidRegex, message);
                    self.findings.push(finding.at(pattern.span, "here"));
                    // Any test will do: a plan with an error is never run.
                    TestKind::Exists
                }
            },
            ast::TestKind::Binary(operator, operand) => {
                let term = self.expr(operand);
                if is_suitable {
                    self.fit_operand(&as_code(subject.text), ty, *operator, &term);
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

    /// Gives whether the test works on a subject of this type, and reports it if not.
    fn check_subject(&mut self, subject: Fragment, ty: &Ty, test: &ast::Test) -> bool {
        let (kinds, needed): (&[Kind], _) = match test.kind {
            ast::TestKind::Exists | ast::TestKind::Binary(Operator::Equal | Operator::In, _) => {
                return true;
            }
            ast::TestKind::Matches(_)
            | ast::TestKind::Binary(Operator::StartsWith | Operator::EndsWith, _) => {
                (&[Kind::String], "a string")
            }
            ast::TestKind::Binary(Operator::Contains, _) => (
                &[Kind::String, Kind::List, Kind::Object],
                "a string, list or object",
            ),
            ast::TestKind::Binary(..) => (&[Kind::Number, Kind::String], "a number or string"),
        };
        if ty.may_be(kinds) {
            return true;
        }
        let word = tokens(test.text)
            .into_iter()
            .find(|token| token.text != "not");
        let message = format!(
            "`{}` needs {needed}, but {} is {}",
            word.map_or("", |token| token.text),
            as_code(subject.text),
            ty.described()
        );
        let help = (ty.kind() == Kind::List).then_some("Use `.len`, `.any(…)` or `.all(…)`.");
        self.mismatch(message, subject.span, ty, help);
        false
    }

    /// Holds the right side of a test to `ty`, the type of its left side `name`.
    fn fit_operand(&mut self, name: &str, ty: &Ty, operator: Operator, operand: &Term) {
        match (operator, ty.kind()) {
            (Operator::Equal, _) => self.fit(operand, ty, name, Likeness::Equal),
            (Operator::In, _) if let TermKind::List(items) = &operand.resolved().kind => {
                for item in items {
                    self.fit(item, ty, name, Likeness::Equal);
                }
            }
            (Operator::In, _) => {
                let list = Ty::list_of(ty.clone());
                self.fit(operand, &list, "what follows `in`", Likeness::Equal);
            }
            (Operator::Contains, Kind::List) => self.fit_item(operand, ty, name),
            (Operator::Contains, Kind::Object | Kind::Any) => {
                self.fit(operand, ty, name, Likeness::Subset);
            }
            // A part of a word, or a bound for it, is not held to the usual words.
            (Operator::Contains | Operator::StartsWith | Operator::EndsWith, _)
            | (_, Kind::String) => self.fit(operand, &Ty::STRING, name, Likeness::Equal),
            _ => self.fit(operand, ty, name, Likeness::Equal),
        }
    }

    /// `"faild" != runtime.status` is held to the same as its mirror image.
    fn fit_literal_subject(&mut self, subject: &Term, operator: Operator, operand: &Term) {
        let name = as_code(&operand.text);
        let ty = &operand.ty;
        match operator {
            Operator::Equal => self.fit(subject, ty, &name, Likeness::Equal),
            Operator::In => self.fit_item(subject, ty, &name),
            _ => {}
        }
    }

    fn fit_item(&mut self, term: &Term, list: &Ty, list_name: &str) {
        let name = format!("an item of {list_name}");
        self.fit(term, &list.item(), &name, Likeness::Equal);
    }
}

/// Only what is looked up can be missing. The length of a field is missing if the field is.
fn can_be_absent(subject: &Term) -> bool {
    let (start, steps) = match &subject.resolved().kind {
        TermKind::Path(start, steps) => (start, steps),
        TermKind::ToNumber(_) => return true,
        _ => return false,
    };
    let last = steps
        .iter()
        .map(|step| &step.kind)
        .rfind(|kind| !matches!(kind, PathStepKind::Len));
    match last {
        None if matches!(start.kind, TermKind::Named(_) | TermKind::Dom(_)) => can_be_absent(start),
        None
        | Some(PathStepKind::Field(_) | PathStepKind::Index(_) | PathStepKind::Attribute(_)) => {
            true
        }
        Some(_) => false,
    }
}

/// `.where(…) exists` would hold even if nothing matched, and `.any(…) exists` even if it were false.
fn always_exists(subject: &Term, test: Span) -> Finding {
    let subject = subject.resolved();
    let (message, help) = if let TermKind::Dom(_) = subject.kind {
        (
            "`dom(…)` always gives a list, even an empty one",
            "Write `.len > 0` or `.len == 0`.",
        )
    } else if let TermKind::Path(_, steps) = &subject.kind
        && let Some(last) = steps.last()
        && matches!(last.kind, PathStepKind::Where(_) | PathStepKind::Map(_))
    {
        (
            "`where` and `map` always give a list, even an empty one",
            "Write `.len > 0` or `.len == 0`.",
        )
    } else {
        (
            "a computed value exists even if it is false, empty or 0",
            "Test the value itself.",
        )
    };
    Finding::error(Rule::TypeMismatch, message)
        .at(test, "this does not look at it")
        .help(help.to_owned())
}

/// `written` is `/pattern/flags`. The error is one line that says what is wrong.
fn build_regex(written: &str) -> Result<Regex, String> {
    let (pattern, flags) = written[1..]
        .rsplit_once('/')
        .expect("the grammar requires a closing slash");
    if let Some(flag) = flags.chars().find(|flag| !"ims".contains(*flag)) {
        return Err(format!(
            "the flag `{flag}` is unknown; the flags are `i`, `m` and `s`"
        ));
    }
    let built = RegexBuilder::new(pattern)
        .case_insensitive(flags.contains('i'))
        .multi_line(flags.contains('m'))
        .dot_matches_new_line(flags.contains('s'))
        .build();
    built.map_err(|error| {
        // The lines before the last draw the pattern, which the diagnostic shows anyway.
        let report = error.to_string();
        let reason = report.lines().last().unwrap_or_default();
        reason.trim_start_matches("error: ").into()
    })
}
