//! Giving names: `let`, the item of a helper, and the event of an `after each`.

use std::sync::Arc;

use super::{Checker, as_code};
use crate::{
    finding::{Finding, Rule},
    spec::{
        ast::{Argument, Expr, Fragment},
        names::{Meaning, Name, Names},
        note::{Access, Note},
        term::{Definition, Root, Term, TermKind},
        types::Ty,
    },
    text::Span,
};

/// The limits on a statement with each of its names written out. A few names could double it again and again.
const MAX_TERMS: usize = 10_000;
const MAX_DEPTH: usize = 128;
/// The limit on the names that can be seen from one place.
const MAX_NAMES: usize = 1000;

/// Words that have a meaning wherever a name could stand.
const RESERVED: [&str; 8] = [
    "state", "events", "it", "page", "requests", "true", "false", "null",
];
/// Words that have a meaning in some statements. An item may take one elsewhere, but a `let` reaches too far.
const SOMETIMES_RESERVED: [&str; 3] = ["event", "args", "request"];

/// The item of one `where`, `map`, `all` or `any`.
pub(super) struct Item {
    ty: Ty,
    /// If it has one, bare names are not its fields.
    has_name: bool,
}

impl Checker<'_> {
    /// Checks a `let`. Gives its definition, and the names that can be seen after it.
    pub(in crate::spec) fn definition(
        &mut self,
        name: Fragment,
        value: &Expr,
        statement: Span,
    ) -> (Arc<Definition>, Names) {
        let definition = Arc::new(Definition {
            term: self.expr(value),
            span: statement,
            extent: self.extent,
        });
        // A file may be used twice.
        let is_repeat = self
            .names
            .find(name.text)
            .is_some_and(|it| it.span == name.span);
        if SOMETIMES_RESERVED.contains(&name.text) {
            self.findings.push(reserved(name));
        } else if self.names.len() >= MAX_NAMES {
            let message = format!("the spec gives more names than the limit of {MAX_NAMES}");
            let finding = Finding::error(Rule::SpecLimit, message);
            self.findings.push(finding.at(name.span, "here"));
        } else if is_repeat || self.is_free(name) {
            self.give(name, Meaning::Let(definition.clone()), Some(name.span));
        }
        (definition, self.names.clone())
    }

    /// Checks the condition of an `after each`. Gives it, and the names that can be seen in the block.
    pub(in crate::spec) fn trigger(&mut self, condition: &Expr, keyword: Span) -> (Term, Names) {
        self.names = self.names.with("event", keyword, Meaning::Event);
        self.items.push(Item {
            ty: Ty::EVENT,
            has_name: false,
        });
        (self.condition(condition), self.names.clone())
    }

    /// Checks an argument that is about each item of `list`.
    pub(super) fn for_item(
        &mut self,
        list: &Ty,
        argument: &Argument,
        check: fn(&mut Self, &Expr) -> Term,
    ) -> Term {
        let outer_names = self.names.clone();
        if let Some(name) = argument.item_name {
            // A name that is taken is still given, so that its uses are no further errors.
            self.is_free(name);
            let (level, ty) = (self.items.len(), list.item());
            self.give(name, Meaning::Item { level, ty }, None);
        }
        self.items.push(Item {
            ty: list.item(),
            has_name: argument.item_name.is_some(),
        });
        let term = check(self, &argument.value);
        self.items.pop();
        self.names = outer_names;
        // The item may have a field of any name, so a `let` may have taken the place of the one that was meant.
        if argument.item_name.is_none() && list.item().has_free_keys() && !term.reads_an_item {
            let mut inner = Vec::new();
            term.gather(&mut inner);
            let named = inner
                .iter()
                .rfind(|it| matches!(it.kind, TermKind::Named(_)));
            if let Some(named) = named
                && let Some(given) = self.names.find(&named.text)
            {
                self.findings.push(ambiguous(given, named.span));
            }
        }
        term
    }

    /// The level and type of the item whose fields bare names are, if there is one.
    pub(super) fn implied_item(&self) -> Option<(usize, Ty)> {
        let level = self.items.iter().rposition(|item| !item.has_name)?;
        Some((level, self.items[level].ty.clone()))
    }

    pub(super) fn read_item(&mut self, level: usize) -> TermKind {
        self.note_read(level);
        TermKind::Root(Root::Item(self.items.len() - 1 - level))
    }

    pub(super) fn note_read(&mut self, level: usize) {
        self.outermost_read = Some(self.outermost_read.map_or(level, |it| it.min(level)));
    }

    /// Whether the expression at hand has read the item of a helper around it.
    pub(super) fn has_read_an_item(&self) -> bool {
        self.outermost_read.is_some_and(|it| it < self.items.len())
    }

    /// A use, at `span`, of a name that the spec has given.
    pub(super) fn use_name(&mut self, given: &Name, span: Span) -> (TermKind, Ty) {
        if let Some((_, item)) = self.implied_item()
            && item.field(&given.text).is_some()
        {
            self.findings.push(ambiguous(given, span));
            return super::BROKEN;
        }
        let kind = match &given.meaning {
            Meaning::Item { level, .. } => self.read_item(*level),
            Meaning::Event => TermKind::Root(Root::Event),
            Meaning::Let(definition) => {
                let terms = self.extent.terms + definition.extent.terms;
                let depth = self.depth + definition.extent.depth;
                if terms > MAX_TERMS || depth > MAX_DEPTH {
                    self.findings.push(too_large(span));
                    return super::BROKEN;
                }
                self.extent.terms = terms;
                self.extent.depth = self.extent.depth.max(depth);
                TermKind::Named(definition.clone())
            }
        };
        (kind, given.ty())
    }

    fn give(&mut self, name: Fragment, meaning: Meaning, path: Option<Span>) {
        self.names = self.names.with(name.text, name.span, meaning);
        let ty = self.names.find(name.text).map_or(Ty::ANY, Name::ty);
        self.notes.push(Note {
            path,
            names: self.names.clone(),
            ..Note::new(name.span, Access::Word, Ty::ANY, ty)
        });
    }

    /// Reports a name that has a meaning already.
    fn is_free(&mut self, name: Fragment) -> bool {
        let is_of_click = match name.text {
            "args" => self.arguments.is_some(),
            "request" => self.has_request,
            _ => false,
        };
        let finding = if let Some(earlier) = self.names.find(name.text) {
            taken(name, "has a meaning here already").at(earlier.span, "it got that here")
        } else if Ty::STATE.field(name.text).is_some() {
            taken(name, "is a field of the state")
        } else if RESERVED.contains(&name.text) || is_of_click {
            reserved(name)
        } else {
            return true;
        };
        self.findings.push(finding);
        false
    }
}

fn reserved(name: Fragment) -> Finding {
    taken(name, "is a word of the language")
}

fn taken(name: Fragment, why: &str) -> Finding {
    Finding::error(Rule::NameTaken, format!("{} {why}", as_code(name.text)))
        .at(name.span, "this would hide it")
}

/// `status == status` would hold whichever of the two won.
fn ambiguous(given: &Name, span: Span) -> Finding {
    let name = as_code(&given.text);
    let help = format!(
        "Write `it.{}` for the field. For the other, choose another name, or name the item: `item => …`.",
        given.text
    );
    Finding::error(Rule::NameTaken, format!("{name} has two meanings here"))
        .at(span, "the item has a field of this name")
        .at(given.span, "and the name is given here")
        .help(help)
}

fn too_large(span: Span) -> Finding {
    let message = format!(
        "with its names written out, this statement passes the limit of {MAX_TERMS} parts or {MAX_DEPTH} levels"
    );
    Finding::error(Rule::SpecLimit, message).at(span, "here")
}
