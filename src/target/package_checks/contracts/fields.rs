//! Events, read models, states and fixtures with one field changed, made from `samples.json`.
//!
//! The file of fields has the fields that both Lime and auic check, each with a value of its type. The end of
//! a key says whether it may be absent: see [`Presence`]. A string that starts with `#` stands for
//! the sample that it points at.

use std::sync::LazyLock;

use serde_json::{Value, json};

static SAMPLES: LazyLock<Value> =
    LazyLock::new(|| serde_json::from_str(include_str!("samples.json")).unwrap_or_default());

/// A sample, with one change.
pub(super) struct Variant {
    pub value: Value,
    /// Where the change is: `.messages[0].text`.
    pub path: String,
    pub change: Change,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Change {
    /// It has all that it must, and little else.
    None,
    Missing,
    Null,
    WrongType,
}

#[derive(Clone, Copy, PartialEq)]
enum Presence {
    Required,
    /// `name?`
    Optional,
    /// `name*`: Lime requires it, and auic does not.
    Disputed,
    /// `name!`: auic requires it, and Lime never looks at it.
    Unchecked,
}

/// The variants of the sample with this name. The first is unchanged.
pub(super) fn variants(name: &str) -> Vec<Variant> {
    variants_of(&SAMPLES[name])
}

/// The sample with this name, with all that it must have and little else.
pub(super) fn least_of(name: &str) -> Value {
    least(&SAMPLES[name])
}

fn variants_of(sample: &Value) -> Vec<Variant> {
    if let Some(sample) = pointed_at(sample) {
        // It is tried in full elsewhere. Here it need only be seen to be looked into.
        let mut variants = variants_of(sample);
        variants.truncate(3);
        return variants;
    }
    let whole = |value, change| Variant {
        value,
        path: String::new(),
        change,
    };
    let mut variants = vec![
        whole(least(sample), Change::None),
        whole(of_another_type(sample), Change::WrongType),
    ];
    if let Some(item) = sample.get(0) {
        variants.extend(variants_of(item).into_iter().map(|inner| Variant {
            value: json!([inner.value]),
            path: format!("[0]{}", inner.path),
            change: inner.change,
        }));
        variants.push(Variant {
            value: json!([null]),
            path: "[0]".into(),
            change: Change::Null,
        });
    }
    for (key, presence, member) in members(sample) {
        if presence != Presence::Unchecked {
            variants.extend(variants_of_member(&least(sample), key, presence, member));
        }
    }
    variants
}

fn variants_of_member(
    object: &Value,
    key: &str,
    presence: Presence,
    member: &Value,
) -> Vec<Variant> {
    let with = |member, path: &str, change| {
        let mut value = object.clone();
        value[key] = member;
        let path = format!(".{key}{path}");
        Variant {
            value,
            path,
            change,
        }
    };
    let mut variants = Vec::new();
    if presence == Presence::Required {
        let mut missing = with(Value::Null, "", Change::Missing);
        if let Some(members) = missing.value.as_object_mut() {
            members.remove(key);
        }
        variants.push(missing);
        if member.is_object() {
            variants.push(with(Value::Null, "", Change::Null));
        }
    }
    for inner in variants_of(member) {
        let variant = with(inner.value, &inner.path, inner.change);
        if variant.value != *object {
            variants.push(variant);
        }
    }
    variants
}

/// The sample with no optional member, and nothing in its lists. A fixture keeps its one event.
fn least(sample: &Value) -> Value {
    match pointed_at(sample).unwrap_or(sample) {
        Value::Array(items) if items[0] == "#/event" => json!([least(&items[0])]),
        Value::Array(_) => json!([]),
        object @ Value::Object(_) => {
            let kept = members(object).filter(|(_, presence, _)| *presence != Presence::Optional);
            let kept = kept.map(|(key, _, member)| (key.to_owned(), least(member)));
            Value::Object(kept.collect())
        }
        plain => plain.clone(),
    }
}

/// What is most easily taken for the sample's type.
fn of_another_type(sample: &Value) -> Value {
    match sample {
        Value::String(_) => json!(7),
        Value::Array(_) => json!({}),
        Value::Object(_) => json!([]),
        other => other.to_string().into(),
    }
}

fn pointed_at(sample: &Value) -> Option<&'static Value> {
    SAMPLES.pointer(sample.as_str()?.strip_prefix('#')?)
}

fn members(sample: &Value) -> impl Iterator<Item = (&str, Presence, &Value)> {
    let members = sample.as_object().into_iter().flatten();
    members.map(|(key, member)| {
        let presence = match key.chars().last() {
            Some('?') => Presence::Optional,
            Some('*') => Presence::Disputed,
            Some('!') => Presence::Unchecked,
            _ => Presence::Required,
        };
        (key.trim_end_matches(['?', '*', '!']), presence, member)
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        contract::{Events, Type, state},
        target::package_checks::partial_events::{PartialEvents, broken_rules},
    };

    #[track_caller]
    fn check(name: &str, is_accepted: impl Fn(&Value) -> bool) {
        let variants = variants(name);
        assert!(variants.len() > 10);
        for variant in variants {
            let is_sound = variant.change == Change::None;
            let Variant { value, path, .. } = variant;
            assert_eq!(is_accepted(&value), is_sound, "{name}{path}: {value}");
        }
    }

    #[test]
    fn auic_itself_judges_each_variant_as_it_asks_a_package_to() {
        for (name, shape) in [("state", &state::STATE), ("readModel", &state::READ_MODEL)] {
            check(name, |value| {
                let type_error = Type::Record(shape).type_error(&value.into(), Events::Checked);
                type_error.is_none()
            });
        }
        check("fixture", |fixture| broken_rules(fixture).is_empty());
        check("event", |event| {
            let mut fixture = PartialEvents(Vec::new()).fixture(&[]);
            fixture["events"] = json!([event]);
            broken_rules(&fixture).is_empty()
        });
    }
}
