//! What must open before it closes, and close before its turn ends.

use std::borrow::Cow;

use foldhash::HashMap;

use super::{Event, Key};
use crate::{
    finding::{Finding, Rule},
    text::quote,
};

pub(super) fn check<'a>(applied: &[&'a Event<'a>], findings: &mut Vec<Finding>) {
    let mut turns: HashMap<Option<&str>, Turn> = HashMap::default();
    for event in applied {
        let turn_id = event.get(Key::TurnId);
        let turn = turns.entry(turn_id).or_default();
        if turn_id.is_none() && event.class == "turn.started" {
            *turn = Turn::default();
        }
        turn.receive(event, findings);
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Scope {
    Tool,
    Action,
    Patch,
    Command,
    Test,
}

enum Move {
    /// With the rule against opening twice.
    Opens(Rule),
    /// With the rule against doing so when nothing is open.
    Continues(Rule),
    Closes(Rule),
}

impl Scope {
    fn of(event: &Event) -> Option<(Self, Move)> {
        Some(match event.class {
            "tool.started" => (Self::Tool, Move::Opens(Rule::ToolStartedAlreadyActive)),
            "tool.result" => (Self::Tool, Move::Closes(Rule::ToolResultWithoutStart)),
            "tool.failed" => (Self::Tool, Move::Closes(Rule::ToolFailedWithoutStart)),
            "action.required" => (Self::Action, Move::Opens(Rule::ActionRequiredAlreadyActive)),
            "patch.started" => (Self::Patch, Move::Opens(Rule::PatchStartedAlreadyActive)),
            "patch.applied" | "patch.failed" => {
                (Self::Patch, Move::Closes(Rule::PatchTerminalWithoutStart))
            }
            "command.started" => (
                Self::Command,
                Move::Opens(Rule::CommandStartedAlreadyActive),
            ),
            "command.output" => (
                Self::Command,
                Move::Continues(Rule::CommandOutputWithoutStart),
            ),
            "command.exited" => (Self::Command, Move::Closes(Rule::CommandExitedWithoutStart)),
            "test.started" => (Self::Test, Move::Opens(Rule::TestStartedAlreadyActive)),
            "test.completed" => (Self::Test, Move::Closes(Rule::TestCompletedWithoutStart)),
            _ if event.closes_action() => (
                Self::Action,
                Move::Closes(Rule::ActionResolvedWithoutRequest),
            ),
            _ => return None,
        })
    }

    /// What to call it, and the rule against leaving it open.
    fn describe(self) -> (&'static str, Rule) {
        match self {
            Self::Tool => ("tool call", Rule::ToolUnclosedAtTurnEnd),
            Self::Action => ("action", Rule::ActionUnresolvedAtTurnEnd),
            Self::Patch => ("patch", Rule::PatchUnclosedAtTurnEnd),
            Self::Command => ("command", Rule::CommandUnclosedAtTurnEnd),
            Self::Test => ("test run", Rule::TestUnclosedAtTurnEnd),
        }
    }
}

type ScopeKey<'a> = (Scope, Cow<'a, str>);

#[derive(Default)]
struct Turn<'a> {
    ending: Option<&'a Event<'a>>,
    open: HashMap<ScopeKey<'a>, &'a Event<'a>>,
    /// The `actionId` of each request, by its event id.
    requests: HashMap<&'a str, Cow<'a, str>>,
    approvals: HashMap<&'a str, Approval<'a>>,
}

/// Why a tool call may not succeed.
#[derive(Default)]
struct Approval<'a> {
    unanswered: Vec<&'a Event<'a>>,
    refusal: Option<&'a Event<'a>>,
}

impl<'a> Turn<'a> {
    fn receive(&mut self, event: &'a Event<'a>, findings: &mut Vec<Finding>) {
        let scope =
            Scope::of(event).and_then(|(scope, step)| Some((self.key(scope, event)?, step)));
        if let Some(ending) = self.ending {
            let is_cleanup = ending.class != "turn.completed"
                && scope.as_ref().is_some_and(|(key, step)| {
                    matches!(step, Move::Closes(_)) && self.open.contains_key(key)
                });
            scope
                .into_iter()
                .filter(|_| is_cleanup)
                .for_each(|(key, _)| self.close(event, &key));
            findings.extend(if is_cleanup {
                self.check_approval(event)
            } else {
                after_ending(event, ending)
            });
        } else if event.turn_ending().is_some() {
            self.end(event, findings);
        } else if let Some((key, step)) = scope {
            // One answer may close a request by its `actionId` and another by its event.
            let second = self
                .named_request(event)
                .filter(|named| *named != key && self.open.contains_key(named));
            self.advance(event, key, step, findings);
            second.into_iter().for_each(|key| self.close(event, &key));
            findings.extend(self.check_approval(event));
        }
    }

    fn key(&self, scope: Scope, event: &Event<'a>) -> Option<ScopeKey<'a>> {
        let id = match scope {
            Scope::Tool => event.get(Key::ToolCallId)?.into(),
            Scope::Action => {
                let own = event.get(Key::ActionId).map(Cow::from);
                let is_open = own
                    .clone()
                    .is_some_and(|id| self.open.contains_key(&(scope, id)));
                self.named_request(event)
                    .filter(|_| !is_open)
                    .map(|(_, id)| id)
                    .or(own)?
            }
            _ => event.coding_id()?,
        };
        Some((scope, id))
    }

    fn named_request(&self, event: &Event<'a>) -> Option<ScopeKey<'a>> {
        let request = event
            .closes_action()
            .then(|| event.fact(&["resolvedFromEventId"]))??;
        Some((Scope::Action, self.requests.get(&*request)?.clone()))
    }

    fn advance(
        &mut self,
        event: &'a Event<'a>,
        key: ScopeKey<'a>,
        step: Move,
        findings: &mut Vec<Finding>,
    ) {
        let subject = || {
            format!(
                "{} for the {} {}",
                event.word(),
                key.0.describe().0,
                quote(&key.1)
            )
        };
        match (step, self.open.get(&key).copied()) {
            (Move::Opens(rule), Some(opener)) => {
                let finding = Finding::error(rule, format!("{}, which is already open", subject()));
                findings.push(
                    finding
                        .blame(event, "opened again")
                        .at(opener.span(), "opened here"),
                );
            }
            (Move::Opens(_), None) => {
                if key.0 == Scope::Action {
                    self.requests.insert(event.id, key.1.clone());
                    if let Some(call) = event.get(Key::ToolCallId) {
                        // Asking again sets an earlier refusal aside.
                        let approval = self.approvals.entry(call).or_default();
                        approval.unanswered.push(event);
                        approval.refusal = None;
                    }
                }
                self.open.insert(key, event);
            }
            (Move::Continues(rule) | Move::Closes(rule), None) => {
                let finding = Finding::error(
                    rule,
                    format!("{}, which is not open in this turn", subject()),
                );
                findings.push(finding.blame(event, "nothing open has this id"));
            }
            (Move::Continues(_), Some(_)) => {}
            (Move::Closes(_), Some(_)) => self.close(event, &key),
        }
    }

    fn close(&mut self, event: &'a Event<'a>, key: &ScopeKey<'a>) {
        let Some(request) = self.open.remove(key).filter(|_| key.0 == Scope::Action) else {
            return;
        };
        if let Some(approval) = request
            .get(Key::ToolCallId)
            .and_then(|call| self.approvals.get_mut(call))
        {
            approval.unanswered.retain(|other| other.id != request.id);
            approval.refusal = approval.refusal.or(is_refusal(event).then_some(event));
        }
    }

    fn check_approval(&self, event: &Event) -> Option<Finding> {
        let is_success = matches!(
            event.class,
            "tool.result" | "command.exited" | "patch.applied"
        );
        let call = event
            .get(Key::ToolCallId)
            .filter(|_| is_success && event.status == "completed")?;
        let approval = self.approvals.get(call)?;
        let unanswered = approval
            .unanswered
            .last()
            .map(|request| (*request, "is still open", "never answered"));
        let (cause, why, label) = unanswered.or(approval
            .refusal
            .map(|answer| (answer, "was not given", "not approved")))?;
        let message = format!(
            "the tool call {} succeeded, but its approval {why}",
            quote(call)
        );
        let finding = Finding::error(Rule::ToolSucceededWithoutApproval, message);
        Some(
            finding
                .blame(event, "succeeded here")
                .at(cause.span(), label),
        )
    }

    fn end(&mut self, event: &'a Event<'a>, findings: &mut Vec<Finding>) {
        self.ending = Some(event);
        let mut open: Vec<_> = self.open.iter().collect();
        open.sort_by_key(|(_, opener)| (opener.sequence, opener.id));
        for ((scope, id), opener) in open {
            let (noun, rule) = scope.describe();
            let finding = Finding::error(
                rule,
                format!("the turn ends while the {noun} {} is still open", quote(id)),
            );
            let finding = finding.error_if(event.class == "turn.completed");
            findings.push(
                finding
                    .blame(event, "the turn ends here")
                    .at(opener.span(), "opened here"),
            );
        }
        if self.open.is_empty() {
            (self.requests, self.approvals) = Default::default();
        }
    }
}

fn after_ending(event: &Event, ending: &Event) -> Option<Finding> {
    const EXECUTION: [&str; 10] = [
        "tool",
        "file",
        "patch",
        "command",
        "test",
        "action",
        "model",
        "reasoning",
        "permission",
        "sandbox",
    ];
    let finding = if event.turn_ending().is_some() {
        Finding::error(
            Rule::TurnTerminalRepeated,
            format!("{} ends a turn that has already ended", event.word()),
        )
    } else if event.class == "context.resolved" || EXECUTION.contains(&event.family()) {
        Finding::error(
            Rule::ExecutionAfterTurnTerminal,
            format!("{} comes after its turn has ended", event.word()),
        )
    } else {
        return None;
    };
    Some(
        finding
            .blame(event, "too late")
            .at(ending.span(), "the turn ended here"),
    )
}

fn is_refusal(answer: &Event) -> bool {
    const REFUSALS: [&str; 7] = [
        "reject", "rejected", "deny", "denied", "decline", "declined", "cancel",
    ];
    let decision = answer.fact(&["decision"]).unwrap_or_default();
    answer.class != "action.resolved"
        || REFUSALS
            .iter()
            .any(|refusal| decision.trim().eq_ignore_ascii_case(refusal))
}
