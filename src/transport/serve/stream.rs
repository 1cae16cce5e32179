//! Sending one response, event by event.

use std::{io, ops::Range, thread, time::Duration};

use super::{
    MockAgent,
    holds::{Holds, Order, Request, StreamPosition},
};
use crate::{contract::Break, http::Body, protocol::chat::Chunk};

/// A browser throws away what the page has not read when the connection breaks.
const TIME_TO_READ: Duration = Duration::from_millis(100);

/// `events` are the places of the response's events.
pub(super) fn play(
    mut chunks: &[Chunk],
    events: &Range<usize>,
    mut body: Body,
    agent: &MockAgent,
    holds: &Holds,
) -> io::Result<()> {
    let failure = agent.break_in(events);
    let last = failure.map_or(events.end - 1, |(_, place)| place);
    let mut request: Option<Request> = None;
    let mut pause = Duration::ZERO;
    for after in events.start..=last {
        let (own, later) = chunks.split_at(chunks.partition_point(|it| it.after <= after));
        chunks = later;
        let is_stepping = request.as_ref().is_some_and(|it| it.order == Order::Step);
        if !own.is_empty() {
            thread::sleep(pause);
            pause = agent.pace;
        }
        for chunk in own {
            body.send(&chunk.bytes)?;
        }
        let has_stepped = is_stepping && !own.is_empty() && !later.is_empty() && after < last;
        if has_stepped || agent.holds.contains(&after) {
            let done = request.take();
            request = Some(holds.wait(&body, || {
                if let Some(done) = done {
                    done.report(StreamPosition {
                        after,
                        is_held: true,
                    });
                }
            })?);
            pause = Duration::ZERO;
        }
    }

    if let Some(request) = request {
        request.report(StreamPosition {
            after: last,
            is_held: false,
        });
    }
    if matches!(failure, Some((Break::Cut, _))) {
        thread::sleep(TIME_TO_READ);
        return body.cut();
    }
    body.end()
}
