use std::path::Path;

use enumset::EnumSet;
use serde_json::Value;

use super::{
    generator::Generator,
    step::{Draft, Step, are_legal},
};
use crate::{contract::Part, secret::Harmless, spec};

fn draft(steps: &[Step], assertions: &'static str) -> (crate::runner::Job, crate::runner::Loaded) {
    let path = Path::new("a.aui");
    let draft = Draft {
        path,
        comment: "A comment.",
        steps,
        assertions,
    };
    let lines: Vec<_> = steps.iter().map(|it| &it.line).collect();
    draft.compile().unwrap_or_else(|| panic!("{lines:#?}"))
}

/// The events of a legal conversation that every protocol can say: it has no plan, repeat or gap.
pub(crate) fn events_of_seed(seed: u64) -> Vec<Value> {
    let mut steps = Generator::new(seed, Part::OF_A_PAGE).draw();
    steps.retain(|it| {
        it.repeats.is_none() && !it.line.contains("sequence:") && !it.line.contains(" plan.")
    });
    let (job, _) = draft(&steps, "expect events.len > 0");
    let events = job.scenario().unwrap().events.iter();
    events
        .map(|it| serde_json::from_str(&it.json).unwrap())
        .collect()
}

/// What a target lacks, and what its scenarios assert.
fn targets() -> [(EnumSet<Part>, &'static str); 3] {
    [
        (Part::OF_A_PAGE, "expect events.len > 0"),
        (EnumSet::empty(), ""),
        (Part::CONTROLS | Part::PageTools | Part::PageApprovals, ""),
    ]
}

#[test]
fn each_scenario_and_each_legal_part_of_it_is_a_formatted_spec_with_a_legal_stream() {
    for (lacks, assertions) in targets() {
        let mut generator = Generator::new(1, lacks);
        let mut random = fastrand::Rng::with_seed(1);
        for round in 0..400 {
            let whole = generator.draw();
            let mut part = whole.clone();
            part.retain(|_| random.u32(..10) > round % 9);
            assert!(are_legal(&whole));
            for steps in [whole, part].iter().filter(|it| are_legal(it)) {
                let (job, loaded) = draft(steps, assertions);
                let source = &job.spec_sources()[0];
                assert_eq!(spec::format(source).unwrap(), source.text);
                assert!(
                    job.spec.as_ref().unwrap().compiled.findings.is_empty(),
                    "{}",
                    source.text
                );
                let (stream, mut findings) = loaded.validate(&Harmless::default());
                crate::runner::waivers::apply(&job, &stream, &mut findings);
                findings.retain(|it| it.severity != crate::finding::Severity::Expected);
                assert_eq!(
                    crate::tests::summaries(&findings),
                    [""; 0],
                    "{}",
                    source.text
                );
                assert!(
                    job.plan()
                        .unwrap()
                        .needs
                        .iter()
                        .all(|it| !lacks.contains(it.part))
                );
            }
        }
    }
}

fn lines(seed: u64, lacks: EnumSet<Part>, runs: usize) -> Vec<Vec<String>> {
    let mut generator = Generator::new(seed, lacks);
    let draw = |_| generator.draw().into_iter().map(|it| it.line).collect();
    (0..runs).map(draw).collect()
}

#[test]
fn a_seed_always_gives_the_same_scenarios_and_another_gives_others() {
    assert_eq!(lines(7, EnumSet::empty(), 5), lines(7, EnumSet::empty(), 5));
    assert_ne!(lines(7, EnumSet::empty(), 5), lines(8, EnumSet::empty(), 5));
}

#[test]
fn the_person_acts_at_awkward_moments() {
    let scenarios = lines(1, EnumSet::empty(), 200);
    for wanted in [
        &["agent asks", "user stops"][..],
        &["connection breaks", "user reloads"],
        &["user retries", "agent fails", "user retries"],
        &["agent calls", "user starts a chat"],
    ] {
        let is_it = |steps: &[String]| {
            steps
                .iter()
                .zip(wanted)
                .all(|(step, start)| step.starts_with(start))
        };
        let mut all = scenarios.iter().flat_map(|it| it.windows(wanted.len()));
        assert!(all.any(is_it), "{wanted:?}");
    }
}

#[test]
fn no_word_is_said_twice_on_a_page() {
    for mut steps in lines(2, EnumSet::empty(), 200) {
        for step in &mut steps {
            if step.starts_with("user edits") {
                *step = step.split(" to ").nth(1).unwrap().into();
            }
        }
        let text = steps.join(" ");
        let words = text
            .split(|it: char| !it.is_alphabetic())
            .filter(|it| it.starts_with('Z'));
        for word in words {
            assert_eq!(text.matches(word).count(), 1, "{text}");
        }
    }
}

#[test]
fn every_move_is_drawn() {
    for (lacks, moves) in [
        (Part::OF_A_PAGE, super::contract_moves::all()),
        (EnumSet::empty(), super::page_moves::all()),
    ] {
        let mut generator = Generator::new(3, lacks);
        let drawn: foldhash::HashSet<_> = (0..500)
            .flat_map(|_| generator.draw())
            .map(|it| it.kind.step)
            .collect();
        for kind in moves {
            assert!(drawn.contains(kind.step), "{}", kind.step);
        }
    }
}

#[test]
fn a_control_is_due_only_at_a_moment_at_which_calibration_has_seen_it() {
    let mut generator = Generator::new(1, EnumSet::empty());
    let scenarios: Vec<_> = (0..300).map(|_| generator.draw()).collect();
    for (wanted, is_due) in [
        (&["agent says", "user stops"][..], true),
        (&["agent asks", "user stops"], false),
        (&["agent says", "agent fails", "user retries"], true),
        (&["user says", "agent fails", "user retries"], false),
        (&["user stops", "user retries"], false),
    ] {
        let mut all = scenarios.iter().flat_map(|it| it.windows(wanted.len()));
        let is_it = |steps: &&[Step]| {
            steps
                .iter()
                .zip(wanted)
                .all(|(step, start)| step.line.starts_with(start))
        };
        assert_eq!(
            super::page_moves::is_control_due(all.find(is_it).unwrap()),
            is_due,
            "{wanted:?}"
        );
    }
}
