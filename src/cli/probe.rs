//! `auic probe`.

use std::time::{Duration, Instant};

use super::{Outcome, output, settings::seconds};
use crate::{
    contract::{Dialect, Offer},
    diagnostic::{Diagnostic, Mask, printable},
    finding::Finding,
    report::{Format, pretty},
    runner::{Run, Suite},
    text::clip,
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

// The arguments that `probe` and `record` share. clap would show a doc comment as their help.
#[derive(clap::Args)]
pub(super) struct Server {
    /// How long to wait for one reply
    #[arg(long, value_name = "SECONDS", default_value_t = 30.0)]
    pub timeout: f64,

    /// The server, speaking JSON-RPC on stdio
    #[arg(last = true, required = true, value_name = "CMD")]
    pub command: Vec<String>,
}

pub(super) fn run(arguments: &Arguments) -> Outcome {
    let started = Instant::now();
    let Server { timeout, command } = &arguments.server;
    let (table, findings) = match probe_server(command, seconds(*timeout)?) {
        Ok(probe) => (table(&probe), probe.findings),
        Err(failure) => (String::new(), vec![*failure]),
    };
    let suite = as_suite(&command[0], &findings, started.elapsed());
    let colors = output::stdout_colors();
    output::print(&match arguments.format {
        Format::Pretty => table + &pretty::diagnostics(suite.unexpected(), colors),
        format => format.render(&suite, colors),
    })?;
    Ok(suite.status())
}

fn probe_server(command: &[String], timeout: Duration) -> Result<Probe, Box<Finding>> {
    let mut connection = Connection::open(command, timeout)?;
    let outcome = probe(&mut connection);
    if outcome.is_ok() {
        connection.close();
    }
    outcome
}

/// Reports take a suite, so a probe is one with a single run.
fn as_suite(program: &str, findings: &[Finding], duration: Duration) -> Suite {
    let run = Run {
        fixture_id: "probe".into(),
        files: vec![printable(program)],
        diagnostics: findings.iter().map(Diagnostic::unplaced).collect(),
        duration,
        ..Run::default()
    };
    Suite {
        runs: vec![run],
        duration,
        ..Suite::default()
    }
}

fn table(probe: &Probe) -> String {
    let server = printable(&Mask::default().apply(&clip(&probe.server, 100)));
    let dialect = probe.dialect.map_or("unknown", Dialect::name);
    let mut text = format!("server    {server}\ndialect   {dialect}\n\n");
    for row in &probe.surfaces {
        let verdict = match row.offer {
            Offer::Offered => "offered",
            Offer::Missing => "missing",
            Offer::NotTried => "not tried",
        };
        text += &format!("{:<9} {verdict:<10} {}\n", row.surface.name(), row.detail);
    }
    text
}
