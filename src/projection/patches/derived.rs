//! The fields that follow from others, worked out again once a patch has changed those.

use crate::{
    json::{Layer, Value},
    model::Status,
    projection::{progress::Progress, subagents},
};

pub(crate) fn with_derived_fields<'v>(patched: Value<'v>, layer: &'v Layer) -> Value<'v> {
    let is_changed = |field: &str| layer.changes(&[field]);
    overriding(patched, move |state, field| match field {
        "subagents" if is_changed(field) => Some(overriding(state.get(field)?, thread_lists)),
        "artifacts" if !is_changed(field) && layer.changes(&["readModel", "artifactRefs"]) => {
            Some(with_listed_refs(state, field, "readModel.artifactRefs"))
        }
        "evidence" if !is_changed(field) && layer.changes(&["readModel", "evidenceRefs"]) => {
            Some(with_listed_refs(state, field, "readModel.evidenceRefs"))
        }
        "readModel" if is_changed("artifacts") || is_changed("evidence") => {
            let state = state.clone();
            Some(overriding(state.get(field)?, move |_, field| {
                let list = match field {
                    "artifactRefs" => "artifacts",
                    "evidenceRefs" => "evidence",
                    _ => return None,
                };
                is_changed(list).then(|| {
                    state
                        .items(list)
                        .filter_map(|item| item.get("id"))
                        .collect()
                })
            }))
        }
        _ => None,
    })
}

/// The refs under `field`, and a bare one for each id that only the list at `ids` has.
fn with_listed_refs<'v>(state: &Value<'v>, field: &str, ids: &str) -> Value<'v> {
    let mut refs: Vec<_> = state.items(field).collect();
    let mut known: foldhash::HashSet<_> = refs.iter().filter_map(|it| it.string("id")).collect();
    for id in state.items(ids).filter_map(Value::into_string) {
        if known.insert(id.clone()) {
            let members = ["id", "sourceEventId"].map(|key| (key.into(), id.clone().into()));
            refs.push(Value::from_entries(members.into()));
        }
    }
    refs.into_iter().collect()
}

/// An object in which `derive` has the first say on each field.
fn overriding<'v>(
    object: Value<'v>,
    derive: impl Fn(&Value<'v>, &str) -> Option<Value<'v>> + 'v,
) -> Value<'v> {
    object.with_fields(move |object, field| derive(object, field).or_else(|| object.get(field)))
}

fn thread_lists<'v>(summary: &Value<'v>, field: &str) -> Option<Value<'v>> {
    let list = match field {
        "hasSubagents" => return Some((summary.len("threads")? > 0).into()),
        "activeThreadIds" => Progress::Active,
        "completedThreadIds" => Progress::Completed,
        "failedThreadIds" => Progress::Failed,
        _ => return None,
    };
    let is_in_list = |thread: &Value| {
        let status = thread.string("status").map(|status| Status::named(&status));
        status.and_then(|status| subagents::progress(&status)) == Some(list)
    };
    Some(
        summary
            .items("threads")
            .filter(is_in_list)
            .filter_map(|thread| thread.get("threadId"))
            .collect(),
    )
}
