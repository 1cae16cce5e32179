//! One POST, and its answer as it arrives.

use std::{
    borrow::Cow,
    env,
    io::{self, Read},
    sync::{Arc, mpsc},
    thread,
    time::{Duration, Instant},
};

use ureq::{
    Agent,
    tls::{RootCerts, TlsConfig},
    unversioned::transport::DefaultConnector,
};
use url::Url;

use super::{
    ending::EndWatch,
    endpoint::{Endpoint, Header, name_of},
    route::{LocalhostResolver, Proxy},
};
use crate::{
    finding::{Finding, Rule},
    text::clip,
};

/// No answer to one prompt is as large as this.
const MAX_BODY_SIZE: usize = 32 << 20;
const MAX_REDIRECTS: usize = 5;
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// How long a connection may stay open after the last event of its stream.
const TIME_TO_CLOSE: Duration = Duration::from_secs(5);

/// A request that was answered, with as much of the answer as came.
#[derive(Clone)]
pub(super) struct Reply {
    pub url: Url,
    pub request_headers: Vec<Header>,
    pub request_body: String,
    pub sent_at: jiff::Timestamp,
    pub head: Head,
    /// Without its compression.
    pub body: Vec<u8>,
    pub reads: Vec<BodyRead>,
    /// Why the body stops short, if it does.
    pub breakdown: Option<String>,
    pub duration: Duration,
}

/// The status and headers of an answer.
#[derive(Clone)]
pub(super) struct Head {
    pub status: ureq::http::StatusCode,
    pub headers: Vec<Header>,
    /// The time since the request was sent.
    pub waited: Duration,
}

/// Some bytes of a body that came at once.
#[derive(Clone)]
pub(super) struct BodyRead {
    /// The time since the request was sent.
    pub waited: Duration,
    pub size: usize,
}

/// What the thread that holds the connection has to tell.
enum Progress {
    Head(Head),
    Bytes(Vec<u8>, Duration),
    End,
    Failed(ureq::Error),
}

/// Sends requests to one endpoint.
pub(super) struct Client<'e> {
    endpoint: &'e Endpoint,
    /// For the whole of one answer.
    timeout: Duration,
}

impl<'e> Client<'e> {
    pub(super) fn new(endpoint: &'e Endpoint, timeout: Duration) -> Self {
        Self { endpoint, timeout }
    }

    #[expect(
        deprecated,
        reason = "ring has no post-quantum key exchange, but builds in a tenth of aws-lc's time"
    )]
    fn agent(&self, proxy: Option<&Proxy>) -> Agent {
        let tls = TlsConfig::builder()
            .root_certs(RootCerts::PlatformVerifier)
            .unversioned_rustls_crypto_provider(Arc::new(rustls::crypto::ring::default_provider()));
        let config = Agent::config_builder()
            .http_status_as_error(false)
            .max_redirects(0)
            .max_idle_connections(0)
            .timeout_connect(Some(CONNECT_TIMEOUT))
            // It only ends a thread that nobody listens to any more.
            .timeout_global(Some(self.timeout + Duration::from_secs(1)))
            .proxy(proxy.map(|proxy| proxy.setting.clone()))
            .tls_config(tls.build());
        Agent::with_parts(config.build(), DefaultConnector::new(), LocalhostResolver)
    }

    /// The error is a request that got no answer, or one that leads away from the server.
    pub(super) fn post(&self, body: &str) -> Result<Reply, Box<Finding>> {
        let mut url = self.endpoint.url.clone();
        for _ in 0..=MAX_REDIRECTS {
            let reply = self.post_to(&url, body)?;
            let location = reply.head.header("location");
            match location.and_then(|location| url.join(location).ok()) {
                Some(next) if reply.head.status.is_redirection() => {
                    self.check_redirect(&reply.head, &next)?;
                    url = next;
                }
                _ => return Ok(reply),
            }
        }
        let message = format!("`{}` redirects without end", self.endpoint.name());
        let help = "Name the address that answers the request itself.";
        Err(Box::new(
            Finding::error(Rule::RequestRefused, message).help(help.to_owned()),
        ))
    }

    fn check_redirect(&self, head: &Head, next: &Url) -> Result<(), Box<Finding>> {
        let help = if !self.endpoint.is_same_server(next) {
            "auic sends your headers and prompt only to the server that you name. If you trust the other one, name it instead."
        } else if !matches!(head.status.as_u16(), 307 | 308) {
            "A client follows such a redirect with a GET, which loses the prompt. If it leads to a login, pass a cookie or a token with `--header`."
        } else {
            return Ok(());
        };
        let message = format!(
            "`{}` answers `{}`, and points to `{}`",
            self.endpoint.name(),
            head.status,
            clip(&name_of(next), 200)
        );
        Err(Box::new(
            Finding::error(Rule::RequestRefused, message).help(help.to_owned()),
        ))
    }

    fn post_to(&self, url: &Url, body: &str) -> Result<Reply, Box<Finding>> {
        let sent_at = jiff::Timestamp::now();
        let started = Instant::now();
        let proxy = Proxy::for_url(url, |name| env::var(name).ok())?;
        let progress = self.start(&self.agent(proxy.as_ref()), url, body, started);
        let head = match progress.recv_timeout(self.timeout) {
            Ok(Progress::Head(head)) => head,
            Ok(Progress::Failed(error)) => return Err(self.unreachable(&error, proxy.as_ref())),
            _ => return Err(self.silent()),
        };
        let mut reply = Reply {
            url: url.clone(),
            request_headers: self.endpoint.headers.clone(),
            request_body: body.into(),
            sent_at,
            head,
            body: Vec::new(),
            reads: Vec::new(),
            breakdown: None,
            duration: Duration::ZERO,
        };
        reply.breakdown = self.read_body(&progress, started, &mut reply).err();
        reply.duration = started.elapsed();
        Ok(reply)
    }

    /// A thread holds the connection, so that no read can outlast a deadline.
    fn start(
        &self,
        agent: &Agent,
        url: &Url,
        body: &str,
        started: Instant,
    ) -> mpsc::Receiver<Progress> {
        let mut request = agent.post(url.as_str());
        for header in &self.endpoint.headers {
            request = request.header(&header.name, &header.value);
        }
        let body = body.to_owned();
        let (sender, receiver) = mpsc::sync_channel(256);
        thread::spawn(move || {
            let outcome = request
                .send(body)
                .and_then(|response| pass_on(response, started, &sender));
            let _ = sender.send(outcome.map_or_else(Progress::Failed, |()| Progress::End));
        });
        receiver
    }

    /// The error says why the body stops short.
    fn read_body(
        &self,
        progress: &mpsc::Receiver<Progress>,
        started: Instant,
        reply: &mut Reply,
    ) -> Result<(), String> {
        let mut watch = EndWatch::default();
        loop {
            let limit = match watch.ended_after() {
                Some(ended) => self.timeout.min(ended + TIME_TO_CLOSE),
                None => self.timeout,
            };
            let next = limit
                .checked_sub(started.elapsed())
                .and_then(|left| progress.recv_timeout(left).ok());
            match next {
                Some(Progress::Bytes(bytes, waited)) => {
                    reply.body.extend_from_slice(&bytes);
                    reply.reads.push(BodyRead {
                        waited,
                        size: bytes.len(),
                    });
                    watch.read_on(&reply.body, waited);
                    if reply.body.len() > MAX_BODY_SIZE {
                        return Err(format!(
                            "the server was still sending after {} MiB",
                            MAX_BODY_SIZE >> 20
                        ));
                    }
                }
                Some(Progress::End) => return Ok(()),
                Some(Progress::Failed(error)) => return Err(why_it_broke(&error)),
                Some(Progress::Head(_)) | None if watch.ended_after().is_some() => {
                    return Err("the server kept the connection open after the last event, so a client would go on waiting".into());
                }
                Some(Progress::Head(_)) | None => {
                    return Err(format!(
                        "the answer had not ended after {} s, which is the limit that `--timeout` sets",
                        self.timeout.as_secs_f64()
                    ));
                }
            }
        }
    }

    fn silent(&self) -> Box<Finding> {
        let message = format!(
            "`{}` did not answer within {} s",
            self.endpoint.name(),
            self.timeout.as_secs_f64()
        );
        let help = "Look at the server's log. If it needs longer, raise `--timeout`.";
        Box::new(Finding::error(Rule::ServerUnavailable, message).help(help.to_owned()))
    }

    fn unreachable(&self, error: &ureq::Error, proxy: Option<&Proxy>) -> Box<Finding> {
        use ureq::Error;
        let (cause, help) = match error {
            Error::Io(io) if io.kind() == io::ErrorKind::ConnectionRefused => (
                "the connection was refused".into(),
                "Start the server, and check the port.",
            ),
            Error::HostNotFound => (
                "there is no such host".into(),
                "Check how the host is spelt.",
            ),
            Error::Timeout(_) => (
                "no connection could be made in time".into(),
                "Check the host and the port, and any firewall between.",
            ),
            _ => match tls_error(error) {
                Some(rustls::Error::InvalidCertificate(fault)) => (
                    format!("its certificate is not trusted ({fault})"),
                    "Add its authority to the system's. On Linux, `SSL_CERT_FILE` can name one.",
                ),
                Some(fault) => (
                    format!("TLS failed ({fault})"),
                    "If the server has no TLS, use `http://`.",
                ),
                None => (
                    why_it_broke(error),
                    "Check the URL, `http://` or `https://` included, and look at the server's log.",
                ),
            },
        };
        if let Some(proxy) = proxy
            && tls_error(error).is_none()
        {
            return proxy.failure(&cause);
        }
        let message = format!("cannot reach `{}`: {cause}", self.endpoint.name());
        Box::new(Finding::error(Rule::ServerUnavailable, message).help(help.to_owned()))
    }
}

impl Reply {
    /// Bytes that are no UTF-8 read as U+FFFD, as they do in the clients.
    pub(super) fn text(&self) -> Cow<'_, str> {
        String::from_utf8_lossy(&self.body)
    }
}

impl Head {
    pub(super) fn header(&self, name: &str) -> Option<&str> {
        let header = self.headers.iter().find(|header| header.name == name)?;
        Some(&header.value)
    }
}

/// Sends the head, then the body piece by piece, until it ends or nobody listens.
fn pass_on(
    response: ureq::http::Response<ureq::Body>,
    started: Instant,
    sender: &mpsc::SyncSender<Progress>,
) -> Result<(), ureq::Error> {
    let headers = response.headers().iter().map(|(name, value)| Header {
        name: name.clone(),
        value: String::from_utf8_lossy(value.as_bytes()).into_owned(),
    });
    let head = Head {
        status: response.status(),
        headers: headers.collect(),
        waited: started.elapsed(),
    };
    let encoding = head.header("content-encoding").map(str::to_lowercase);
    let _ = sender.send(Progress::Head(head));

    let raw = response.into_body().into_reader();
    let mut body: Box<dyn Read> = match encoding.as_deref() {
        None | Some("" | "identity" | "none") => Box::new(raw),
        Some("gzip" | "x-gzip") => Box::new(flate2::read::MultiGzDecoder::new(raw)),
        Some("deflate") => Box::new(flate2::read::ZlibDecoder::new(raw)),
        Some(other) => {
            let cause = format!("auic cannot read the encoding `{}`", clip(other, 40));
            return Err(io::Error::other(cause).into());
        }
    };
    let mut buffer = vec![0; 64 << 10];
    loop {
        let size = body.read(&mut buffer)?;
        let bytes = Progress::Bytes(buffer[..size].into(), started.elapsed());
        if size == 0 || sender.send(bytes).is_err() {
            return Ok(());
        }
    }
}

fn tls_error(error: &ureq::Error) -> Option<&rustls::Error> {
    match error {
        ureq::Error::Rustls(error) => Some(error),
        ureq::Error::Io(io) => io.get_ref()?.downcast_ref(),
        _ => None,
    }
}

fn why_it_broke(error: &ureq::Error) -> String {
    match error {
        ureq::Error::Io(io) => match io.kind() {
            io::ErrorKind::UnexpectedEof => "the connection was closed too early".into(),
            io::ErrorKind::ConnectionReset => "the connection was reset".into(),
            _ => io.to_string(),
        },
        ureq::Error::Protocol(fault) => format!("what came is not HTTP ({fault})"),
        other => other.to_string(),
    }
}
