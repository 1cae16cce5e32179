//! Paths: where they start, and their steps.

use super::{Checker, Helper, as_code, field::FieldName, term};
use crate::{
    finding::{Finding, Rule},
    spec::{
        ast::{self, Expr, ExprKind, Fragment},
        evaluate::position,
        note::{Access, Note},
        plan::{PathStep, PathStepKind, Root, Term, TermKind},
        token::MAX_NESTING,
        types::{Kind, Ty},
    },
    text::{Span, range_within},
};

/// What a bare name stands for.
enum Meaning {
    Root(Root),
    FieldOf(Root),
}

impl Checker<'_> {
    /// `whole` is `start` followed by the `written` steps.
    pub(super) fn path(
        &mut self,
        whole: &Expr,
        start: &Expr,
        written: &[ast::PathStep],
    ) -> (TermKind, Ty) {
        if written.len() > MAX_NESTING {
            let message = format!("this path has more steps than the limit of {MAX_NESTING}");
            let finding = Finding::error(Rule::SpecLimit, message);
            self.findings.push(finding.at(start.span, "it starts here"));
            return (TermKind::Literal(serde_json::Value::Null), Ty::ANY);
        }
        // An editor can show the value of a path only if it needs no item, no click and no page.
        let mut stands_alone =
            start.text != "args" && (self.item.is_none() || start.text == "state");
        let mut steps = Vec::new();
        let is_bare = matches!(start.kind, ExprKind::Name);
        let is_of_item = self.item.as_ref().is_some_and(|it| it.may_have(start.text));
        let (mut first, mut ty) = if is_bare
            && !is_of_item
            && let Some((root, ty)) = self.page_root(start.fragment())
        {
            stands_alone = false;
            (term(start, TermKind::Root(root)), ty)
        } else if is_bare {
            let (meaning, ty) = self.bare_name(start);
            self.notes.push(Note {
                span: start.span,
                owner: self.item.clone().unwrap_or(Ty::STATE),
                ty: ty.clone(),
                access: Access::Bare,
                path: stands_alone.then_some(start.span),
            });
            if matches!(meaning, Meaning::FieldOf(_)) {
                let range = range_within(whole.text, start.text);
                steps.push(PathStep {
                    end: range.map_or(whole.text.len(), |range| range.end),
                    kind: PathStepKind::Field(start.text.into()),
                });
            }
            let (Meaning::Root(root) | Meaning::FieldOf(root)) = meaning;
            (term(start, TermKind::Root(root)), ty)
        } else {
            self.expr(start)
        };
        for step in written {
            // These are no fields of the state, but `state.` reaches them from inside any helper.
            if steps.is_empty()
                && matches!(first.kind, TermKind::Root(Root::State))
                && let ast::PathStepKind::Member(name) = step.kind
                && let Some((root, root_type)) = self.root_beside_state(name)
            {
                stands_alone &= !root.is_of_a_page();
                first = Term {
                    text: step.path.text.into(),
                    span: step.path.span,
                    kind: TermKind::Root(root),
                };
                ty = root_type;
                continue;
            }
            let (kind, next) = self.step(&ty, step);
            self.notes.push(Note {
                span: name_span(step),
                owner: ty,
                ty: next.clone(),
                access: Access::Member,
                path: stands_alone.then_some(step.path.span),
            });
            let end = step.path.text.len();
            steps.push(PathStep { end, kind });
            ty = next;
        }
        (TermKind::Path(Box::new(first), steps), ty)
    }

    fn root_beside_state(&mut self, name: Fragment) -> Option<(Root, Ty)> {
        match name.text {
            "events" => Some((Root::Events, Ty::events())),
            _ => self.page_root(name),
        }
    }

    /// What the name stands for, if it is one that only a page gives a value.
    fn page_root(&mut self, name: Fragment) -> Option<(Root, Ty)> {
        let root = match name.text {
            "page" => Root::Page,
            "requests" => Root::Requests,
            "request" if self.has_request => Root::Request,
            _ => return None,
        };
        let ty = Ty::Of(Ty::PAGE_ROOTS.field(name.text)?.ty);
        self.is_about_page = true;
        self.notes.push(Note {
            span: name.span,
            owner: Ty::PAGE_ROOTS,
            ty: ty.clone(),
            access: Access::Bare,
            path: None,
        });
        Some((root, ty))
    }

    fn bare_name(&mut self, name: &Expr) -> (Meaning, Ty) {
        let field = FieldName::new(name.fragment(), Access::Bare);
        if let Some(item) = self.item.clone() {
            return match name.text {
                "state" if item.field("state").is_none() => (Meaning::Root(Root::State), Ty::STATE),
                "it" => (Meaning::Root(Root::Item), item),
                _ => (
                    Meaning::FieldOf(Root::Item),
                    self.field("the item", &item, &field),
                ),
            };
        }
        match (name.text, &self.arguments) {
            ("state", _) => (Meaning::Root(Root::State), Ty::STATE),
            ("events", _) => (Meaning::Root(Root::Events), Ty::events()),
            ("args", Some(arguments)) => (Meaning::Root(Root::Arguments), arguments.clone()),
            _ => (
                Meaning::FieldOf(Root::State),
                self.field("the state", &Ty::STATE, &field),
            ),
        }
    }

    /// One step from a value of the type `owner`, and the type that it leads to.
    fn step(&mut self, owner: &Ty, step: &ast::PathStep) -> (PathStepKind, Ty) {
        let owner_name = as_code(step.owner.text);
        match &step.kind {
            ast::PathStepKind::Member(name) | ast::PathStepKind::Call(name, _)
                if let Some(helper) = Helper::named(name.text) =>
            {
                self.helper(helper, owner, step)
            }
            ast::PathStepKind::Call(name, _) => {
                self.unknown_helper(*name);
                (PathStepKind::Field(name.text.into()), Ty::ANY)
            }
            ast::PathStepKind::Member(name) => {
                let ty = self.field(&owner_name, owner, &FieldName::new(*name, Access::Member));
                (PathStepKind::Field(name.text.into()), ty)
            }
            ast::PathStepKind::Key(key) => {
                let ty = self.field(&owner_name, owner, &FieldName::key(key));
                (PathStepKind::Field(key.value.clone()), ty)
            }
            ast::PathStepKind::Index(index) => {
                let ty = self.index(&owner_name, owner, *index, step.span);
                (PathStepKind::Index(*index), ty)
            }
        }
    }

    fn index(&mut self, owner_name: &str, owner: &Ty, index: i64, span: Span) -> Ty {
        if let Ty::Arguments(types) = owner {
            if let Some(argument) = position(index, types.len()).and_then(|at| types.get(at)) {
                return Ty::Of(*argument);
            }
            let message = format!("the callback has no argument {index}; its `args` are {owner}");
            let finding = Finding::error(Rule::UnknownField, message);
            self.findings.push(finding.at(span, "out of range"));
        } else if !owner.may_be(&[Kind::List]) {
            let found = owner.described();
            let message = format!("only a list has an index, but {owner_name} is {found}");
            let finding = Finding::error(Rule::TypeMismatch, message);
            self.findings
                .push(finding.at(span, "not an index of a list"));
        }
        owner.item()
    }
}

/// The part of a step that an editor explains.
fn name_span(step: &ast::PathStep) -> Span {
    match &step.kind {
        ast::PathStepKind::Member(name) | ast::PathStepKind::Call(name, _) => name.span,
        ast::PathStepKind::Key(_) | ast::PathStepKind::Index(_) => step.span,
    }
}
