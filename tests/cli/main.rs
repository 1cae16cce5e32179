//! The binary, driven as users drive it.

mod ag_ui;
mod ai_sdk;
mod app_server;
mod authoring;
mod baseline;
mod captures;
mod causes;
#[cfg(unix)]
mod converting;
mod docs;
mod editors;
mod exec;
#[cfg(unix)]
mod exploring;
mod harness;
mod language;
mod layering;
mod limits;
mod live;
mod node;
#[cfg(unix)]
#[path = "node/react.rs"]
mod node_react;
#[cfg(unix)]
#[path = "node/sources.rs"]
mod node_sources;
#[cfg(unix)]
#[path = "node/words.rs"]
mod node_words;
mod page;
mod projection;
mod reports;
mod rule_scenarios;
mod rules;
mod scenarios;
mod schemas;
#[cfg(unix)]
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
