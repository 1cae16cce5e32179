//! A conversation between a person and an agent, whichever protocol carried it.
//!
//! Everything here is owned, so a caller can keep, cut or edit a conversation.

mod app_server;
mod body;
mod class;
mod conversation;
mod details;
mod event;
mod event_list;
mod facts;
mod index;
mod piece;
mod scope;
mod status;
mod subjects;

pub(crate) use app_server::{ChildTurn, MAY_OUTLIVE_TURN};
pub(crate) use body::{
    Answer, AnswerKind, Body, CallChange, CallStep, Custom, Edit, MalformedPatch, PatchPurpose,
    REFUSALS, Request, SHARED_STATE, StatePatch, SubagentChange, SubagentStep, TextChange,
    TextKind, WorkChange, WorkKind, WorkStep,
};
pub(crate) use class::{Class, Family, Kind};
pub(crate) use conversation::Conversation;
pub(crate) use details::{Details, File, Protocol, Ref, RefKind};
pub(crate) use event::Event;
pub(crate) use event_list::EventList;
pub(crate) use facts::{Fact, Facts, LooseFacts};
pub(crate) use index::{CallNumber, Index, MessageNumber, MessageState, Placement, TurnNumber};
pub(crate) use piece::{JoinedText, Piece};
pub(crate) use scope::{Links, Role, Scope};
pub(crate) use status::{Ending, Status};
pub(crate) use subjects::{Attachment, CallFacts, Content, SubagentFacts};
