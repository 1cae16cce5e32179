//! App Server facts in both dialects: events, reads, exports, JSON-RPC logs and transcripts.

mod log;
mod sequence;
mod snapshots;
mod v1;
mod v2;

use foldhash::{HashMap, HashSet};

use self::log::{Entry, Reply};
use super::{
    document::{Document, Record},
    translate::Translator,
};
use crate::{
    contract::{Exchange, Offer, ServerFacts, Surface},
    finding::{Finding, Rule},
    json::Json,
    text::{Span, quote},
};

/// What the events so far have shown, so that a read or an export adds only the rest.
#[derive(Default)]
struct Known {
    turns: HashSet<String>,
    ended_turns: HashSet<String>,
    /// In v2, the turn that ended last on each thread.
    last_turns: HashMap<String, String>,
    refs: HashSet<String>,
}

pub(super) fn read<'a>(documents: &[Document<'a>], out: &mut Translator<'a, '_>) {
    let mut entries = log::classify(documents.iter().flat_map(|document| &document.records), out);
    let has_lifecycle = entries
        .iter()
        .any(|entry| matches!(entry, Entry::Notification(method, ..) if v2::is_lifecycle(method)));
    let is_v2 = has_lifecycle
        || replies(&entries).any(|reply| {
            reply.method == "turn/start"
                && reply.outcome.is_ok_and(|it| it.get("turn.id").is_some())
        });
    if !is_v2 {
        sequence::check(&mut entries, out);
    }
    let is_live = has_lifecycle || entries.iter().any(|entry| matches!(entry, Entry::Event(_)));
    let mut facts = ServerFacts {
        is_v2,
        ..ServerFacts::default()
    };
    let mut known = Known::default();
    let live_events = entries.iter().filter_map(|entry| {
        if let Entry::Event(event) = entry {
            Some(event.json)
        } else {
            None
        }
    });
    let mut v1 = v1::Reader::new(live_events.filter(|_| !is_v2));
    let mut v2 = v2::Reader::default();
    out.fixture.habits.has_refs = !is_v2;

    if !is_live {
        snapshots::replay(&entries, &mut known, out);
    }
    for entry in &entries {
        match entry {
            Entry::Event(event) if is_v2 => v2.side_event(*event, &mut known, out),
            Entry::Event(event) => v1.event(*event, &mut known, out),
            Entry::Notification(method, params, record) => {
                v2.notification(method, *params, *record, &mut known, out)
            }
            Entry::ServerRequest(method, record) => v2.request(method, *record, &mut known, out),
            Entry::ClientReply(record) => v2.reply(*record, out),
            Entry::Reply(Reply {
                method,
                params,
                outcome: Ok(result),
                span,
            }) if is_snapshot(method) => {
                let snapshot = Record {
                    json: *result,
                    span: *span,
                };
                // Without live events there is no telling whether a snapshot was taken before its turn ended.
                let claims = snapshots::claims(snapshot, &known).into_iter();
                facts
                    .claims
                    .extend(claims.filter(|claim| is_live || claim.ending.is_some()));
                out.findings.extend(
                    params.and_then(|params| snapshots::lost_turn(snapshot, params, &known)),
                );
                result
                    .get("events")
                    .into_iter()
                    .for_each(|events| out.pass_over(log::part(snapshot, events), method));
                snapshots::add_refs(snapshot, &mut known, out);
                facts.exchanges.extend(params.map(|params| Exchange {
                    method: method.clone(),
                    params,
                    result: *result,
                    span: *span,
                }));
            }
            Entry::Reply(_) => {}
        }
    }
    out.flush();
    facts.offers = Surface::ALL
        .map(|surface| offer(surface, &entries, is_live.then_some(&known), out.findings));
    let messages = documents
        .iter()
        .flat_map(|document| &document.records)
        .map(|record| (log::message_of(record.json), record.span));
    facts.notifications = messages
        .filter(|(message, _)| log::is_notification(*message))
        .collect();
    out.fixture.server = Some(facts);
}

fn replies<'e, 'a>(entries: &'e [Entry<'a>]) -> impl Iterator<Item = &'e Reply<'a>> {
    entries.iter().filter_map(|entry| {
        if let Entry::Reply(reply) = entry {
            Some(reply)
        } else {
            None
        }
    })
}

fn is_snapshot(method: &str) -> bool {
    matches!(
        Surface::of_method(method),
        Some(Surface::Read | Surface::Evidence)
    )
}

/// A surface is missing only if nothing shows it: a client may try the other dialect's method first.
fn offer(
    surface: Surface,
    entries: &[Entry],
    live: Option<&Known>,
    findings: &mut Vec<Finding>,
) -> Offer {
    let replies: Vec<_> = replies(entries)
        .filter(|reply| Surface::of_method(&reply.method) == Some(surface))
        .collect();
    let missing = |message: String, span: Span, label| {
        Finding::error(surface.rule(), message).at(span, label)
    };
    let mut is_offered = live.is_some();
    if surface == Surface::Events {
        let turn_of = |result: Json| {
            result
                .first_filled(&["turn.id", "turn.turnId"])
                .map(String::from)
        };
        let started = replies
            .iter()
            .filter_map(|reply| Some((turn_of(reply.outcome.ok()?)?, reply.span)));
        let silent: Vec<_> = started
            .filter(|(turn, _)| live.is_none_or(|known| !known.turns.contains(turn)))
            .collect();
        findings.extend(silent.iter().map(|(turn, span)| {
            missing(
                format!("the turn {} sent no notifications", quote(turn)),
                *span,
                "it started here",
            )
        }));
        if !silent.is_empty() {
            return Offer::Missing;
        }
    } else {
        is_offered = replies
            .iter()
            .any(|reply| reply.outcome.is_ok_and(Json::is_object));
    }
    let exists = replies.iter().any(|reply| {
        reply
            .outcome
            .is_err_and(|error| Offer::of_error(error) == Offer::Offered)
    });
    match replies.iter().rfind(|reply| {
        reply
            .outcome
            .is_err_and(|error| Offer::of_error(error) == Offer::Missing)
    }) {
        _ if is_offered => Offer::Offered,
        _ if exists => Offer::NotTried,
        Some(reply) => {
            findings.push(missing(
                format!("the server does not have `{}`", reply.method),
                reply.span,
                "it does not know the method",
            ));
            Offer::Missing
        }
        None => Offer::NotTried,
    }
}

fn invalid(out: &mut Translator, span: Span, message: String) {
    out.findings
        .push(Finding::error(Rule::InvalidServerMessage, message).at(span, "here"));
    out.fixture.is_broken = true;
}
