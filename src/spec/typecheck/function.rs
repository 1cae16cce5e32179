//! The functions: `dom(…)`, `number(…)`, and `attr(…)` of the item.

use super::{BROKEN, Checker, Helper, as_code};
use crate::{
    finding::{Finding, Rule},
    spec::{
        ast::{Argument, Expr, Fragment, Str},
        term::{PathStep, PathStepKind, TermKind},
        types::{Kind, Ty},
    },
    text::{code_list, nearest},
};

const FUNCTIONS: [&str; 3] = ["dom", "number", "attr"];

impl Checker<'_> {
    /// `whole` is the function's name with its parentheses.
    pub(super) fn function(
        &mut self,
        whole: &Expr,
        name: Fragment,
        argument: Option<&Argument>,
    ) -> (TermKind, Ty) {
        if !FUNCTIONS.contains(&name.text) {
            self.findings.push(unknown_function(name));
            return BROKEN;
        }
        let Some(argument) = argument else {
            let message = format!("`{}` takes one argument in its parentheses", name.text);
            let finding = Finding::error(Rule::TypeMismatch, message);
            self.findings.push(finding.at(whole.span, "here"));
            return BROKEN;
        };
        let checked = match name.text {
            "dom" => self.dom(argument),
            "number" => self.number(argument),
            _ => self.attribute_of_item(whole, argument),
        };
        checked.unwrap_or(BROKEN)
    }

    /// The argument of `attr`, as a function or as a helper.
    pub(super) fn attribute(&mut self, argument: &Argument) -> Option<(PathStepKind, Ty)> {
        let name = self.quoted("attr", "the name of an attribute", argument)?;
        let ty = self.attribute_type(&name);
        Some((PathStepKind::Attribute(name.value.to_ascii_lowercase()), ty))
    }

    /// The argument of what has no items to name.
    pub(super) fn without_item<'a, 's>(
        &mut self,
        argument: &'a Argument<'s>,
    ) -> Option<&'a Expr<'s>> {
        let Some(name) = argument.item_name else {
            return Some(&argument.value);
        };
        let message = "only `where`, `map`, `all` and `any` have an item to name";
        let finding = Finding::error(Rule::TypeMismatch, message);
        self.findings.push(finding.at(name.span, "here"));
        None
    }

    fn dom(&mut self, argument: &Argument) -> Option<(TermKind, Ty)> {
        let written = self.quoted("dom", "a selector", argument)?;
        let kind = match self.selector(&written) {
            Some(locator) => TermKind::Dom(Box::new(locator)),
            None => BROKEN.0,
        };
        Some((kind, Ty::list_of(Ty::ELEMENT)))
    }

    fn number(&mut self, argument: &Argument) -> Option<(TermKind, Ty)> {
        let value = self.without_item(argument)?;
        let term = self.expr(value);
        if !term.ty.may_be(&[Kind::String, Kind::Number]) {
            let message = format!(
                "`number` needs a string, but {} is {}",
                as_code(&term.text),
                term.ty.described()
            );
            let help = match term.ty.kind() {
                Kind::List => Some("For the number of items, write `.len`."),
                _ if term.ty.is_element() => Some("Add `.text` or `.attr(\"…\")`."),
                _ => None,
            };
            self.mismatch(message, term.span, &term.ty, help);
        }
        Some((TermKind::ToNumber(Box::new(term)), Ty::NUMBER))
    }

    fn attribute_of_item(&mut self, whole: &Expr, argument: &Argument) -> Option<(TermKind, Ty)> {
        let (kind, ty) = self.attribute(argument)?;
        let Some((level, item)) = self.implied_item().filter(|(_, item)| item.is_element()) else {
            let help = "Write it after an element, or inside a helper: `dom(\"a\")[0].attr(\"href\")`, `dom(\"a\").map(attr(\"href\"))`.";
            let finding = Finding::error(Rule::TypeMismatch, "`attr` has no element to read here");
            self.findings.push(
                finding
                    .at(whole.span, "of which element?")
                    .help(help.to_owned()),
            );
            return None;
        };
        let root = self.read_item(level);
        let start = self.term(whole.fragment(), root, item);
        let end = whole.text.len();
        Some((
            TermKind::Path(
                Box::new(start),
                vec![PathStep {
                    end,
                    free_key: None,
                    kind,
                }],
            ),
            ty,
        ))
    }

    /// An argument that is checked as the spec is compiled, and so must be written out.
    fn quoted<'s>(
        &mut self,
        function: &str,
        what: &str,
        argument: &Argument<'s>,
    ) -> Option<Str<'s>> {
        let value = self.without_item(argument)?;
        let string = value.as_string();
        if string.is_none() {
            let message = format!("`{function}` takes {what} in quotes");
            let help =
                "To pick elements by a value, write `dom(\"…\").where(attr(\"…\") == VALUE)`.";
            let finding = Finding::error(Rule::TypeMismatch, message);
            self.findings.push(
                finding
                    .at(value.span, "not written out")
                    .help(help.to_owned()),
            );
        }
        string
    }
}

fn unknown_function(name: Fragment) -> Finding {
    let message = format!("there is no function {}", as_code(name.text));
    let finding = Finding::error(Rule::UnknownName, message)
        .at(name.span, "unknown")
        .note(format!(
            "The functions are {}.",
            code_list(FUNCTIONS, "and")
        ));
    match name.text {
        helper if Helper::named(helper).is_some() => {
            finding.help(format!("`.{helper}` is a helper, which follows its list."))
        }
        "Number" | "int" | "parseInt" | "parseFloat" => finding.suggest(Some("number")),
        other => finding.suggest(nearest(other, FUNCTIONS)),
    }
}
