use std::path::{Path, PathBuf};

use serde_json::{Map, Value};

use super::{
    Outcome, config, live, output,
    probe::Server,
    settings::{invalid, seconds},
};
use crate::{
    diagnostic::{Diagnostic, Mask, printable},
    finding::{Category, Finding, Rule, Severity},
    protocol::{Decoded, InputFormat},
    runner::{Loaded, Status, files},
    target::process,
    text::{Source, count},
    transport::{Connection, Script, live::Chat, record, redact},
};

#[derive(clap::Args)]
#[command(
    mut_arg("command", |command| command.required(false).required_unless_present("url")),
    mut_arg("prompt", |prompt| prompt.required_unless_present("url"))
)]
pub(super) struct Arguments {
    /// Where to write the transcript, or for a URL the HAR
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,

    /// Overwrite a file that exists already
    #[arg(long)]
    force: bool,

    /// An AG-UI or AI SDK endpoint, in place of an App Server
    #[arg(long, conflicts_with_all = ["command", "setup", "param", "turn_param"])]
    url: Option<String>,

    /// The protocol of the URL [default: found by trying]
    #[arg(long, value_enum, value_name = "FORMAT", conflicts_with = "command")]
    from: Option<InputFormat>,

    /// Decline what the agent asks about, which is the default
    #[arg(long, conflicts_with = "approve", help_heading = "Live agent")]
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

    #[command(flatten)]
    request: live::Request,
}

pub(super) fn run(arguments: Arguments) -> Outcome {
    // A turn costs time and money, so a path that cannot be written is found out first.
    files::check_writable(&arguments.output)?;
    if !arguments.force {
        files::refuse_to_replace(&arguments.output)?;
    }
    if let Some(url) = &arguments.url {
        let timeout = seconds(arguments.server.timeout)?;
        let chat = arguments.request.chat_with(url, arguments.from, timeout)?;
        return record_endpoint(&chat, arguments.from, &arguments.output);
    }
    if let Some(flag) = arguments.request.http_flag() {
        return Err(invalid(format!("`{flag}` needs `--url`")).into());
    }
    record_app_server(arguments)
}

fn record_endpoint(chat: &Chat, from: Option<InputFormat>, output: &Path) -> Outcome {
    let exchange = chat.run();
    let loaded = Loaded::of_exchange(chat, &exchange, from);
    let (stream, findings) = loaded.validate(&config::harmless());
    // With no response there is nothing worth replacing an earlier recording with.
    if exchange.responses() > 0 {
        files::write(output, &exchange.masked_har(&stream.mask))?;
    }
    let mut shown = Vec::new();
    for finding in findings {
        if finding.rule.category() == Some(Category::Secret) {
            shown.push(as_remark(finding));
        } else if stream.fixture.is_broken && finding.is_error()
            || finding.rule == Rule::StreamCutOff
        {
            shown.push(finding);
        }
    }
    output::show(&Diagnostic::of_all(&shown, stream.sources, &stream.mask));
    if exchange.responses() > 0 {
        let name = printable(&files::name_of(output));
        output::tell(&format!(
            "wrote {} to {name}\n",
            count(exchange.responses(), "response")
        ));
    }
    Ok(if shown.iter().any(Finding::is_error) {
        Status::Failed
    } else {
        Status::Passed
    })
}

/// Once masked, a recording no longer shows a leak, so this is the only time to say so.
fn as_remark(finding: Finding) -> Finding {
    Finding {
        severity: Severity::Warning,
        ..finding
    }
}

fn record_app_server(arguments: Arguments) -> Outcome {
    let script = Script {
        decision: arguments.request.decision(),
        prompt: arguments.request.prompt.unwrap_or_default(),
        setup: arguments
            .setup
            .as_deref()
            .map(setup)
            .transpose()?
            .unwrap_or_default(),
        start_params: Map::from_iter(arguments.param),
        turn_params: Map::from_iter(arguments.turn_param),
    };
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
        vec![Decoded::new(source.clone(), None)],
        Some(InputFormat::AppServer),
    );
    let (stream, findings) = loaded.validate(&config::harmless());

    // Without one word from the server there is nothing worth replacing an earlier recording with.
    let has_answers = source.text.lines().count() > 1;
    if has_answers {
        files::write(&arguments.output, &redact(&source.text, &stream.mask))?;
    }
    let is_news = |it: &Finding| {
        it.rule.category() == Some(Category::Secret)
            || (failure.is_none() && it.rule.category() == Some(Category::Transport))
    };
    let remarks = findings.into_iter().filter(is_news).map(as_remark);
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
