//! Lime's order rules: what must open before it closes, and close before its turn ends.

mod activity;

use foldhash::HashMap;

use self::activity::{Activity, ActivityKind, Effect, effect_of};
use crate::{
    finding::{Finding, Rule, Severity},
    model::{
        Body, CallNumber, ChildTurn, Class, Ending, Event, Family, Placement, Status, TurnNumber,
    },
    text::quote,
};

/// Follows every turn of an applied stream.
#[derive(Default)]
pub(crate) struct OrderRules<'c> {
    turns: HashMap<TurnNumber, TurnOrder<'c>>,
    child_turns: HashMap<ChildTurn<'c>, TurnOrder<'c>>,
    /// For each named turn, what events that name no turn have opened while it was the current one.
    turnless: HashMap<TurnNumber, Vec<Turnless<'c>>>,
}

/// An activity that the state has in one turn, and these rules in another.
struct Turnless<'c> {
    order_turn: TurnNumber,
    activity: Activity<'c>,
    opened_by: &'c Event,
}

impl<'c> OrderRules<'c> {
    pub(crate) fn check(
        &mut self,
        event: &'c Event,
        placement: Placement,
        findings: &mut Vec<Finding>,
    ) {
        if let Some(child) = event.child_turn() {
            let turn = self.child_turns.entry(child).or_default();
            turn.check(event, placement, findings);
            return;
        }
        let turn = self.turns.entry(placement.order_turn).or_default();
        let had_ended = turn.ended_by.is_some();
        turn.check(event, placement, findings);
        if had_ended {
            return;
        }
        if event.ending().is_some() {
            self.warn_of_what_is_kept_apart(event, placement, findings);
        } else if placement.turn != placement.order_turn
            && let Some(Effect::Opens(_)) = effect_of(&event.body)
            && let Some(activity) = turn.activity_of(event)
            // An App Server means it when it asks outside any turn.
            && !(event.is_from_app_server() && activity.kind == ActivityKind::Request)
        {
            self.turnless
                .entry(placement.turn)
                .or_default()
                .push(Turnless {
                    order_turn: placement.order_turn,
                    activity,
                    opened_by: event,
                });
        }
    }

    /// Lime's verifier sees nothing wrong when only one of an ending and an activity names the turn,
    /// but the state then shows an ended turn with something still running.
    fn warn_of_what_is_kept_apart(
        &mut self,
        ending: &Event,
        placement: Placement,
        findings: &mut Vec<Finding>,
    ) {
        let mut warn = |activity: Activity, opened_by: &Event, label| {
            let finding = activity.left_open(Severity::Warning, ending);
            findings.push(finding.at(opened_by.span(), label));
        };
        for turnless in self.turnless.remove(&placement.turn).unwrap_or_default() {
            let opener = self.turns[&turnless.order_turn]
                .open
                .get(&turnless.activity);
            if turnless.order_turn != placement.order_turn
                && opener.is_some_and(|opener| opener.event.id == turnless.opened_by.id)
            {
                warn(
                    turnless.activity,
                    turnless.opened_by,
                    "opened here, with no `turnId`",
                );
            }
        }
        if placement.turn != placement.order_turn
            && let Some(named) = self.turns.get(&placement.turn)
            && named.ended_by.is_none()
        {
            for (activity, opener) in named.must_close() {
                warn(
                    activity,
                    opener.event,
                    "opened here, in a turn that the ending does not name",
                );
            }
        }
    }
}

#[derive(Default)]
struct TurnOrder<'c> {
    ended_by: Option<&'c Event>,
    open: HashMap<Activity<'c>, Opener<'c>>,
    /// Each request, by the id of its event.
    requests: HashMap<&'c str, Activity<'c>>,
    approvals: HashMap<CallNumber, Approval<'c>>,
}

#[derive(Clone, Copy)]
struct Opener<'c> {
    event: &'c Event,
    call: Option<CallNumber>,
}

/// Why a tool call may not succeed.
#[derive(Default)]
struct Approval<'c> {
    unanswered: Vec<&'c Event>,
    refusal: Option<&'c Event>,
}

impl<'c> TurnOrder<'c> {
    fn check(&mut self, event: &'c Event, placement: Placement, findings: &mut Vec<Finding>) {
        match (self.ended_by, event.own_ending()) {
            (Some(ending), _) => self.after_ending(event, placement, ending, findings),
            (None, Some(ending)) => self.end(event, ending, findings),
            (None, None) => self.advance(event, placement, findings),
        }
    }

    fn advance(&mut self, event: &'c Event, placement: Placement, findings: &mut Vec<Finding>) {
        let (Some(effect), Some(activity)) = (effect_of(&event.body), self.activity_of(event))
        else {
            return;
        };
        let error = |rule, why: &str| {
            let (noun, id) = (activity.kind.noun(), quote(activity.id));
            Finding::error(
                rule,
                format!("{} for the {noun} {id}, which {why}", event.word()),
            )
        };
        match (effect, self.open.get(&activity)) {
            (Effect::Opens(_), None) => self.open(
                activity,
                Opener {
                    event,
                    call: placement.call,
                },
            ),
            (Effect::Opens(rule), Some(opener)) => {
                let finding = error(rule, "is already open").blame(event, "opened again");
                findings.push(finding.at(opener.event.span(), "opened here"));
            }
            (Effect::Continues(rule) | Effect::Closes(rule), None) => {
                findings.push(
                    error(rule, "is not open in this turn")
                        .blame(event, "nothing open has this id"),
                );
            }
            (Effect::Continues(_), Some(_)) => {}
            (Effect::Closes(_), Some(_)) => self.close(activity, event),
        }
        // One answer may close a request by its `actionId` and another by its event.
        if let Some(request) = self.request_named_by(event) {
            self.close(request, event);
        }
        self.check_approval(event, placement, findings);
    }

    /// After a turn has failed or was canceled, what it left open may still close.
    /// A command in the background may do so after any turn.
    fn after_ending(
        &mut self,
        event: &'c Event,
        placement: Placement,
        ending: &Event,
        findings: &mut Vec<Finding>,
    ) {
        if let Some(Effect::Closes(_)) = effect_of(&event.body)
            && let Some(activity) = self.activity_of(event)
            && let Some(opener) = self.open.get(&activity)
            && (ending.own_ending() != Some(Ending::Completed) || opener.event.may_outlive_turn())
        {
            self.close(activity, event);
            self.check_approval(event, placement, findings);
            return;
        }
        let (rule, problem) = if event.own_ending().is_some() {
            (
                Rule::TurnTerminalRepeated,
                "ends a turn that has already ended",
            )
        } else if is_execution(event) {
            (
                Rule::ExecutionAfterTurnTerminal,
                "comes after its turn has ended",
            )
        } else {
            return;
        };
        let finding = Finding::error(rule, format!("{} {problem}", event.word()))
            .blame(event, "too late")
            .at(ending.span(), "the turn ended here");
        findings.push(finding);
    }

    fn end(&mut self, event: &'c Event, ending: Ending, findings: &mut Vec<Finding>) {
        if self.open.is_empty() {
            *self = Self::default();
        }
        self.ended_by = Some(event);
        let severity = match ending {
            Ending::Completed => Severity::Error,
            Ending::Failed | Ending::Canceled => Severity::Warning,
        };
        for (activity, opener) in self.must_close() {
            let finding = activity.left_open(severity, event);
            findings.push(finding.at(opener.event.span(), "opened here"));
        }
    }

    /// What is open and may not outlive the turn, in the order in which it was opened.
    fn must_close(&self) -> Vec<(Activity<'c>, Opener<'c>)> {
        let mut open: Vec<_> = self
            .open
            .iter()
            .map(|(activity, opener)| (*activity, *opener))
            .collect();
        open.retain(|(_, opener)| !self.is_in_background(opener));
        open.sort_by_key(|(_, opener)| (opener.event.sequence, &opener.event.id));
        open
    }

    /// A command that was refused, or still waits for approval, cannot be running.
    fn is_in_background(&self, opener: &Opener) -> bool {
        let approval = opener.call.and_then(|call| self.approvals.get(&call));
        opener.event.may_outlive_turn()
            && approval.is_none_or(|it| it.refusal.is_none() && it.unanswered.is_empty())
    }

    /// `None` if the event lacks its id, which is another rule's business.
    fn activity_of(&self, event: &'c Event) -> Option<Activity<'c>> {
        let activity = |kind, id: Option<&'c str>| Some(Activity { kind, id: id? });
        match &event.body {
            Body::Call(_) => activity(ActivityKind::Call, event.scope.call.as_deref()),
            Body::Work(change) => activity(ActivityKind::Work(change.kind), change.id.as_deref()),
            Body::Request(_) | Body::Answer(_) => {
                match activity(ActivityKind::Request, event.scope.action.as_deref()) {
                    Some(own) if self.open.contains_key(&own) => Some(own),
                    own => self.request_named_by(event).or(own),
                }
            }
            _ => None,
        }
    }

    fn request_named_by(&self, event: &Event) -> Option<Activity<'c>> {
        let Body::Answer(answer) = &event.body else {
            return None;
        };
        self.requests.get(answer.request_event.as_deref()?).copied()
    }

    fn open(&mut self, activity: Activity<'c>, opener: Opener<'c>) {
        self.open.insert(activity, opener);
        if activity.kind != ActivityKind::Request {
            return;
        }
        self.requests.insert(&opener.event.id, activity);
        if let Some(call) = opener.call {
            let approval = self.approvals.entry(call).or_default();
            approval.unanswered.push(opener.event);
            // Asking again sets an earlier refusal aside.
            approval.refusal = None;
        }
    }

    fn close(&mut self, activity: Activity<'c>, event: &'c Event) {
        if let Some(request) = self.open.remove(&activity)
            && let Body::Answer(answer) = &event.body
            && let Some(approval) = request.call.and_then(|call| self.approvals.get_mut(&call))
        {
            approval
                .unanswered
                .retain(|other| other.id != request.event.id);
            if answer.is_refusal() {
                approval.refusal.get_or_insert(event);
            }
        }
    }

    fn check_approval(&self, event: &Event, placement: Placement, findings: &mut Vec<Finding>) {
        let is_success = *event.status() == Status::Completed
            && matches!(
                event.class(),
                Class::ToolResult | Class::CommandExited | Class::PatchApplied
            );
        if !is_success {
            return;
        }
        let Some(approval) = placement.call.and_then(|call| self.approvals.get(&call)) else {
            return;
        };
        let (cause, why, label) = match (approval.unanswered.last(), approval.refusal) {
            (Some(&request), _) => (request, "is still open", "never answered"),
            (None, Some(answer)) => (answer, "was not given", "not approved"),
            (None, None) => return,
        };
        let call = quote(event.scope.call.as_deref().unwrap_or_default());
        let message = format!("the tool call {call} succeeded, but its approval {why}");
        let finding = Finding::error(Rule::ToolSucceededWithoutApproval, message)
            .blame(event, "succeeded here")
            .at(cause.span(), label);
        findings.push(finding);
    }
}

/// Whether the event is part of running a turn, unlike an artifact or a snapshot that may follow one.
fn is_execution(event: &Event) -> bool {
    *event.class() == Class::ContextResolved
        || matches!(
            event.family(),
            Family::Tool
                | Family::File
                | Family::Patch
                | Family::Command
                | Family::Test
                | Family::Action
                | Family::Model
                | Family::Reasoning
                | Family::Permission
                | Family::Sandbox
        )
}

#[cfg(test)]
mod tests {
    use crate::rules::check;

    const START: &str = r#"tool.started "toolCallId": "c""#;
    const RESULT: &str = r#"tool.result "toolCallId": "c""#;

    #[test]
    fn what_a_canceled_turn_left_open_may_still_close() {
        check(
            &[START, "turn.canceled", RESULT],
            &["?tool_unclosed_at_turn_end at e2"],
        );
        check(
            &[START, "turn.completed", RESULT],
            &[
                "tool_unclosed_at_turn_end at e2",
                "execution_after_turn_terminal at e3",
            ],
        );
    }

    #[test]
    fn a_turn_that_ends_over_something_with_no_turn_is_warned_of() {
        let start = r#"turn.started "turnId": "t""#;
        let end = r#"turn.completed "turnId": "t""#;
        for (opener, rule) in [
            (START, "tool_unclosed"),
            (r#"action.required "actionId": "a""#, "action_unresolved"),
            (r#"patch.started "toolCallId": "c""#, "patch_unclosed"),
            (r#"command.started "toolCallId": "c""#, "command_unclosed"),
            (r#"test.started "toolCallId": "c""#, "test_unclosed"),
        ] {
            let warning = format!("?{rule}_at_turn_end at e3");
            check(&[start, opener, end], &[&warning]);
            let named = format!(r#"{opener}, "turnId": "t""#);
            check(&[start, &named, "turn.completed"], &[&warning]);
        }
        check(&[start, START, RESULT, end], &[]);
        check(&[START, start, end], &[]);
        check(
            &[start, START, "turn.completed"],
            &["tool_unclosed_at_turn_end at e3"],
        );
    }

    #[test]
    fn an_event_with_no_turn_is_kept_apart_from_a_named_one() {
        let named = r#"tool.started "toolCallId": "c", "turnId": "t""#;
        check(&[named, RESULT], &["tool_result_without_start at e2"]);
        check(&[START, r#"turn.started "turnId": "t""#, RESULT], &[]);
        check(
            &[START, "turn.started", RESULT],
            &["tool_result_without_start at e3"],
        );
    }
}
