//! Asks a server for each surface, without changing any of its state.

use super::connection::{Connection, Failure};
use crate::{
    contract::{Offer, Surface},
    finding::Finding,
};

pub(crate) struct Probe {
    pub server: String,
    /// `None` if it has neither dialect's read method.
    pub dialect: Option<&'static str>,
    /// Each surface, with its method or what there is to say about it.
    pub surfaces: [(Surface, Offer, String); 3],
    pub findings: Vec<Finding>,
}

pub(crate) fn probe(connection: &mut Connection) -> Result<Probe, Failure> {
    let hello = connection.shake_hands()?;
    let named = hello["serverInfo"]["name"].as_str().map(|name| {
        format!(
            "{name} {}",
            hello["serverInfo"]["version"].as_str().unwrap_or_default()
        )
    });
    let server = named
        .or(hello["userAgent"].as_str().map(String::from))
        .unwrap_or("unnamed".into());

    let mut findings = Vec::new();
    let mut ask = |surface: Surface, methods: &[&str]| {
        let mut refusals = Vec::new();
        for method in methods {
            match connection.offers(method)? {
                (Offer::Offered, _) => {
                    return Ok::<_, Failure>((surface, Offer::Offered, (*method).to_owned()));
                }
                (_, why) => refusals.push(format!("`{method}`: {why}")),
            }
        }
        findings.push(
            Finding::error(
                surface.rule(),
                format!("the server has no {} surface", surface.name()),
            )
            .note(refusals.join("\n")),
        );
        Ok((surface, Offer::Missing, methods.join(", ")))
    };
    let read = ask(Surface::Read, &["thread/read", "agentSession/read"])?;
    let evidence = ask(Surface::Evidence, &["evidence/export"])?;
    let dialect =
        (read.1 == Offer::Offered).then_some(if read.2 == "thread/read" { "v2" } else { "v1" });
    let events = (
        Surface::Events,
        Offer::NotTried,
        "only a turn can show it: run `auic record`".into(),
    );
    Ok(Probe {
        server,
        dialect,
        surfaces: [events, read, evidence],
        findings,
    })
}
