//! `eventually`: the search for one point at which a whole block holds.

use super::{
    evaluate::Evaluator,
    failure::Verdict,
    plan::{Assertion, Check, When},
};
use crate::{
    finding::Finding,
    text::{Span, count},
    view::{Fault, Frame},
};

/// The most failures, besides the first, that a finding lists.
const MAX_OTHERS: usize = 4;

/// Follows one block through a stream.
pub(crate) struct Search<'c> {
    block: &'c Check,
    /// The score of the nearest miss so far.
    best: f64,
}

/// What a look at one more point gave.
pub(crate) enum SearchStep {
    Holds,
    /// The nearest miss so far.
    Nearer(Box<Finding>),
    NoNearer,
}

/// The members of a block, tried at one point.
#[derive(Default)]
struct Attempt<'c> {
    /// One for each member that holds, and less than one for the nearness of all the others together.
    score: f64,
    held: usize,
    misses: Vec<Miss<'c>>,
}

struct Miss<'c> {
    /// Its place among the members, from 1.
    number: usize,
    member: &'c Check,
    /// Most misses are never shown, so an `expect` is explained only on demand.
    finding: Option<Finding>,
}

impl Check {
    /// The one check that a block comes to. `header` is where the block opens.
    pub(super) fn eventually(mut members: Vec<Self>, case: Option<String>, header: Span) -> Self {
        let texts: Vec<_> = members.iter().map(|member| member.text.as_str()).collect();
        let text = texts.join("; ");
        // The state is the cheapest to look at, and a click may have effects.
        members.sort_by_key(|member| (member.assertion.clicks(), member.is_about_dom()));
        let assertion = Assertion::Eventually(members);
        Self {
            when: When::Eventually,
            case,
            file_needs: Vec::new(),
            is_shared: false,
            reach: assertion.reach(),
            assertion,
            because: None,
            text,
            span: header,
        }
    }

    /// The assertions of an `eventually`, or else this one.
    pub(super) fn members(&self) -> &[Self] {
        match &self.assertion {
            Assertion::Eventually(members) => members,
            _ => std::slice::from_ref(self),
        }
    }
}

impl<'c> Search<'c> {
    pub(crate) fn new(block: &'c Check) -> Self {
        Self {
            block,
            best: f64::NEG_INFINITY,
        }
    }

    /// Of misses that are equally near, the first stays.
    pub(crate) fn visit(&mut self, frame: &dyn Frame) -> Result<SearchStep, Fault> {
        let attempt = Attempt::of(self.block.members(), frame, self.best)?;
        if attempt.misses.is_empty() {
            return Ok(SearchStep::Holds);
        }
        if attempt.score <= self.best {
            return Ok(SearchStep::NoNearer);
        }
        self.best = attempt.score;
        Ok(match attempt.verdict(self.block.members().len(), frame)? {
            Ok(()) => SearchStep::Holds,
            Err(finding) => SearchStep::Nearer(Box::new(self.block.add_context(*finding))),
        })
    }

    /// Lets the next miss take the place of one that is as near. The end says more than the first event.
    pub(crate) fn prefer_the_next(&mut self) {
        self.best = self.best.next_down();
    }
}

/// Whether all the members hold of one frame.
pub(super) fn verdict(members: &[Check], frame: &dyn Frame) -> Result<Verdict, Fault> {
    Attempt::of(members, frame, f64::NEG_INFINITY)?.verdict(members.len(), frame)
}

impl<'c> Attempt<'c> {
    /// After a miss it clicks nothing, and stops as soon as it cannot pass the score `to_beat`.
    fn of(members: &'c [Check], frame: &dyn Frame, to_beat: f64) -> Result<Self, Fault> {
        let mut attempt = Self::default();
        for (done, member) in members.iter().enumerate() {
            let at_best = attempt.score + (members.len() - done) as f64;
            if !attempt.misses.is_empty() && (member.assertion.clicks() || at_best <= to_beat) {
                break;
            }
            let mut finding = None;
            let nearness = match &member.assertion {
                Assertion::Expect(condition) if member.reach.is_only_state() => {
                    Evaluator::new(frame, None, &member.when).nearness(condition)
                }
                assertion => {
                    finding = member.run(frame, None)?;
                    match (&finding, assertion) {
                        (None, _) => 1.0,
                        (Some(_), Assertion::Expect(condition)) => {
                            Evaluator::new(frame, None, &member.when)
                                .nearness(condition)
                                .min(0.9)
                        }
                        (Some(_), _) => 0.0,
                    }
                }
            };
            if nearness == 1.0 {
                attempt.held += 1;
                attempt.score += 1.0;
            } else {
                attempt.score += nearness / members.len() as f64;
                attempt.misses.push(Miss {
                    number: done + 1,
                    member,
                    finding,
                });
            }
        }
        Ok(attempt)
    }

    /// The finding is that of the first miss, and tells of the others.
    fn verdict(self, members: usize, frame: &dyn Frame) -> Result<Verdict, Fault> {
        let mut findings = Vec::new();
        let mut flaws = Vec::new();
        for Miss {
            number,
            member,
            mut finding,
        } in self.misses
        {
            if finding.is_none() {
                finding = member.run(frame, None)?;
            }
            if let Some(finding) = finding {
                let step = format!("({number})");
                flaws.extend(finding.flaws.iter().map(|flaw| flaw.clone().under(&step)));
                findings.push(finding);
            }
        }
        let mut findings = findings.into_iter();
        let Some(mut first) = findings.next() else {
            return Ok(Ok(()));
        };
        for other in findings.take(MAX_OTHERS) {
            first.notes.push(format!("There, also: {}", other.message));
        }
        if members > 1 {
            let all = count(members, "assertion");
            first
                .notes
                .push(format!("Of the block's {all}, {} held there.", self.held));
        }
        Ok(Err(Box::new(first.with_flaws(flaws))))
    }
}
