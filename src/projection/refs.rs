//! `artifacts` and `evidence`.

use super::values::{OrderedMap, filled, keep_newest, list_of, long_preview, text};
use crate::{
    contract::state,
    json::{RawJson, Value},
    model::{Event, Family, RefKind},
};

/// The refs of one kind, by id.
#[derive(Default)]
pub(crate) struct Refs<'c>(OrderedMap<&'c str, RefView<'c>>);

struct RefView<'c> {
    /// The newest event that described it.
    event: &'c Event,
    owner: Option<String>,
    path: Option<String>,
    content_ref: Option<String>,
    mime_type: Option<String>,
    preview: Option<String>,
    metadata: Option<RawJson<'c>>,
}

impl<'c> Refs<'c> {
    /// Any event can introduce a ref, but only one of its own family changes it. Gives whether it did either.
    pub(crate) fn apply(&mut self, event: &'c Event, kind: RefKind) -> bool {
        let is_about_it = matches!(
            (kind, event.family()),
            (RefKind::Artifact, Family::Artifact) | (RefKind::Evidence, Family::Evidence)
        );
        let mut has_changed = false;
        for id in event.refs_of(kind) {
            if is_about_it || !self.0.contains_key(id) {
                self.describe(id, event);
                has_changed = true;
            }
        }
        if is_about_it
            && !has_changed
            && let Some(id) = event.own_ref(kind)
        {
            self.describe(id, event);
            has_changed = true;
        }
        has_changed
    }

    pub(crate) fn ids(&'c self) -> Value<'c> {
        list_of(&self.0, |id, _| (*id).into())
    }

    pub(crate) fn value(&'c self) -> Value<'c> {
        list_of(&self.0, |id, view| view.value(id))
    }

    fn describe(&mut self, id: &'c str, event: &'c Event) {
        let view = self.0.entry(id).or_insert(RefView {
            event,
            owner: None,
            path: None,
            content_ref: None,
            mime_type: None,
            preview: None,
            metadata: None,
        });
        let attachment = event.attachment();
        let facts = event.facts();
        let preview = facts.text(&["preview", "summary", "text"]);
        view.event = event;
        keep_newest(&mut view.owner, filled(event.details.owner.as_ref()));
        keep_newest(
            &mut view.path,
            filled(attachment.path.as_ref()).filter(|path| is_safe_to_show(path)),
        );
        keep_newest(&mut view.content_ref, filled(attachment.url.as_ref()));
        keep_newest(&mut view.mime_type, filled(attachment.media_type.as_ref()));
        keep_newest(&mut view.preview, preview.as_deref().map(long_preview));
        keep_newest(
            &mut view.metadata,
            facts
                .json("metadata")
                .filter(|metadata| metadata.is_object()),
        );
    }
}

impl<'c> RefView<'c> {
    fn value(&'c self, id: &'c str) -> Value<'c> {
        let event = self.event;
        let fact_or = |keys: &[&str], otherwise: &'c str| {
            event.facts().text(keys).unwrap_or(otherwise.into())
        };
        state::REF.value(move |field| match field {
            "id" => text(id),
            "sourceEventId" => Some(fact_or(&["sourceEventId", "eventId"], &event.id).into()),
            "title" => Some(fact_or(&["title", "name"], event.title()).into()),
            "status" => text(event.status().name()),
            "owner" => text(self.owner.as_deref()),
            "path" => text(self.path.as_deref()),
            "contentRef" => text(self.content_ref.as_deref()),
            "mimeType" => text(self.mime_type.as_deref()),
            "preview" => text(self.preview.as_deref()),
            "metadata" => self.metadata.map(Value::from),
            _ => None,
        })
    }
}

/// A path is left out if it tells of the machine, or holds a credential.
pub(crate) fn is_safe_to_show(path: &str) -> bool {
    const CREDENTIALS: [&str; 5] = ["token=", "secret=", "password=", "key=", "authorization="];

    let path = path.trim().to_ascii_lowercase();
    let is_absolute = matches!(
        path.as_bytes(),
        [b'/' | b'\\', ..] | [b'a'..=b'z', b':', b'/' | b'\\', ..]
    );
    !is_absolute
        && !path.starts_with("file:")
        && !CREDENTIALS.iter().any(|name| path.contains(name))
}

#[cfg(test)]
mod tests {
    use crate::projection::check;

    #[test]
    fn only_an_artifact_event_changes_a_known_artifact() {
        let event = |class, path| {
            format!(r#"{class} "artifactRefs": ["a"], "payload": {{"path": "{path}"}}"#)
        };
        let (first, other) = (event("run.status", "first"), event("run.status", "other"));
        check(&[&first, &other], "artifacts", Some("path"), r#"["first"]"#);
        check(
            &[&first, &event("artifact.changed", "new")],
            "artifacts",
            Some("path"),
            r#"["new"]"#,
        );
        check(
            &[&first, &event("artifact.changed", "C:/new")],
            "artifacts",
            Some("path"),
            r#"["first"]"#,
        );
    }
}
