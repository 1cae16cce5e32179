//! The `.aui` language: text, tokens, a syntax tree, a checked plan, verdicts.

mod assertion;
mod ast;
mod compile;
mod draft;
mod draft_steps;
mod element;
mod evaluate;
mod eventually;
mod evidence;
mod failure;
mod format;
mod free_keys;
mod grammar;
pub(crate) mod inspect;
mod matches;
mod names;
mod nearness;
mod note;
#[cfg(test)]
mod page_tests;
mod parse;
mod plan;
mod reach;
mod restate;
mod scenario;
mod term;
#[cfg(test)]
mod testing;
mod token;
mod trigger;
mod typecheck;
mod types;

pub(crate) use compile::{Compiled, MAX_SPEC_SIZE, compile, compile_snippet, is_shared};
pub(crate) use draft::{draft, literal, value_literal};
pub(crate) use draft_steps::{event_steps, plain_steps};
pub(crate) use eventually::{Search, SearchStep};
pub(crate) use format::format;
pub(crate) use free_keys::misspelt_keys;
pub(crate) use note::Note;
pub(crate) use plan::{
    Check, Fixtures, Need, PACKAGE_PREFIX, Plan, Scenario, Trigger, Waiver, When,
};
pub(crate) use restate::in_block;
