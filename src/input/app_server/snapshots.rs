//! Reads and exports: what they add to the events, and what they claim about them.

use super::{
    Known, is_snapshot,
    log::{Entry, Reply, part},
    replies, sequence, v1, v2,
};
use crate::{
    contract::Claim,
    finding::{Finding, Rule},
    input::{
        document::Record,
        translate::{Draft, Translator, text_of},
    },
    json::Json,
    text::quote,
};

/// Without live events, the snapshots of the fullest sort tell the whole conversation.
pub(super) fn replay<'a>(entries: &[Entry<'a>], known: &mut Known, out: &mut Translator<'a, '_>) {
    let record = |reply: &Reply<'a>| {
        Some(Record {
            json: reply.outcome.ok()?,
            span: reply.span,
        })
    };
    let mut snapshots: Vec<_> = replies(entries)
        .filter(|reply| is_snapshot(&reply.method))
        .filter_map(record)
        .collect();
    let fullness = |snapshot: &Record| {
        ["thread.turns", "events", "turns"].map(|list| snapshot.json.list(list).next().is_some())
    };
    let fullest = snapshots.iter().map(fullness).max();
    snapshots.retain(|snapshot| Some(fullness(snapshot)) == fullest);

    // A later snapshot repeats what an earlier one holds.
    let (mut facts, mut earlier) = (Vec::new(), foldhash::HashSet::default());
    for snapshot in &snapshots {
        let own = snapshot
            .json
            .list("events")
            .filter(|event| !earlier.contains(event.text()));
        facts.extend(own.map(|event| part(*snapshot, event)));
        earlier.extend(snapshot.json.list("events").map(Json::text));
    }
    let mut events: Vec<_> = facts.iter().copied().map(Entry::Event).collect();
    sequence::check(&mut events, out);
    let mut v1 = v1::Reader::new(facts.iter().map(|fact| fact.json));
    for entry in events {
        if let Entry::Event(event) = entry {
            v1.event(event, known, out);
        }
    }
    let mut v2 = v2::Reader::default();
    let with_id = |snapshot: &Record<'a>| {
        let snapshot = *snapshot;
        turns(snapshot.json)
            .filter_map(move |turn| Some((turn.first_filled(&["turnId", "id"])?, (snapshot, turn))))
    };
    let mut newest: indexmap::IndexMap<_, _> = snapshots.iter().flat_map(with_id).collect();
    newest.retain(|id, _| !known.ended_turns.contains(&**id));
    for (id, (snapshot, turn)) in newest {
        let whole = Record {
            json: Json::EMPTY_OBJECT,
            ..part(snapshot, turn)
        };
        out.begin(whole, "turn", None);
        v2::enter_turn(&id, known, out);
        for item in turn.list("items") {
            out.begin(
                part(snapshot, item),
                &item.string("type").unwrap_or_default(),
                None,
            );
            // Only work has a start; a message is there at once.
            let is_work = item.get("status").is_some()
                || matches!(
                    item.string("type").as_deref(),
                    Some("webSearch" | "sleep" | "subAgentActivity")
                );
            let is_over = item
                .string("status")
                .is_none_or(|status| status != "inProgress");
            [(is_work, false), (is_over, true)]
                .into_iter()
                .filter(|it| it.0)
                .for_each(|(_, is_over)| v2.item(item, is_over, out));
        }
        out.begin(whole, "turn", None);
        match turn.string("status").as_deref() {
            Some("waitingAction") => {
                out.emit(Draft::new("run.status", "pending").title("Waiting for an answer"))
            }
            status => status
                .and_then(v2::ending_of)
                .into_iter()
                .for_each(|ending| v2::end_turn(turn, ending, known, out)),
        }
    }
    out.fixture.habits.has_refs &= snapshots
        .iter()
        .all(|snapshot| snapshot.json.get("thread").is_none());
}

/// The artifacts and the evidence pack that no event has named.
pub(super) fn add_refs<'a>(snapshot: Record<'a>, known: &mut Known, out: &mut Translator<'a, '_>) {
    let artifacts = snapshot.json.list("artifacts").map(|json| {
        (
            "artifact",
            json,
            json.first_filled(&["artifactId", "artifactRef"]),
        )
    });
    let pack = snapshot
        .json
        .get("evidencePack")
        .map(|json| ("evidence", json, json.first_filled(&["packRelativeRoot"])));
    for (noun, json, id) in artifacts.chain(pack) {
        let is_known = json
            .string("artifactRef")
            .is_some_and(|name| known.refs.contains(&*name));
        let Some(id) = id.filter(|id| !is_known && known.refs.insert(id.to_string())) else {
            continue;
        };
        out.begin(
            part(snapshot, json),
            "evidence/export",
            Some(format!("appserver:{noun}:{id}")),
        );
        out.set_time(snapshot.json.get("exportedAt"));
        let status = if json
            .string("status")
            .is_some_and(|status| status == "failed")
        {
            "failed"
        } else {
            "completed"
        };
        let title = json.string("title").unwrap_or(
            if noun == "artifact" {
                "Artifact"
            } else {
                "Evidence pack"
            }
            .into(),
        );
        let draft = Draft::new(format!("{noun}.changed"), status)
            .title(&*title)
            .field("owner", noun)
            .refs(&format!("{noun}Refs"), &[&id]);
        out.emit(
            ["path", "packRelativeRoot", "metadata"]
                .into_iter()
                .fold(draft, |draft, key| draft.copy(key, json.get(key))),
        );
    }
}

/// A snapshot from the middle of a turn claims nothing about how that turn ends.
pub(super) fn claims<'a>(snapshot: Record<'a>, known: &Known) -> Vec<Claim<'a>> {
    let mut exported = foldhash::HashMap::<_, String>::default();
    for event in snapshot
        .json
        .list("events")
        .filter(|event| event.string("type").is_some_and(|kind| v1::is_delta(&kind)))
    {
        exported
            .entry(event.string("turnId"))
            .or_default()
            .extend(event.get("payload").and_then(v1::delta_of).map(text_of));
    }
    let claim = |turn: Json<'a>| {
        let id = turn
            .first_filled(&["turnId", "id"])
            .filter(|id| known.turns.contains(&**id))?;
        let ending = turn.string("status").as_deref().and_then(v2::ending_of);
        let has_all_items = turn
            .string("itemsView")
            .map_or(turn.list("items").next().is_some(), |view| view == "full");
        let said = turn.list("items").filter(|item| {
            item.string("type")
                .is_some_and(|kind| kind == "agentMessage")
        });
        let text = has_all_items
            .then(|| said.map(text_of).collect())
            .or(exported.remove(&Some(id.clone())));
        let by = if snapshot.json.get("exportedAt").is_some() {
            "the export"
        } else {
            "the read"
        };
        let span = part(snapshot, turn).span;
        (ending.is_some() || known.ended_turns.contains(&*id)).then_some(Claim {
            by,
            turn: id,
            ending,
            text,
            span,
        })
    };
    turns(snapshot.json).filter_map(claim).collect()
}

/// Only a warning, since a server may keep no history of a thread.
pub(super) fn lost_turn(snapshot: Record, params: Json, known: &Known) -> Option<Finding> {
    snapshot.json.get("thread")?;
    params
        .get("includeTurns")?
        .as_bool()
        .filter(|includes| *includes)?;
    let turn = known.last_turns.get(&*params.string("threadId")?)?;
    turns(snapshot.json)
        .all(|listed| listed.string("id").is_none_or(|id| id != *turn))
        .then(|| {
            let message = format!(
                "the read lacks the turn {}, so nothing can be held against its events",
                quote(turn)
            );
            Finding::warning(Rule::SnapshotDisagrees, message).at(snapshot.span, "in the read")
        })
}

fn turns(snapshot: Json) -> impl Iterator<Item = Json> {
    snapshot.list("turns").chain(snapshot.list("thread.turns"))
}
