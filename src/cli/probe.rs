use std::time::Instant;

use super::{Outcome, output, settings::seconds};
use crate::{
    contract::Offer,
    diagnostic::{Diagnostic, Mask, printable},
    report::Format,
    runner::{Run, Suite},
    transport::{Connection, Probe, probe},
};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// What to print
    #[arg(long, value_enum, default_value = "pretty")]
    format: Format,

    #[command(flatten)]
    server: Server,
}

#[derive(clap::Args)]
pub(super) struct Server {
    /// How long to wait for one message
    #[arg(long, value_name = "SECONDS", default_value_t = 30.0)]
    pub timeout: f64,

    /// The server, speaking JSON-RPC on stdio
    #[arg(last = true, required = true, value_name = "CMD")]
    pub command: Vec<String>,
}

pub(super) fn run(arguments: &Arguments) -> Outcome {
    let started = Instant::now();
    let outcome = Connection::open(
        &arguments.server.command,
        seconds(arguments.server.timeout)?,
    )
    .and_then(|mut connection| {
        let outcome = probe(&mut connection);
        connection.close(outcome.is_ok());
        outcome
    });
    let table = outcome.as_ref().map(table).unwrap_or_default();
    let findings = outcome.map_or_else(|failure| vec![*failure], |probe| probe.findings);
    let run = Run {
        fixture_id: "probe".into(),
        files: vec![printable(&arguments.server.command[0])],
        diagnostics: findings.iter().map(Diagnostic::unplaced).collect(),
        duration: started.elapsed(),
        ..Run::default()
    };
    let suite = Suite {
        runs: vec![run],
        duration: started.elapsed(),
        ..Suite::default()
    };
    let has_color = output::stdout_has_color();
    output::print(&match arguments.format {
        Format::Pretty => {
            table + &crate::report::pretty::diagnostics(suite.unexpected(), has_color)
        }
        format => format.render(&suite, has_color),
    })?;
    Ok(suite.status())
}

fn table(probe: &Probe) -> String {
    let server = printable(&Mask::default().apply(&crate::text::clip(&probe.server, 100)));
    let rows = probe.surfaces.iter().map(|(surface, offer, detail)| {
        let verdict = match offer {
            Offer::Offered => "offered",
            Offer::Missing => "missing",
            Offer::NotTried => "not tried",
        };
        format!("{:<9} {verdict:<10} {detail}\n", surface.name())
    });
    format!(
        "server    {server}\ndialect   {}\n\n{}",
        probe.dialect.unwrap_or("unknown"),
        rows.collect::<String>()
    )
}
