//! Streams that wait, and the orders that move them on.

use std::{
    io,
    sync::{
        Condvar, Mutex, PoisonError,
        mpsc::{self, Sender},
    },
    time::{Duration, Instant},
};

use crate::http::Body;

/// How long an order waits for a stream to be held. A test gives it just after its click.
const PATIENCE: Duration = Duration::from_secs(5);
/// How often a held stream looks whether its client is still there.
const POLL_INTERVAL: Duration = Duration::from_millis(100);

/// What a held stream is to do.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Order {
    /// Send the next event, and wait again.
    Step,
    /// Go on to the next hold, or to the end.
    Release,
}

/// Where a stream stands when it has carried out an order.
pub(super) struct StreamPosition {
    /// The place of the last event that it sent.
    pub after: usize,
    pub is_held: bool,
}

/// An order, and who waits to hear that it is done.
pub(super) struct Request {
    pub order: Order,
    report: Sender<StreamPosition>,
}

/// The streams that are held.
#[derive(Default)]
pub(super) struct Holds {
    held: Mutex<Vec<Sender<Request>>>,
    has_grown: Condvar,
}

impl Holds {
    /// Has each held stream carry out an order, and tells of the newest. `None` if none is held in time.
    pub(super) fn give(&self, order: Order) -> Option<StreamPosition> {
        let deadline = Instant::now() + PATIENCE;
        loop {
            let timeout = deadline.checked_duration_since(Instant::now())?;
            let mut reports = Vec::new();
            for stream in self.take_held(timeout) {
                let (report, reported) = mpsc::channel();
                // A stream whose client has gone reports nothing.
                let _ = stream.send(Request { order, report });
                reports.push(reported);
            }
            let standings: Vec<_> = reports.iter().filter_map(|it| it.recv().ok()).collect();
            if let Some(newest) = standings.into_iter().next_back() {
                return Some(newest);
            }
        }
    }

    /// Waits for the next order. `on_held` runs as soon as one can reach the stream.
    pub(super) fn wait(&self, body: &Body, on_held: impl FnOnce()) -> io::Result<Request> {
        let (sender, requests) = mpsc::channel();
        let mut held = self.held.lock().unwrap_or_else(PoisonError::into_inner);
        held.push(sender);
        drop(held);
        self.has_grown.notify_all();
        on_held();
        loop {
            let request = requests.recv_timeout(POLL_INTERVAL);
            if body.is_abandoned()? {
                return Err(io::ErrorKind::ConnectionAborted.into());
            }
            if let Ok(request) = request {
                return Ok(request);
            }
        }
    }

    fn take_held(&self, timeout: Duration) -> Vec<Sender<Request>> {
        let held = self.held.lock().unwrap_or_else(PoisonError::into_inner);
        let waited = self
            .has_grown
            .wait_timeout_while(held, timeout, |it| it.is_empty());
        let (mut held, _) = waited.unwrap_or_else(PoisonError::into_inner);
        std::mem::take(&mut held)
    }
}

impl Request {
    pub(super) fn report(self, standing: StreamPosition) {
        // Whoever gave the order may have gone.
        let _ = self.report.send(standing);
    }
}
