//! Which differences are mere consequences of another.

use super::differences::{Difference, Place};
use crate::contract::state::PROJECTION;

/// A difference, and where it is.
#[derive(Clone, Copy)]
pub(super) struct Located<'d> {
    pub place: &'d Place,
    pub difference: &'d Difference,
}

/// Fields that a projection works out from others. A name covers all that lies under it.
struct Derivation {
    fields: &'static [&'static str],
    sources: &'static [&'static str],
}

const DERIVATIONS: &[Derivation] = &[
    Derivation {
        fields: &[
            "toolCalls.calls.displayName",
            "toolCalls.calls.family",
            "toolCalls.calls.operationKind",
            "toolCalls.calls.mcpServerId",
            "toolCalls.calls.skillSlug",
            "toolCalls.calls.mcp",
            "toolCalls.byFamily",
            "mcp",
        ],
        sources: &["toolCalls.calls", "toolCalls.calls.toolName"],
    },
    Derivation {
        fields: &["toolCalls.byFamily"],
        sources: &["toolCalls.calls.family"],
    },
    Derivation {
        fields: &[
            "toolCalls.activeCallIds",
            "toolCalls.failedCallIds",
            "toolCalls.completedCallIds",
            "toolCalls.calls.mcp",
            "mcp",
        ],
        sources: &["toolCalls.calls", "toolCalls.calls.status"],
    },
    Derivation {
        fields: &[
            "subagents.hasSubagents",
            "subagents.activeThreadIds",
            "subagents.completedThreadIds",
            "subagents.failedThreadIds",
        ],
        sources: &["subagents.threads", "subagents.threads.status"],
    },
    Derivation {
        fields: &["teamWorkbench.rosterNodes", "teamWorkbench.workItems"],
        sources: &["graph", "graph.nodeType"],
    },
    Derivation {
        fields: &["coding.mainObject.status"],
        sources: &["runtime.status"],
    },
    Derivation {
        fields: &["coding.ui.stale"],
        sources: &["hydration.status"],
    },
];

/// A difference can follow only from one whose rank is no later.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Rank {
    /// The target has other events than the reference.
    Events,
    Items,
    Values,
    Derived,
}

impl Located<'_> {
    pub(super) fn rank(self) -> Rank {
        if self.is_derived() {
            return Rank::Derived;
        }
        match self.place.item() {
            _ if matches!(self.difference, Difference::Value { .. }) => Rank::Values,
            _ if self.place.field() == "timeline" => Rank::Events,
            // These lists pick from the same items, by what the items say.
            Some(item) if item.shape == PROJECTION.name => Rank::Derived,
            _ => Rank::Items,
        }
    }

    pub(super) fn is_derived(self) -> bool {
        derivations_of(&self.place.field()).next().is_some()
    }

    /// Whether the projection works this out from `source`, however long that has been wrong.
    pub(super) fn is_derived_from(self, source: Located) -> bool {
        let is_of_another_item = match (self.place.item(), source.place.item()) {
            (Some(item), Some(other)) => item.shape == other.shape && item != other,
            _ => false,
        };
        let source = source.place.field();
        let field = self.place.field();
        !is_of_another_item && derivations_of(&field).any(|it| it.sources.contains(&&*source))
    }

    /// Whether this comes with `other`, which the same event brought about.
    pub(super) fn comes_with(self, other: Located) -> bool {
        if other.is_of_a_whole_item() {
            let is_an_event = other.rank() == Rank::Events;
            if is_an_event || self.place.shares_list_with(other.place) {
                return true;
            }
        }
        if *self.difference == Difference::Order {
            return *other.difference == Difference::Order;
        }
        let (Some(item), Some(other_item)) = (self.place.item(), other.place.item()) else {
            return false;
        };
        if self.is_of_a_whole_item() {
            return item == other_item;
        }
        item.step.id() == other_item.step.id() && self.difference == other.difference
    }

    fn is_of_a_whole_item(self) -> bool {
        matches!(
            self.difference,
            Difference::MissingItem | Difference::ExtraItem
        )
    }
}

fn derivations_of(field: &str) -> impl Iterator<Item = &'static Derivation> {
    let covers = move |name: &&str| {
        let rest = field.strip_prefix(name);
        rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
    };
    DERIVATIONS
        .iter()
        .filter(move |derivation| derivation.fields.iter().any(covers))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::contract::{Type, state::STATE};

    #[test]
    fn every_name_is_a_field_of_the_state() {
        let lists = DERIVATIONS.iter().flat_map(|it| [it.fields, it.sources]);
        for name in lists.flatten() {
            let mut ty = Type::Record(&STATE);
            for step in name.split('.') {
                if let Type::List(item) = ty {
                    ty = *item;
                }
                assert!(matches!(ty, Type::Record(it) if it.has(step)), "{name}");
                ty = ty.part(step);
            }
        }
    }
}
