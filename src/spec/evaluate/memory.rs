//! What is the same for every item of a helper, so that it is worked out once.

use std::{cell::RefCell, rc::Rc};

use foldhash::HashMap;

use crate::{
    json::{List, Value, ValueSet},
    spec::term::Term,
};

/// A shorter list is searched faster than it is hashed.
const MIN_SET_SIZE: usize = 32;

/// It lasts for one assertion at one point of a stream. A term is known by its address.
#[derive(Default)]
pub(super) struct Memory<'v> {
    values: RefCell<HashMap<*const Term, Option<Value<'v>>>>,
    sets: RefCell<HashMap<*const Term, Rc<ValueSet<'v>>>>,
}

impl<'v> Memory<'v> {
    pub(super) fn value(
        &self,
        term: &Term,
        compute: impl FnOnce() -> Option<Value<'v>>,
    ) -> Option<Value<'v>> {
        let key = std::ptr::from_ref(term);
        if let Some(known) = self.values.borrow().get(&key) {
            return known.clone();
        }
        let value = compute();
        self.values.borrow_mut().insert(key, value.clone());
        value
    }

    /// `list` is the term's value. `None` if it is short.
    pub(super) fn set(&self, term: &Term, list: &List<'v>) -> Option<Rc<ValueSet<'v>>> {
        if list.len() < MIN_SET_SIZE {
            return None;
        }
        let mut sets = self.sets.borrow_mut();
        let set = sets.entry(term).or_insert_with(|| {
            let mut set = ValueSet::default();
            for item in list.iter() {
                set.insert(item);
            }
            Rc::new(set)
        });
        Some(set.clone())
    }
}
