//! The places at which two values differ. Messages, baselines and causes all come from this diff.

use std::ops::ControlFlow;

use indexmap::IndexMap;

use super::{List, Path, Step, Value};

/// How the items of two lists are paired.
#[derive(Clone, Copy)]
pub(crate) enum Pairing {
    /// By [`Step::to_item`], so a missing item shifts no other.
    ById,
    ByPosition,
}

/// How two values differ at one path.
pub(crate) enum Difference<'e, 'f> {
    /// Either value may be absent.
    Values {
        expected: Option<Value<'e>>,
        found: Option<Value<'f>>,
    },
    /// The item stands after this one, and should stand before it.
    After(Step),
}

/// The settings of a comparison. The order of keys is ignored.
#[derive(Clone, Copy)]
pub(crate) struct Diff<'w> {
    pub pairing: Pairing,
    /// Whether two lists or objects at a path are compared as wholes, and not part by part.
    pub is_whole: &'w dyn Fn(&Path, &Value, &Value) -> bool,
}

struct Walk<'w, 'e, 'f> {
    diff: Diff<'w>,
    path: Path,
    limit: usize,
    differences: Vec<(Path, Difference<'e, 'f>)>,
}

impl Diff<'_> {
    pub(crate) fn new(pairing: Pairing) -> Self {
        Self {
            pairing,
            is_whole: &|_, _, _| false,
        }
    }

    pub(crate) fn all<'e, 'f>(
        self,
        expected: Option<&Value<'e>>,
        found: Option<&Value<'f>>,
    ) -> Vec<(Path, Difference<'e, 'f>)> {
        self.first(usize::MAX, expected, found)
    }

    /// Stops at `limit` differences.
    pub(crate) fn first<'e, 'f>(
        self,
        limit: usize,
        expected: Option<&Value<'e>>,
        found: Option<&Value<'f>>,
    ) -> Vec<(Path, Difference<'e, 'f>)> {
        let mut walk = Walk {
            diff: self,
            path: Path::default(),
            limit,
            differences: Vec::new(),
        };
        let _ = walk.values(expected, found);
        walk.differences
    }
}

impl<'e, 'f> Walk<'_, 'e, 'f> {
    fn values(
        &mut self,
        expected: Option<&Value<'e>>,
        found: Option<&Value<'f>>,
    ) -> ControlFlow<()> {
        match (expected, found) {
            (None, None) => return ControlFlow::Continue(()),
            (Some(expected), Some(found)) if expected.equals(found) => {
                return ControlFlow::Continue(());
            }
            (Some(expected), Some(found)) if (self.diff.is_whole)(&self.path, expected, found) => {}
            (Some(Value::List(expected)), Some(Value::List(found))) => {
                return match self.diff.pairing {
                    Pairing::ById => self.items_by_id(expected, found),
                    Pairing::ByPosition => self.items_by_position(expected, found),
                };
            }
            (Some(expected @ Value::Object(_)), Some(found @ Value::Object(_))) => {
                return self.members(expected, found);
            }
            _ => {}
        }
        let (expected, found) = (expected.cloned(), found.cloned());
        self.report(self.path.clone(), Difference::Values { expected, found })
    }

    fn members(&mut self, expected: &Value<'e>, found: &Value<'f>) -> ControlFlow<()> {
        let expected: IndexMap<_, _> = expected.entries().into_iter().collect();
        let found: IndexMap<_, _> = found.entries().into_iter().collect();
        let expected_keys = expected.keys().map(|key| &**key);
        let found_keys = found.keys().map(|key| &**key);
        for key in expected_keys.chain(found_keys.filter(|key| !expected.contains_key(*key))) {
            self.under(Step::Key(key.into()), expected.get(key), found.get(key))?;
        }
        ControlFlow::Continue(())
    }

    fn items_by_position(&mut self, expected: &List<'e>, found: &List<'f>) -> ControlFlow<()> {
        for index in 0..expected.len().max(found.len()) {
            let (expected, found) = (expected.get(index), found.get(index));
            self.under(Step::Index(index), expected.as_ref(), found.as_ref())?;
        }
        ControlFlow::Continue(())
    }

    fn items_by_id(&mut self, expected: &List<'e>, found: &List<'f>) -> ControlFlow<()> {
        let (expected, found) = (expected.by_step(), found.by_step());
        for (step, item) in &expected {
            self.under(step.clone(), Some(item), found.get(step))?;
        }
        let mut previous: Option<(usize, &Step)> = None;
        for (step, item) in &found {
            let Some(position) = expected.get_index_of(step) else {
                self.under(step.clone(), None, Some(item))?;
                continue;
            };
            if let Some((previous_position, previous_step)) = previous
                && previous_position > position
            {
                let mut path = self.path.clone();
                path.0.push(step.clone());
                self.report(path, Difference::After(previous_step.clone()))?;
            }
            previous = Some((position, step));
        }
        ControlFlow::Continue(())
    }

    fn under(
        &mut self,
        step: Step,
        expected: Option<&Value<'e>>,
        found: Option<&Value<'f>>,
    ) -> ControlFlow<()> {
        self.path.0.push(step);
        self.values(expected, found)?;
        self.path.0.pop();
        ControlFlow::Continue(())
    }

    fn report(&mut self, path: Path, difference: Difference<'e, 'f>) -> ControlFlow<()> {
        self.differences.push((path, difference));
        if self.differences.len() == self.limit {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    }
}
