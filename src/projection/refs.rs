//! `artifacts` and `evidence`.

use std::borrow::Cow;

use super::{OrderedMap, cut_preview, text, update};
use crate::{
    contract::{Event, Key, RefKind, state},
    json::{Json, Value},
};

#[derive(Default)]
pub(super) struct Refs<'a>(OrderedMap<&'a str, Ref<'a>>);

struct Ref<'a> {
    /// The newest event that described it.
    event: &'a Event<'a>,
    owner: Option<&'a str>,
    path: Option<Cow<'a, str>>,
    content_ref: Option<Cow<'a, str>>,
    mime_type: Option<Cow<'a, str>>,
    preview: Option<Cow<'a, str>>,
    metadata: Option<Json<'a>>,
}

impl<'a> Refs<'a> {
    pub(super) fn apply(&mut self, event: &'a Event<'a>, kind: RefKind) -> bool {
        let is_about_it = event.class.starts_with(if kind == RefKind::Artifact {
            "artifact."
        } else {
            "evidence."
        });
        let own = event
            .get(kind.own_key())
            .filter(|_| is_about_it && event.refs_of(kind).next().is_none());
        let mut has_changed = false;
        for id in event.refs_of(kind).chain(own) {
            if is_about_it || !self.0.contains_key(id) {
                let blank = Ref {
                    event,
                    owner: None,
                    path: None,
                    content_ref: None,
                    mime_type: None,
                    preview: None,
                    metadata: None,
                };
                self.0.entry(id).or_insert(blank).describe(event);
                has_changed = true;
            }
        }
        has_changed
    }

    pub(super) fn ids(&'a self) -> Value<'a> {
        Value::list(self.0.len(), |index| {
            self.0
                .get_index(index)
                .map_or(Value::Null, |(id, _)| (*id).into())
        })
    }

    pub(super) fn value(&'a self) -> Value<'a> {
        Value::list(self.0.len(), |index| {
            self.0
                .get_index(index)
                .map_or(Value::Null, |(id, it)| it.value(id))
        })
    }
}

impl<'a> Ref<'a> {
    fn describe(&mut self, event: &'a Event<'a>) {
        self.event = event;
        let path = event.fact(&[
            "path",
            "relativePath",
            "packRelativeRoot",
            "artifactPath",
            "evidencePath",
        ]);
        update(&mut self.owner, event.get(Key::Owner));
        update(&mut self.path, path.filter(|path| is_safe_to_show(path)));
        update(
            &mut self.content_ref,
            event.fact(&["contentRef", "uri", "url"]),
        );
        update(&mut self.mime_type, event.fact(&["mimeType", "mime"]));
        update(
            &mut self.preview,
            event
                .fact(&["preview", "summary", "text"])
                .map(short_preview),
        );
        update(
            &mut self.metadata,
            event
                .payload("metadata")
                .filter(|metadata| metadata.is_object()),
        );
    }

    fn value(&'a self, id: &'a str) -> Value<'a> {
        let event = self.event;
        state::REF.value(move |field| match field {
            "id" => text(id),
            "sourceEventId" => Some(
                event
                    .fact(&["sourceEventId", "eventId"])
                    .unwrap_or(event.id.into())
                    .into(),
            ),
            "title" => Some(
                event
                    .fact(&["title", "name"])
                    .unwrap_or(event.title.into())
                    .into(),
            ),
            "status" => text(event.status),
            "owner" => text(self.owner),
            "path" => text(self.path.as_deref()),
            "contentRef" => text(self.content_ref.as_deref()),
            "mimeType" => text(self.mime_type.as_deref()),
            "preview" => text(self.preview.as_deref()),
            "metadata" => self.metadata.map(Value::from),
            _ => None,
        })
    }
}

pub(super) fn short_preview(text: Cow<str>) -> Cow<str> {
    cut_preview(text, 280, 277)
}

fn is_safe_to_show(path: &str) -> bool {
    let path = path.trim().to_ascii_lowercase();
    let is_absolute = matches!(
        path.as_bytes(),
        [b'/' | b'\\', ..] | [b'a'..=b'z', b':', b'/' | b'\\', ..]
    );
    let has_credential = ["token=", "secret=", "password=", "key=", "authorization="]
        .iter()
        .any(|name| path.contains(name));
    !is_absolute && !path.starts_with("file:") && !has_credential
}
