//! An HTTP server on loopback that answers as a test tells it to.

use std::{
    io::{BufRead, BufReader, Read, Write},
    net::{TcpListener, TcpStream},
    sync::{Arc, Mutex},
    thread,
};

use serde_json::Value;

#[derive(Clone, Debug)]
pub(crate) struct Request {
    /// The request line and the headers, in lower case.
    pub head: String,
    pub body: Value,
}

pub(crate) struct Server {
    pub url: String,
    requests: Arc<Mutex<Vec<Request>>>,
}

/// The connection over which one request is answered. It closes when it is dropped.
pub(crate) struct Answer(TcpStream);

impl Server {
    pub(crate) fn new(respond: impl Fn(&Request, Answer) + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server = Self {
            url: format!("http://{}/chat", listener.local_addr().unwrap()),
            requests: Arc::default(),
        };
        let requests = server.requests.clone();
        thread::spawn(move || {
            for connection in listener.incoming().flatten() {
                let request = read_request(&connection);
                requests.lock().unwrap().push(request.clone());
                respond(&request, Answer(connection));
            }
        });
        server
    }

    /// Answers every request with the same stream.
    pub(crate) fn streaming(stream: impl Into<String>) -> Self {
        let stream = stream.into();
        Self::new(move |_, answer| answer.stream(&stream))
    }

    pub(crate) fn requests(&self) -> Vec<Request> {
        self.requests.lock().unwrap().clone()
    }
}

impl Answer {
    /// `head` is the status, and then any further headers.
    pub(crate) fn whole(mut self, head: &str, body: &str) {
        let length = body.len();
        let _ = write!(
            self.0,
            "HTTP/1.1 {head}\r\ncontent-length: {length}\r\n\r\n{body}"
        );
    }

    pub(crate) fn stream(self, body: &str) {
        self.whole("200 OK\r\ncontent-type: text/event-stream", body);
    }

    /// Ends the stream by closing the connection.
    pub(crate) fn stream_bytes(mut self, body: &[u8]) {
        write!(
            self.0,
            "HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\n\r\n"
        )
        .unwrap();
        self.0.write_all(body).unwrap();
    }

    /// Begins a stream that is never ended as HTTP asks.
    pub(crate) fn begin(mut self, start: &str) -> Self {
        let head =
            "HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\ntransfer-encoding: chunked";
        write!(self.0, "{head}\r\n\r\n").unwrap();
        self.send(start);
        self
    }

    /// Gives whether the client still listens.
    pub(crate) fn send(&mut self, text: &str) -> bool {
        write!(self.0, "{:x}\r\n{text}\r\n", text.len()).is_ok()
    }

    pub(crate) fn wait_until_the_client_leaves(mut self) {
        let _ = self.0.read(&mut [0]);
    }
}

/// As a proxy, the server grants a tunnel and then answers for the host at its other end.
fn read_request(mut connection: &TcpStream) -> Request {
    let mut reader = BufReader::new(connection);
    let mut head = String::new();
    while reader.read_line(&mut head).unwrap() > 2 {}
    if head.starts_with("CONNECT ") {
        connection.write_all(b"HTTP/1.1 200 OK\r\n\r\n").unwrap();
        return read_request(connection);
    }
    let head = head.to_lowercase();
    let length = head
        .lines()
        .find_map(|line| line.strip_prefix("content-length: "));
    let mut body = vec![0; length.unwrap().parse().unwrap()];
    reader.read_exact(&mut body).unwrap();
    Request {
        head,
        body: serde_json::from_slice(&body).unwrap(),
    }
}
