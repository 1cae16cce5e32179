//! As much of HTTP/1.1 as a mock needs: one request for each connection, and a body that can be
//! sent piece by piece or broken off.

use std::{
    io::{self, BufRead, BufReader, Read, Write},
    net::{Shutdown, TcpStream},
    time::Duration,
};

use ureq::http::StatusCode;

use super::local::{is_local_host, is_local_origin};
use crate::text::quote;

const LONGEST_HEAD: u64 = 64 << 10;
const MOST_HEADERS: usize = 128;
/// A chat sends its attachments again with each request.
const LONGEST_BODY: u64 = 32 << 20;
const PATIENCE: Duration = Duration::from_secs(30);

/// A request from this machine.
pub(crate) struct Request {
    pub method: String,
    /// Without the query.
    pub path: String,
    pub body: Vec<u8>,
    /// Their names are in lower case.
    headers: Vec<(String, String)>,
}

/// Why a request is not served.
pub(crate) struct Refusal {
    pub status: u16,
    pub why: String,
}

/// An answer of which nothing has been sent.
pub(crate) struct Reply<'s> {
    socket: &'s TcpStream,
    /// The page that may read it.
    origin: Option<String>,
}

/// The body of an answer that is under way.
pub(crate) struct Body<'s>(&'s TcpStream);

impl Request {
    /// `None` if the client sends nothing, as a browser that connects ahead of need does.
    pub(crate) fn read(socket: &TcpStream, reply: &mut Reply) -> Result<Option<Self>, Refusal> {
        let mut reader = BufReader::new(socket);
        if !reader.fill_buf().is_ok_and(|bytes| !bytes.is_empty()) {
            return Ok(None);
        }
        let mut request = Self::of_head(&read_head(&mut reader)?)?;
        request.check_sender()?;
        reply.origin = request.header("origin").map(String::from);

        let length = request.header("content-length").unwrap_or("0").parse();
        let length = length.map_err(|_| Refusal::new(400, "`Content-Length` is no number"))?;
        check_length(length)?;
        if request.header("expect").is_some() {
            reply.socket.write_all(b"HTTP/1.1 100 Continue\r\n\r\n")?;
        }
        if request.header("transfer-encoding").is_some() {
            read_chunks(&mut reader, &mut request.body)?;
        } else {
            read_exactly(&mut reader, length, &mut request.body)?;
        }
        Ok(Some(request))
    }

    fn of_head(head: &[u8]) -> Result<Self, Refusal> {
        let mut headers = [httparse::EMPTY_HEADER; MOST_HEADERS];
        let mut parsed = httparse::Request::new(&mut headers);
        if let Err(error) = parsed.parse(head) {
            return Err(Refusal::new(
                400,
                format!("the request is not plain HTTP: {error}"),
            ));
        }
        let header = |it: &httparse::Header| {
            let value = String::from_utf8_lossy(it.value);
            (it.name.to_ascii_lowercase(), value.trim().into())
        };
        let target = parsed.path.unwrap_or_default();
        Ok(Self {
            method: parsed.method.unwrap_or_default().into(),
            path: target.split('?').next().unwrap_or_default().into(),
            body: Vec::new(),
            headers: parsed.headers.iter().map(header).collect(),
        })
    }

    pub(crate) fn header(&self, name: &str) -> Option<&str> {
        let (_, value) = self.headers.iter().find(|(key, _)| key == name)?;
        Some(value)
    }

    fn check_sender(&self) -> Result<(), Refusal> {
        let host = self.header("host").unwrap_or_default();
        let why = match self.header("origin") {
            _ if !is_local_host(host) => format!("the host {} is not localhost", quote(host)),
            Some(origin) if !is_local_origin(origin) => {
                format!("the page at {} is not on localhost", quote(origin))
            }
            _ => return Ok(()),
        };
        Err(Refusal::new(403, why))
    }
}

fn read_head(reader: &mut impl BufRead) -> Result<Vec<u8>, Refusal> {
    // A client that starts with TLS would wait for an answer that never comes.
    if !reader
        .fill_buf()?
        .first()
        .is_some_and(u8::is_ascii_alphabetic)
    {
        return Err(Refusal::new(
            400,
            "the request is not plain HTTP; use `http:` in the URL",
        ));
    }
    let mut reader = reader.take(LONGEST_HEAD);
    let mut head = Vec::new();
    while !head.ends_with(b"\n\r\n") && !head.ends_with(b"\n\n") {
        if reader.read_until(b'\n', &mut head)? == 0 {
            return Err(match reader.limit() {
                0 => Refusal::new(
                    431,
                    format!("the headers are over {} KiB", LONGEST_HEAD >> 10),
                ),
                _ => io::Error::from(io::ErrorKind::UnexpectedEof).into(),
            });
        }
    }
    Ok(head)
}

fn read_chunks(reader: &mut impl BufRead, body: &mut Vec<u8>) -> Result<(), Refusal> {
    loop {
        let mut line = Vec::new();
        reader.take(LONGEST_HEAD).read_until(b'\n', &mut line)?;
        let Ok(httparse::Status::Complete((_, length))) = httparse::parse_chunk_size(&line) else {
            return Err(Refusal::new(400, "a chunk of the body has no length"));
        };
        if length == 0 {
            return Ok(());
        }
        check_length(length.saturating_add(body.len() as u64))?;
        read_exactly(reader, length, body)?;
        reader.read_exact(&mut [0; b"\r\n".len()])?;
    }
}

fn read_exactly(reader: &mut impl Read, length: u64, body: &mut Vec<u8>) -> io::Result<()> {
    if (reader.take(length).read_to_end(body)? as u64) < length {
        return Err(io::ErrorKind::UnexpectedEof.into());
    }
    Ok(())
}

fn check_length(length: u64) -> Result<(), Refusal> {
    if length > LONGEST_BODY {
        return Err(Refusal::new(
            413,
            format!("the body is over {} MiB", LONGEST_BODY >> 20),
        ));
    }
    Ok(())
}

impl Refusal {
    pub(crate) fn new(status: u16, why: impl Into<String>) -> Self {
        let why = why.into();
        Self { status, why }
    }
}

impl From<io::Error> for Refusal {
    fn from(error: io::Error) -> Self {
        Self::new(400, format!("the request stops in the middle: {error}"))
    }
}

impl<'s> Reply<'s> {
    pub(crate) fn on(socket: &'s TcpStream) -> io::Result<Self> {
        socket.set_nodelay(true)?;
        socket.set_read_timeout(Some(PATIENCE))?;
        socket.set_write_timeout(Some(PATIENCE))?;
        let origin = None;
        Ok(Self { socket, origin })
    }

    /// Answers a browser's preflight.
    pub(crate) fn allow(mut self, request: &Request) -> io::Result<()> {
        let asked = request.header("access-control-request-headers");
        let headers = [
            ("access-control-allow-methods", "GET, POST"),
            ("access-control-allow-headers", asked.unwrap_or_default()),
            ("connection", "close"),
        ];
        self.send_head(204, &headers)
    }

    pub(crate) fn json(self, body: &str) -> io::Result<()> {
        self.whole(200, &[("content-type", "application/json")], body)
    }

    pub(crate) fn text(self, status: u16, body: &str) -> io::Result<()> {
        self.whole(
            status,
            &[("content-type", "text/plain; charset=utf-8")],
            body,
        )
    }

    pub(crate) fn whole(
        mut self,
        status: u16,
        headers: &[(&str, &str)],
        body: &str,
    ) -> io::Result<()> {
        let length = body.len().to_string();
        let framing = [("content-length", &*length), ("connection", "close")];
        self.send_head(status, &[headers, &framing].concat())?;
        self.socket.write_all(body.as_bytes())?;
        hang_up(self.socket)
    }

    pub(crate) fn stream(mut self, headers: &[(&str, &str)]) -> io::Result<Body<'s>> {
        // After `connection: close`, Node would take a cut for the end of the body.
        let framing = [
            ("transfer-encoding", "chunked"),
            ("keep-alive", "timeout=0"),
        ];
        self.send_head(200, &[headers, &framing].concat())?;
        Ok(Body(self.socket))
    }

    fn send_head(&mut self, status: u16, headers: &[(&str, &str)]) -> io::Result<()> {
        let reason = StatusCode::from_u16(status)
            .ok()
            .and_then(|it| it.canonical_reason());
        let mut head = format!("HTTP/1.1 {status} {}\r\n", reason.unwrap_or_default());
        head += "vary: origin\r\nx-content-type-options: nosniff\r\n";
        if let Some(origin) = &self.origin {
            head += &format!("access-control-allow-origin: {origin}\r\n");
            head += "access-control-allow-credentials: true\r\n";
        }
        for (name, value) in headers {
            head += &format!("{name}: {value}\r\n");
        }
        self.socket.write_all((head + "\r\n").as_bytes())
    }
}

impl Body<'_> {
    pub(crate) fn send(&mut self, bytes: &[u8]) -> io::Result<()> {
        let length = format!("{:x}\r\n", bytes.len());
        self.0
            .write_all(&[length.as_bytes(), bytes, b"\r\n"].concat())
    }

    pub(crate) fn end(mut self) -> io::Result<()> {
        self.send(b"")?;
        hang_up(self.0)
    }

    /// Closes the connection before the last chunk.
    pub(crate) fn cut(self) -> io::Result<()> {
        hang_up(self.0)
    }

    pub(crate) fn is_abandoned(&self) -> io::Result<bool> {
        is_abandoned(self.0)
    }
}

/// Whether the client has hung up, as it does when a person presses Stop.
pub(crate) fn is_abandoned(mut socket: &TcpStream) -> io::Result<bool> {
    socket.set_nonblocking(true)?;
    let read = socket.read(&mut [0; 256]);
    socket.set_nonblocking(false)?;
    Ok(match read {
        Ok(length) => length == 0,
        Err(error) => error.kind() != io::ErrorKind::WouldBlock,
    })
}

/// To close with bytes unread would reset the connection, and the client could lose the answer.
fn hang_up(socket: &TcpStream) -> io::Result<()> {
    socket.shutdown(Shutdown::Write)?;
    socket.set_read_timeout(Some(Duration::from_secs(1)))?;
    // The answer is out, whatever becomes of this.
    let _ = io::copy(&mut socket.take(2 * LONGEST_BODY), &mut io::sink());
    Ok(())
}
