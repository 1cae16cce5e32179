//! v2 notifications and server requests.

mod handoff;
mod items;
mod lifecycle;
mod requests;
mod text;
mod threads;
mod work;

use foldhash::{HashMap, HashSet};
pub(super) use requests::RequestKind;
pub(crate) use requests::is_approval;
pub(crate) use threads::parent_of;

use self::{
    items::{ItemPhase, ItemType, SentItems, Tool, TurnKey},
    lifecycle::Lifecycle,
    requests::Requests,
    text::Texts,
    threads::Threads,
    work::Work,
};
use super::{
    known::{Known, ending_of, refuse, take_time},
    log::{Log, RpcMessage},
    v1,
};
use crate::{
    json::{RawJson, SharedJson},
    model::{Attachment, Body, Class, Ending, Facts, Piece, Scope, Status},
    protocol::translator::{Translator, filled},
    text::Text,
};

/// Reads the v2 messages of one recording.
pub(crate) struct V2Decoder {
    threads: Threads,
    requests: Requests,
    texts: Texts,
    work: Work,
    sent: HashMap<TurnKey, SentItems>,
    ended: HashSet<TurnKey>,
    side_events: HashSet<Text>,
}

impl V2Decoder {
    pub(crate) fn new(log: &Log) -> Self {
        Self {
            threads: Threads::of(log),
            requests: Requests::default(),
            texts: Texts::default(),
            work: Work::new(log),
            sent: HashMap::default(),
            ended: HashSet::default(),
            side_events: HashSet::default(),
        }
    }

    pub(crate) fn notification(
        &mut self,
        message: &RpcMessage,
        known: &mut Known,
        out: &mut Translator,
    ) {
        let RpcMessage {
            method,
            body,
            record,
        } = message;
        let params = body.json().get("params").unwrap_or(RawJson::EMPTY_OBJECT);
        if method == "serverRequest/resolved" {
            self.requests.resolve(message, out);
            return;
        }
        let Some(lifecycle) = Lifecycle::of_method(method) else {
            if method == work::OUTPUT_DELTA {
                self.work.add_output(params, record.span());
            }
            out.pass_over(record, method);
            return;
        };
        if let Some(key) = lifecycle
            .needs()
            .iter()
            .find(|key| params.string(key).is_none())
        {
            refuse(
                format!("`{method}` needs a string `{key}`"),
                record.span(),
                out,
            );
            return;
        }
        out.begin(record, method);
        let time = params
            .get("completedAtMs")
            .or_else(|| params.get("startedAtMs"));
        take_time(time.or_else(|| body.json().get("emittedAtMs")), out);
        let scope = self.threads.enter(
            &params.string("threadId").unwrap_or_default(),
            &params.string(lifecycle.needs()[0]).unwrap_or_default(),
            params.string("turn.rootTurnId").as_deref(),
            known,
            out,
        );
        self.apply(lifecycle, &record.keep(params), &scope, known, out);
        if !out.has_event() {
            out.emit_in(scope.into(), Body::Note);
        }
    }

    /// What a notification means, once it is known to be sound.
    fn apply(
        &mut self,
        lifecycle: Lifecycle,
        params: &SharedJson,
        scope: &Scope,
        known: &mut Known,
        out: &mut Translator,
    ) {
        let part = |key| params.json().get(key).unwrap_or(RawJson::EMPTY_OBJECT);
        let item_id = || params.json().string("itemId").unwrap_or_default();
        match lifecycle {
            Lifecycle::TurnStarted => {}
            Lifecycle::TurnCompleted => {
                let turn = params.keep(part("turn"));
                let Some(ending) = ending_of(turn.json()) else {
                    let problem =
                        "`turn/completed` needs the status `completed`, `failed` or `interrupted`";
                    refuse(problem, out.span(), out);
                    return;
                };
                let sent = self.sent.remove(&TurnKey::of(scope)).unwrap_or_default();
                if self.ended.insert(TurnKey::of(scope)) {
                    for item in turn.list("items").filter(|item| sent.lacks(item.json())) {
                        self.listed_item(&item, scope, out);
                    }
                }
                self.end_turn(turn.json(), ending, scope, known, out);
            }
            Lifecycle::Item(phase) => self.sent_item(&params.keep(part("item")), phase, scope, out),
            Lifecycle::Delta(kind) => {
                let id = item_id();
                let piece = Piece::read(params, part("delta")).unwrap_or_else(|| "".into());
                self.sent
                    .entry(TurnKey::of(scope))
                    .or_default()
                    .add_delta(&id);
                self.texts.delta(&id, kind, piece, scope.clone(), out);
            }
            Lifecycle::SummaryPartAdded => self.texts.add_part(&item_id(), scope.clone(), out),
        }
    }

    /// A turn of a read, with all its items.
    pub(crate) fn stored_turn(
        &mut self,
        thread: &str,
        id: &str,
        turn: &SharedJson,
        known: &mut Known,
        out: &mut Translator,
    ) {
        // The items are judged one by one, so the turn's own events hold nothing to search again.
        let bare_turn = SharedJson::standing_for(RawJson::EMPTY_OBJECT, turn.span());
        out.begin(&bare_turn, "turn");
        let scope = self.threads.enter(thread, id, None, known, out);
        for item in turn.list("items") {
            out.begin(&item, &item.json().string("type").unwrap_or_default());
            self.listed_item(&item, &scope, out);
        }
        out.begin(&bare_turn, "turn");
        if let Some(ending) = ending_of(turn.json()) {
            self.end_turn(turn.json(), ending, &scope, known, out);
        } else if turn.json().string("status").as_deref() == Some("waitingAction") {
            out.emit_in(scope.into(), Body::TurnWaiting)
                .set_title(Some("Waiting for an answer"));
        }
    }

    fn end_turn(
        &mut self,
        turn: RawJson,
        ending: Ending,
        scope: &Scope,
        known: &mut Known,
        out: &mut Translator,
    ) {
        if scope.subagent.is_none() {
            known.end_turn(turn, ending, out);
            return;
        }
        let mut facts = Facts::new();
        facts.add_text("error", turn.string("error.message").as_deref());
        let status = Status::named(ending.name());
        self.threads.set_status(scope.clone(), status, facts, out);
    }

    /// An item in a notification of its own.
    fn sent_item(
        &mut self,
        item: &SharedJson,
        phase: ItemPhase,
        scope: &Scope,
        out: &mut Translator,
    ) {
        let json = item.json();
        let sent = self.sent.entry(TurnKey::of(scope)).or_default();
        // An output is there at once, so it need not be announced.
        let lacks_start = phase == ItemPhase::Completed
            && ItemType::of(json) == ItemType::Tool(Tool::FunctionOutput)
            && !sent.has(&json.string("id").unwrap_or_default());
        sent.add(json, phase);
        if lacks_start {
            self.item(item, ItemPhase::Started, scope, out);
        }
        self.item(item, phase, scope, out);
    }

    /// An item in a turn's list, which tells of its whole life.
    fn listed_item(&mut self, item: &SharedJson, scope: &Scope, out: &mut Translator) {
        let is_under_way = items::is_under_way(item.json());
        if is_under_way || ItemType::of(item.json()).is_work() {
            self.item(item, ItemPhase::Started, scope, out);
        }
        if !is_under_way {
            self.item(item, ItemPhase::Completed, scope, out);
        }
    }

    fn item(&mut self, item: &SharedJson, phase: ItemPhase, scope: &Scope, out: &mut Translator) {
        let json = item.json();
        let id = json.string("id").unwrap_or_default();
        let item_type = ItemType::of(json);
        let status = match phase {
            ItemPhase::Started => Status::Running,
            ItemPhase::Completed => match item_type.outcome(json) {
                Ok(status) => status,
                Err(problem) => return refuse(problem, out.span(), out),
            },
        };
        let mut scope = scope.clone();
        match (item_type, phase) {
            (ItemType::Prompt, _) if self.texts.prompt(&id, json, &scope, out) => {}
            (ItemType::Text(kind), ItemPhase::Completed) => {
                self.texts.end(&id, kind, item, scope, out);
            }
            (ItemType::Command, _) => self.work.command(item, status, scope, out),
            (ItemType::FileChange, _) => self.work.file_change(item, status, scope, out),
            (ItemType::Tool(tool), _) => self.work.tool_call(item, tool, status, scope, out),
            (ItemType::Collaboration | ItemType::SubagentActivity, _) => {
                handoff::handoff(json, status, scope, &mut self.threads, out);
            }
            (ItemType::ImageView, ItemPhase::Completed) => {
                let path = json.string("path").map(Text::from);
                let attachment = Attachment {
                    path: path.clone(),
                    ..Attachment::default()
                };
                scope.links_mut().artifact = filled(&id);
                out.emit_in(scope.into(), Body::Artifact(Box::new(attachment)))
                    .set_title(path.as_deref());
            }
            _ => {
                let note = out.emit_in(scope.into(), Body::Note);
                note.set_title(json.string("type").as_deref());
                note.set_detail(json.string("review").as_deref());
            }
        }
    }

    pub(crate) fn request(
        &mut self,
        message: &RpcMessage,
        known: &mut Known,
        out: &mut Translator,
    ) {
        let Some(kind) = RequestKind::of_method(&message.method) else {
            out.pass_over(&message.record, &message.method);
            return;
        };
        out.begin(&message.record, &message.method);
        let params = message.params();
        let params = params.json();
        let thread = match message.thread() {
            Some(thread) => thread,
            None => out.scope().thread.clone().unwrap_or_default(),
        };
        let turn = match params.first_filled(&["turnId"]) {
            _ if !message.is_blocking() => None,
            Some(turn) => Some(turn.into()),
            None if kind == RequestKind::Elicitation => None,
            None => self.threads.newest_turn(&thread),
        };
        let scope = match turn {
            Some(turn) => self.threads.enter(&thread, &turn, None, known, out),
            None => self.threads.outside_turns(&thread),
        };
        // A command that is refused some input may still succeed.
        let is_about_input = params.string("kind").as_deref() == Some("writeStdin");
        let call = match params.first_filled(&["itemId", "callId"]) {
            Some(item) if !is_about_input => self.work.call_id(&item, &scope),
            _ => None,
        };
        self.requests.open(kind, message, scope, call, out);
    }

    pub(crate) fn reply(&mut self, message: &RpcMessage, out: &mut Translator) {
        self.requests.answer(message, out);
    }

    /// Reports what only the end of the recording shows.
    pub(crate) fn finish(self, known: &Known, out: &mut Translator) {
        self.work.finish(known, out);
    }

    /// The items already tell everything but the artifacts, so the rest must not be shown twice.
    pub(crate) fn side_event(
        &mut self,
        event: &SharedJson,
        known: &mut Known,
        out: &mut Translator,
    ) {
        if v1::id_of(event.json()).is_some_and(|id| !self.side_events.insert(id)) {
            out.pass_over(event, "agentSession/event");
            return;
        }
        let Some(fact) = v1::begin(event, out) else {
            return;
        };
        if let Some(turn) = event.json().first_filled(&["turnId"]) {
            let thread = out.scope().thread.clone().unwrap_or_default();
            let scope = self.threads.enter(&thread, &turn, None, known, out);
            out.set_turn(scope.turn.as_deref());
        }
        if fact.kind == "artifact.snapshot" {
            v1::pass_on(Class::ArtifactChanged, &fact.payload, known, out);
        } else {
            out.emit(Body::Note);
        }
    }
}
