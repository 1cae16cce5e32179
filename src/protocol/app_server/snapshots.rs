//! Reads and exports: what they add to the events, and what they claim about them.

use foldhash::{HashMap, HashSet};
use indexmap::IndexMap;

use super::{
    known::{Known, ending_of, take_time},
    log::{Log, LogEntry, ServerReply},
    sequence, v1,
    v2::{V2Decoder, parent_of},
};
use crate::{
    finding::{Finding, Rule, Severity},
    fixture::{Claim, Snapshot},
    json::{RawJson, SharedJson},
    model::{Class, Facts, Ref, RefKind, Status},
    protocol::translator::{Translator, text_of},
    text::{Text, quote},
};

/// Without live events, the snapshots of the fullest sort tell the whole conversation.
pub(crate) fn replay(log: &Log, known: &mut Known, out: &mut Translator) {
    let mut snapshots: Vec<_> = log.replies().filter_map(ServerReply::snapshot).collect();
    let fullness = |snapshot: &&SharedJson| {
        ["thread.turns", "events", "turns"].map(|list| snapshot.json().list(list).next().is_some())
    };
    let fullest = snapshots.iter().map(fullness).max();
    snapshots.retain(|snapshot| Some(fullness(snapshot)) == fullest);

    replay_events(&snapshots, known, out);
    // A subagent is known as one only once its parent has been read.
    snapshots
        .sort_by_cached_key(|snapshot| snapshot.json().get("thread").and_then(parent_of).is_some());
    // Of each turn, the newest account counts.
    let mut turns_by_id = IndexMap::new();
    for snapshot in &snapshots {
        let thread = snapshot.json().string("thread.id").unwrap_or_default();
        for turn in turns(snapshot) {
            if let Some(id) = id_of_turn(turn.json()).filter(|id| !known.ended_turns.contains(id)) {
                turns_by_id.insert(id, (thread.clone(), turn));
            }
        }
    }
    let mut decoder = V2Decoder::new(log);
    for (id, (thread, turn)) in turns_by_id {
        decoder.stored_turn(&thread, &id, &turn, known, out);
    }
    decoder.finish(known, out);
    // An earlier read is not wrong to lack a later turn.
    known.last_turns.clear();
    if snapshots
        .iter()
        .any(|snapshot| snapshot.json().get("thread").is_some())
    {
        out.fixture.large_output = Severity::Warning;
    }
}

/// The event facts of exports. A later export repeats what an earlier one holds.
fn replay_events(snapshots: &[&SharedJson], known: &mut Known, out: &mut Translator) {
    let mut events = Vec::new();
    let mut earlier = HashSet::default();
    for snapshot in snapshots {
        events.extend(
            snapshot
                .list("events")
                .filter(|event| !earlier.contains(event.json().text())),
        );
        earlier.extend(snapshot.json().list("events").map(RawJson::text));
    }
    let mut decoder = v1::V1Decoder::new(events.iter());
    let mut entries = events.into_iter().map(LogEntry::Event).collect();
    sequence::check(&mut entries, out);
    for entry in entries {
        if let LogEntry::Event(event) = entry {
            decoder.event(&event, known, out);
        }
    }
}

/// The artifacts and the evidence pack that no event has named.
pub(crate) fn add_refs(snapshot: &SharedJson, known: &mut Known, out: &mut Translator) {
    for artifact in snapshot.list("artifacts") {
        add_ref(RefKind::Artifact, &artifact, snapshot.json(), known, out);
    }
    if let Some(pack) = snapshot.get("evidencePack") {
        add_ref(RefKind::Evidence, &pack, snapshot.json(), known, out);
    }
}

fn add_ref(
    kind: RefKind,
    entry: &SharedJson,
    snapshot: RawJson,
    known: &mut Known,
    out: &mut Translator,
) {
    let json = entry.json();
    let is_evidence = kind == RefKind::Evidence;
    let id_keys: &[&str] = if is_evidence {
        &["packRelativeRoot"]
    } else {
        &["artifactId", "artifactRef"]
    };
    let Some(id) = json.first_filled(id_keys).map(Text::from) else {
        return;
    };
    let is_known_by_ref = json
        .string("artifactRef")
        .is_some_and(|name| known.refs.contains(&*name));
    if is_known_by_ref || !known.refs.insert(id.clone()) {
        return;
    }
    let owner = if is_evidence { "evidence" } else { "artifact" };
    out.begin_with_id(
        entry,
        "evidence/export",
        format!("appserver:{owner}:{id}").into(),
    );
    take_time(snapshot.get("exportedAt"), out);

    let mut facts = Facts::new();
    for key in ["path", "packRelativeRoot", "metadata"] {
        facts.add_json(key, entry.get(key));
    }
    let mut details = out.details(if is_evidence {
        Class::EvidenceChanged
    } else {
        Class::ArtifactChanged
    });
    details.set_title(Some(if is_evidence {
        "Evidence pack"
    } else {
        "Artifact"
    }));
    details.set_title(json.string("title").as_deref());
    details.owner = Some(owner.into());
    details.refs.push(Ref { kind, id });
    details.payload = Some(facts);
    let status = match json.string("status").as_deref() {
        Some("failed") => Status::Failed,
        _ => Status::Completed,
    };
    out.emit_described(out.scope().clone(), status, details);
}

/// A snapshot from the middle of a turn claims nothing about how that turn ends.
pub(crate) fn claims(
    reply: &ServerReply,
    snapshot: &SharedJson,
    log: &Log,
    known: &Known,
) -> Vec<Claim> {
    let by = match snapshot.json().get("exportedAt") {
        Some(_) => Snapshot::Export,
        None => Snapshot::Read,
    };
    let mut exported = exported_texts(snapshot.json());
    let mut claims = Vec::new();
    for turn in turns(snapshot) {
        let Some(id) = id_of_turn(turn.json()).filter(|id| known.turns.contains(id)) else {
            continue;
        };
        let ending = ending_of(turn.json());
        let mut text = text_of_items(turn.json()).or(exported.remove(&id));
        if by == Snapshot::Export && log.has_deltas_of(&id) && should_list_events(reply, &id) {
            text.get_or_insert_default();
        }
        if ending.is_some() || known.ended_turns.contains(&id) {
            claims.push(Claim {
                by,
                turn: id,
                ending,
                text,
                span: turn.span(),
            });
        }
    }
    claims
}

/// Whether an export lists events, and was not asked to leave out those of this turn.
fn should_list_events(export: &ServerReply, turn: &str) -> bool {
    let asks_for_them = |params: &SharedJson| {
        let params = params.json();
        params.get("includeEvents").and_then(RawJson::as_bool) != Some(false)
            && params.string("turnId").is_none_or(|only| only == turn)
    };
    export.result().is_some_and(|it| it.get("events").is_some())
        && export.params.as_ref().is_none_or(asks_for_them)
}

/// For each turn, what the deltas in an export add up to.
fn exported_texts(snapshot: RawJson) -> HashMap<Text, String> {
    let mut texts = HashMap::<Text, String>::default();
    for event in snapshot.list("events") {
        if event.string("type").is_some_and(|kind| v1::is_delta(&kind))
            && let Some(turn) = event.string("turnId")
        {
            let delta = event.get("payload").and_then(v1::delta_of).map(text_of);
            *texts.entry(turn.into()).or_default() += &delta.unwrap_or_default();
        }
    }
    texts
}

/// What the assistant says in a turn, if all of its items are listed.
fn text_of_items(turn: RawJson) -> Option<String> {
    let has_all_items = match turn.string("itemsView") {
        Some(view) => view == "full",
        None => turn.list("items").next().is_some(),
    };
    let is_said = |item: &RawJson| {
        item.string("type")
            .is_some_and(|kind| kind == "agentMessage")
    };
    has_all_items.then(|| turn.list("items").filter(is_said).map(text_of).collect())
}

/// Only a warning, since a server may keep no history of a thread.
pub(crate) fn lost_turn(reply: &ServerReply, snapshot: RawJson, known: &Known) -> Option<Finding> {
    let params = reply.params.as_ref()?.json();
    let asks_for_turns = params.get("includeTurns").and_then(RawJson::as_bool) == Some(true);
    if !asks_for_turns || snapshot.get("thread").is_none() {
        return None;
    }
    let turn = known.last_turns.get(&*params.string("threadId")?)?;
    let mut listed = snapshot.list("turns").chain(snapshot.list("thread.turns"));
    if listed.any(|listed| listed.string("id").is_some_and(|id| *turn == id)) {
        return None;
    }
    let message = format!(
        "the read lacks the turn {}, so nothing can be held against its events",
        quote(turn)
    );
    Some(Finding::warning(Rule::SnapshotDisagrees, message).at(reply.span, "in the read"))
}

fn turns(snapshot: &SharedJson) -> impl Iterator<Item = SharedJson> {
    snapshot.list("turns").chain(snapshot.list("thread.turns"))
}

fn id_of_turn(turn: RawJson) -> Option<Text> {
    turn.first_filled(&["turnId", "id"]).map(Text::from)
}
