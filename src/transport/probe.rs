//! Asks a server for each surface, without changing any of its state.

use serde_json::Value;

use super::connection::{Connection, Failure, Support};
use crate::{
    contract::{Dialect, EXPORT_METHOD, Offer, Surface},
    finding::{Finding, Rule},
};

/// What a server was found to offer.
pub(crate) struct Probe {
    /// Its name and version, in its own words.
    pub server: String,
    /// `None` if it has neither dialect's read method.
    pub dialect: Option<Dialect>,
    pub surfaces: [ProbedSurface; 3],
    /// One for each surface that is missing, or of which the server's errors do not tell.
    pub findings: Vec<Finding>,
}

/// Whether a server offers one surface.
pub(crate) struct ProbedSurface {
    pub surface: Surface,
    pub offer: Offer,
    /// The method that it is offered by, those that were tried in vain, or why none was tried.
    pub detail: String,
}

pub(crate) fn probe(connection: &mut Connection) -> Result<Probe, Failure> {
    let hello = connection.shake_hands()?;
    let mut findings = Vec::new();
    let events = ProbedSurface {
        surface: Surface::Events,
        offer: Offer::NotTried,
        detail: "only a turn can show it: run `auic record`".into(),
    };
    let read_methods = Dialect::ALL.map(Dialect::read_method);
    let read = ask(connection, Surface::Read, &read_methods, &mut findings)?;
    let evidence = ask(
        connection,
        Surface::Evidence,
        &[EXPORT_METHOD],
        &mut findings,
    )?;
    let dialect = Dialect::ALL
        .into_iter()
        .find(|dialect| read.offer == Offer::Offered && read.detail == dialect.read_method());
    Ok(Probe {
        server: server_name(&hello),
        dialect,
        surfaces: [events, read, evidence],
        findings,
    })
}

/// Tries each method until one is offered. If none is, that is a finding.
fn ask(
    connection: &mut Connection,
    surface: Surface,
    methods: &[&str],
    findings: &mut Vec<Finding>,
) -> Result<ProbedSurface, Failure> {
    let mut refusals = Vec::new();
    let mut unclear = Vec::new();
    for &method in methods {
        match connection.support_for(method)? {
            Support::Refused(why) => refusals.push(format!("`{method}`: {why}")),
            Support::Unclear(why) => unclear.push(format!("`{method}`: {why}")),
            Support::Offered => {
                return Ok(ProbedSurface {
                    surface,
                    offer: Offer::Offered,
                    detail: method.into(),
                });
            }
        }
    }
    if !unclear.is_empty() {
        let message = format!(
            "cannot tell whether the server has the {} surface",
            surface.name()
        );
        findings.push(Finding::error(Rule::RequestRefused, message).note(unclear.join("\n")));
        return Ok(ProbedSurface {
            surface,
            offer: Offer::NotTried,
            detail: "the server's error says nothing of the method".into(),
        });
    }
    let message = format!("the server has no {} surface", surface.name());
    findings.push(Finding::error(surface.rule(), message).note(refusals.join("\n")));
    Ok(ProbedSurface {
        surface,
        offer: Offer::Missing,
        detail: methods.join(", "),
    })
}

/// `hello` is the result of `initialize`.
fn server_name(hello: &Value) -> String {
    let info = &hello["serverInfo"];
    match info["name"].as_str() {
        Some(name) => format!("{name} {}", info["version"].as_str().unwrap_or_default()),
        None => hello["userAgent"].as_str().unwrap_or("unnamed").into(),
    }
}
