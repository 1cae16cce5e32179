//! The binary, driven as users drive it.

mod app_server;
mod docs;
mod exec;
mod harness;
mod language;
mod layering;
mod node;
mod projection;
mod rules;
mod secrets;
mod settings;
mod streams;
mod suite;
