//! auic as the model behind the app. It passes each request to the play whose prompt it holds.

mod tag;

use std::{
    collections::BTreeSet,
    io,
    net::TcpStream,
    sync::{
        Arc, Condvar, Mutex, MutexGuard, PoisonError,
        mpsc::{self, Receiver, Sender},
    },
};

pub(super) use self::tag::without_tags;
use super::connection::Connection;
use crate::{
    http::{self, Reply, Request},
    json::parse_leniently,
    protocol::{
        chat::{AgentRequest, model_list},
        read_request,
    },
};

/// The key that the app is given. It is worth nothing.
pub(super) const KEY: &str = "auic-made-up-key-worth-nothing";
/// A shorter key is a placeholder, such as a local model takes.
const SHORTEST_KEY: usize = 20;
/// An app on one machine answers no more visitors at once without slowing down.
const MOST_PLAYS: usize = 4;

pub(super) struct MockModel {
    server: http::Server,
    shared: Arc<Shared>,
}

#[derive(Default)]
struct Shared {
    state: Mutex<State>,
    has_changed: Condvar,
}

#[derive(Default)]
struct State {
    plays: Vec<Play>,
    /// Plays may run side by side.
    tells_plays_apart: bool,
    /// The tag of the play that gets the requests with no tag, while there are several.
    takes_untagged: Option<String>,
    /// The keys that requests came with. They are only looked for, and masked.
    keys: BTreeSet<String>,
    /// What was asked for that auic does not serve.
    unserved: BTreeSet<String>,
}

struct Play {
    tag: String,
    requests: Sender<ModelRequest>,
    /// How many of its requests wait for their response.
    open_requests: usize,
}

/// The requests of one play. Dropping it makes room for another.
pub(super) struct Inbox {
    /// It follows each prompt that is typed.
    pub tag: String,
    /// No other play runs beside this one.
    pub is_alone: bool,
    requests: Receiver<ModelRequest>,
    shared: Arc<Shared>,
}

/// A request that waits for its response.
pub(super) struct ModelRequest {
    pub request: AgentRequest,
    pub path: String,
    pub connection: Connection,
    pub has_own_tag: bool,
    /// It holds a prompt of another play.
    pub has_other_tag: bool,
}

impl MockModel {
    pub(super) fn start(port: u16) -> io::Result<Self> {
        let shared = Arc::<Shared>::default();
        shared.state().keys.insert(KEY.into());
        let of_server = shared.clone();
        let server = http::Server::start(port, move |socket| of_server.answer(socket))?;
        Ok(Self { server, shared })
    }

    pub(super) fn url(&self) -> String {
        format!("http://{}", self.server.address)
    }

    /// Waits until there is room for another play.
    pub(super) fn inbox(&self) -> Inbox {
        let is_full =
            |it: &mut State| it.plays.len() >= if it.tells_plays_apart { MOST_PLAYS } else { 1 };
        let mut state = self.shared.wait_while(is_full);
        let (tag, (sender, requests)) = (tag::new(), mpsc::channel());
        state.plays.push(Play {
            tag: tag.clone(),
            requests: sender,
            open_requests: 0,
        });
        Inbox {
            tag,
            is_alone: !state.tells_plays_apart,
            requests,
            shared: self.shared.clone(),
        }
    }

    pub(super) fn run_plays_side_by_side(&self) {
        self.shared.state().tells_plays_apart = true;
    }

    pub(super) fn run_plays_in_turn(&self) {
        self.shared.state().tells_plays_apart = false;
    }

    pub(super) fn keys(&self) -> BTreeSet<String> {
        self.shared.state().keys.clone()
    }

    pub(super) fn unserved(&self) -> BTreeSet<String> {
        self.shared.state().unserved.clone()
    }
}

impl Inbox {
    pub(super) fn next(&self) -> Option<ModelRequest> {
        self.requests.try_recv().ok()
    }

    /// For what a click or a key sends. It waits until no other play needs those requests.
    pub(super) fn take_untagged_requests(&self) {
        let is_taken = |it: &mut State| {
            it.takes_untagged
                .as_ref()
                .is_some_and(|tag| *tag != self.tag)
        };
        self.shared.wait_while(is_taken).takes_untagged = Some(self.tag.clone());
    }

    /// An app may answer one visitor at a time, and keep this one waiting.
    pub(super) fn is_another_being_answered(&self) -> bool {
        let state = self.shared.state();
        let mut others = state.plays.iter().filter(|it| it.tag != self.tag);
        others.any(|it| it.open_requests > 0)
    }

    pub(super) fn keys(&self) -> BTreeSet<String> {
        self.shared.state().keys.clone()
    }
}

impl Drop for Inbox {
    fn drop(&mut self) {
        let mut state = self.shared.state();
        state.plays.retain(|it| it.tag != self.tag);
        state.takes_untagged.take_if(|tag| *tag == self.tag);
        self.shared.has_changed.notify_all();
    }
}

impl Shared {
    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn wait_while(&self, must_wait: impl FnMut(&mut State) -> bool) -> MutexGuard<'_, State> {
        let waited = self.has_changed.wait_while(self.state(), must_wait);
        waited.unwrap_or_else(PoisonError::into_inner)
    }

    fn answer(&self, socket: &TcpStream) -> io::Result<()> {
        let mut reply = Reply::on(socket)?;
        let sent = match Request::read(socket, &mut reply) {
            Ok(Some(sent)) => sent,
            Ok(None) => return Ok(()),
            Err(refusal) => return reply.text(refusal.status, &refusal.why),
        };
        let credentials = ["authorization", "x-api-key", "api-key"].map(|it| sent.header(it));
        let keys = credentials
            .into_iter()
            .flatten()
            .filter_map(|it| it.rsplit(' ').next());
        let keys = keys.filter(|it| it.len() >= SHORTEST_KEY).map(String::from);
        self.state().keys.extend(keys);

        // An escape would hide a tag.
        let body = parse_leniently(&String::from_utf8_lossy(&sent.body)).to_string();
        let request = read_request(&sent.path, &without_tags(&body));
        match (
            sent.method.as_str(),
            request.filter(|it| it.codec.is_model()),
        ) {
            ("OPTIONS", _) => reply.allow(&sent),
            ("GET", _) if sent.path.ends_with("/models") => reply.json(&model_list()),
            ("POST", Some(request)) => {
                self.pass_on(request, sent.path, &tag::all_in(&body), socket, reply)
            }
            (method, _) => {
                self.state()
                    .unserved
                    .insert(format!("{method} {}", sent.path));
                reply.text(404, "auic serves no such request.")
            }
        }
    }

    /// A history may hold the prompts of several plays. The request is for the one that its last prompt is from.
    fn pass_on(
        &self,
        request: AgentRequest,
        path: String,
        tags: &[&str],
        socket: &TcpStream,
        reply: Reply,
    ) -> io::Result<()> {
        let mut state = self.state();
        let only_play = (state.plays.len() == 1).then(|| state.plays[0].tag.clone());
        let tag = tags.last().map(|it| (*it).to_owned());
        let tag = tag.or(only_play).or(state.takes_untagged.clone());
        let Some(play) = state.play(tag.as_deref()) else {
            drop(state);
            return reply.whole(200, request.headers(), &request.empty_response());
        };
        let (connection, orders) = Connection::new();
        play.open_requests += 1;
        let _ = play.requests.send(ModelRequest {
            request,
            path,
            connection,
            has_own_tag: !tags.is_empty(),
            has_other_tag: tags.iter().any(|it| *it != play.tag),
        });
        drop(state);
        let outcome = orders.carry_out(socket, reply);
        if let Some(play) = self.state().play(tag.as_deref()) {
            play.open_requests -= 1;
        }
        outcome
    }
}

impl State {
    fn play(&mut self, tag: Option<&str>) -> Option<&mut Play> {
        self.plays.iter_mut().find(|it| Some(&*it.tag) == tag)
    }
}
