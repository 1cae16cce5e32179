//! Builds the steps that the page goes through: each event, with the state and the view after it.

use indexmap::IndexSet;

use super::changes::{Leaves, tail};
use crate::{
    diagnostic::Mask,
    fixture::Point,
    json::Value,
    model::Event,
    runner::{Stream, Trace, TraceStep},
    target::Session,
    text::clip,
    view::{Fault, Frame, Rendered},
};

const MAX_STEPS: usize = 20_000;
/// How many items of each list a step of a long stream shows.
const NEWEST_ITEMS: usize = 8;
const LONGEST_LABEL: usize = 200;
const LONGEST_EVENT: usize = 1500;
/// Of a text in the view of a long stream.
const LONGEST_TEXT: usize = 600;
/// A piece of HTML starts at each of these, so that an item that stays the same is stored once.
const PIECE_STARTS: [&str; 4] = ["<article", "<li", "<section", "<button"];
/// In the order in which `page.js` reads them.
const NODE_FIELDS: [&str; 5] = ["nodeId", "parentId", "nodeType", "status", "title"];

/// Steps the session through the stream, and records what each event does.
pub(crate) fn trace(stream: &Stream, session: &mut dyn Session) -> Result<Trace, Fault> {
    let mut builder = Builder {
        mask: &stream.mask,
        is_windowed: Trace::needs_window(stream),
        before: Leaves::default(),
        steps: Vec::new(),
        pieces: IndexSet::default(),
    };
    for (index, arrival) in stream.delivery.arrivals().enumerate().take(MAX_STEPS) {
        let frame = session.advance(Point::Arrival(index))?;
        builder.add_step(arrival.event, &*frame)?;
    }
    Ok(Trace {
        is_of_target: false,
        is_windowed: builder.is_windowed,
        steps: builder.steps,
        pieces: builder.pieces.into_iter().collect(),
    })
}

/// A trace so far.
struct Builder<'m> {
    mask: &'m Mask,
    is_windowed: bool,
    /// The state after the last step.
    before: Leaves,
    steps: Vec<TraceStep>,
    pieces: IndexSet<String, foldhash::fast::RandomState>,
}

impl Builder<'_> {
    fn add_step(&mut self, event: &Event, frame: &dyn Frame) -> Result<(), Fault> {
        let state = frame.state();
        let now = Leaves::of(&state, self.window(), self.mask);
        let html = if self.is_windowed {
            self.html_of_newest(&state)
        } else {
            frame.dom()?.to_html(&|text| self.mask.apply(text))
        };
        let step = TraceStep {
            id: self.label(&event.id),
            name: self.label(event.word().trim_matches('`')),
            status: self.label(event.status().name()),
            event: self.json_of(event),
            changes: if self.is_windowed {
                // An item that has left the window has not gone.
                now.new_since(&self.before)
            } else {
                now.changes_since(&self.before)
            },
            html: self.store_html(&html),
            graph: self.store_graph(&state),
        };
        self.steps.push(step);
        self.before = now;
        Ok(())
    }

    /// How many items of each list are shown.
    fn window(&self) -> usize {
        if self.is_windowed {
            NEWEST_ITEMS
        } else {
            Trace::SHORT
        }
    }

    /// The reference's view of only the newest items.
    fn html_of_newest(&self, state: &Value) -> String {
        let shown = state.clone().with_fields(|state, field| {
            let value = state.get(field)?;
            // The summary counts the read model's lists, so those stay whole.
            if field == "readModel" {
                Some(value)
            } else {
                Some(value.newest(NEWEST_ITEMS))
            }
        });
        Rendered::of(&shown)
            .dom
            .to_html(&|text| tail(&self.mask.apply(text), LONGEST_TEXT).into())
    }

    fn label(&self, text: &str) -> String {
        clip(&self.mask.apply(text), LONGEST_LABEL).into_owned()
    }

    fn json_of(&self, event: &Event) -> String {
        let origin = event.origin();
        let json = origin
            .value()
            .map_strings(&|text| self.mask.apply(text))
            .to_string();
        clip(&json, LONGEST_EVENT).into_owned()
    }

    fn store_html(&mut self, html: &str) -> Vec<usize> {
        let pieces = split_html(html);
        pieces.into_iter().map(|piece| self.store(piece)).collect()
    }

    /// Stores each of the newest nodes as a JSON list of its [`NODE_FIELDS`].
    fn store_graph(&mut self, state: &Value) -> Vec<usize> {
        let graph = state.get("graph");
        let Some(nodes) = graph.and_then(|graph| graph.newest(self.window() * 2).into_list())
        else {
            return Vec::new();
        };
        let mut numbers = Vec::new();
        for node in nodes.iter() {
            let fields = NODE_FIELDS.map(|key| node.string(key).map(|text| self.label(&text)));
            numbers.push(self.store(&serde_json::json!(fields).to_string()));
        }
        numbers
    }

    /// Gives the piece's number. Only a new piece is copied.
    fn store(&mut self, piece: &str) -> usize {
        match self.pieces.get_index_of(piece) {
            Some(number) => number,
            None => self.pieces.insert_full(piece.into()).0,
        }
    }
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
