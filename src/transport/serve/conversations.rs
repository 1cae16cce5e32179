//! How far each conversation has come in the fixture.

use std::sync::{Mutex, PoisonError};

use indexmap::IndexMap;

use crate::protocol::chat::{AgentRequest, MockResponses, Opening};

/// Beyond this, the one that has been quiet for longest is forgotten.
const MOST_CONVERSATIONS: usize = 1000;

/// By protocol, and by the id that the page gave.
#[derive(Default)]
pub(super) struct Conversations(Mutex<IndexMap<(&'static str, Option<String>), Progress>>);

/// The response that a request gets.
#[derive(Clone)]
pub(super) struct Turn {
    pub response: usize,
    pub salt: String,
}

struct Progress {
    last: Turn,
    /// The response that the last prompt got.
    prompted: usize,
    /// How many prompts the last request held.
    prompts: usize,
}

impl Conversations {
    /// `None` if the request brings no prompt, and the last response did not wait.
    pub(super) fn next(&self, request: &AgentRequest, responses: &MockResponses) -> Option<Turn> {
        let key = (
            request.codec.title(),
            request.conversation().map(String::from),
        );
        let mut all = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let progress = match all.get(&key) {
            Some(progress) => progress.after(request, responses)?,
            None if !request.answers.is_empty() => return None,
            None => Progress::at(Turn::fresh(0), request),
        };
        let turn = progress.last.clone();
        all.shift_remove(&key);
        all.insert(key, progress);
        if all.len() > MOST_CONVERSATIONS {
            all.shift_remove_index(0);
        }
        Some(turn)
    }
}

impl Progress {
    /// When a prompt has got this turn.
    fn at(turn: Turn, request: &AgentRequest) -> Self {
        Self {
            prompted: turn.response,
            last: turn,
            prompts: prompts_in(request),
        }
    }

    fn after(&self, request: &AgentRequest, responses: &MockResponses) -> Option<Self> {
        let next = self.last.response + 1;
        let needs_prompt = |it: &usize| matches!(responses.openings[*it], Opening::Prompt(_));
        let mut later = next..responses.openings.len();
        let going_on = |response| Turn {
            response,
            salt: self.last.salt.clone(),
        };
        // An AG-UI page may resume with no new message, so that its last is still the prompt.
        if request.prompt().is_none() || !request.answers.is_empty() && self.is_repeated_by(request)
        {
            let last = going_on(later.next().filter(|it| !needs_prompt(it))?);
            return Some(Self { last, ..*self });
        }
        let turn = if request.sends_history() && prompts_in(request) == 1 {
            // A page with a fixed id has been loaded again.
            Turn::fresh(0)
        } else if self.is_repeated_by(request) {
            Turn::fresh(self.prompted)
        } else {
            later
                .find(needs_prompt)
                .map_or_else(|| Turn::fresh(0), going_on)
        };
        Some(Self::at(turn, request))
    }

    /// Whether the request has no newer prompt, as when a person has pressed Retry.
    fn is_repeated_by(&self, request: &AgentRequest) -> bool {
        request.sends_history() && prompts_in(request) == self.prompts
    }
}

impl Turn {
    /// With ids that no saved chat can hold already.
    fn fresh(response: usize) -> Self {
        let mut salt = uuid::Uuid::new_v4().simple().to_string();
        salt.truncate(8);
        Self { response, salt }
    }
}

fn prompts_in(request: &AgentRequest) -> usize {
    request
        .messages
        .iter()
        .filter(|it| it.role == "user")
        .count()
}
