//! The type of a field, and the advice for one that is not there.

use super::{Checker, Helper, as_code};
use crate::{
    contract::{Type, state::STATUSES},
    finding::{Finding, Rule},
    spec::{
        ast::{Fragment, Str},
        names::Meaning,
        note::Access,
        term::Member,
        types::{Kind, Ty},
    },
    text::{Span, code_list, nearest},
};

/// To find advice, every name is looked at. After so many findings, nobody reads it.
const MAX_ADVISED: usize = 50;

/// A field as a spec names it.
pub(super) struct FieldName<'n> {
    name: &'n str,
    span: Span,
    access: Access,
    is_quoted: bool,
}

impl<'n> FieldName<'n> {
    pub(super) fn new(name: Fragment<'n>, access: Access) -> Self {
        Self {
            name: name.text,
            span: name.span,
            access,
            is_quoted: false,
        }
    }

    /// The key of an object.
    pub(super) fn of_member(member: &'n Member) -> Self {
        Self {
            name: &member.key,
            span: member.key_span,
            access: Access::Member,
            is_quoted: member.is_key_quoted,
        }
    }

    /// A string in brackets.
    pub(super) fn key(key: &'n Str) -> Self {
        Self {
            name: &key.value,
            span: key.span,
            access: Access::Member,
            is_quoted: key.text != key.value,
        }
    }
}

impl Checker<'_> {
    /// The type of a field of `owner`, which a message calls `owner_name`.
    pub(super) fn field(&mut self, owner_name: &str, owner: &Ty, field: &FieldName) -> Ty {
        match owner {
            Ty::Of(Type::Any) => Ty::ANY,
            Ty::Of(Type::Map(value)) => Ty::Of(**value),
            _ if let Some(known) = owner.field(field.name) => Ty::Of(known.ty),
            _ => {
                let finding = self.unknown_field(owner_name, owner, field);
                self.findings.push(finding);
                Ty::ANY
            }
        }
    }

    fn unknown_field(&self, owner_name: &str, owner: &Ty, field: &FieldName) -> Finding {
        let message = format!("{owner_name} has no field {}", as_code(field.name));
        let label = match owner_name {
            "the state" => "not a field of the state".into(),
            _ => format!("not a field of {}", owner.described()),
        };
        let mut finding = Finding::error(Rule::UnknownField, message).at(field.span, label);
        if !owner.fields().is_empty() {
            let names = code_list(owner.fields().iter().map(|it| it.name), "and");
            finding.notes.push(format!("Its fields are {names}."));
        }
        if self.findings.len() >= MAX_ADVISED {
            return finding;
        }
        if let Some(advice) = self.advice(owner, field) {
            return finding.help(advice);
        }
        finding = finding.suggest(self.name_meant_by(owner, field));
        if field.is_quoted {
            finding.fix = finding.fix.map(|fix| format!("\"{fix}\""));
        }
        finding
    }

    /// For the mistakes that another spelling would not mend.
    fn advice(&self, owner: &Ty, field: &FieldName) -> Option<String> {
        let name = field.name;
        if owner.item().field(name).is_some() {
            return Some(format!(
                "It is a list. Pick an item, as in `[0].{name}`, or write `.map({name})`."
            ));
        }
        if field.access == Access::Bare {
            if let Some(path) = self.path_from_named_item(name) {
                return Some(format!("Write `{path}`."));
            }
            if name == "event" {
                return Some(
                    "Only `after each` has an `event`. The newest is `events[-1]`.".into(),
                );
            }
            if self.implied_item().is_some()
                && (Ty::STATE.field(name).is_some() || name == "events")
            {
                return Some(format!(
                    "Here a bare name is a field of the item. For the state's, write `state.{name}`."
                ));
            }
            if name == "request" {
                return Some(
                    "Only the condition of `click … sends` has a `request`. The newest is `requests[-1]`.".into(),
                );
            }
            if name == "args" && self.has_request {
                return Some("What the click sends is `request`.".into());
            }
            if owner.kind() != Kind::Object {
                return Some("The item itself is `it`.".into());
            }
            if STATUSES.contains(&name) {
                return Some(format!("A string needs quotes: `\"{name}\"`."));
            }
        }
        match name {
            "first" => Some("The first item is `[0]`.".into()),
            "last" => Some("The last item is `[-1]`.".into()),
            _ => None,
        }
    }

    /// What a bare name would have stood for, if an item had no name.
    fn path_from_named_item(&self, name: &str) -> Option<String> {
        self.names.iter().find_map(|given| match &given.meaning {
            Meaning::Item { .. } if name == "it" => Some(given.text.clone()),
            Meaning::Item { .. } | Meaning::Event if given.ty().field(name).is_some() => {
                Some(format!("{}.{name}", given.text))
            }
            _ => None,
        })
    }

    fn name_meant_by(&self, owner: &Ty, field: &FieldName) -> Option<&str> {
        let mut known: Vec<&str> = owner.fields().iter().map(|it| it.name).collect();
        match field.access {
            Access::Member => known.extend(Helper::names_for(owner).map(|name| -> &str { name })),
            Access::Bare if self.implied_item().is_none() => {
                known.push("events");
                if self.has_request {
                    known.push("request");
                }
                known.extend(["page", "requests"]);
            }
            Access::Bare | Access::Word => {}
        }
        if field.access == Access::Bare {
            known.extend(self.names.iter().map(|given| given.text.as_str()));
        }
        if matches!(field.name, "length" | "size" | "count") && known.contains(&"len") {
            return Some("len");
        }
        nearest(field.name, known)
    }
}
