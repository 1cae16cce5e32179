//! The Agent UI contract: the data, and the rules that a stream must keep.

mod callback;
mod delivery;
mod delta;
mod event;
mod expected;
mod fields;
mod fixture;
mod joined;
mod order;
mod scope;
mod secret;
mod secret_scan;
mod server;
mod size;
pub(crate) mod state;
mod types;
mod validate;

pub(crate) use callback::Callback;
pub(crate) use delivery::{Cut, Delivery, Point, gap_message};
pub(crate) use delta::{SHARED_STATE, StateDelta};
pub(crate) use event::{EVENT_SCHEMA, Event, Key, RefKind, Wire};
pub(crate) use expected::{Bound, Expected};
pub(crate) use fixture::{FIXTURE_SCHEMA, Fixture, Habits};
pub(crate) use secret::{Secrets, secrets_in_source};
pub(crate) use server::{Claim, Exchange, Offer, ServerFacts, Surface};
pub(crate) use types::{Field, Shape, Type};
pub(crate) use validate::{Validated, validate};
