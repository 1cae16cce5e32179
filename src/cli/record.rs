use std::path::{Path, PathBuf};

use serde_json::{Map, Value};

use super::{
    Outcome, output,
    probe::Server,
    settings::{invalid, seconds},
};
use crate::{
    diagnostic::{Diagnostic, Mask, printable},
    finding::{Category, Finding, Severity},
    protocol::{Decoded, InputFormat},
    runner::{Loaded, Status, files},
    target::process,
    text::{Source, count},
    transport::{Connection, Script, record, redact},
};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// What the user says
    #[arg(long, value_name = "TEXT")]
    prompt: String,

    /// Where to write the transcript
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,

    /// Approve every command and file change that the turn asks about
    #[arg(long, conflicts_with = "decline")]
    approve: bool,

    /// Decline them, which is the default
    #[arg(long)]
    decline: bool,

    /// Requests to send first, as JSON Lines or an array of {method, params}
    #[arg(long, value_name = "FILE")]
    setup: Option<PathBuf>,

    /// Add to the request that starts the thread or session; a value that is not JSON is a string
    #[arg(long, value_name = "KEY=JSON", value_parser = parameter)]
    param: Vec<(String, Value)>,

    /// Add to the request that starts the turn
    #[arg(long, value_name = "KEY=JSON", value_parser = parameter)]
    turn_param: Vec<(String, Value)>,

    #[command(flatten)]
    server: Server,
}

pub(super) fn run(arguments: Arguments) -> Outcome {
    let script = Script {
        prompt: arguments.prompt,
        approves: arguments.approve,
        setup: arguments
            .setup
            .as_deref()
            .map(setup)
            .transpose()?
            .unwrap_or_default(),
        start_params: Map::from_iter(arguments.param),
        turn_params: Map::from_iter(arguments.turn_param),
    };
    // A turn costs time and money, so a path that cannot be written is found out first.
    files::check_writable(&arguments.output)?;
    process::end_gently_on_interrupt();
    let mut connection = match Connection::open(
        &arguments.server.command,
        seconds(arguments.server.timeout)?,
    ) {
        Ok(connection) => connection,
        Err(failure) => {
            output::show([&Diagnostic::unplaced(&failure)]);
            return Ok(Status::Failed);
        }
    };
    let failure = record(&mut connection, &script, &|step| {
        output::tell(&format!("{}\n", printable(&Mask::default().apply(step))));
    })
    .err();
    let transcript = match failure {
        None => connection.close(),
        Some(_) => connection.abandon(),
    };
    let source = Source::new(files::name_of(&arguments.output), transcript);

    let loaded = Loaded::read(
        vec![Decoded {
            source: source.clone(),
            problem: None,
        }],
        Some(InputFormat::AppServer),
    );
    let (stream, findings) = loaded.validate();

    // Without one word from the server there is nothing worth replacing an earlier recording with.
    let has_answers = source.text.lines().count() > 1;
    if has_answers {
        files::write(&arguments.output, &redact(&source.text, &stream.mask))?;
    }
    // Once masked, the file no longer shows a leak, so this is the only time to say so.
    let is_news = |it: &Finding| {
        it.rule.category() == Some(Category::Secret)
            || (failure.is_none() && it.rule.category() == Some(Category::Transport))
    };
    let remarks = findings.into_iter().filter(is_news).map(|finding| Finding {
        severity: Severity::Warning,
        ..finding
    });
    let shown: Vec<_> = remarks.chain(failure.as_deref().cloned()).collect();
    output::show(&Diagnostic::of_all(&shown, stream.sources, &stream.mask));
    if has_answers {
        output::tell(&format!(
            "wrote {} to {}\n",
            count(source.text.lines().count(), "message"),
            printable(&source.name)
        ));
    }
    Ok(if failure.is_some() {
        Status::Failed
    } else {
        Status::Passed
    })
}

fn parameter(text: &str) -> Result<(String, Value), String> {
    let (key, value) = text.split_once('=').ok_or("write it as KEY=JSON")?;
    match serde_json::from_str(value) {
        Err(error) if value.starts_with(['{', '[', '"']) => {
            Err(format!("the value is not JSON: {error}"))
        }
        parsed => Ok((key.into(), parsed.unwrap_or(value.into()))),
    }
}

fn setup(path: &Path) -> Result<Vec<(String, Value)>, Box<Finding>> {
    let source = files::read_text(path)?;
    let wrong = |why: &dyn std::fmt::Display| {
        invalid(format!(
            "cannot read the requests in `{}`: {why}",
            source.name
        ))
    };
    let values = serde_json::Deserializer::from_str(&source.text)
        .into_iter::<Value>()
        .collect::<Result<Vec<_>, _>>()
        .map_err(|error| wrong(&error))?;
    let request = |value: Value| match value["method"].as_str() {
        Some(method) => Ok((
            method.to_owned(),
            value.get("params").cloned().unwrap_or(Map::new().into()),
        )),
        None => Err(wrong(&"each needs a string `method`")),
    };
    values
        .into_iter()
        .flat_map(|value| {
            if let Value::Array(items) = value {
                items
            } else {
                vec![value]
            }
        })
        .map(request)
        .collect()
}
