//! A compiler and conformance runner for agent UIs.
//!
//! The `auic` command is the product. This library lets its binary start, and nothing else is public.

// Each module imports only from those above it; a test holds them to that.
mod text;

mod json;

mod contract;

mod diagnostic;

mod input;

mod projection;

mod view;

mod spec;

mod target;

mod transport;

mod runner;

mod report;

mod cli;

#[cfg(test)]
mod tests;

#[doc(hidden)]
pub use cli::main;
