//! A compiler and conformance runner for agent UIs.
//!
//! The `auic` command is the product. The library has one entry point, [`check`], for running
//! specs from a Rust test.

// Each module imports only from those above it; a test holds them to that.
mod text;

mod json;

mod model;

mod finding;

mod contract;

mod fixture;

mod secret;

mod diagnostic;

mod protocol;

mod rules;

mod projection;

mod view;

mod spec;

mod http;
mod target;

mod transport;

mod runner;

mod report;

mod lsp;

mod cli;

#[cfg(any(test, fuzzing))]
#[doc(hidden)]
pub mod fuzz;

#[cfg(test)]
mod tests;

use std::{fmt, path::Path};

#[doc(hidden)]
pub use cli::main;

/// Runs a spec, a folder of specs or a bare stream on the built-in reference, as `auic check` does.
/// It does not read `auic.toml`.
///
/// ```
/// auic::check("specs/tool-failure.aui").unwrap();
///
/// let failure = auic::check("specs/no-such.aui").unwrap_err();
/// assert!(failure.to_string().contains("does not exist"));
/// ```
///
/// # Errors
///
/// If anything does not conform, or could not be checked.
pub fn check(path: impl AsRef<Path>) -> Result<(), Failure> {
    let suite = runner::check(
        &[path.as_ref().into()],
        &runner::Options::default(),
        &|_| {},
    );
    if suite.status() == runner::Status::Passed {
        Ok(())
    } else {
        Err(Failure(
            report::Format::Pretty.render(&suite, report::Colors::Off),
        ))
    }
}

/// A check that did not pass. It prints as the report, with `{}` and with `{:?}`, so `unwrap` shows it readably.
pub struct Failure(String);

impl fmt::Display for Failure {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl fmt::Debug for Failure {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "\n{self}")
    }
}

impl std::error::Error for Failure {}
