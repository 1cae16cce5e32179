//! Which surfaces a recording shows the server to have.

use super::{
    known::Known,
    log::{Log, ServerReply},
};
use crate::{
    contract::{Offer, Surface},
    finding::Finding,
    json::{RawJson, SharedJson},
    text::quote,
};

/// A surface is missing only if nothing shows it: a client may try the other dialect's method first.
pub(crate) fn offer(
    surface: Surface,
    log: &Log,
    known: &Known,
    findings: &mut Vec<Finding>,
) -> Offer {
    let replies = || {
        log.replies()
            .filter(|reply| Surface::of_method(&reply.method) == Some(surface))
    };
    let is_shown = if surface == Surface::Events {
        let silent_turns = silent_turns(replies(), log, known);
        if !silent_turns.is_empty() {
            findings.extend(silent_turns);
            return Offer::Missing;
        }
        log.has_live_events()
    } else {
        replies().any(|reply| reply.result().is_some_and(RawJson::is_object))
    };
    if surface != Surface::Events {
        findings.extend(failed_call(surface, replies().next_back(), log));
    }
    if is_shown {
        return Offer::Offered;
    }
    let error_says = |reply: &ServerReply, offer| {
        reply
            .outcome
            .as_ref()
            .is_err_and(|error| Offer::of_error(error.json()) == offer)
    };
    // The method exists, but no call to it has worked.
    if replies().any(|reply| error_says(reply, Offer::Offered)) {
        return Offer::NotTried;
    }
    let Some(refusal) = replies().rfind(|reply| error_says(reply, Offer::Missing)) else {
        return Offer::NotTried;
    };
    let message = format!("the server does not have `{}`", refusal.method);
    findings.push(
        Finding::error(surface.rule(), message).at(refusal.span, "it does not know the method"),
    );
    Offer::Missing
}

/// Only the last call counts, since a client may ask too early and then again. One with no params is a probe.
fn failed_call(surface: Surface, last: Option<&ServerReply>, log: &Log) -> Option<Finding> {
    let is_probe = |params: &SharedJson| params.json().members().next().is_none();
    let mut unanswered = log.unanswered();
    if let Some(request) = unanswered.find(|it| Surface::of_method(&it.method) == Some(surface)) {
        let message = format!("the server never answers `{}`", request.method);
        return Some(Finding::error(surface.rule(), message).at(request.span, "asked here"));
    }
    let reply = last.filter(|reply| !reply.params.as_ref().is_some_and(is_probe))?;
    let problem = match &reply.outcome {
        Ok(result) if result.json().is_object() => return None,
        Ok(result) => format!("gives {}, not an object", result.json().kind()),
        Err(error) if Offer::of_error(error.json()) == Offer::Missing => return None,
        Err(error) => match error.json().string("message") {
            Some(message) => format!("fails with {}", quote(&message)),
            None => "fails".into(),
        },
    };
    let message = format!("`{}` {problem}", reply.method);
    Some(Finding::error(surface.rule(), message).at(reply.span, "the server's answer"))
}

/// A finding for each turn that was started, and of which no live event tells.
fn silent_turns<'l>(
    starts: impl Iterator<Item = &'l ServerReply>,
    log: &Log,
    known: &Known,
) -> Vec<Finding> {
    let is_live = log.has_live_events();
    let mut findings = Vec::new();
    for start in starts {
        let turn = start
            .result()
            .and_then(|it| it.first_filled(&["turn.id", "turn.turnId"]));
        if let Some(turn) = turn
            && !(is_live && known.turns.contains(&*turn))
        {
            let message = format!("the turn {} sent no notifications", quote(&turn));
            findings.push(
                Finding::error(Surface::Events.rule(), message).at(start.span, "it started here"),
            );
        }
    }
    findings
}
