//! What holds of any shrunk stream.

use std::collections::BTreeSet;

use proptest::{prelude::*, sample::Index};
use serde_json::{Value, json};

use super::generator::{conversation, numbered};
use crate::{
    diagnostic::Diagnostic,
    runner::{Failing, Job, Options, Shrinker, Stages},
    target::{self, Choice},
};

/// What a runtime gets wrong about one event.
#[derive(Clone, Copy, Debug)]
enum Fault {
    Loses,
    SendsTwice,
    SendsLast,
    OmitsIds,
}

impl Fault {
    fn plant(self, events: &[String], at: Index) -> Vec<Value> {
        let mut events = events.to_vec();
        let at = at.index(events.len());
        match self {
            Self::Loses => drop(events.remove(at)),
            Self::SendsTwice => events.insert(at, events[at].clone()),
            Self::SendsLast => events[at..].rotate_left(1),
            Self::OmitsIds => events[at] = events[at].replace("Id\":", "Name\":"),
        }
        numbered(&events)
    }
}

/// A file with these events, to check and shrink on the reference.
struct Case {
    file: tempfile::NamedTempFile,
}

impl Case {
    fn of(events: &[Value]) -> Self {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, json!(events).to_string()).unwrap();
        Self { file }
    }

    fn with_stages<T>(&self, work: impl FnOnce(&Stages, &Job) -> T) -> T {
        let options = Options::default();
        let target = target::start(&Choice::Reference, options.timeout).unwrap();
        let stages = Stages {
            options: &options,
            target: &*target,
            baseline: None,
        };
        work(&stages, &Job::bare([self.file.path().into()]))
    }

    /// As `auic check` reports them.
    fn errors(&self) -> Vec<Diagnostic> {
        let checked = self.with_stages(|stages, job| stages.run(job).unwrap().remove(0));
        let diagnostics = checked.run.diagnostics.into_iter();
        diagnostics.filter(Diagnostic::is_error).collect()
    }

    /// The events that are left for its first error.
    fn shrunk(&self) -> Vec<Value> {
        let shrunk = self.with_stages(|stages, job| {
            let shrinker = Shrinker {
                harmless: &crate::secret::Harmless::default(),
                format: None,
                on_target: &|job, loaded| stages.findings(job, loaded),
                on_reference: &|job, loaded| stages.findings(job, loaded),
                is_interrupted: &|| false,
                progress: &|_| {},
            };
            let failing = Failing::all_of(job, &shrinker).unwrap().remove(0);
            let cause = failing.causes.iter().find(|it| it.first.is_error());
            let cause = cause.unwrap().clone();
            shrinker.shrink(failing, &cause).unwrap()
        });
        serde_json::from_str(&shrunk.files[0]).unwrap()
    }
}

/// Whether the events give the first of the original's errors, and break no rule that it kept.
fn fails_alike(events: &[Value], original: &[Diagnostic]) -> bool {
    let rules = |errors: &[Diagnostic]| errors.iter().map(|it| it.rule).collect::<BTreeSet<_>>();
    let facts = |it: &Diagnostic| (it.rule, it.event.clone(), it.message.clone());
    let errors = Case::of(events).errors();
    errors
        .iter()
        .any(|error| facts(error) == facts(&original[0]))
        && rules(&errors).is_subset(&rules(original))
}

fn without(events: &[Value], position: usize) -> Vec<Value> {
    let mut rest = events.to_vec();
    rest.remove(position);
    for (number, event) in (1..).zip(&mut rest) {
        event["sequence"] = json!(number);
    }
    rest
}

proptest! {
    #![proptest_config(super::seeded(48))]

    #[test]
    fn a_shrunk_stream_fails_alike_and_needs_each_event(
        events in conversation(),
        fault in prop::sample::select(&[Fault::Loses, Fault::SendsTwice, Fault::SendsLast, Fault::OmitsIds]),
        at: Index,
    ) {
        prop_assume!(events.len() > 1);
        let case = Case::of(&fault.plant(&events, at));
        let errors = case.errors();
        prop_assume!(!errors.is_empty());

        let shrunk = case.shrunk();
        prop_assert!(fails_alike(&shrunk, &errors), "{:#?}", shrunk);
        for position in 0..shrunk.len() {
            prop_assert!(!fails_alike(&without(&shrunk, position), &errors), "{} of {:#?}", position, shrunk);
        }
    }
}
