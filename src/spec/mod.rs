//! The `.aui` language: text, tokens, a syntax tree, a checked plan, verdicts.

mod assertion;
mod ast;
mod compile;
mod draft;
mod evaluate;
mod evidence;
mod format;
mod grammar;
pub(crate) mod inspect;
mod note;
#[cfg(test)]
mod page_tests;
mod parse;
mod plan;
mod reach;
#[cfg(test)]
mod testing;
mod token;
mod typecheck;
mod types;

pub(crate) use compile::{Compiled, MAX_SPEC_SIZE, compile, is_shared};
pub(crate) use draft::{draft, literal};
pub(crate) use format::format;
pub(crate) use plan::{Check, Fixtures, Need, PACKAGE_PREFIX, Plan, Waiver, When};
