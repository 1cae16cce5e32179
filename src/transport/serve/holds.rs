//! Streams that wait, and the orders that move them on.

use std::{
    io,
    sync::{
        Condvar, Mutex, PoisonError,
        mpsc::{self, Sender},
    },
    time::{Duration, Instant},
};

use super::http::Body;

/// How long an order waits for a stream to be held. A test gives it just after its click.
const PATIENCE: Duration = Duration::from_secs(5);
/// How often a held stream looks whether its client is still there.
const GLANCE: Duration = Duration::from_millis(100);

/// What a held stream is to do.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Order {
    /// Send the next event, and wait again.
    Step,
    /// Go on to the next hold, or to the end.
    Release,
}

/// Where a stream stands when it has carried out an order.
pub(super) struct Standing {
    /// The place of the last event that it sent.
    pub after: usize,
    pub is_held: bool,
}

/// An order, and who waits to hear that it is done.
pub(super) struct Errand {
    pub order: Order,
    report: Sender<Standing>,
}

/// The streams that are held.
#[derive(Default)]
pub(super) struct Holds {
    held: Mutex<Vec<Sender<Errand>>>,
    has_grown: Condvar,
}

impl Holds {
    /// Has each held stream carry out an order, and tells of the newest. `None` if none is held in time.
    pub(super) fn give(&self, order: Order) -> Option<Standing> {
        let deadline = Instant::now() + PATIENCE;
        loop {
            let patience = deadline.checked_duration_since(Instant::now())?;
            let mut reports = Vec::new();
            for stream in self.take_held(patience) {
                let (report, reported) = mpsc::channel();
                // A stream whose client has gone reports nothing.
                let _ = stream.send(Errand { order, report });
                reports.push(reported);
            }
            let standings: Vec<_> = reports.iter().filter_map(|it| it.recv().ok()).collect();
            if let Some(newest) = standings.into_iter().next_back() {
                return Some(newest);
            }
        }
    }

    /// Waits for the next order. `on_held` runs as soon as one can reach the stream.
    pub(super) fn wait(&self, body: &Body, on_held: impl FnOnce()) -> io::Result<Errand> {
        let (sender, errands) = mpsc::channel();
        let mut held = self.held.lock().unwrap_or_else(PoisonError::into_inner);
        held.push(sender);
        drop(held);
        self.has_grown.notify_all();
        on_held();
        loop {
            let errand = errands.recv_timeout(GLANCE);
            if body.is_abandoned()? {
                return Err(io::ErrorKind::ConnectionAborted.into());
            }
            if let Ok(errand) = errand {
                return Ok(errand);
            }
        }
    }

    fn take_held(&self, patience: Duration) -> Vec<Sender<Errand>> {
        let held = self.held.lock().unwrap_or_else(PoisonError::into_inner);
        let waited = self
            .has_grown
            .wait_timeout_while(held, patience, |it| it.is_empty());
        let (mut held, _) = waited.unwrap_or_else(PoisonError::into_inner);
        std::mem::take(&mut held)
    }
}

impl Errand {
    pub(super) fn report(self, standing: Standing) {
        // Whoever gave the order may have gone.
        let _ = self.report.send(standing);
    }
}
