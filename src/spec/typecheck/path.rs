//! Paths: where they start, and their steps.

use super::{BROKEN, Checker, Helper, as_code, field::FieldName};
use crate::{
    finding::{Finding, Rule},
    spec::{
        ast::{self, Expr, ExprKind, Fragment},
        evaluate::position,
        note::{Access, Note},
        term::{PathStep, PathStepKind, Root, Term, TermKind},
        token::MAX_NESTING,
        types::{Kind, Ty},
    },
    text::{Span, range_within},
};

/// What a bare name stands for.
struct Start {
    term: Term,
    /// The name is a field of the term, and not the term itself.
    is_field: bool,
    ty: Ty,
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
            return BROKEN;
        }
        let Start {
            term: mut first,
            is_field,
            mut ty,
        } = if matches!(start.kind, ExprKind::Name) {
            self.bare_name(start.fragment(), written.first())
        } else {
            Start::whole(self.expr(start))
        };
        let mut steps = Vec::new();
        if is_field {
            let range = range_within(whole.text, start.text);
            steps.push(PathStep {
                end: range.map_or(whole.text.len(), |range| range.end),
                free_key: first.ty.has_free_keys().then_some(start.span),
                kind: PathStepKind::Field(start.text.into()),
            });
        }
        for step in written {
            // These are no fields of the state, but `state.` reaches them from inside any helper.
            if steps.is_empty()
                && matches!(first.kind, TermKind::Root(Root::State))
                && let ast::PathStepKind::Member(name) = step.kind
                && let Some((root, root_type)) = self.root_beside_state(name)
            {
                first = self.term(step.path, TermKind::Root(root), root_type.clone());
                ty = root_type;
                continue;
            }
            let (kind, next) = self.step(&ty, step);
            let free_key = match step.kind {
                ast::PathStepKind::Member(name) if ty.has_free_keys() => Some(name.span),
                _ => None,
            };
            self.notes.push(Note {
                path: self.if_it_stands_alone(&first, step.path.span),
                ..Note::new(name_span(step), Access::Member, ty, next.clone())
            });
            let end = step.path.text.len();
            steps.push(PathStep {
                end,
                free_key,
                kind,
            });
            ty = next;
        }
        if steps.is_empty() && matches!(first.kind, TermKind::Named(_)) {
            return (first.kind, ty);
        }
        (TermKind::Path(Box::new(first), steps), ty)
    }

    /// An editor can show the value of a path only if it needs no item, no click and no page.
    fn if_it_stands_alone(&self, first: &Term, path: Span) -> Option<Span> {
        match first.kind {
            TermKind::Root(Root::Arguments) => None,
            TermKind::Root(root) if root.is_of_a_page() => None,
            _ if self.has_read_an_item() => None,
            _ => Some(path),
        }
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
        self.notes.push(Note::new(
            name.span,
            Access::Bare,
            Ty::PAGE_ROOTS,
            ty.clone(),
        ));
        Some((root, ty))
    }

    /// `next` is the step after the name.
    fn bare_name(&mut self, name: Fragment, next: Option<&ast::PathStep>) -> Start {
        let item = self.implied_item();
        let is_of_item = item.as_ref().is_some_and(|(_, it)| it.may_have(name.text));
        let names = self.names.clone();
        let start = if let Some(given) = names.find(name.text) {
            let (kind, ty) = self.use_name(given, name.span);
            Start::whole(self.term(name, kind, ty))
        } else if !is_of_item && let Some((root, ty)) = self.page_root(name) {
            return self.root(name, root, ty);
        } else if !is_of_item
            && name.text == "args"
            && let Some(ty) = self.arguments.clone()
        {
            self.root(name, Root::Arguments, ty)
        } else if let Some((level, ty)) = &item {
            self.name_in_item(name, next, *level, ty)
        } else {
            self.name_in_state(name)
        };
        let owner = item.map_or(Ty::STATE, |(_, ty)| ty);
        self.notes.push(Note {
            path: self.if_it_stands_alone(&start.term, name.span),
            names,
            ..Note::new(name.span, Access::Bare, owner, start.ty.clone())
        });
        start
    }

    fn name_in_state(&mut self, name: Fragment) -> Start {
        match name.text {
            "state" => self.root(name, Root::State, Ty::STATE),
            "events" => self.root(name, Root::Events, Ty::events()),
            _ => Start {
                ty: self.field("the state", &Ty::STATE, &FieldName::new(name, Access::Bare)),
                is_field: true,
                ..self.root(name, Root::State, Ty::STATE)
            },
        }
    }

    fn name_in_item(
        &mut self,
        name: Fragment,
        next: Option<&ast::PathStep>,
        level: usize,
        item: &Ty,
    ) -> Start {
        // A message's own `state` is a string, so it has no fields.
        if name.text == "state" && (item.field("state").is_none() || next.is_some_and(is_field)) {
            return self.root(name, Root::State, Ty::STATE);
        }
        let root = self.read_item(level);
        let start = Start::whole(self.term(name, root, item.clone()));
        if name.text == "it" {
            return start;
        }
        Start {
            ty: self.field("the item", item, &FieldName::new(name, Access::Bare)),
            is_field: true,
            ..start
        }
    }

    fn root(&self, name: Fragment, root: Root, ty: Ty) -> Start {
        Start::whole(self.term(name, TermKind::Root(root), ty))
    }

    /// One step from a value of the type `owner`, and the type that it leads to.
    fn step(&mut self, owner: &Ty, step: &ast::PathStep) -> (PathStepKind, Ty) {
        let owner_name = as_code(step.owner.text);
        match &step.kind {
            // Without parentheses it is a key, as below `payload` it may well be.
            ast::PathStepKind::Member(name) if name.text == "attr" && !owner.is_element() => {
                self.field_step(&owner_name, owner, *name)
            }
            ast::PathStepKind::Member(name) | ast::PathStepKind::Call(name, _)
                if let Some(helper) = Helper::named(name.text) =>
            {
                self.helper(helper, owner, step)
            }
            ast::PathStepKind::Call(name, _) => {
                self.unknown_helper(*name);
                (PathStepKind::Field(name.text.into()), Ty::ANY)
            }
            ast::PathStepKind::Member(name) => self.field_step(&owner_name, owner, *name),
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

    fn field_step(&mut self, owner_name: &str, owner: &Ty, name: Fragment) -> (PathStepKind, Ty) {
        let ty = self.field(owner_name, owner, &FieldName::new(name, Access::Member));
        (PathStepKind::Field(name.text.into()), ty)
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

fn is_field(step: &ast::PathStep) -> bool {
    match &step.kind {
        ast::PathStepKind::Member(name) => Helper::named(name.text).is_none(),
        ast::PathStepKind::Key(_) => true,
        ast::PathStepKind::Call(..) | ast::PathStepKind::Index(_) => false,
    }
}

impl Start {
    fn whole(term: Term) -> Self {
        Self {
            ty: term.ty.clone(),
            is_field: false,
            term,
        }
    }
}
