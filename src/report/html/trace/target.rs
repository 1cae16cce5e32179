//! What the events did to the user's own target.

use std::collections::BTreeSet;

use indexmap::IndexSet;

use super::{SHORT, field, items::Recorder, packed::Packer, steps::Steps};
use crate::{
    fixture::Point,
    runner::{Place, Stream},
    target::{Ability, Session},
};

/// Each step costs a target a replay of all events so far. So in a long stream it is asked only at so many findings.
const MAX_FINDINGS: usize = 20;
/// Past so many events, a whole view is too slow to make, and too large to keep.
const LONGEST_VIEW: usize = 2000;
/// A piece of HTML starts at each of these, so that an item that stays the same is stored once.
const PIECE_STARTS: [&str; 4] = ["<article", "<li", "<section", "<button"];

/// A line for each step that the target was asked about: its number, whether it is shown, the
/// changes, the pieces of HTML that are new, and the numbers of all pieces of the view.
/// If the target breaks down, the lines so far are kept.
pub(super) fn record(
    session: &mut dyn Session,
    stream: &Stream,
    steps: &Steps,
    places: &mut [Place],
) -> Option<String> {
    let (mask, has_view) = (&stream.mask, session.has(Ability::LimeDom));
    let shown = steps_to_show(steps, places);
    let numbered = steps.all.iter().enumerate();
    let applied: Vec<_> = numbered
        .filter_map(|(at, it)| Some((at, it.point?)))
        .collect();
    let mut recorder = Recorder::new(mask);
    let mut pieces = IndexSet::<String>::new();
    let mut packer = Packer::new();
    for (position, &(number, point)) in applied.iter().enumerate() {
        let later = &applied[position + 1..];
        let is_shown = shown.contains(&number);
        // The arrival before is needed to tell what changed.
        let is_before_one = || {
            let next = later.iter().find(|(_, it)| matches!(it, Point::Arrival(_)));
            next.is_some_and(|(number, _)| shown.contains(number))
        };
        let is_recovered = matches!(point, Point::Recovered(_));
        if !is_shown && (is_recovered || !is_before_one()) {
            continue;
        }
        let Ok(frame) = session.advance(later.first().map_or(Point::End, |_| point)) else {
            break;
        };
        let state = frame.state();
        for field in field::due_at(number, places) {
            field.target = Some(field::show(&state, &field.path, mask));
        }
        // No client is ever in this state: it gets the whole repair at once.
        if is_recovered {
            continue;
        }
        let mut changes = recorder.record_all(&state);
        changes.extend(recorder.record_patched(steps.all[number].event(), &state));
        let mut view = Vec::new();
        let known = pieces.len();
        if is_shown
            && has_view
            && number < LONGEST_VIEW
            && let Ok(dom) = frame.dom()
        {
            for piece in split_html(&dom.to_html(&|text| mask.apply(text))) {
                view.push(pieces.insert_full(piece.into()).0);
            }
        }
        let new_pieces: Vec<_> = pieces[known..].iter().collect();
        packer.add(&(number, is_shown, changes, new_pieces, view));
    }
    (!shown.is_empty()).then(|| packer.finish())
}

fn steps_to_show(steps: &Steps, places: &[Place]) -> BTreeSet<usize> {
    if steps.all.len() <= SHORT {
        return (0..steps.all.len()).collect();
    }
    let mut shown = BTreeSet::new();
    let (with_field, others): (Vec<_>, Vec<_>) = places.iter().partition(|it| it.field.is_some());
    for place in with_field.into_iter().chain(others) {
        if shown.len() < MAX_FINDINGS {
            shown.extend(place.step);
            shown.extend(place.field.as_ref().map(|field| field.step));
        }
    }
    shown
}

/// Cuts before each of the [`PIECE_STARTS`]. The pieces, joined, are the HTML again.
fn split_html(html: &str) -> Vec<&str> {
    let mut pieces = Vec::new();
    let mut start = 0;
    for (at, _) in html.match_indices('<') {
        if PIECE_STARTS.iter().any(|tag| html[at..].starts_with(tag)) {
            pieces.push(&html[start..at]);
            start = at;
        }
    }
    pieces.push(&html[start..]);
    pieces
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn html_is_cut_before_each_item() {
        for (html, expected) in [
            ("", &[""][..]),
            ("<p>a</p>", &["<p>a</p>"]),
            ("<ul><li>a<li>b</ul>", &["<ul>", "<li>a", "<li>b</ul>"]),
            ("<section></section>", &["", "<section></section>"]),
        ] {
            assert_eq!(split_html(html), expected);
        }
    }
}
