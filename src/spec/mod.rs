//! The `.aui` language: text, tokens, a syntax tree, a checked plan, verdicts.

mod assertion;
mod ast;
mod compile;
mod draft;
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
mod term;
#[cfg(test)]
mod testing;
mod token;
mod trigger;
mod typecheck;
mod types;

#[cfg(any(test, fuzzing))]
pub(crate) use compile::compile_snippet;
pub(crate) use compile::{Compiled, MAX_SPEC_SIZE, compile, is_shared};
pub(crate) use draft::{draft, literal};
pub(crate) use eventually::{Search, SearchStep};
pub(crate) use format::format;
pub(crate) use free_keys::misspelt_keys;
pub(crate) use note::Note;
pub(crate) use plan::{Check, Fixtures, Need, PACKAGE_PREFIX, Plan, Trigger, Waiver, When};
pub(crate) use restate::in_block;
