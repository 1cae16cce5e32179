//! A set of ids in the order in which they came.

use std::hash::Hash;

use crate::json::Value;

type Members<T> = indexmap::IndexSet<T, foldhash::fast::RandomState>;

/// Every message, call and node has such a set, and most stay empty, so an empty one is only a pointer.
pub(crate) struct OrderedSet<T>(Option<Box<Members<T>>>);

impl<T> Default for OrderedSet<T> {
    fn default() -> Self {
        Self(None)
    }
}

impl<T: Hash + Eq> OrderedSet<T> {
    pub(crate) fn insert(&mut self, member: T) {
        self.0.get_or_insert_default().insert(member);
    }

    pub(crate) fn extend(&mut self, members: impl IntoIterator<Item = T>) {
        for member in members {
            self.insert(member);
        }
    }
}

/// The set as a list of the state.
pub(crate) fn strings<T: AsRef<str>>(set: &OrderedSet<T>) -> Value<'_> {
    match &set.0 {
        Some(members) => Value::list(members.len(), |index| members[index].as_ref().into()),
        None => Value::list(0, |_| Value::Null),
    }
}
