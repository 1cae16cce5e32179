//! The chat page's server, and its back end. `/broken` fails, `/silent` never answers, and `/private.html` asks for a password.

use std::{
    io::{BufRead, BufReader, Read, Write},
    net::{TcpListener, TcpStream},
    path::{Path, PathBuf},
    sync::{Arc, Mutex},
    thread,
};

use base64::{Engine, prelude::BASE64_STANDARD};

/// It serves the files of a folder on loopback, and keeps all that it is sent.
pub(crate) struct Server {
    pub url: String,
    received: Received,
}

/// The head and the body of each request.
type Received = Arc<Mutex<Vec<String>>>;

impl Server {
    pub(super) fn of(folder: PathBuf) -> Self {
        Self::on(TcpListener::bind("127.0.0.1:0").unwrap(), folder)
    }

    pub(super) fn on(listener: TcpListener, folder: PathBuf) -> Self {
        let server = Self {
            url: format!("http://{}", listener.local_addr().unwrap()),
            received: Received::default(),
        };
        let received = server.received.clone();
        thread::spawn(move || {
            // A browser opens connections that it may never use.
            for connection in listener.incoming().flatten() {
                let (folder, received) = (folder.clone(), received.clone());
                thread::spawn(move || answer(connection, &folder, &received));
            }
        });
        server
    }

    pub(super) fn requests_with(&self, text: &str) -> Vec<String> {
        let mut requests = self.received.lock().unwrap().clone();
        requests.retain(|request| request.contains(text));
        requests
    }
}

fn answer(mut connection: TcpStream, folder: &Path, received: &Received) -> Option<()> {
    let mut reader = BufReader::new(&connection);
    let mut head = String::new();
    while reader.read_line(&mut head).ok()? > 2 {}
    let header = |name: &str| {
        let mut fields = head.lines().filter_map(|line| line.split_once(": "));
        fields.find_map(|(it, value)| it.eq_ignore_ascii_case(name).then_some(value))
    };
    let mut body = vec![0; header("content-length").map_or(0, |it| it.parse().unwrap())];
    reader.read_exact(&mut body).ok()?;
    let request = format!("{head}{}", String::from_utf8_lossy(&body));
    received.lock().unwrap().push(request);

    if let Some(key) = header("sec-websocket-key") {
        return keep_messages(connection, key, received);
    }
    let path = head.split([' ', '?']).nth(1)?.trim_start_matches('/');
    let name = if path.is_empty() { "index.html" } else { path };
    if head.starts_with("DELETE") {
        std::fs::remove_file(folder.join(name)).ok()?;
    }
    let (status, content) = match std::fs::read_to_string(folder.join(name)) {
        Ok(_) if name == "private.html" && header("authorization").is_none() => {
            (401, "Who are you?".into())
        }
        Ok(content) => (200, content),
        Err(_) if name == "broken" => (500, "Out of order".into()),
        Err(_) if name == "silent" => return connection.read_exact(&mut [0]).ok(),
        Err(_) => (404, "Not found".into()),
    };
    let kind = match name.rsplit_once('.') {
        Some((_, "js")) => "text/javascript",
        _ => "text/html",
    };
    let length = content.len();
    let head = format!("content-type: {kind}\r\ncontent-length: {length}\r\nconnection: close");
    let head = head + "\r\nwww-authenticate: Basic\r\ncache-control: no-store";
    write!(connection, "HTTP/1.1 {status} \r\n{head}\r\n\r\n{content}").ok()
}

/// Accepts a WebSocket, and keeps each message of less than 64 KiB.
fn keep_messages(mut connection: TcpStream, key: &str, received: &Received) -> Option<()> {
    let salted = format!("{key}258EAFA5-E914-47DA-95CA-C5AB0DC85B11");
    let accept = BASE64_STANDARD.encode(sha1_smol::Sha1::from(salted).digest().bytes());
    let head =
        format!("connection: upgrade\r\nupgrade: websocket\r\nsec-websocket-accept: {accept}");
    write!(connection, "HTTP/1.1 101 \r\n{head}\r\n\r\n").ok()?;
    let mut take = |length: usize| {
        let mut bytes = vec![0; length];
        connection.read_exact(&mut bytes).ok().map(|()| bytes)
    };
    loop {
        let length = match take(2)?[1] & 0x7f {
            126 => u16::from_be_bytes(take(2)?.try_into().ok()?),
            short => short.into(),
        };
        let mask = take(4)?.into_iter().cycle();
        let masked = take(length.into())?.into_iter().zip(mask);
        let message: String = masked.map(|(byte, mask)| char::from(byte ^ mask)).collect();
        received.lock().unwrap().push(message);
    }
}
