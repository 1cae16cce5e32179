//! Activities are not shown, but their patches must apply.

use crate::{
    finding::{Finding, Rule},
    json::{Json, Layer, Operation, PATCH_ROOM, SharedJson},
    model::Body,
    protocol::translator::Translator,
    text::Text,
};

/// The content of each activity, as its patches have left it.
#[derive(Default)]
pub(crate) struct Activities {
    by_id: foldhash::HashMap<Text, Activity>,
    /// Bytes that `copy` and `move` have made. Only these can outgrow the stream.
    copied: usize,
}

struct Activity {
    content: SharedJson,
    changes: Layer,
}

impl Activities {
    /// Takes the content of a snapshot or a message, in place of any earlier.
    pub(crate) fn remember(&mut self, id: &str, holder: Json, out: &Translator) {
        if let Some(content) = holder.get("content") {
            let content = out.record().keep(content);
            self.by_id.insert(
                id.into(),
                Activity {
                    content,
                    changes: Layer::Clear,
                },
            );
        }
    }

    /// An `ACTIVITY_SNAPSHOT` or `ACTIVITY_DELTA`.
    pub(crate) fn apply(&mut self, event: Json, out: &mut Translator) {
        out.emit(Body::Note)
            .set_title(event.string("activityType").as_deref());
        let id = event.string("messageId").unwrap_or_default();
        let replaces = event.get("replace").and_then(Json::as_bool) != Some(false);
        if replaces || !self.by_id.contains_key(&*id) {
            self.remember(&id, event, out);
        }
        // The client passes over a delta for an activity that it does not have.
        let Some(Activity { content, changes }) = self.by_id.get_mut(&*id) else {
            return;
        };
        let below = content.value();
        let mut undo = Vec::new();
        let record = out.record().clone();
        for operation in record
            .list("patch")
            .filter_map(|it| Operation::read(&it).ok())
        {
            let mut room = PATCH_ROOM - self.copied;
            let outcome = changes.apply(&below, &operation, &mut room, &mut undo);
            if operation.from().is_some() {
                self.copied = PATCH_ROOM - room;
            }
            if let Err(error) = outcome {
                let message = format!("`ACTIVITY_DELTA` does not apply: {error}");
                let finding = Finding::error(Rule::of_patch_error(&error), message);
                out.report(finding.at(operation.span, "this operation"));
                changes.take_back(&below, undo);
                return;
            }
        }
    }
}
