//! The entries of one run, and what they make of each flaw that is found now.

use foldhash::HashMap;
use serde_json::Value;

use super::{
    entry::Entry,
    occurrence::{Name, Occurrence},
    points::PointNames,
    stored,
};
use crate::finding::Flaw;

/// The entries, laid out for looking up.
pub(super) struct Known<'e> {
    entries: &'e [Entry],
    known_values: Vec<KnownValue<'e>>,
    /// Where in `known_values` those of each name are, by their point. A check that is made once has no point.
    by_name: HashMap<&'e Name, HashMap<Option<usize>, Vec<usize>>>,
    /// The names that stand for many places, by their rule and check.
    broad: HashMap<(&'e str, &'e str), Vec<&'e Name>>,
}

/// The value that an entry has at one point.
struct KnownValue<'e> {
    entry: usize,
    point: Option<usize>,
    value: &'e Value,
    result: MatchResult,
}

/// What has become of a known value, or of a whole entry.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum MatchResult {
    Gone,
    Smaller,
    Same,
    /// Something else is found in its place, which is an error.
    Changed,
}

/// A flaw that the entries do not hold.
pub(super) struct NewFailure<'e, 's> {
    pub occurrence: &'s Occurrence,
    /// The first point at which they do not.
    pub point: Option<usize>,
    pub change: Change<'e>,
}

/// How a flaw differs from what the entries hold.
pub(super) enum Change<'e> {
    /// They have nothing at its place.
    NewPlace,
    /// They have this value there instead.
    WasValue(&'e Value),
    /// It is a list, in which they have an item at this place.
    LostItem(&'e str),
}

impl<'e> Known<'e> {
    pub(super) fn new(entries: &'e [Entry], points: &PointNames) -> Self {
        let mut known = Self {
            entries,
            known_values: Vec::new(),
            by_name: HashMap::default(),
            broad: HashMap::default(),
        };
        for (index, entry) in entries.iter().enumerate() {
            let name = &entry.name;
            if entry.after.is_empty() {
                known.add(index, None, &entry.found);
            }
            for (rows, value) in &entry.after {
                for point in points.read(rows).into_iter().flatten() {
                    known.add(index, Some(point), value);
                }
            }
            if start_of_broad(name).is_some() {
                let key = (name.rule.as_str(), name.check.as_str());
                known.broad.entry(key).or_default().push(name);
            }
        }
        known
    }

    fn add(&mut self, entry: usize, point: Option<usize>, value: &'e Value) {
        let by_point = self.by_name.entry(&self.entries[entry].name).or_default();
        by_point
            .entry(point)
            .or_default()
            .push(self.known_values.len());
        self.known_values.push(KnownValue {
            entry,
            point,
            value,
            result: MatchResult::Gone,
        });
    }

    /// Whether any entry has this name.
    pub(super) fn has(&self, name: &Name) -> bool {
        self.by_name.contains_key(name)
    }

    /// Holds all the flaws of a run against the entries, and gives those that are new.
    pub(super) fn judge<'s>(&mut self, occurrences: &'s [Occurrence]) -> Vec<NewFailure<'e, 's>> {
        // Equal values come first, so that a flaw that has changed cannot take another's entry.
        let others = self.take_equal(occurrences);
        let mut new_failure = Vec::new();
        for occurrence in others {
            let points: Vec<_> = match occurrence.flaw.points.clone() {
                Some(points) => points.map(Some).collect(),
                None => vec![None],
            };
            let at_each = points.into_iter().map(|it| self.judge_at(occurrence, it));
            let at_each: Vec<_> = at_each.flatten().collect();
            new_failure.extend(at_each.into_iter().next());
        }
        new_failure.extend(self.lost_items(occurrences));
        new_failure
    }

    /// A list that still fails its test has not been mended by losing an item.
    fn lost_items<'s>(&mut self, occurrences: &'s [Occurrence]) -> Vec<NewFailure<'e, 's>> {
        let mut lists = HashMap::<_, Vec<_>>::default();
        for list in occurrences.iter().filter(|it| it.stored == Flaw::LIST) {
            let key = (&list.name.rule, &list.name.check);
            lists.entry(key).or_default().push(list);
        }
        let mut new_failure = Vec::new();
        for known_value in self
            .known_values
            .iter_mut()
            .filter(|it| it.result == MatchResult::Gone)
        {
            let name = &self.entries[known_value.entry].name;
            let holds_it = |list: &&&Occurrence| {
                let step = name.at.strip_prefix(&list.name.at);
                let mut points = list.flaw.points.iter().zip(known_value.point);
                step.is_some_and(|it| it.starts_with('['))
                    && points.all(|(points, point)| points.contains(&point))
            };
            let of_check = lists.get(&(&name.rule, &name.check));
            if let Some(list) = of_check.into_iter().flatten().find(holds_it) {
                known_value.result = MatchResult::Changed;
                new_failure.push(NewFailure {
                    occurrence: list,
                    point: known_value.point,
                    change: Change::LostItem(&name.at),
                });
            }
        }
        new_failure
    }

    /// Each entry of a check that is made once excuses one flaw. Gives the flaws that are left.
    fn take_equal<'s>(&mut self, occurrences: &'s [Occurrence]) -> Vec<&'s Occurrence> {
        let mut free = HashMap::<_, Vec<usize>>::default();
        for (index, known_value) in self.known_values.iter().enumerate() {
            let entry = &self.entries[known_value.entry];
            if entry.after.is_empty() {
                free.entry((&entry.name, known_value.value))
                    .or_default()
                    .push(index);
            }
        }
        let mut others = Vec::new();
        for occurrence in occurrences {
            let equal = match occurrence.flaw.points {
                None => free.get_mut(&(&occurrence.name, &occurrence.stored)),
                Some(_) => None,
            };
            match equal.and_then(Vec::pop) {
                Some(index) => self.known_values[index].result = MatchResult::Same,
                None => others.push(occurrence),
            }
        }
        others
    }

    fn judge_at<'s>(
        &mut self,
        occurrence: &'s Occurrence,
        point: Option<usize>,
    ) -> Option<NewFailure<'e, 's>> {
        let Occurrence { flaw, stored, .. } = occurrence;
        let Some(index) = self.take_known_value(occurrence, point) else {
            let new_failure = NewFailure {
                occurrence,
                point,
                change: Change::NewPlace,
            };
            return (!self.take_broad(&occurrence.name, point)).then_some(new_failure);
        };
        let known_value = &mut self.known_values[index];
        let is_nearer = |wanted| stored::is_nearer(known_value.value, &flaw.found, wanted);
        let takes_any_value =
            start_of_broad(&occurrence.name).is_some() && known_value.value.is_null();
        // A file may know a list of objects only as a list, without its length.
        let is_that_list =
            known_value.value == Flaw::LIST && stored.is_u64() && flaw.wanted.is_none();
        known_value.result = if known_value.value == stored || takes_any_value || is_that_list {
            MatchResult::Same
        } else if flaw.wanted.as_ref().is_some_and(is_nearer) {
            MatchResult::Smaller
        } else {
            MatchResult::Changed
        };
        let new_failure = NewFailure {
            occurrence,
            point,
            change: Change::WasValue(known_value.value),
        };
        (known_value.result == MatchResult::Changed).then_some(new_failure)
    }

    /// The known value that a flaw is to be held against.
    fn take_known_value(&mut self, occurrence: &Occurrence, point: Option<usize>) -> Option<usize> {
        let known_values = &self.known_values;
        let at_point = self.by_name.get_mut(&occurrence.name)?.get_mut(&point)?;
        if point.is_some() {
            let equal = at_point
                .iter()
                .find(|it| *known_values[**it].value == occurrence.stored);
            return equal.or(at_point.first()).copied();
        }
        std::iter::from_fn(|| at_point.pop())
            .find(|it| known_values[*it].result == MatchResult::Gone)
    }

    /// Whether an entry that stands for many places covers this one.
    fn take_broad(&mut self, name: &Name, point: Option<usize>) -> bool {
        let candidates = self
            .broad
            .get(&(&name.rule, &name.check))
            .into_iter()
            .flatten();
        let covers = |broad: &&&Name| {
            **broad != name && start_of_broad(broad).is_some_and(|start| name.at.starts_with(start))
        };
        let known_value_of =
            |broad: &&Name| self.by_name.get(*broad)?.get(&point)?.first().copied();
        let Some(index) = candidates.filter(covers).find_map(known_value_of) else {
            return false;
        };
        let known_value = &mut self.known_values[index];
        if known_value.result == MatchResult::Gone {
            known_value.result = MatchResult::Smaller;
        }
        true
    }

    /// What has become of each entry, once the flaws have been judged.
    pub(super) fn results(&self) -> impl Iterator<Item = (&'e Entry, MatchResult)> {
        let mut results = vec![None; self.entries.len()];
        for known_value in &self.known_values {
            let result = &mut results[known_value.entry];
            *result = Some(match (*result, known_value.result) {
                (None, result) => result,
                (Some(MatchResult::Changed), _) | (_, MatchResult::Changed) => MatchResult::Changed,
                (Some(so_far), result) if so_far == result => result,
                _ => MatchResult::Smaller,
            });
        }
        let results = results
            .into_iter()
            .map(|result| result.unwrap_or(MatchResult::Gone));
        self.entries.iter().zip(results)
    }
}

/// What the places start with, for a name that stands for many. Three asterisks are a secret.
fn start_of_broad(name: &Name) -> Option<&str> {
    let start = name.at.strip_suffix(Flaw::ANYWHERE)?;
    (!start.ends_with('*')).then_some(start)
}
