//! v2 notifications and server requests.

mod work;

use foldhash::{HashMap, HashSet};

use super::{
    known::{Known, ending_of, refuse, take_time},
    log::RpcMessage,
    v1,
};
use crate::{
    json::{Json, SharedJson},
    model::{AnswerKind, Attachment, Body, Class, Facts, Piece, Status, TextKind},
    protocol::translator::{Translator, filled, text_of},
    text::Text,
};

/// The JSON-RPC error with which a client withdraws from a request.
const REQUEST_CANCELED: i64 = -32800;

/// Reads the v2 messages of one recording.
#[derive(Default)]
pub(crate) struct V2Decoder {
    /// By JSON-RPC id.
    requests: HashMap<Text, OpenRequest>,
    /// The server sends a user's message both as started and as completed.
    shown_prompts: HashSet<ItemKey>,
    /// How much of each reasoning item has been streamed, white space aside.
    streamed_reasoning: HashMap<ItemKey, usize>,
    side_events: HashSet<Text>,
}

struct OpenRequest {
    action: Text,
    turn: Option<Text>,
}

#[derive(PartialEq, Eq, Hash)]
struct ItemKey {
    turn: Option<Text>,
    item: Text,
}

impl ItemKey {
    fn new(item: &str, out: &Translator) -> Self {
        Self {
            turn: out.scope().turn.clone(),
            item: item.into(),
        }
    }
}

/// Which of its two notifications an item is in.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum ItemPhase {
    Started,
    Completed,
}

/// The notifications that become events.
#[derive(Clone, Copy)]
enum Lifecycle {
    TurnStarted,
    TurnCompleted,
    Item(ItemPhase),
    Delta(TextKind),
    SummaryPartAdded,
}

impl Lifecycle {
    fn of_method(method: &str) -> Option<Self> {
        Some(match method {
            "turn/started" => Self::TurnStarted,
            "turn/completed" => Self::TurnCompleted,
            "item/started" => Self::Item(ItemPhase::Started),
            "item/completed" => Self::Item(ItemPhase::Completed),
            "item/agentMessage/delta" => Self::Delta(TextKind::Speech),
            "item/plan/delta" => Self::Delta(TextKind::Plan),
            "item/reasoning/textDelta" | "item/reasoning/summaryTextDelta" => {
                Self::Delta(TextKind::Reasoning)
            }
            "item/reasoning/summaryPartAdded" => Self::SummaryPartAdded,
            _ => return None,
        })
    }

    /// The strings that its params must have. The first is the turn's id.
    fn needs(self) -> &'static [&'static str] {
        match self {
            Self::TurnStarted | Self::TurnCompleted => &["turn.id", "turn.status"],
            Self::Item(_) => &["turnId", "item.id", "item.type"],
            Self::Delta(_) => &["turnId", "itemId", "delta"],
            Self::SummaryPartAdded => &["turnId", "itemId"],
        }
    }
}

impl V2Decoder {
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
        let params = body.json().get("params").unwrap_or(Json::EMPTY_OBJECT);
        if method == "serverRequest/resolved" {
            self.close(
                params.get("requestId"),
                record,
                method,
                Body::answer(AnswerKind::Resolved, None),
                out,
            );
            return;
        }
        let Some(lifecycle) = Lifecycle::of_method(method) else {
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
        out.set_thread(params.string("threadId").as_deref());
        known.enter_turn(
            &params.string(lifecycle.needs()[0]).unwrap_or_default(),
            out,
        );
        self.apply(lifecycle, params, record, known, out);
    }

    /// What a notification means, once it is known to be sound.
    fn apply(
        &mut self,
        lifecycle: Lifecycle,
        params: Json,
        record: &SharedJson,
        known: &mut Known,
        out: &mut Translator,
    ) {
        let part = |key| params.get(key).unwrap_or(Json::EMPTY_OBJECT);
        let item_id = params.string("itemId").unwrap_or_default();
        match lifecycle {
            Lifecycle::TurnStarted => {}
            Lifecycle::TurnCompleted => {
                if let Some(ending) = ending_of(part("turn")) {
                    known.end_turn(part("turn"), ending, out);
                } else {
                    let problem =
                        "`turn/completed` needs the status `completed`, `failed` or `interrupted`";
                    refuse(problem, record.span(), out);
                }
            }
            Lifecycle::Item(phase) => self.item(&record.keep(part("item")), phase, out),
            Lifecycle::Delta(kind) => {
                let piece = Piece::read(record, part("delta")).unwrap_or_else(|| "".into());
                if kind == TextKind::Reasoning {
                    let streamed = self.streamed_reasoning.entry(ItemKey::new(&item_id, out));
                    *streamed.or_default() += visible_length(piece.as_str());
                }
                say(&item_id, Body::text_delta(kind, piece), out);
            }
            Lifecycle::SummaryPartAdded => {
                if self
                    .streamed_reasoning
                    .contains_key(&ItemKey::new(&item_id, out))
                {
                    say(
                        &item_id,
                        Body::text_delta(TextKind::Reasoning, "\n\n".into()),
                        out,
                    );
                }
            }
        }
        out.ensure_event();
    }

    /// An item, from a notification or from a read.
    pub(crate) fn item(&mut self, item: &SharedJson, phase: ItemPhase, out: &mut Translator) {
        let json = item.json();
        let id = json.string("id").unwrap_or_default();
        let kind = json.string("type").unwrap_or_default();
        let text = || json.get("text").and_then(|text| Piece::read(item, text));
        match (&*kind, phase) {
            ("userMessage", _) if self.shown_prompts.insert(ItemKey::new(&id, out)) => {
                prompt(&id, json, out);
            }
            ("agentMessage", ItemPhase::Completed) => {
                say(&id, Body::text_end(TextKind::Speech, text()), out);
            }
            ("plan", ItemPhase::Completed) => say(&id, Body::text_end(TextKind::Plan, text()), out),
            ("reasoning", ItemPhase::Completed) => {
                let whole = self.whole_reasoning(&ItemKey::new(&id, out), json);
                say(&id, Body::text_end(TextKind::Reasoning, whole), out);
            }
            ("imageView", ItemPhase::Completed) => {
                let path = json.string("path").map(Text::from);
                let attachment = Attachment {
                    path: path.clone(),
                    ..Attachment::default()
                };
                let scope = out.scope_with(|scope| scope.artifact = filled(&id));
                out.emit_in(scope, Body::Artifact(Box::new(attachment)))
                    .set_title(path.as_deref());
            }
            _ => work::item(item, phase, out),
        }
    }

    /// Lime leaves the streamed content out of the completed item, which then replaces nothing.
    fn whole_reasoning(&self, key: &ItemKey, item: Json) -> Option<Piece> {
        let parts: Vec<_> = item
            .list("summary")
            .chain(item.list("content"))
            .map(text_of)
            .collect();
        let text = parts.join("\n\n");
        let streamed = self.streamed_reasoning.get(key).copied().unwrap_or(0);
        (visible_length(&text) >= streamed).then(|| text.as_str().into())
    }

    pub(crate) fn request(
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
        let is_approval = method.ends_with("/requestApproval");
        let is_question =
            method == "item/tool/requestUserInput" || method == "mcpServer/elicitation/request";
        if !is_approval && !is_question {
            out.pass_over(record, method);
            return;
        }
        let id = body.json().get("id").map_or("", Json::text);
        let params = body.json().get("params").unwrap_or(Json::EMPTY_OBJECT);
        out.begin(record, method);
        if let Some(turn) = params.first_filled(&["turnId"]) {
            known.enter_turn(&turn, out);
        }
        let action: Text = match params.first_filled(&["approvalId"]) {
            Some(action) => action.into(),
            None => format!("request-{}", id.trim_matches('"')).into(),
        };
        let (request, call) = if is_approval {
            (
                Body::approval(Some("tool_confirmation")),
                params.first_filled(&["itemId"]),
            )
        } else {
            (Body::question(Some("ask_user")), None)
        };
        let scope = out.scope_with(|scope| {
            scope.action = Some(action.clone());
            scope.call = call.map(Text::from);
        });
        let question = params
            .list("questions")
            .next()
            .and_then(|first| first.string("question"));
        let title = params
            .first_filled(&["reason", "message", "command"])
            .or(question);
        out.emit_in(scope, request).set_title(title.as_deref());
        self.requests.insert(
            id.into(),
            OpenRequest {
                action,
                turn: out.scope().turn.clone(),
            },
        );
    }

    /// The server counts an error or an unreadable reply as a refusal.
    pub(crate) fn reply(&mut self, message: &RpcMessage, out: &mut Translator) {
        let json = message.body.json();
        let answer = if json.get("error.code").and_then(Json::as_integer) == Some(REQUEST_CANCELED)
        {
            Body::answer(AnswerKind::Withdrawn, None)
        } else {
            // A decision with arguments is an object, whose one key names it.
            let given = json.get("result.decision").or(json.get("result.action"));
            let decision =
                given.and_then(|it| it.as_str().or(it.members().next().map(|(name, _)| name)));
            let otherwise = if json.get("result.answers").is_some() {
                "answer"
            } else {
                "decline"
            };
            Body::answer(
                AnswerKind::Resolved,
                Some(decision.as_deref().unwrap_or(otherwise)),
            )
        };
        // Only the server's messages are judged.
        let unjudged = SharedJson::standing_for(Json::EMPTY_OBJECT, message.record.span());
        self.close(json.get("id"), &unjudged, "reply", answer, out);
    }

    /// Closes the request with this JSON-RPC id, if it is open.
    fn close(
        &mut self,
        id: Option<Json>,
        record: &SharedJson,
        name: &str,
        answer: Body,
        out: &mut Translator,
    ) {
        let Some(request) = id.and_then(|id| self.requests.remove(id.text())) else {
            return;
        };
        out.begin(record, name);
        let scope = out.scope_with(|scope| {
            scope.action = Some(request.action);
            if request.turn.is_some() {
                scope.turn = request.turn;
            }
        });
        out.emit_in(scope, answer).set_title(Some("Answered"));
    }

    /// The items already tell everything but the artifacts, so the rest must not be shown twice.
    pub(crate) fn side_event(
        &mut self,
        event: &SharedJson,
        known: &mut Known,
        out: &mut Translator,
    ) {
        if v1::id_of(event.json()).is_some_and(|id| !self.side_events.insert(id)) {
            return;
        }
        let Some(fact) = v1::begin(event, out) else {
            return;
        };
        if let Some(turn) = event.json().first_filled(&["turnId"]) {
            known.enter_turn(&turn, out);
        }
        if fact.kind == "artifact.snapshot" {
            v1::pass_on(Class::ArtifactChanged, &fact.payload, known, out);
        } else {
            out.emit(Body::Note);
        }
    }
}

/// Adds an event about the message that is the item with this id.
fn say(item: &str, body: Body, out: &mut Translator) {
    out.emit_in(
        out.scope_with(|scope| scope.message = Some(item.into())),
        body,
    );
}

fn prompt(id: &str, item: Json, out: &mut Translator) {
    let mut facts = Facts::new();
    facts.add_text("messageId", Some(id));
    facts.add_text("text", item.get("content").map(text_of).as_deref());
    let mut details = out.details(Class::TurnSubmitted);
    details.payload = Some(facts);
    out.emit_described(out.scope().clone(), Status::Completed, details);
}

fn visible_length(text: &str) -> usize {
    text.split_whitespace().map(str::len).sum()
}
