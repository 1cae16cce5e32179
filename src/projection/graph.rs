//! `graph`, and `teamWorkbench`, which is another arrangement of its nodes.

use super::{
    positions::Positions,
    read_model::EventLists,
    values::{OrderedMap, OrderedSet, keep_newest, strings, text},
};
use crate::{
    contract::state,
    json::Value,
    model::{Event, EventList, Scope},
};

/// One node for each id, in the order of their first events.
#[derive(Default)]
pub(crate) struct Graph<'c> {
    nodes: OrderedMap<&'c str, GraphNode<'c>>,
    /// Positions in `nodes`.
    roster: Vec<usize>,
    work_items: Vec<usize>,
}

struct GraphNode<'c> {
    node_type: NodeType,
    first: &'c Event,
    newest: &'c Event,
    events: Positions,
    completed_at: Option<&'c str>,
    refs: OrderedSet<&'c str>,
}

/// What a node stands for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum NodeType {
    Subagent,
    Tool,
    Action,
    Step,
    Attempt,
    Run,
    Task,
    Turn,
}

impl NodeType {
    /// The node that an event belongs to: the narrowest thing that it names.
    fn of(scope: &Scope) -> Option<(Self, &str)> {
        let candidates = [
            (Self::Subagent, &scope.subagent),
            (Self::Tool, &scope.call),
            (Self::Action, &scope.action),
            (Self::Step, &scope.links().step),
            (Self::Attempt, &scope.links().attempt),
            (Self::Run, &scope.links().run),
            (Self::Task, &scope.links().task),
            (Self::Turn, &scope.turn),
        ];
        candidates
            .into_iter()
            .find_map(|(node_type, id)| Some((node_type, id.as_deref()?)))
    }

    pub(crate) fn is_on_team(self) -> bool {
        matches!(
            self,
            Self::Subagent | Self::Task | Self::Run | Self::Attempt
        )
    }

    fn name(self) -> &'static str {
        match self {
            Self::Subagent => "subagent",
            Self::Tool => "tool",
            Self::Action => "action",
            Self::Step => "step",
            Self::Attempt => "attempt",
            Self::Run => "run",
            Self::Task => "task",
            Self::Turn => "turn",
        }
    }
}

impl<'c> Graph<'c> {
    /// Gives the type of the node that the event belongs to. `place` is its position in the stream.
    pub(crate) fn apply(&mut self, event: &'c Event, place: usize) -> Option<NodeType> {
        let (node_type, id) = NodeType::of(&event.scope)?;
        let position = self.nodes.len();
        let node = self.nodes.entry(id).or_insert_with(|| {
            if node_type == NodeType::Subagent {
                self.roster.push(position);
            } else if node_type.is_on_team() {
                self.work_items.push(position);
            }
            GraphNode {
                node_type,
                first: event,
                newest: event,
                events: Positions::default(),
                completed_at: None,
                refs: OrderedSet::default(),
            }
        });
        node.newest = event;
        node.events.push(place);
        for id in event.refs() {
            node.refs.insert(id);
        }
        keep_newest(
            &mut node.completed_at,
            event.details.completed_at.as_deref(),
        );
        Some(node.node_type)
    }

    pub(crate) fn value(&'c self, events: &'c EventList<'c>) -> Value<'c> {
        Value::list(self.nodes.len(), |position| self.node(position, events))
    }

    pub(crate) fn team_workbench(
        &'c self,
        events: &'c EventList<'c>,
        lists: &'c EventLists<'c>,
    ) -> Value<'c> {
        let EventLists {
            handoffs, reviews, ..
        } = lists;
        let lane_length = handoffs.len() + reviews.len();
        state::TEAM.value(move |field| {
            Some(match field {
                "hasTeamSurface" => {
                    (self.roster.len() + self.work_items.len() + lane_length > 0).into()
                }
                "rosterNodes" => Value::each(&self.roster, |position| self.node(*position, events)),
                "workItems" => {
                    Value::each(&self.work_items, |position| self.node(*position, events))
                }
                "handoffEvents" => lists.projections(handoffs),
                "reviewEvents" => lists.projections(reviews),
                "laneEvents" => Value::list(lane_length, |position| match handoffs.get(position) {
                    Some(handoff) => lists.projection(handoff),
                    None => lists.projection(reviews[position - handoffs.len()]),
                }),
                _ => return None,
            })
        })
    }

    fn node(&'c self, position: usize, events: &'c EventList<'c>) -> Value<'c> {
        let Some((&id, node)) = self.nodes.get_index(position) else {
            return Value::Null;
        };
        state::NODE.value(move |field| match field {
            "nodeId" => text(id),
            "parentId" => text(parent(&node.newest.scope)),
            "nodeType" => text(node.node_type.name()),
            "status" => text(node.newest.status().name()),
            "title" => text(node.first.title()),
            "refs" => Some(strings(&node.refs)),
            "sourceEventIds" => Some(Value::list(node.events.len(), |number| {
                events.at(node.events.at(number)).id.as_str().into()
            })),
            "createdAt" => text(node.first.details.created_at.as_str()),
            "completedAt" => text(node.completed_at),
            _ => None,
        })
    }
}

/// A subagent or a run hangs from its task, and a call from its step.
fn parent(scope: &Scope) -> Option<&str> {
    let pairs = [
        (&scope.subagent, &scope.links().task),
        (&scope.call, &scope.links().step),
        (&scope.links().run, &scope.links().task),
    ];
    pairs
        .into_iter()
        .filter(|(child, _)| child.is_some())
        .find_map(|(_, parent)| parent.as_deref())
}

#[cfg(test)]
mod tests {
    use crate::projection::check;

    #[test]
    fn an_event_belongs_to_the_narrowest_thing_that_it_names() {
        let events = [
            r#"task.created "taskId": "k", "turnId": "t""#,
            r#"tool.started "toolCallId": "c", "subagentId": "s", "taskId": "k""#,
        ];
        check(
            &events,
            "graph",
            Some("nodeType"),
            r#"["task", "subagent"]"#,
        );
        check(&events, "graph", Some("parentId"), r#"[null, "k"]"#);
        check(
            &events,
            "teamWorkbench.workItems",
            Some("nodeId"),
            r#"["k"]"#,
        );
    }
}
