//! `graph`, and `teamWorkbench`, which is another arrangement of its nodes.

use super::{
    Events, OrderedMap, OrderedSet, event_ids, read_model::ReadModel, strings, text, update,
};
use crate::{
    contract::{Event, Key, state},
    json::Value,
};

const NODE_TYPES: [(Key, &str); 8] = [
    (Key::SubagentId, "subagent"),
    (Key::ToolCallId, "tool"),
    (Key::ActionId, "action"),
    (Key::StepId, "step"),
    (Key::AttemptId, "attempt"),
    (Key::RunId, "run"),
    (Key::TaskId, "task"),
    (Key::TurnId, "turn"),
];

#[derive(Default)]
pub(super) struct Graph<'a> {
    nodes: OrderedMap<&'a str, Node<'a>>,
    roster: Vec<usize>,
    work_items: Vec<usize>,
}

#[derive(Default)]
struct Node<'a> {
    node_type: &'static str,
    events: Events<'a>,
    completed_at: Option<&'a str>,
    refs: OrderedSet<&'a str>,
}

pub(super) fn is_on_team(node_type: &str) -> bool {
    matches!(node_type, "subagent" | "task" | "run" | "attempt")
}

impl<'a> Graph<'a> {
    /// Gives the type of the node that the event belongs to.
    pub(super) fn apply(&mut self, event: &'a Event<'a>) -> Option<&'static str> {
        let (id, node_type) = NODE_TYPES
            .iter()
            .find_map(|(key, node_type)| Some((event.get(*key)?, *node_type)))?;
        let next = self.nodes.len();
        let node = self.nodes.entry(id).or_insert_with(|| {
            let team = if node_type == "subagent" {
                &mut self.roster
            } else {
                &mut self.work_items
            };
            team.extend(is_on_team(node_type).then_some(next));
            Node {
                node_type,
                ..Node::default()
            }
        });
        node.events.push(event);
        node.refs.extend(event.refs());
        update(&mut node.completed_at, event.field(Key::CompletedAt));
        Some(node.node_type)
    }

    pub(super) fn value(&'a self) -> Value<'a> {
        Value::list(self.nodes.len(), |index| self.node(index))
    }

    pub(super) fn team_workbench(&'a self, read_model: &'a ReadModel<'a>) -> Value<'a> {
        let ReadModel {
            handoffs, reviews, ..
        } = read_model;
        let lane_length = handoffs.len() + reviews.len();
        state::TEAM.value(move |field| {
            Some(match field {
                "hasTeamSurface" => {
                    (self.roster.len() + self.work_items.len() + lane_length > 0).into()
                }
                "rosterNodes" => Value::each(&self.roster, |index| self.node(*index)),
                "workItems" => Value::each(&self.work_items, |index| self.node(*index)),
                "handoffEvents" => read_model.projections(handoffs),
                "reviewEvents" => read_model.projections(reviews),
                "laneEvents" => Value::list(lane_length, |index| {
                    read_model.projection(
                        handoffs
                            .get(index)
                            .unwrap_or_else(|| &reviews[index - handoffs.len()]),
                    )
                }),
                _ => return None,
            })
        })
    }

    fn node(&'a self, index: usize) -> Value<'a> {
        let Some((&id, node)) = self.nodes.get_index(index) else {
            return Value::Null;
        };
        state::NODE.value(move |field| match field {
            "nodeId" => text(id),
            "parentId" => text(parent(node.events.last()?)),
            "nodeType" => text(node.node_type),
            "status" => text(node.events.last()?.status),
            "title" => text(node.events.first()?.title),
            "refs" => strings(&node.refs),
            "sourceEventIds" => event_ids(&node.events),
            "createdAt" => text(node.events.first()?.created_at),
            "completedAt" => text(node.completed_at),
            _ => None,
        })
    }
}

fn parent<'a>(event: &Event<'a>) -> Option<&'a str> {
    let pairs = [
        (Key::TaskId, Key::SubagentId),
        (Key::StepId, Key::ToolCallId),
        (Key::TaskId, Key::RunId),
    ];
    pairs
        .into_iter()
        .find_map(|(parent, child)| event.get(child).and(event.get(parent)))
}
