//! How the driver answers a request that one of auic's servers holds: it gives orders, which the server carries out.

use std::{
    io,
    net::TcpStream,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
        mpsc::{self, Receiver, RecvTimeoutError, Sender, TryRecvError},
    },
    time::Duration,
};

use crate::{
    http::{Reply, is_abandoned},
    protocol::chat::Headers,
};

/// How often it looks whether the app has hung up.
const POLL: Duration = Duration::from_millis(10);

/// Dropping it breaks the connection.
pub(crate) struct Connection {
    orders: Sender<Order>,
    /// The app has hung up.
    pub is_aborted: Arc<AtomicBool>,
}

pub(crate) enum Order {
    /// Sends the head of a stream.
    Begin(Headers),
    Write(Vec<u8>),
    Close,
    Cut,
    /// A whole response, with its status.
    Answer(u16, Headers, String),
}

/// The server's end of a [`Connection`].
pub(super) struct Orders {
    orders: Receiver<Order>,
    is_aborted: Arc<AtomicBool>,
}

impl Connection {
    pub(super) fn new() -> (Self, Orders) {
        let ((sender, orders), is_aborted) = (mpsc::channel(), Arc::<AtomicBool>::default());
        let connection = Self {
            orders: sender,
            is_aborted: is_aborted.clone(),
        };
        (connection, Orders { orders, is_aborted })
    }

    /// Nothing comes of an order once the app has hung up.
    pub(crate) fn order(&self, order: Order) {
        let _ = self.orders.send(order);
    }
}

impl Orders {
    /// The next order, if one has been given. The error says whether the driver has dropped the connection.
    pub(super) fn take(&self) -> Result<Order, TryRecvError> {
        self.orders.try_recv()
    }

    pub(super) fn note_abort(&self) {
        self.is_aborted.store(true, Ordering::Relaxed);
    }

    /// Answers over HTTP, and blocks until the response has ended.
    pub(super) fn carry_out(&self, socket: &TcpStream, reply: Reply) -> io::Result<()> {
        let outcome = self.respond(socket, reply);
        self.is_aborted.store(outcome.is_err(), Ordering::Relaxed);
        outcome
    }

    fn respond(&self, socket: &TcpStream, reply: Reply) -> io::Result<()> {
        let mut body = match self.next(socket)? {
            Order::Begin(headers) => reply.stream(headers)?,
            Order::Answer(status, headers, text) => return reply.whole(status, headers, &text),
            _ => return Ok(()),
        };
        loop {
            match self.next(socket)? {
                Order::Write(bytes) => body.send(&bytes)?,
                Order::Close => return body.end(),
                _ => return body.cut(),
            }
        }
    }

    fn next(&self, socket: &TcpStream) -> io::Result<Order> {
        loop {
            match self.orders.recv_timeout(POLL) {
                Ok(order) => return Ok(order),
                Err(RecvTimeoutError::Disconnected) => return Ok(Order::Cut),
                Err(RecvTimeoutError::Timeout) if is_abandoned(socket)? => {
                    return Err(io::ErrorKind::ConnectionAborted.into());
                }
                Err(RecvTimeoutError::Timeout) => {}
            }
        }
    }
}
