//! The steps of the agent and of the person on a chat page. Each is drawn only where any sound page can take it.

use super::{
    moves::{Move, Stage, Turn},
    step::Step,
};
use crate::contract::Part;

pub(super) fn all() -> Vec<Move> {
    [of_the_agent(), of_the_person()]
        .into_iter()
        .flatten()
        .collect()
}

/// Whether the last of these steps comes at a moment like the one at which calibration has seen its control.
/// At any other, such as Retry after Stop, it is the page's choice whether to offer the control.
pub(super) fn is_control_due(steps: &[Step]) -> bool {
    let Some((last, earlier)) = steps.split_last() else {
        return false;
    };
    let moment: &[&str] = match last.kind.needs {
        Some(Part::PageEarlyStop) => &["user says"],
        Some(Part::PageStop | Part::PageNewChat) => &["agent says"],
        Some(Part::PageRetry) => &["agent says", "agent fails"],
        Some(Part::PageRegenerate | Part::PageEdit | Part::PageEarlierEdit) => {
            &["agent says", "agent ends"]
        }
        _ => return false,
    };
    let mut pairs = earlier.iter().rev().zip(moment.iter().rev());
    pairs.all(|(step, start)| step.line.starts_with(start))
}

/// A step of a response that is under way.
fn in_a_response(step: &'static str) -> Move {
    Move::new(Turn::Asked | Turn::Answering, step).unless(Stage::Approval)
}

#[rustfmt::skip]
fn of_the_agent() -> Vec<Move> {
    use Stage::{Approval, Call};
    use Turn::{Answering, Asked, Completed, Failed, Interjected, Unknown, Waiting};
    let asks = r#"agent asks "any_tool" {query: "$name"}"#;
    vec![
        Move::new(Turn::NothingYet, "play batched").leads_to(Turn::EmptyChat),
        in_a_response("agent says $text").leads_to(Answering).weighs(6),
        in_a_response("agent thinks $text").leads_to(Answering),
        in_a_response(r#"agent calls "any_tool" {query: "$name"}"#).opens(Call).leads_to(Answering).weighs(3).needs(Part::PageTools),
        in_a_response(r#"tool "any_tool" returns $text"#).closes(Call).leads_to(Answering),
        in_a_response(r#"tool "any_tool" fails $text"#).closes(Call).leads_to(Answering),
        // A client sends its decisions only once every other call has its result.
        in_a_response(asks).unless(Call).opens(Approval).leads_to(Waiting).needs(Part::PageApprovals),
        Move::new(Waiting, asks).opens(Approval),
        Move::new(Answering, "agent ends").unless(Stage::MUST_END).leads_to(Completed).weighs(20),
        in_a_response(r#"agent fails "$name""#).leads_to(Failed),
        in_a_response("connection breaks").leads_to(Failed),
        Move::new(Answering, "connection closes").leads_to(Failed),
        Move::new(Asked, "server answers 500").unless(Approval).leads_to(Failed),
        Move::new(Interjected, "agent says $text"),
        Move::new(Interjected, "agent ends").leads_to(Unknown),
        Move::new(Interjected, "connection breaks").leads_to(Unknown),
    ]
}

#[rustfmt::skip]
fn of_the_person() -> Vec<Move> {
    use Stage::{Approval, Call, EarlierPrompt, LastPrompt};
    use Turn::{Answering, Asked, Attached, Completed, EmptyChat, Failed, NothingYet, Reloaded, Stopped, Waiting};
    let after_a_turn = Completed | Failed | Stopped;
    let at_rest = after_a_turn | NothingYet | EmptyChat | Reloaded;
    let edits = r#"user edits "$name" to $text"#;
    vec![
        Move::new(at_rest | Attached, r#"user says "$name""#).opens(LastPrompt).leads_to(Asked).weighs(3),
        Move::new(at_rest, r#"user attaches "$name.png""#).leads_to(Attached).needs(Part::PageAttachments),
        Move::new(Waiting | Asked, "user approves").closes(Approval).opens(Call).leads_to(Asked),
        Move::new(Waiting | Asked, "user rejects").closes(Approval).leads_to(Asked),
        Move::new(Asked, "user stops").unless(Approval).leads_to(Stopped).needs(Part::PageEarlyStop),
        Move::new(Answering | Waiting, "user stops").leads_to(Stopped).needs(Part::PageStop),
        Move::new(Failed, "user retries").leads_to(Asked).weighs(2).needs(Part::PageRetry),
        Move::new(Completed | Stopped, "user retries").leads_to(Asked).weighs(2).needs(Part::PageRegenerate),
        Move::new(after_a_turn, edits).closes(LastPrompt).leads_to(Asked).needs(Part::PageEdit),
        Move::new(after_a_turn, edits).closes(EarlierPrompt).leads_to(Asked).needs(Part::PageEarlierEdit),
        Move::new(after_a_turn | Waiting, "user starts a chat").leads_to(EmptyChat).needs(Part::PageNewChat),
        in_a_response("user starts a chat").leads_to(EmptyChat).needs(Part::PageNewChat),
        Move::new(after_a_turn, "user reloads").leads_to(Reloaded),
        in_a_response("user reloads").leads_to(Reloaded),
        // A page that keeps the approval may take no prompt until it is answered.
        Move::new(Waiting, "user reloads").leads_to(Turn::Unknown),
        Move::new(Answering, r#"user interjects "$name""#).unless(Call).leads_to(Turn::Interjected),
    ]
}
