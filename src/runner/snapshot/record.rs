//! Taking a snapshot of a target.

use serde_json::{Value, json};

use super::{
    change::{Change, PathStep},
    diff, dom,
    file::{self, Heading},
    state::StateReader,
};
use crate::{
    diagnostic::{Mask, printable},
    fixture::Point,
    runner::check::stream::Stream,
    target::{Ability, Session},
    view::Fault,
};

/// The steps of a snapshot as text, and the fault that ended them early.
pub(super) struct Recording {
    pub text: String,
    pub fault: Option<(Point, Fault)>,
}

/// The session must be new, so that no click of a spec has changed its view.
pub(super) fn record(stream: &Stream, session: &mut dyn Session) -> Recording {
    let mut text = String::new();
    let mut shown = file::blank();
    for point in stream.points() {
        let changes = match look(session, point, &shown, &stream.mask) {
            Ok(now) => diff::changes(&shown, &now),
            Err(fault) => {
                text += &format!("\n{}\n", Heading::Stopped(fault.rule.name().into()).text());
                let fault = Some((point, fault));
                return Recording { text, fault };
            }
        };
        for change in &changes {
            change.apply(&mut shown);
        }
        text += &format!("\n{}\n", heading(stream, point));
        for change in changes {
            text += &format!("  {change}{}\n", comment(&change, &shown));
        }
    }
    Recording { text, fault: None }
}

/// The elements of `value` that a path leads through, the outermost first.
pub(super) fn elements_above(path: &[PathStep], mut value: &Value) -> Vec<String> {
    let mut labels = Vec::new();
    for step in path {
        labels.extend(dom::label(value));
        value = step.get(value).unwrap_or(&Value::Null);
    }
    labels
}

/// The state and the DOM at a point, masked and with sorted keys. What a list still has of `before` is left out.
fn look(
    session: &mut dyn Session,
    point: Point,
    before: &Value,
    mask: &Mask,
) -> Result<Value, Fault> {
    // The reference has no abilities of its own, but it has a view.
    let has_view = session.has(Ability::LimeDom) || !session.has(Ability::LimeState);
    let frame = session.advance(point)?;
    let mut reader = StateReader::new(&*frame, mask);
    let mut now = json!({"state": null, "dom": []});
    now["state"] = reader.read(&before["state"]);
    if has_view {
        now["dom"] = match frame.dom_leaving_out(&reader.unchanged_in_view()) {
            Some(part) => dom::to_json(&part, mask),
            None => dom::to_json(frame.dom()?, mask),
        };
    }
    now["state"].sort_all_objects();
    now["dom"].sort_all_objects();
    Ok(now)
}

fn heading(stream: &Stream, point: Point) -> String {
    match stream.delivery.event_at(point) {
        Some(event) if point != Point::End => {
            let heading = Heading::After(stream.mask.apply(&event.id).into());
            let word = printable(&stream.mask.apply(&event.word()));
            format!("{}  # {}", heading.text(), word.trim_matches('`'))
        }
        _ => Heading::End.text(),
    }
}

/// Indexes say little to a reader, so a change to the DOM names the element that it is in.
fn comment(change: &Change, now: &Value) -> String {
    let is_of_dom = change.path[0] == PathStep::Key("dom".into());
    match elements_above(&change.path, now).pop() {
        Some(label) if is_of_dom => format!("  # in {}", printable(&label)),
        _ => String::new(),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::{super::file::Snapshot, *};
    use crate::{
        protocol::decode,
        runner::Loaded,
        secret::Harmless,
        target::ReferenceSession,
        tests::generator::{conversation, numbered},
    };

    /// The steps of a recording must add up to what a first look at each point sees.
    fn check(text: &str) {
        let loaded = Loaded::read(vec![decode("a", text.into())], None);
        let (stream, _) = loaded.validate(&Harmless::default());
        let session = || ReferenceSession::new(&stream.delivery, &stream.end);
        let text = file::header(&[]) + &record(&stream, &mut session()).text;
        let steps = Snapshot::parse(&text).ok().unwrap().steps;
        let mut shown = file::blank();
        for (step, point) in steps.iter().zip(stream.points()) {
            for change in &step.changes {
                change.apply(&mut shown);
            }
            let whole = look(&mut session(), point, &file::blank(), &stream.mask).unwrap();
            assert_eq!(shown, whole, "{}", step.heading.text());
        }
    }

    #[test]
    fn leaving_out_unchanged_items_loses_nothing_of_the_standard_fixtures() {
        for file in include_dir::include_dir!("$CARGO_MANIFEST_DIR/fixtures").files() {
            check(file.contents_utf8().unwrap());
        }
    }

    proptest! {
        #![proptest_config(crate::tests::seeded(12))]

        #[test]
        fn nor_of_any_other(events in conversation()) {
            check(&json!(numbered(&events)).to_string());
        }
    }
}
