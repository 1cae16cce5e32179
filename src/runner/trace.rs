//! A fixture event by event, for the HTML report.

use indexmap::IndexSet;
use serde::Serialize;

use super::Stream;
use crate::{
    diagnostic::Mask,
    finding::Finding,
    fixture::Point,
    json::{Value, path_step},
    model::Event,
    target::{Reference, Session, Target},
    text::clip,
    view::{Fault, Frame, Rendered},
};

/// Up to this many events, every step shows everything. Past it, the work for a step must be constant.
const SHORT: usize = 300;
const NEWEST_ITEMS: usize = 8;
const MAX_STEPS: usize = 20_000;
/// These repeat what other fields show.
const LEFT_OUT: [&str; 8] = [
    "tools",
    "teamWorkbench",
    "events",
    "visibleEvents",
    "source",
    "sourceEventIds",
    "eventIds",
    "refs",
];

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Trace {
    is_of_target: bool,
    is_windowed: bool,
    steps: Vec<Step>,
    /// Pieces of HTML and graph nodes. Most recur in many steps, which name them by number.
    pieces: Pieces,
}

#[derive(Serialize)]
struct Step {
    id: String,
    name: String,
    status: String,
    event: String,
    /// The path, what it was and what it is.
    changes: Vec<(String, Option<String>, Option<String>)>,
    html: Vec<usize>,
    graph: Vec<usize>,
}

#[derive(Default)]
struct Pieces(IndexSet<String, foldhash::fast::RandomState>);

/// The state as paths and short values.
type Leaves = indexmap::IndexMap<String, String, foldhash::fast::RandomState>;

impl Trace {
    /// From the target, if it has a view, the stream is short, and it holds up. Else from the reference.
    pub(crate) fn of(stream: &Stream, target: Option<&Target>, findings: &[Finding]) -> Self {
        let is_windowed = stream.delivery.arrivals.len() > SHORT;
        let mut trace = Self {
            is_windowed,
            ..Self::default()
        };
        if let Some(target) = target.filter(|target| !target.is_reference() && !is_windowed) {
            if let Ok(Ok(())) =
                stream.on_target(target, findings, |session| trace.follow(stream, session))
            {
                return Self {
                    is_of_target: true,
                    ..trace
                };
            }
            trace = Self::default();
        }
        // The reference never breaks down.
        let _ = trace.follow(stream, &mut Reference::new(&stream.delivery, &stream.end));
        trace
    }

    fn follow(&mut self, stream: &Stream, session: &mut dyn Session) -> Result<(), Fault> {
        let mut before = Leaves::default();
        let mut steps = stream.delivery.arrivals.iter().enumerate().take(MAX_STEPS);
        steps.try_for_each(|(index, step)| {
            session.show(Point::Arrival(index), &mut |frame| {
                self.add(step.event, frame, &mut before, &stream.mask)
            })
        })
    }

    fn add(
        &mut self,
        event: &Event,
        frame: &dyn Frame,
        before: &mut Leaves,
        mask: &Mask,
    ) -> Result<(), Fault> {
        let (state, window) = (
            frame.state(),
            if self.is_windowed {
                NEWEST_ITEMS
            } else {
                SHORT
            },
        );
        let mut now = Leaves::with_capacity_and_hasher(before.len(), Default::default());
        flatten(&state, &mut String::new(), window, mask, &mut now);
        let changed = now
            .iter()
            .filter(|(path, value)| before.get(*path) != Some(value));
        let changed = changed.map(|(path, value)| {
            (
                path[1..].to_owned(),
                before.get(path).cloned(),
                Some(value.clone()),
            )
        });
        // In a window, an item that is no longer seen has not gone.
        let gone = before
            .iter()
            .filter(|(path, _)| !self.is_windowed && !now.contains_key(*path));
        let changes = changed
            .chain(gone.map(|(path, value)| (path[1..].to_owned(), Some(value.clone()), None)))
            .take(200)
            .collect();
        *before = now;

        let html = if self.is_windowed {
            // The summary counts the read model's lists, so those stay whole.
            let shown = state.clone().with_fields(move |state, field| {
                state.get(field).map(|value| {
                    if field == "readModel" {
                        value
                    } else {
                        value.newest(window)
                    }
                })
            });
            Rendered::of(&shown)
                .dom
                .to_html(&|text| tail(&mask.apply(text), 600).into())
        } else {
            frame.dom()?.to_html(&|text| mask.apply(text))
        };
        let starts = html.match_indices('<').map(|(at, _)| at).filter(|at| {
            ["<article", "<li", "<section", "<button"]
                .iter()
                .any(|tag| html[*at..].starts_with(tag))
        });
        let cuts: Vec<_> = [0].into_iter().chain(starts).chain([html.len()]).collect();
        let safe = |text: &str| clip(&mask.apply(text), 200).into_owned();
        let node = |node: Value| {
            serde_json::json!(
                ["nodeId", "parentId", "nodeType", "status", "title"]
                    .map(|key| node.string(key).map(|text| safe(&text)))
            )
        };
        let nodes = state
            .get("graph")
            .and_then(|graph| graph.newest(window * 2).into_list());
        self.steps.push(Step {
            id: safe(&event.id),
            name: safe(event.word().trim_matches('`')),
            status: safe(event.status.name()),
            event: clip(
                &event
                    .origin
                    .value()
                    .map_strings(&|text| mask.apply(text))
                    .to_string(),
                1500,
            )
            .into(),
            changes,
            html: cuts
                .windows(2)
                .map(|cut| self.pieces.number(&html[cut[0]..cut[1]]))
                .collect(),
            graph: nodes
                .iter()
                .flat_map(|nodes| nodes.iter())
                .map(|item| self.pieces.number(&node(item).to_string()))
                .collect(),
        });
        Ok(())
    }
}

impl Pieces {
    fn number(&mut self, piece: &str) -> usize {
        self.0
            .get_index_of(piece)
            .unwrap_or_else(|| self.0.insert_full(piece.into()).0)
    }
}

impl Serialize for Pieces {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(&self.0)
    }
}

fn flatten(value: &Value, path: &mut String, window: usize, mask: &Mask, leaves: &mut Leaves) {
    let length = path.len();
    let mut descend = |step: &str, value: &Value| {
        path.push_str(step);
        flatten(value, path, window, mask, leaves);
        path.truncate(length);
    };
    match value {
        Value::List(list) => (list.len().saturating_sub(window)..list.len()).for_each(|index| {
            descend(
                &format!("[{index}]"),
                &list.get(index).unwrap_or(Value::Null),
            )
        }),
        // An entry only repeats its event, so one line is enough.
        Value::Object(_) if let Some(title) = value.get("entryId").and(value.get("title")) => {
            descend("", &title)
        }
        Value::Object(object) => {
            let shown = object
                .entries()
                .into_iter()
                .filter(|(key, _)| !LEFT_OUT.contains(&&**key));
            shown
                .take(SHORT)
                .for_each(|(key, value)| descend(&path_step(&mask.apply(&key)), &value));
        }
        Value::String(text) => drop(leaves.insert(
            path.clone(),
            Value::from(tail(&mask.apply(text), 120)).to_string(),
        )),
        scalar => drop(leaves.insert(path.clone(), scalar.to_string())),
    }
}

/// A streamed text changes at its end.
fn tail(text: &str, limit: usize) -> String {
    text.char_indices()
        .nth_back(limit)
        .map_or(text.into(), |(at, _)| format!("…{}", &text[at..]))
}
