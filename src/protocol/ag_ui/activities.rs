//! Activities are not shown, but their patches must apply.

use foldhash::HashMap;
use indexmap::IndexSet;

use super::{
    patched::{Miss, Patched, Patcher, operations_in},
    whole::{MessageRole, WholeMessage},
};
use crate::{
    finding::{Finding, Rule},
    json::{RawJson, SharedJson},
    protocol::translator::Translator,
    text::Text,
};

/// The content of each activity, as its patches have left it.
#[derive(Default)]
pub(super) struct Activities {
    by_id: HashMap<Text, Activity>,
    /// A snapshot may speak for only some types.
    ids_by_type: HashMap<Text, IndexSet<Text>>,
    patcher: Patcher,
}

struct Activity {
    activity_type: Text,
    content: Patched,
}

impl Activities {
    /// Takes the content of an `ACTIVITY_SNAPSHOT` or a message, in place of any earlier.
    pub(super) fn remember(&mut self, id: &str, holder: &SharedJson) {
        if let Some(content) = holder.get("content") {
            self.file(id, holder.json(), Patched::new(content));
        }
    }

    pub(super) fn forget(&mut self, id: &str) -> Option<Patched> {
        let activity = self.by_id.remove(id)?;
        let ids = self.ids_by_type.get_mut(&activity.activity_type)?;
        ids.swap_remove(id);
        if ids.is_empty() {
            self.ids_by_type.remove(&activity.activity_type);
        }
        Some(activity.content)
    }

    /// An `ACTIVITY_DELTA`. The client passes over one for an activity that it does not have.
    pub(super) fn patch(&mut self, id: &str, out: &mut Translator) {
        let Some(mut content) = self.forget(id) else {
            return;
        };
        let operations = operations_in(out.record(), "patch");
        if let Err(Miss { operation, error }) = self.patcher.apply(&operations, &mut content) {
            let message = format!("`ACTIVITY_DELTA` does not apply: {error}");
            let finding = Finding::error(Rule::of_patch_error(&error), message);
            out.report(finding.at(operation.span, "this operation"));
        }
        self.file(id, out.record().json(), content);
    }

    /// The ids of those that a `MESSAGES_SNAPSHOT` removes unless it lists them.
    /// Its metadata may name their types. If not, it speaks for all if it lists any.
    pub(super) fn spoken_for(&self, snapshot: RawJson, messages: &[WholeMessage]) -> Vec<Text> {
        let lists_any = messages.iter().any(|it| it.role == MessageRole::Activity);
        let all = || self.by_id.keys().cloned().collect();
        let declaration = snapshot
            .get("metadata")
            .and_then(|it| it.member("@ag-ui/client"));
        if declaration.is_some_and(|it| !it.is_object()) {
            return Vec::new();
        }
        match declaration.and_then(|it| it.member("authoritativeActivityTypes")) {
            None if lists_any => all(),
            Some(types) if types.is_null() => all(),
            Some(types) if types.items().all(RawJson::is_string) => {
                let types: IndexSet<_> = types.items().filter_map(RawJson::as_str).collect();
                let groups = types.iter().filter_map(|it| self.ids_by_type.get(&**it));
                groups.flatten().cloned().collect()
            }
            _ => Vec::new(),
        }
    }

    fn file(&mut self, id: &str, holder: RawJson, content: Patched) {
        self.forget(id);
        let activity_type = Text::from(holder.string("activityType").unwrap_or_default());
        let ids = self.ids_by_type.entry(activity_type.clone()).or_default();
        ids.insert(id.into());
        let activity = Activity {
            activity_type,
            content,
        };
        self.by_id.insert(id.into(), activity);
    }
}
