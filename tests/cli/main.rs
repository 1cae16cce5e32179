//! The binary, driven as users drive it.
#![cfg(unix)]

mod ag_ui;
mod ai_sdk;
mod app_server;
mod authoring;
mod baseline;
mod captures;
mod causes;
mod converting;
mod docs;
mod editors;
mod exec;
mod exploring;
mod harness;
mod language;
mod layering;
mod limits;
mod live;
mod node;
mod page;
mod projection;
mod reports;
mod rule_scenarios;
mod rules;
mod scenarios;
mod schemas;
mod scripted;
mod secrets;
mod serve;
mod settings;
#[path = "../support/shorthand.rs"]
mod shorthand;
mod shrinking;
mod streams;
mod suite;
mod transport;
