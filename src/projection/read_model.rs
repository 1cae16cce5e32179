//! Event projections, and the lists made of them: `readModel`, `tools` and `actions`.

use std::collections::{BTreeMap, VecDeque};

use foldhash::HashMap;

use super::{
    choices::{choice, choices, is_input_source},
    refs::Refs,
    slots::{Slot, Slots},
    ui_surface::UiSurface,
    values::{OrderedSet, each_event, strings, text},
};
use crate::{
    contract::state,
    json::{RawJson, Value},
    model::{Body, Class, Event, EventList, Family, Status, TurnNumber},
    protocol::lime,
};

/// How many events `visibleEvents` keeps.
const VISIBLE: usize = 8;

/// The events, sorted into the lists that show them whole.
#[derive(Default)]
pub(crate) struct EventLists<'c> {
    tools: Vec<&'c Event>,
    actions: Vec<&'c Event>,
    pub handoffs: Vec<&'c Event>,
    pub reviews: Vec<&'c Event>,
    visible: VecDeque<&'c Event>,
    open_requests: BTreeMap<RequestKey, &'c Event>,
    requests_by_event: HashMap<&'c str, RequestKey>,
    requests_by_action: HashMap<&'c str, Vec<RequestKey>>,
    tasks: OrderedSet<&'c str>,
    needs_input_source: bool,
}

/// Orders requests by their turn, and then as they came.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct RequestKey {
    turn: TurnNumber,
    /// Its position in `actions`.
    position: usize,
}

impl<'c> EventLists<'c> {
    /// Gives the parts of the state that the event fed.
    pub(crate) fn apply(&mut self, event: &'c Event, turn: TurnNumber) -> Slots {
        let mut fed = Slots::new();
        match &event.body {
            Body::Request(_) => self.open_request(event, turn),
            Body::Answer(answer) => {
                self.close_requests(
                    event.scope.action.as_deref(),
                    answer.request_event.as_deref(),
                );
                fed |= Slot::Actions;
            }
            _ => {}
        }
        let surface = UiSurface::of(event);
        if is_visible(event, surface) {
            if self.visible.len() == VISIBLE {
                self.visible.pop_front();
            }
            self.visible.push_back(event);
        }
        if surface == UiSurface::Tool {
            self.tools.push(event);
            fed |= Slot::Tools;
        } else if surface == UiSurface::HumanAction {
            self.actions.push(event);
            fed |= Slot::Actions;
            if is_input_source(event) {
                self.needs_input_source = true;
                fed |= Slot::InputSource;
            }
        }
        if let Some(task) = &event.scope.links().task {
            self.tasks.insert(task);
            fed |= Slot::TaskRefs;
        }
        match event.family() {
            Family::Handoff => self.handoffs.push(event),
            Family::Review => self.reviews.push(event),
            _ => return fed,
        }
        fed | Slot::Team
    }

    pub(crate) fn newest_open_request(&self, turn: TurnNumber) -> Option<&'c Event> {
        let of_turn = RequestKey { turn, position: 0 }..=RequestKey {
            turn,
            position: usize::MAX,
        };
        self.open_requests
            .range(of_turn)
            .next_back()
            .map(|(_, request)| *request)
    }

    pub(crate) fn tools(&'c self) -> Value<'c> {
        self.projections(&self.tools)
    }

    pub(crate) fn actions(&'c self) -> Value<'c> {
        self.projections(&self.actions)
    }

    pub(crate) fn read_model(
        &'c self,
        events: &'c EventList<'c>,
        artifacts: &'c Refs<'c>,
        evidence: &'c Refs<'c>,
    ) -> Value<'c> {
        state::READ_MODEL.value(move |field| {
            Some(match field {
                "events" => each_event(events, |event| self.projection(event)),
                "visibleEvents" => Value::list(self.visible.len(), |index| {
                    self.projection(self.visible[index])
                }),
                "pendingActions" => {
                    Value::counted(self.open_requests.len(), || self.pending_actions())
                }
                "inputSourceRecovery" => self.needs_input_source.into(),
                "sourceCount" => 0.into(),
                "artifactRefs" => artifacts.ids(),
                "evidenceRefs" => evidence.ids(),
                "taskRefs" => strings(&self.tasks),
                _ => return None,
            })
        })
    }

    pub(crate) fn projections(&'c self, events: &'c [&'c Event]) -> Value<'c> {
        Value::each(events, |event| self.projection(event))
    }

    pub(crate) fn projection(&'c self, event: &'c Event) -> Value<'c> {
        let is_request = matches!(event.body, Body::Request(_));
        let key = if is_request {
            self.requests_by_event.get(event.id.as_str())
        } else {
            None
        };
        let is_open = key.is_some_and(|key| self.open_requests.contains_key(key));
        state::PROJECTION.value(move |field| match field {
            "id" => text(event.id.as_str()),
            "source" => Some(lime::value_of(event)),
            "surface" => text(UiSurface::of(event).name()),
            "title" => text(event.title()),
            "detail" => text(event.detail()),
            "status" => text(event.status().name()),
            "displayStatusKey" => {
                let status = match (&event.body, event.status()) {
                    _ if is_open => "actionRequired",
                    (Body::Request(_) | Body::Answer(_), _) => "actionResolved",
                    (_, Status::Other(_)) => "pending",
                    (_, status) => status.name(),
                };
                Some(format!("agent.status.{status}").into())
            }
            "actionId" => text(event.scope.action.as_deref()),
            "resolved" => Some((is_request && !is_open).into()),
            "actionKind" => Some(event.action_kind().unwrap_or_default().into()),
            "targetModule" => Some(
                event
                    .facts()
                    .text(&["targetModule"])
                    .unwrap_or_default()
                    .into(),
            ),
            "action" if is_open => Some(choice(event, None)),
            "actions" if is_open => Some(choices(event)),
            _ => None,
        })
    }

    fn open_request(&mut self, event: &'c Event, turn: TurnNumber) {
        let key = RequestKey {
            turn,
            position: self.actions.len(),
        };
        self.open_requests.insert(key, event);
        self.requests_by_event.insert(&event.id, key);
        if let Some(action) = &event.scope.action {
            self.requests_by_action.entry(action).or_default().push(key);
        }
    }

    /// An answer closes the requests with its action's id, and the one whose event it names.
    fn close_requests(&mut self, action: Option<&str>, request_event: Option<&str>) {
        for key in action
            .and_then(|id| self.requests_by_action.remove(id))
            .unwrap_or_default()
        {
            self.open_requests.remove(&key);
        }
        if let Some(key) = request_event.and_then(|id| self.requests_by_event.get(id)) {
            self.open_requests.remove(key);
        }
    }

    fn pending_actions(&'c self) -> Vec<Value<'c>> {
        let mut open: Vec<_> = self.open_requests.iter().collect();
        open.sort_by_key(|(key, _)| key.position);
        open.into_iter()
            .map(|(_, request)| self.projection(request))
            .collect()
    }
}

/// Whether a person should notice the event.
fn is_visible(event: &Event, surface: UiSurface) -> bool {
    let skills = || {
        event
            .facts()
            .json("skillCount")
            .and_then(RawJson::as_number)
    };
    matches!(event.body, Body::Request(_) | Body::Answer(_))
        || matches!(event.class(), Class::ModelCompleted | Class::ModelFailed)
        || matches!(surface, UiSurface::Artifact | UiSurface::Evidence)
        || matches!(
            event.status(),
            Status::Blocked | Status::Failed | Status::Canceled
        )
        || (*event.class() == Class::ToolCatalogResolved
            && skills().is_some_and(|count| count > 0.0))
}

#[cfg(test)]
mod tests {
    use crate::projection::check;

    #[test]
    fn open_requests_are_listed_as_they_came_whatever_their_turn() {
        let events = [
            r#"turn.started "turnId": "t1""#,
            r#"action.required "actionId": "a", "turnId": "t2""#,
            r#"action.required "actionId": "b", "turnId": "t1""#,
            r#"action.required "actionId": "c""#,
            r#"action.expired "actionId": "c""#,
        ];
        check(
            &events,
            "readModel.pendingActions",
            Some("actionId"),
            r#"["a", "b"]"#,
        );
        check(
            &events,
            "actions",
            Some("resolved"),
            "[false, false, true, false]",
        );
    }
}
