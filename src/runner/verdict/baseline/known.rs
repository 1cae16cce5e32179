//! The entries of one run, and what they make of each flaw that is found now.

use foldhash::HashMap;
use serde_json::Value;

use super::{
    entry::Entry,
    points::PointNames,
    sighting::{Name, Sighting},
    stored,
};
use crate::finding::Flaw;

/// The entries, laid out for looking up.
pub(super) struct Known<'e> {
    entries: &'e [Entry],
    claims: Vec<Claim<'e>>,
    /// Where in `claims` those of each name are, by their point. A check that is made once has no point.
    by_name: HashMap<&'e Name, HashMap<Option<usize>, Vec<usize>>>,
    /// The names that stand for many places, by their rule and check.
    broad: HashMap<(&'e str, &'e str), Vec<&'e Name>>,
}

/// That an entry has one value at one point.
struct Claim<'e> {
    entry: usize,
    point: Option<usize>,
    value: &'e Value,
    fate: Fate,
}

/// What has become of a claim, or of a whole entry.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Fate {
    Gone,
    Smaller,
    Same,
    /// Something else is found in its place, which is an error.
    Changed,
}

/// A flaw that the entries do not hold.
pub(super) struct News<'e, 's> {
    pub sighting: &'s Sighting,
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
            claims: Vec::new(),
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
        by_point.entry(point).or_default().push(self.claims.len());
        self.claims.push(Claim {
            entry,
            point,
            value,
            fate: Fate::Gone,
        });
    }

    /// Whether any entry has this name.
    pub(super) fn has(&self, name: &Name) -> bool {
        self.by_name.contains_key(name)
    }

    /// Holds all the flaws of a run against the entries, and gives those that are new.
    pub(super) fn judge<'s>(&mut self, sightings: &'s [Sighting]) -> Vec<News<'e, 's>> {
        // Equal values come first, so that a flaw that has changed cannot take another's entry.
        let others = self.take_equal(sightings);
        let mut news = Vec::new();
        for sighting in others {
            let points: Vec<_> = match sighting.flaw.points.clone() {
                Some(points) => points.map(Some).collect(),
                None => vec![None],
            };
            let at_each = points.into_iter().map(|it| self.judge_at(sighting, it));
            let at_each: Vec<_> = at_each.flatten().collect();
            news.extend(at_each.into_iter().next());
        }
        news.extend(self.lost_items(sightings));
        news
    }

    /// A list that still fails its test has not been mended by losing an item.
    fn lost_items<'s>(&mut self, sightings: &'s [Sighting]) -> Vec<News<'e, 's>> {
        let mut lists = HashMap::<_, Vec<_>>::default();
        for list in sightings.iter().filter(|it| it.stored == Flaw::LIST) {
            let key = (&list.name.rule, &list.name.check);
            lists.entry(key).or_default().push(list);
        }
        let mut news = Vec::new();
        for claim in self.claims.iter_mut().filter(|it| it.fate == Fate::Gone) {
            let name = &self.entries[claim.entry].name;
            let holds_it = |list: &&&Sighting| {
                let step = name.at.strip_prefix(&list.name.at);
                let mut points = list.flaw.points.iter().zip(claim.point);
                step.is_some_and(|it| it.starts_with('['))
                    && points.all(|(points, point)| points.contains(&point))
            };
            let of_check = lists.get(&(&name.rule, &name.check));
            if let Some(list) = of_check.into_iter().flatten().find(holds_it) {
                claim.fate = Fate::Changed;
                news.push(News {
                    sighting: list,
                    point: claim.point,
                    change: Change::LostItem(&name.at),
                });
            }
        }
        news
    }

    /// Each entry of a check that is made once excuses one flaw. Gives the flaws that are left.
    fn take_equal<'s>(&mut self, sightings: &'s [Sighting]) -> Vec<&'s Sighting> {
        let mut free = HashMap::<_, Vec<usize>>::default();
        for (index, claim) in self.claims.iter().enumerate() {
            let entry = &self.entries[claim.entry];
            if entry.after.is_empty() {
                free.entry((&entry.name, claim.value))
                    .or_default()
                    .push(index);
            }
        }
        let mut others = Vec::new();
        for sighting in sightings {
            let equal = match sighting.flaw.points {
                None => free.get_mut(&(&sighting.name, &sighting.stored)),
                Some(_) => None,
            };
            match equal.and_then(Vec::pop) {
                Some(index) => self.claims[index].fate = Fate::Same,
                None => others.push(sighting),
            }
        }
        others
    }

    fn judge_at<'s>(
        &mut self,
        sighting: &'s Sighting,
        point: Option<usize>,
    ) -> Option<News<'e, 's>> {
        let Sighting { flaw, stored, .. } = sighting;
        let Some(index) = self.take_claim(sighting, point) else {
            let news = News {
                sighting,
                point,
                change: Change::NewPlace,
            };
            return (!self.take_broad(&sighting.name, point)).then_some(news);
        };
        let claim = &mut self.claims[index];
        let is_nearer = |wanted| stored::is_nearer(claim.value, &flaw.found, wanted);
        let takes_any_value = start_of_broad(&sighting.name).is_some() && claim.value.is_null();
        // A file may know a list of objects only as a list, without its length.
        let is_that_list = claim.value == Flaw::LIST && stored.is_u64() && flaw.wanted.is_none();
        claim.fate = if claim.value == stored || takes_any_value || is_that_list {
            Fate::Same
        } else if flaw.wanted.as_ref().is_some_and(is_nearer) {
            Fate::Smaller
        } else {
            Fate::Changed
        };
        let news = News {
            sighting,
            point,
            change: Change::WasValue(claim.value),
        };
        (claim.fate == Fate::Changed).then_some(news)
    }

    /// The claim that a flaw is to be held against.
    fn take_claim(&mut self, sighting: &Sighting, point: Option<usize>) -> Option<usize> {
        let claims = &self.claims;
        let at_point = self.by_name.get_mut(&sighting.name)?.get_mut(&point)?;
        if point.is_some() {
            let equal = at_point
                .iter()
                .find(|it| *claims[**it].value == sighting.stored);
            return equal.or(at_point.first()).copied();
        }
        std::iter::from_fn(|| at_point.pop()).find(|it| claims[*it].fate == Fate::Gone)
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
        let claim_of = |broad: &&Name| self.by_name.get(*broad)?.get(&point)?.first().copied();
        let Some(index) = candidates.filter(covers).find_map(claim_of) else {
            return false;
        };
        let claim = &mut self.claims[index];
        if claim.fate == Fate::Gone {
            claim.fate = Fate::Smaller;
        }
        true
    }

    /// What has become of each entry, once the flaws have been judged.
    pub(super) fn fates(&self) -> impl Iterator<Item = (&'e Entry, Fate)> {
        let mut fates = vec![None; self.entries.len()];
        for claim in &self.claims {
            let fate = &mut fates[claim.entry];
            *fate = Some(match (*fate, claim.fate) {
                (None, fate) => fate,
                (Some(Fate::Changed), _) | (_, Fate::Changed) => Fate::Changed,
                (Some(so_far), fate) if so_far == fate => fate,
                _ => Fate::Smaller,
            });
        }
        let fates = fates.into_iter().map(|fate| fate.unwrap_or(Fate::Gone));
        self.entries.iter().zip(fates)
    }
}

/// What the places start with, for a name that stands for many. Three asterisks are a secret.
fn start_of_broad(name: &Name) -> Option<&str> {
    let start = name.at.strip_suffix(Flaw::ANYWHERE)?;
    (!start.ends_with('*')).then_some(start)
}
