//! Activities are not shown, but their patches must apply.

use std::borrow::Cow;

use crate::{
    finding::{Finding, Rule},
    input::translate::{Draft, Translator},
    json::{Json, Layer, Operation, PATCH_ROOM, SharedJson, Value},
};

#[derive(Default)]
pub(super) struct Activities<'a> {
    contents: foldhash::HashMap<Cow<'a, str>, (Json<'a>, Layer)>,
    copied: usize,
}

impl<'a> Activities<'a> {
    pub(super) fn remember(&mut self, id: Cow<'a, str>, content: Option<Json<'a>>) {
        self.contents
            .extend(content.map(|content| (id, (content, Layer::Clear))));
    }

    pub(super) fn apply(&mut self, event: Json<'a>, out: &mut Translator) {
        out.emit(Draft::note().title(event.string("activityType").as_deref()));
        let id = event.string("messageId").unwrap_or_default();
        if event.get("replace").and_then(Json::as_bool) != Some(false)
            || !self.contents.contains_key(&id)
        {
            self.remember(id.clone(), event.get("content"));
        }
        // The client passes over a delta for an activity that it does not have.
        let Some((content, layer)) = self.contents.get_mut(&id) else {
            return;
        };
        let (below, mut undo) = (Value::from(*content), Vec::new());
        let operations: Vec<_> = event
            .list("patch")
            .filter_map(|json| {
                Operation::read(&SharedJson::standing_for(json, out.span_of(json))).ok()
            })
            .collect();
        for operation in operations {
            let mut room = PATCH_ROOM - self.copied;
            let outcome = layer.apply(&below, &operation, &mut room, &mut undo);
            self.copied = if operation.from().is_some() {
                PATCH_ROOM - room
            } else {
                self.copied
            };
            if let Err(error) = outcome {
                let rule = Rule::of_patch_error(&error);
                let finding =
                    Finding::error(rule, format!("`ACTIVITY_DELTA` does not apply: {error}"));
                out.report(finding.at(operation.span, "this operation"));
                return layer.take_back(&below, undo);
            }
        }
    }
}
