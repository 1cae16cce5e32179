//! One line of the file.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{
    occurrence::{Name, Occurrence},
    points::{PointNames, Points},
};

/// One known flaw. It holds no wording of ours and no line number, so it outlives edits and releases.
#[derive(PartialEq, Serialize, Deserialize)]
pub(super) struct Entry {
    #[serde(flatten)]
    pub name: Name,
    /// For a check that is made once.
    #[serde(default, skip_serializing_if = "serde_json::Value::is_null")]
    pub found: Value,
    /// For a check that is made at several points: what it found, under the points at which it did.
    #[serde(default, skip_serializing_if = "Map::is_empty")]
    pub after: Map<String, Value>,
}

impl Entry {
    /// Sorted. A flaw that shows once has an entry for each time that it is found.
    pub(super) fn all_of(occurrences: &[Occurrence], points: &PointNames) -> Vec<Self> {
        let mut entries = Vec::new();
        let mut lasting = BTreeMap::<_, Vec<_>>::new();
        for occurrence in occurrences {
            if occurrence.flaw.points.is_some() {
                lasting
                    .entry(&occurrence.name)
                    .or_default()
                    .push(occurrence);
            } else {
                entries.push(Self {
                    name: occurrence.name.clone(),
                    found: occurrence.stored.clone(),
                    after: Map::new(),
                });
            }
        }
        for (name, occurrences) in lasting {
            entries.push(Self {
                name: name.clone(),
                found: Value::Null,
                after: by_points(&occurrences, points),
            });
        }
        entries.sort_by_cached_key(|entry| (entry.name.clone(), entry.found.to_string()));
        entries
    }
}

/// Each value once, in the order in which they first show.
fn by_points(occurrences: &[&Occurrence], points: &PointNames) -> Map<String, Value> {
    let mut rows_by_value = IndexMap::<_, Vec<Points>>::new();
    for occurrence in occurrences {
        let rows = rows_by_value.entry(&occurrence.stored).or_default();
        rows.extend(occurrence.flaw.points.clone());
    }
    let mut after = Map::new();
    let mut repeats = foldhash::HashMap::<String, usize>::default();
    for (value, rows) in rows_by_value {
        // Items that share a place can have different values at the same points.
        let key = points.write(rows);
        let count = repeats.entry(key.clone()).or_default();
        *count += 1;
        let key = if *count == 1 {
            key
        } else {
            format!("{key} ({count})")
        };
        after.insert(key, value.clone());
    }
    after
}
