//! What a spec can read of a chat page, declared once like [the state](super::state).

use super::{
    Field, Shape,
    Type::{Any, Bool, List, Map, OneOf, Record, String, Word},
    state::shapes,
};

const ROLES: &[&str] = &[
    "user",
    "assistant",
    "tool",
    "system",
    "developer",
    "reasoning",
    "activity",
];

shapes! {
    ROOTS "beside the state" {
        /// What a person sees. Only a `page:` target has it.
        page: Record(&PAGE),
        /// What the page has sent to its agent so far, oldest first. Only a `page:` target has it.
        requests: List(&Record(&REQUEST)),
        /// In the condition of `click … sends`, the request that followed the click.
        request?: Record(&REQUEST),
    }
    PAGE "page" {
        /// What a person can read.
        text: String,
        /// Whether it looks as it does while an answer arrives.
        busy: Bool,
        /// Whether it tells a person that something went wrong.
        showsFailure: Bool,
        /// Whether a person could send the next prompt.
        acceptsInput: Bool,
        /// The message of each error that its scripts did not catch.
        errors: List(&String),
    }
    REQUEST "request" {
        /// The messages that it holds, in the same form for every protocol.
        messages: List(&Record(&SENT_MESSAGE)),
        /// Its answer to a request for approval, if it plainly gives one.
        decision?: OneOf(&["approve", "reject"]),
        /// Whether the page has aborted it, as Stop does.
        aborted: Bool,
        /// The JSON that was sent, in the page's own protocol.
        body: Map(&Any),
    }
    SENT_MESSAGE "sent message" {
        role: Word(ROLES),
        /// Its text parts, joined.
        text: String,
    }
}
