//! Names, fields, indexes and helpers.

use super::{Checker, term};
use crate::{
    contract::Type,
    finding::{Finding, Rule},
    spec::{
        ast::{self, Expr, ExprKind},
        plan::{PathStep, PathStepKind, Root, TermKind},
        token::MAX_NESTING,
        types::{Kind, Ty},
    },
    text::{Span, clip, code_list, nearest},
};

/// Each helper, with the kinds of value that it works on.
pub(crate) const HELPERS: [(&str, &[Kind]); 8] = [
    ("len", &[Kind::List, Kind::String]),
    ("where", &[Kind::List]),
    ("map", &[Kind::List]),
    ("all", &[Kind::List]),
    ("any", &[Kind::List]),
    ("join", &[Kind::List]),
    ("distinct", &[Kind::List]),
    ("occurrences", &[Kind::List, Kind::String]),
];

impl Checker<'_> {
    pub(super) fn path(
        &mut self,
        whole: &Expr,
        start: &Expr,
        written: &[ast::PathStep],
    ) -> (TermKind, Ty) {
        let end_of = |text: &str| {
            Span::of(text)
                .range_in(whole.text)
                .map_or(whole.text.len(), |range| range.end)
        };
        if written.len() > MAX_NESTING {
            let message = format!("this path has more steps than the limit of {MAX_NESTING}");
            self.findings.push(
                Finding::error(Rule::SpecLimit, message).at(Span::of(start.text), "it starts here"),
            );
            return (TermKind::Literal(serde_json::Value::Null), Ty::ANY);
        }
        let mut steps = Vec::new();
        let stands_alone = start.text != "args" && (self.item.is_none() || start.text == "state");
        let (mut first, mut ty) = if matches!(start.kind, ExprKind::Name) {
            let (root, field, ty) = self.name(start.text);
            self.note(
                start.text,
                &self.item.clone().unwrap_or(Ty::STATE),
                &ty,
                true,
                stands_alone.then_some(start.text),
            );
            steps.extend(field.map(|field| PathStep {
                end: end_of(start.text),
                kind: PathStepKind::Field(field.into()),
            }));
            (term(start.text, TermKind::Root(root)), ty)
        } else {
            self.expr(start)
        };
        for step in written {
            let before = step.owner.text;
            let is_events = matches!(
                (&first.kind, &step.kind),
                (
                    TermKind::Root(Root::State),
                    ast::PathStepKind::Member(ast::Fragment { text: "events", .. })
                )
            );
            if is_events && steps.is_empty() {
                (first.kind, ty) = (TermKind::Root(Root::Events), Ty::events());
                continue;
            }
            let (kind, next) = self.step(before, &ty, step);
            let named = if let ast::PathStepKind::Member(name) | ast::PathStepKind::Call(name, _) =
                step.kind
            {
                name.text
            } else {
                step.text()
            };
            self.note(
                named,
                &ty,
                &next,
                false,
                stands_alone.then(|| step.path.text),
            );
            steps.push(PathStep {
                end: step.path.text.len(),
                kind,
            });
            ty = next;
        }
        (TermKind::Path(Box::new(first), steps), ty)
    }

    /// Where a bare name starts, and the field of that start which it names.
    fn name<'s>(&mut self, name: &'s str) -> (Root, Option<&'s str>, Ty) {
        match (name, self.item.clone(), self.arguments.clone()) {
            ("state", item, _) if item.as_ref().is_none_or(|item| !has_field(item, name)) => {
                (Root::State, None, Ty::STATE)
            }
            ("it", Some(item), _) => (Root::Item, None, item),
            (_, Some(item), _) => (
                Root::Item,
                Some(name),
                self.field("the item", &item, name, name, true),
            ),
            ("events", ..) => (Root::Events, None, Ty::events()),
            ("args", _, Some(arguments)) => (Root::Arguments, None, arguments),
            _ => (
                Root::State,
                Some(name),
                self.field("the state", &Ty::STATE, name, name, true),
            ),
        }
    }

    fn step(&mut self, before: &str, ty: &Ty, step: &ast::PathStep) -> (PathStepKind, Ty) {
        let owner = format!("`{}`", clip(before.trim(), 60));
        let (name, argument) = match &step.kind {
            ast::PathStepKind::Key(key) => {
                return (
                    PathStepKind::Field(key.value.clone()),
                    self.field(&owner, ty, &key.value, key.text, false),
                );
            }
            ast::PathStepKind::Index(index) => {
                return (
                    PathStepKind::Index(*index),
                    self.index(&owner, ty, *index, step.text()),
                );
            }
            ast::PathStepKind::Member(name) => (name.text, None),
            ast::PathStepKind::Call(name, argument) => (name.text, argument.as_ref()),
        };
        let is_call = matches!(step.kind, ast::PathStepKind::Call(..));
        let Some((_, kinds)) = HELPERS.iter().find(|(helper, _)| *helper == name) else {
            let ty = if is_call {
                self.unknown_helper(name)
            } else {
                self.field(&owner, ty, name, name, false)
            };
            return (PathStepKind::Field(name.into()), ty);
        };
        if !(ty.may_be(kinds) || (name == "len" && matches!(ty, Ty::Of(Type::Map(_))))) {
            let message = format!(
                "`.{name}` does not work on {owner}, which is {}",
                ty.described()
            );
            let lists = fields(ty).into_iter().filter(
                |field| matches!(ty, Ty::Of(ty) if matches!(ty.step(field).0, Type::List(_))),
            );
            let lists = code_list(lists, "and");
            self.mismatch(
                message,
                before.trim(),
                ty,
                &if lists.is_empty() {
                    lists
                } else {
                    format!("Its lists are {lists}.")
                },
            );
            return (PathStepKind::Len, Ty::ANY);
        }
        match (name, argument) {
            ("len", _) if !is_call => (PathStepKind::Len, Ty::NUMBER),
            ("distinct", _) if !is_call => (PathStepKind::Distinct, Ty::BOOL),
            ("len" | "distinct", _) | (_, None) => self.wrong_form(name, step.text()),
            (_, Some(argument)) => self.helper(name, ty, argument),
        }
    }

    fn helper(&mut self, name: &str, ty: &Ty, argument: &Expr) -> (PathStepKind, Ty) {
        if name == "join" || name == "occurrences" {
            let (term, given) = self.expr(argument);
            let counts_items = name == "occurrences" && ty.kind() != Kind::String;
            self.fit(
                &if counts_items { ty.item() } else { Ty::STRING },
                &format!("what `.{name}` takes"),
                argument,
                &given,
                false,
            );
            if name == "join" && !ty.item().may_be(&[Kind::String, Kind::Number]) {
                let message = format!(
                    "`.join` needs strings, but each item is {}",
                    ty.item().described()
                );
                self.mismatch(
                    message,
                    argument.text,
                    &given,
                    "Pick a field first, as in `.map(text).join(\"\")`.",
                );
            }
            return if name == "join" {
                (PathStepKind::Join(term), Ty::STRING)
            } else {
                (PathStepKind::Occurrences(term), Ty::NUMBER)
            };
        }
        let outer = self.item.replace(ty.item());
        let checked = match name {
            "map" => {
                let (term, item) = self.expr(argument);
                (PathStepKind::Map(term), Ty::List(Box::new(item)))
            }
            "where" => (
                PathStepKind::Where(self.condition(argument)),
                Ty::List(Box::new(ty.item())),
            ),
            "all" => (PathStepKind::All(self.condition(argument)), Ty::BOOL),
            _ => (PathStepKind::Any(self.condition(argument)), Ty::BOOL),
        };
        self.item = outer;
        checked
    }

    fn index(&mut self, owner: &str, ty: &Ty, index: i64, at: &str) -> Ty {
        if let Ty::Arguments(types) = ty {
            let position = usize::try_from(if index < 0 {
                index + types.len() as i64
            } else {
                index
            });
            if let Some(argument) = position.ok().and_then(|position| types.get(position)) {
                return Ty::Of(*argument);
            }
            let message = format!("the callback has no argument {index}; its `args` are {ty}");
            self.findings
                .push(Finding::error(Rule::UnknownField, message).at(Span::of(at), "out of range"));
        } else if !ty.may_be(&[Kind::List]) {
            let message = format!(
                "only a list has an index, but {owner} is {}",
                ty.described()
            );
            self.findings.push(
                Finding::error(Rule::TypeMismatch, message)
                    .at(Span::of(at), "not an index of a list"),
            );
        }
        ty.item()
    }

    pub(super) fn field(
        &mut self,
        owner: &str,
        ty: &Ty,
        name: &str,
        at: &str,
        is_bare: bool,
    ) -> Ty {
        match ty {
            Ty::Of(Type::Any) => return Ty::ANY,
            Ty::Of(inner @ Type::Map(_)) => return Ty::Of(inner.step(name).0),
            Ty::Of(Type::Record(shape)) if let Some(field) = shape.field(name) => {
                return Ty::Of(field.ty);
            }
            _ => {}
        }
        let mut known = fields(ty);
        let listed =
            (!known.is_empty()).then(|| format!("Its fields are {}.", code_list(&known, "and")));
        known.extend(
            HELPERS
                .iter()
                .filter(|(_, kinds)| !is_bare && ty.may_be(kinds))
                .map(|(helper, _)| *helper),
        );
        known.extend((is_bare && self.item.is_none()).then_some("events"));
        let habit = matches!(name, "length" | "size" | "count")
            .then_some("len")
            .filter(|len| known.contains(len));
        let label = format!(
            "not a field of {}",
            if owner == "the state" {
                owner.into()
            } else {
                ty.described()
            }
        );
        let mut finding = Finding::error(
            Rule::UnknownField,
            format!("{owner} has no field `{}`", clip(name, 60)),
        )
        .at(Span::of(at), label);
        finding.notes.extend(listed);
        let help = match name {
            _ if has_field(&ty.item(), name) => Some(format!(
                "It is a list. Pick an item, as in `[0].{name}`, or write `.map({name})`."
            )),
            _ if is_bare
                && self.item.is_some()
                && (has_field(&Ty::STATE, name) || name == "events") =>
            {
                Some(format!(
                    "Here a bare name is a field of the item. For the state's, write `state.{name}`."
                ))
            }
            _ if is_bare && ty.kind() != Kind::Object => Some("The item itself is `it`.".into()),
            _ if is_bare && crate::contract::state::STATUSES.contains(&name) => {
                Some(format!("A string needs quotes: `\"{name}\"`."))
            }
            "first" => Some("The first item is `[0]`.".into()),
            "last" => Some("The last item is `[-1]`.".into()),
            _ => None,
        };
        self.findings.push(if help.is_some() {
            finding.help(help)
        } else {
            finding.suggest(habit.or(nearest(name, known)))
        });
        if let Some(finding) = self.findings.last_mut().filter(|_| at != name) {
            finding.fix = finding.fix.take().map(|fix| format!("\"{fix}\""));
        }
        Ty::ANY
    }

    fn unknown_helper(&mut self, name: &str) -> Ty {
        let helpers = HELPERS.map(|(helper, _)| helper);
        let meant = match name {
            "filter" | "find" => Some("where"),
            "every" => Some("all"),
            "some" => Some("any"),
            _ => nearest(name, helpers),
        };
        let finding = Finding::error(
            Rule::UnknownField,
            format!("there is no helper `{}`", clip(name, 60)),
        )
        .at(Span::of(name), "not a helper")
        .note(format!("The helpers are {}.", code_list(helpers, "and")));
        let predicate = Some(if name == "includes" { "contains" } else { name })
            .filter(|it| ["contains", "startsWith", "endsWith"].contains(it));
        self.findings.push(
            finding.suggest(meant).help(
                predicate.map(|word| format!("Write it as a predicate: `… {word} \"text\"`.")),
            ),
        );
        Ty::ANY
    }

    fn wrong_form(&mut self, name: &str, at: &str) -> (PathStepKind, Ty) {
        let is_bare = matches!(name, "len" | "distinct");
        let message = format!(
            "`.{name}` takes {}",
            if is_bare {
                "no parentheses"
            } else {
                "one argument in parentheses"
            }
        );
        let finding = Finding::error(Rule::TypeMismatch, message).at(Span::of(at), "here");
        self.findings
            .push(finding.suggest(is_bare.then_some(&format!(".{name}"))));
        (PathStepKind::Len, Ty::ANY)
    }
}

fn fields(ty: &Ty) -> Vec<&'static str> {
    if let Ty::Of(Type::Record(shape)) = ty {
        shape.keys().collect()
    } else {
        Vec::new()
    }
}

fn has_field(ty: &Ty, name: &str) -> bool {
    matches!(ty, Ty::Of(Type::Record(shape)) if shape.has(name))
}
