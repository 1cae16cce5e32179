//! Why `all`, `any` or `distinct` failed: which item is to blame.

use std::collections::BTreeMap;

use super::{Evidence, Traced, Wanted, as_code};
use crate::{
    finding::Flaw,
    json::{List, Step, ValueSet},
    spec::{
        evaluate::{Evaluator, first_repeat},
        term::{PathStepKind, Term, TermKind},
    },
    text::count,
};

impl<'v> Evaluator<'v> {
    /// `None` if `step` is no quantifier, or `subject` is no list.
    pub(super) fn explain_quantifier(
        &self,
        mut subject: Traced<'v>,
        step: &'v PathStepKind,
        wanted: Wanted,
    ) -> Option<Evidence> {
        let list = subject.list()?;
        match step {
            PathStepKind::Distinct if wanted == Wanted::True => {
                let index = first_repeat(&list)?;
                subject.blame_item(index);
                let found = format!("{} again at [{index}]", list.get(index)?.preview());
                Some(Evidence {
                    flaws: repeats_in(&list),
                    ..subject.evidence("to have no repeats", &found)
                })
            }
            PathStepKind::All(_) if list.len() == 0 && !self.all_accepts_empty => {
                let help =
                    "`all` fails on an empty list. If that is what you mean, write `.len == 0`.";
                Some(Evidence {
                    help: Some(help.into()),
                    ..subject.evidence("to have items", "none")
                })
            }
            PathStepKind::All(condition) | PathStepKind::Any(condition) => {
                let mut truths = list
                    .iter()
                    .map(|item| self.with_item(item).truth(condition));
                let culprit = match (step, wanted) {
                    (PathStepKind::All(_), Wanted::True) => truths.position(|it| it != Some(true)),
                    (PathStepKind::All(_), Wanted::False) => truths.position(|it| it.is_none()),
                    (_, Wanted::False) => truths.position(|it| it == Some(true)),
                    (_, Wanted::True) => None,
                };
                match culprit {
                    Some(index) => self.explain_item(subject, &list, index, condition, wanted),
                    None => Some(self.explain_lack(subject, &list, condition, wanted)),
                }
            }
            _ => None,
        }
    }

    /// The item at `index` is the first whose `condition` is not `wanted`.
    fn explain_item(
        &self,
        mut subject: Traced<'v>,
        list: &List<'v>,
        index: usize,
        condition: &'v Term,
        wanted: Wanted,
    ) -> Option<Evidence> {
        let culprit = self.with_item(list.get(index)?);
        let mut evidence = culprit.explain(condition, wanted);
        let name = subject.name_with(&format!("[{index}]"));
        evidence.message = format!("in {name}, {}", evidence.message);
        subject.blame_item(index);
        evidence.event = evidence.event.or(subject.event);
        evidence.element = evidence.element.or(subject.element);

        evidence.flaws = self.flaws_of_items(list, condition, wanted, (index, evidence.flaws));
        let truth = culprit.truth(condition);
        let others = list
            .iter()
            .skip(index + 1)
            .filter(|item| self.with_item(item.clone()).truth(condition) == truth)
            .count();
        if others > 0 {
            evidence.found += &format!(" and {others} more");
        }
        Some(evidence)
    }

    /// The flaws of each item whose `condition` is not `wanted`, or only their number if there are many.
    /// One item's are known. To find them again at each level of nesting would take exponential time.
    fn flaws_of_items(
        &self,
        list: &List<'v>,
        condition: &'v Term,
        wanted: Wanted,
        (known_index, mut known): (usize, Vec<Flaw>),
    ) -> Vec<Flaw> {
        let mut flaws = Vec::new();
        let mut failures = 0;
        for (index, item) in list.iter().enumerate() {
            let evaluator = self.with_item(item.clone());
            if evaluator.truth(condition) == Some(wanted.as_bool()) {
                continue;
            }
            failures += 1;
            if failures <= Flaw::MAX_LISTED {
                let step = Step::to_item(&item, index).to_string();
                let of_item = if index == known_index {
                    std::mem::take(&mut known)
                } else {
                    evaluator.explain(condition, wanted).flaws
                };
                flaws.extend(of_item.into_iter().map(|flaw| flaw.under(&step)));
            }
        }
        if failures > Flaw::MAX_LISTED {
            return vec![Flaw::counted(Flaw::ANYWHERE, failures)];
        }
        flaws
    }

    /// No one item is to blame: the list lacks an item whose `condition` is `wanted`.
    fn explain_lack(
        &self,
        mut subject: Traced<'v>,
        list: &List<'v>,
        condition: &'v Term,
        wanted: Wanted,
    ) -> Evidence {
        let with = match wanted {
            Wanted::True => "with",
            Wanted::False => "without",
        };
        let expected = format!("to have an item {with} {}", as_code(&condition.text));
        if let TermKind::Test(tested, _) = &condition.kind {
            subject.value = Some(self.map(list, tested));
            subject.against(&expected)
        } else {
            subject.value = Some(list.len().into());
            let found = format!("none among {}", count(list.len(), "item"));
            subject.evidence(&expected, &found)
        }
    }
}

/// How often each item comes again, or only the sum if many do.
fn repeats_in(list: &List) -> Vec<Flaw> {
    let mut seen = ValueSet::default();
    let mut repeats = BTreeMap::<String, usize>::new();
    for (index, item) in list.iter().enumerate() {
        if !seen.insert(item.clone()) {
            *repeats
                .entry(Step::to_item(&item, index).to_string())
                .or_default() += 1;
        }
    }
    if repeats.len() > Flaw::MAX_LISTED {
        return vec![Flaw::counted(Flaw::ANYWHERE, repeats.values().sum())];
    }
    let flaw = |(step, count)| Flaw::counted(step, count);
    repeats.into_iter().map(flaw).collect()
}
