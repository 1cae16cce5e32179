//! Builds what the page steps through: each event, and what it did to the state and the view.
//!
//! A step holds only the items that changed, each as an edit of its last version. The page puts the
//! rest together from earlier steps, so a trace grows with its stream and no faster.

mod field;
mod items;
mod lines;
mod packed;
mod steps;
mod target;
mod touched;

pub(super) use items::state_lists;
#[cfg(test)]
pub(crate) use packed::unpack;

use self::{items::Recorder, packed::Packer, steps::Steps, touched::Touched};
use crate::{
    finding::{Finding, Stage},
    projection::Replay,
    runner::{Place, Stream, Trace},
    target::Session,
};

/// Up to so many events, every item is looked at after each, and the target is asked for each.
const SHORT: usize = 300;

pub(crate) fn trace(
    stream: &Stream,
    target: Option<Box<dyn Session + '_>>,
    findings: &[&Finding],
) -> Trace {
    let steps = Steps::of(stream, findings);
    let place = |finding: &&Finding| Place {
        // At the event that is blamed, the target may still agree with the reference.
        step: match target {
            Some(_) if Stage::of(finding.rule).needs_a_target() => steps.failing(finding),
            _ => steps.showing(finding),
        },
        field: field::of(finding, &steps),
    };
    let mut places: Vec<_> = findings.iter().map(place).collect();
    let touched = (steps.all.len() > SHORT).then(|| Touched::of(stream));
    Trace {
        steps: of_reference(stream, &steps, touched, &mut places),
        of_target: target.and_then(|mut it| target::record(&mut *it, stream, &steps, &mut places)),
        places,
    }
}

/// A line for each step. Without `touched`, every item is looked at after each.
fn of_reference(
    stream: &Stream,
    steps: &Steps,
    mut touched: Option<Touched>,
    places: &mut [Place],
) -> String {
    let mask = &stream.mask;
    let mut recorder = Recorder::with_views(mask);
    let mut replay = Replay::new(&stream.delivery);
    let mut packer = Packer::new();
    for (number, step) in steps.all.iter().enumerate() {
        let mut changes = Vec::new();
        if let Some(point) = step.point {
            let state = replay.seek(point).state();
            changes = match &mut touched {
                Some(touched) => touched.record(stream, point, &state, &mut recorder),
                None => recorder.record_all(&state),
            };
            changes.extend(recorder.record_patched(step.event(), &state));
            for field in field::due_at(number, places) {
                field.reference = field::show(&state, &field.path, mask);
            }
        }
        packer.add(&(step.describe(mask), changes));
    }
    packer.finish()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{protocol::decode, runner::Loaded, secret::Harmless};

    #[test]
    fn the_short_cut_for_long_streams_misses_no_change_in_the_standard_fixtures() {
        let folder = include_dir::include_dir!("$CARGO_MANIFEST_DIR/fixtures");
        for file in folder.files() {
            let loaded = Loaded::read(vec![decode("a", file.contents().into())], None);
            let (stream, _) = loaded.validate(&Harmless::default());
            let steps = Steps::of(&stream, &[]);
            let [exact, quick] = [None, Some(Touched::of(&stream))]
                .map(|touched| unpack(&of_reference(&stream, &steps, touched, &mut [])));
            assert!(exact.lines().count() > 0);
            for (exact, quick) in exact.lines().zip(quick.lines()) {
                assert_eq!(quick, exact, "{}", file.path().display());
            }
        }
    }
}
