//! Taking a snapshot of a target.

use serde_json::{Value as Json, json};

use super::{
    change::{Change, PathStep},
    diff, dom,
    file::{self, Heading},
};
use crate::{
    diagnostic::{Mask, printable},
    fixture::Point,
    runner::check::stream::Stream,
    target::{Ability, Session},
    view::Fault,
};

/// What stands for the value of a field that has a secret's name.
const HIDDEN: &str = "********";

/// The steps of a snapshot as text, and the fault that ended them early.
pub(super) struct Recording {
    pub text: String,
    pub fault: Option<(Point, Fault)>,
}

/// The session must be new, so that no click of a spec has changed its view.
pub(super) fn record(stream: &Stream, session: &mut dyn Session) -> Recording {
    let mut text = String::new();
    let mut before = file::blank();
    for point in stream.points() {
        let now = match look(session, point, &stream.mask) {
            Ok(now) => now,
            Err(fault) => {
                text += &format!("\n{}\n", Heading::Stopped(fault.rule.name().into()).text());
                let fault = Some((point, fault));
                return Recording { text, fault };
            }
        };
        text += &format!("\n{}\n", heading(stream, point));
        for change in diff::changes(&before, &now) {
            text += &format!("  {change}{}\n", comment(&change, &now));
        }
        before = now;
    }
    Recording { text, fault: None }
}

/// The elements of `value` that a path leads through, the outermost first.
pub(super) fn elements_above(path: &[PathStep], mut value: &Json) -> Vec<String> {
    let mut labels = Vec::new();
    for step in path {
        labels.extend(dom::label(value));
        value = step.get(value).unwrap_or(&Json::Null);
    }
    labels
}

/// The state and the DOM at a point, masked and with sorted keys.
fn look(session: &mut dyn Session, point: Point, mask: &Mask) -> Result<Json, Fault> {
    // The reference has no abilities of its own, but it has a view.
    let has_view = session.has(Ability::LimeDom) || !session.has(Ability::LimeState);
    let frame = session.advance(point)?;
    let mut now = json!({"state": masked(frame.state().to_json(), "", mask), "dom": []});
    if has_view {
        now["dom"] = dom::to_json(frame.dom()?, mask);
    }
    now["state"].sort_all_objects();
    now["dom"].sort_all_objects();
    Ok(now)
}

/// `name` is that of the field that holds the value. A target may have secrets that are in no event.
fn masked(value: Json, name: &str, mask: &Mask) -> Json {
    match value {
        Json::String(text) if mask.hides_member(name, &text) => HIDDEN.into(),
        Json::String(text) => mask.apply(&text).into(),
        Json::Array(list) => list.into_iter().map(|it| masked(it, name, mask)).collect(),
        Json::Object(object) => object
            .into_iter()
            .map(|(key, member)| (mask.apply(&key).into_owned(), masked(member, &key, mask)))
            .collect(),
        other => other,
    }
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
fn comment(change: &Change, now: &Json) -> String {
    let is_of_dom = change.path[0] == PathStep::Key("dom".into());
    match elements_above(&change.path, now).pop() {
        Some(label) if is_of_dom => format!("  # in {}", printable(&label)),
        _ => String::new(),
    }
}
