//! The HTTP server of auic's mocks, which listens on the loopback interface.

mod exchange;
mod local;

use std::{
    io,
    net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    thread::{self, JoinHandle},
    time::Duration,
};

pub(crate) use self::{
    exchange::{Body, Refusal, Reply, Request, is_abandoned},
    local::is_loopback,
};

/// Where a mock listens unless it is told otherwise.
pub(crate) const USUAL_PORT: u16 = 4114;
/// Each connection has a thread. Any more are dropped.
const MOST_CONNECTIONS: usize = 512;

/// It listens until it is dropped.
pub(crate) struct Server {
    pub address: SocketAddr,
    is_closed: Arc<AtomicBool>,
    thread: Option<JoinHandle<()>>,
}

impl Server {
    /// A client that has gone needs no answer, so no error of `answer` matters.
    pub(crate) fn start(
        port: u16,
        answer: impl Fn(&TcpStream) -> io::Result<()> + Send + Sync + 'static,
    ) -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))?;
        let address = listener.local_addr()?;
        let is_closed = Arc::new(AtomicBool::new(false));
        let (must_end, answer) = (is_closed.clone(), Arc::new(answer));
        let thread = thread::spawn(move || {
            while !must_end.load(Ordering::Relaxed) {
                match listener.accept() {
                    Ok((socket, _)) if Arc::strong_count(&answer) <= MOST_CONNECTIONS => {
                        let answer = answer.clone();
                        let _ = thread::Builder::new().spawn(move || answer(&socket));
                    }
                    Ok(_) => {}
                    Err(_) => thread::sleep(Duration::from_millis(50)),
                }
            }
        });
        Ok(Self {
            address,
            is_closed,
            thread: Some(thread),
        })
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.is_closed.store(true, Ordering::Relaxed);
        // The thread looks at the flag after each connection.
        if let (Ok(_), Some(thread)) = (TcpStream::connect(self.address), self.thread.take()) {
            let _ = thread.join();
        }
    }
}
