//! Which elements have a class or an attribute, for a DOM that is searched many times.

use std::hash::{BuildHasher, Hash};

use foldhash::fast::FixedState;

use super::{Dom, NodeId};

/// A class, or an attribute with perhaps its value.
#[derive(Hash)]
pub(in crate::view) enum Mark<Text> {
    Class(Text),
    Attribute(Text, Option<Text>),
}

/// The elements by the hash of each of their marks. Two marks may share one.
pub(in crate::view) struct Index(foldhash::HashMap<u64, Vec<NodeId>>);

impl Index {
    pub(super) fn of(dom: &Dom) -> Self {
        let mut holders = foldhash::HashMap::<_, Vec<_>>::default();
        for element in dom.elements() {
            let mut add = |mark: Mark<&str>| {
                let ids = holders.entry(hash_of(&mark)).or_default();
                if ids.last() != Some(&element.id) {
                    ids.push(element.id);
                }
            };
            for class in element.classes() {
                add(Mark::Class(class));
            }
            for (name, value) in element.attributes() {
                add(Mark::Attribute(name, None));
                add(Mark::Attribute(name, Some(value)));
            }
        }
        Self(holders)
    }

    /// In document order. It may hold other elements too.
    pub(in crate::view) fn holders_of(&self, mark: &Mark<String>) -> &[NodeId] {
        self.0.get(&hash_of(mark)).map_or(&[], Vec::as_slice)
    }
}

fn hash_of(mark: &Mark<impl Hash>) -> u64 {
    FixedState::default().hash_one(mark)
}
