//! `expect`, `dom` and `click`.

use super::{Checker, unknown_name};
use crate::{
    contract::Callback,
    finding::{Finding, Rule},
    spec::{
        ast::{self, Fragment, Sent},
        plan::{Assertion, Query},
        term::Test,
        types::Ty,
    },
};

impl Checker<'_> {
    /// `None` if its selector or callback is wrong, which a finding then says.
    pub(in crate::spec) fn assertion(&mut self, assertion: &ast::Assertion) -> Option<Assertion> {
        match assertion {
            ast::Assertion::Expect(condition) => Some(Assertion::Expect(self.condition(condition))),
            ast::Assertion::Dom { selector, query } => {
                let query = self.query(query);
                let locator = self.selector(selector)?;
                Some(Assertion::Dom { locator, query })
            }
            ast::Assertion::Click {
                selector,
                callback,
                condition,
            } => {
                let callback = self.callback(*callback);
                self.arguments = Some(match callback {
                    Some(callback) => Ty::Arguments(callback.arguments()),
                    None => Ty::ANY,
                });
                let condition = condition.as_ref().map(|it| self.condition(it));
                Some(Assertion::Click {
                    locator: self.selector(selector)?,
                    callback: callback?,
                    condition,
                })
            }
            ast::Assertion::Sends { selector, sent } => {
                self.has_request = true;
                let sent = match sent {
                    Sent::Nothing => Sent::Nothing,
                    Sent::OneRequest(condition) => {
                        Sent::OneRequest(condition.as_ref().map(|it| self.condition(it)))
                    }
                };
                let locator = self.selector(selector)?;
                Some(Assertion::Sends { locator, sent })
            }
        }
    }

    fn callback(&mut self, name: Fragment) -> Option<Callback> {
        let callback = Callback::ALL.into_iter().find(|it| it.name() == name.text);
        if callback.is_none() {
            let known = Callback::ALL.map(Callback::name);
            self.findings.push(unknown_name("callback", name, &known));
        }
        callback
    }

    fn query(&mut self, query: &ast::Query) -> Query {
        match query {
            ast::Query::Exists => Query::Exists,
            ast::Query::Absent => Query::Absent,
            ast::Query::Count(test) => Query::Count(self.element_test("count", &Ty::NUMBER, test)),
            ast::Query::Text(test) => Query::Text(self.element_test("text", &Ty::STRING, test)),
            ast::Query::Attribute(name, test) => {
                let ty = self.attribute_type(name);
                let subject = Fragment::new(self.source, name.text.trim_matches(['"', '\'']));
                let test = self.test(subject, &ty, test);
                Query::Attribute(name.value.to_ascii_lowercase(), test)
            }
        }
    }

    /// A test of an element's `count` or `text`, which are always there.
    fn element_test(&mut self, word: &str, ty: &Ty, test: &ast::Test) -> Test {
        if matches!(test.kind, ast::TestKind::Exists) {
            let message = format!("`{word}` always exists, so this tests nothing");
            let help = "To test for the element, write `dom \"…\" exists` or `absent`.";
            let finding = Finding::error(Rule::TypeMismatch, message)
                .at(test.span, "always the same")
                .help(help.to_owned());
            self.findings.push(finding);
        }
        // The word cannot be wrong, so a mismatch points at the test.
        let subject = Fragment {
            text: word,
            span: test.span,
        };
        self.test(subject, ty, test)
    }
}
