//! Lime's order rules: what must open before it closes, and close before its turn ends.

use foldhash::HashMap;

use crate::{
    finding::{Finding, Rule, Severity},
    model::{
        Body, CallNumber, CallStep, Class, Ending, Event, Family, Placement, Status, TurnNumber,
        WorkKind, WorkStep,
    },
    text::quote,
};

/// Follows every turn of an applied stream.
#[derive(Default)]
pub(crate) struct OrderRules<'c> {
    turns: HashMap<TurnNumber, TurnOrder<'c>>,
}

impl<'c> OrderRules<'c> {
    pub(crate) fn check(
        &mut self,
        event: &'c Event,
        placement: Placement,
        findings: &mut Vec<Finding>,
    ) {
        let turn = self.turns.entry(placement.order_turn).or_default();
        match (turn.ended_by, event.ending()) {
            (Some(ending), _) => turn.after_ending(event, placement, ending, findings),
            (None, Some(ending)) => turn.end(event, ending, findings),
            (None, None) => turn.advance(event, placement, findings),
        }
    }
}

/// Something that opens and closes within a turn.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Activity<'c> {
    kind: ActivityKind,
    id: &'c str,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum ActivityKind {
    Call,
    Request,
    Work(WorkKind),
}

/// What an event does to its activity.
#[derive(Clone, Copy)]
enum Effect {
    /// With the rule against opening twice.
    Opens(Rule),
    /// With the rule against doing so when nothing is open.
    Continues(Rule),
    Closes(Rule),
}

impl ActivityKind {
    fn noun(self) -> &'static str {
        match self {
            Self::Call => "tool call",
            Self::Request => "action",
            Self::Work(WorkKind::Patch) => "patch",
            Self::Work(WorkKind::Command) => "command",
            Self::Work(WorkKind::Test) => "test run",
        }
    }

    fn rule_against_staying_open(self) -> Rule {
        match self {
            Self::Call => Rule::ToolUnclosedAtTurnEnd,
            Self::Request => Rule::ActionUnresolvedAtTurnEnd,
            Self::Work(WorkKind::Patch) => Rule::PatchUnclosedAtTurnEnd,
            Self::Work(WorkKind::Command) => Rule::CommandUnclosedAtTurnEnd,
            Self::Work(WorkKind::Test) => Rule::TestUnclosedAtTurnEnd,
        }
    }
}

fn effect_of(body: &Body) -> Option<Effect> {
    Some(match body {
        Body::Call(change) => match change.step {
            CallStep::Started => Effect::Opens(Rule::ToolStartedAlreadyActive),
            CallStep::Succeeded => Effect::Closes(Rule::ToolResultWithoutStart),
            CallStep::Failed => Effect::Closes(Rule::ToolFailedWithoutStart),
            CallStep::Arguments | CallStep::Progress => return None,
        },
        Body::Request(_) => Effect::Opens(Rule::ActionRequiredAlreadyActive),
        Body::Answer(_) => Effect::Closes(Rule::ActionResolvedWithoutRequest),
        Body::Work(change) => match (change.kind, change.step) {
            (WorkKind::Patch, WorkStep::Started) => Effect::Opens(Rule::PatchStartedAlreadyActive),
            (WorkKind::Patch, _) => Effect::Closes(Rule::PatchTerminalWithoutStart),
            (WorkKind::Command, WorkStep::Started) => {
                Effect::Opens(Rule::CommandStartedAlreadyActive)
            }
            (WorkKind::Command, WorkStep::Output) => {
                Effect::Continues(Rule::CommandOutputWithoutStart)
            }
            (WorkKind::Command, WorkStep::Ended) => Effect::Closes(Rule::CommandExitedWithoutStart),
            (WorkKind::Test, WorkStep::Started) => Effect::Opens(Rule::TestStartedAlreadyActive),
            (WorkKind::Test, _) => Effect::Closes(Rule::TestCompletedWithoutStart),
        },
        _ => return None,
    })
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
    fn after_ending(
        &mut self,
        event: &'c Event,
        placement: Placement,
        ending: &Event,
        findings: &mut Vec<Finding>,
    ) {
        if ending.ending() != Some(Ending::Completed)
            && let Some(Effect::Closes(_)) = effect_of(&event.body)
            && let Some(activity) = self.activity_of(event)
            && self.open.contains_key(&activity)
        {
            self.close(activity, event);
            self.check_approval(event, placement, findings);
            return;
        }
        let (rule, problem) = if event.ending().is_some() {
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
        let mut open: Vec<_> = self.open.iter().collect();
        open.sort_by_key(|(_, opener)| (opener.event.sequence, &opener.event.id));
        for (Activity { kind, id }, opener) in open {
            let message = format!(
                "the turn ends while the {} {} is still open",
                kind.noun(),
                quote(id)
            );
            let finding = Finding::new(severity, kind.rule_against_staying_open(), message)
                .blame(event, "the turn ends here")
                .at(opener.event.span(), "opened here");
            findings.push(finding);
        }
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
        let is_success = event.status == Status::Completed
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
