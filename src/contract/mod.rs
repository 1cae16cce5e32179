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
pub mod state;
mod types;
mod validate;

pub use callback::Callback;
pub use delivery::{Cut, Delivery, Point, gap_message};
pub use delta::{SHARED_STATE, StateDelta};
pub use event::{EVENT_SCHEMA, Event, Key, RefKind, Wire};
pub use expected::{Bound, Expected};
pub use fixture::{FIXTURE_SCHEMA, Fixture, Habits};
pub use secret::{Secrets, secrets_in_source};
pub use server::{Claim, Exchange, Offer, ServerFacts, Surface};
pub use types::{Field, Shape, Type};
pub use validate::{Validated, validate};
