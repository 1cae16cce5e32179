//! AG-UI 1.0. Each event is checked for shape, expanded if it is a chunk, checked for order, and mapped.

mod activities;
mod chunks;
mod conversation;
mod order;
mod schema;

use std::borrow::Cow;

pub(super) use schema::is_event_type;

use super::{
    document::{Document, Mark},
    translate::Translator,
};
use crate::{
    finding::{Finding, Rule},
    json::Json,
    text::Span,
};

/// What is opened, continued and closed under an id.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Kind {
    Text,
    Call,
    Reasoning,
    ReasoningSpan,
    Step,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Phase {
    Start,
    Content,
    End,
}

/// An event, or one of the events that a chunk stands for.
struct Piece<'a> {
    kind: Kind,
    phase: Phase,
    id: Cow<'a, str>,
    agent: Option<Cow<'a, str>>,
    json: Json<'a>,
}

pub(super) fn read<'a>(documents: &[Document<'a>], out: &mut Translator<'a, '_>) {
    let (mut schema, mut chunks) = (schema::Schema::new(), chunks::Chunks::default());
    let (mut order, mut conversation) = (
        order::Order::default(),
        conversation::Conversation::default(),
    );
    for document in documents {
        out.findings.extend(
            document
                .marks
                .iter()
                .map(|(_, mark, span)| framing(*mark, *span)),
        );
        let mut has_known_event = false;
        for record in &document.records {
            let (json, name) = (record.json, record.json.string("type").unwrap_or_default());
            out.begin(*record, &name, None);
            out.set_time(json.get("timestamp"));
            let verdict = schema.check(&name, json, out);
            has_known_event |= !matches!(verdict, schema::Verdict::Unknown);
            match verdict {
                schema::Verdict::Unknown => {}
                schema::Verdict::Broken => order.lose_track(&name),
                schema::Verdict::Sound => {
                    let is_in_run = order.run_event(&name, out);
                    let pieces = chunks.expand(&name, json, &mut schema, out);
                    if pieces.is_none() {
                        order.lose_track(&name);
                    }
                    for piece in pieces.iter().flatten() {
                        if order.piece(piece, out) {
                            conversation.piece(piece, out);
                        }
                    }
                    order.other_event(&name, json, out);
                    if is_in_run {
                        conversation.event(&name, json, out);
                    }
                }
            }
            out.ensure_event();
        }
        if let Some(first) = document.records.first().filter(|_| !has_known_event) {
            let finding = Finding::error(Rule::EmptyStream, "the stream has no AG-UI event");
            out.findings
                .push(finding.at(first.span, "nothing from here on is one"));
        }
        if !document.is_broken {
            order.end_of_response(out);
        }
        chunks = chunks::Chunks::default();
    }
}

fn framing(mark: Mark, span: Span) -> Finding {
    match mark {
        Mark::Done => Finding::error(
            Rule::InvalidFrame,
            "AG-UI has no `[DONE]` marker, and its client fails on one",
        )
        .at(span, "not JSON"),
        Mark::EmptyData => super::document::empty_data(span),
        Mark::CarriageReturn => Finding::warning(
            Rule::AguiCrlfFraming,
            "lines end in CR or CRLF, which the AG-UI client cannot read",
        )
        .at(span, "the first"),
    }
}
