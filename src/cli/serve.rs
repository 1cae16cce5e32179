use std::{
    net::{Ipv4Addr, TcpListener},
    path::PathBuf,
    time::Duration,
};

use super::{Outcome, config, output, settings::invalid};
use crate::{
    contract::Break,
    diagnostic::{Diagnostic, Mask},
    finding::{Finding, Severity},
    protocol::{
        InputFormat,
        chat::{MockResponses, MockTool},
        chat_codecs,
    },
    runner::{Conversations, Job, Status, Stream, waivers},
    target::process,
    transport::serve::{self, MockAgent},
};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// A fixture or stream, or the consecutive parts of one
    #[arg(required = true, value_name = "FIXTURE")]
    files: Vec<PathBuf>,

    /// The port on 127.0.0.1; 0 picks a free one
    #[arg(long, default_value_t = 4114)]
    port: u16,

    /// The milliseconds between two events
    #[arg(long, value_name = "MS", default_value_t = 30, value_parser = clap::value_parser!(u64).range(..=60_000))]
    pace: u64,

    /// Wait after this event for a POST to /auic/step or /auic/release
    #[arg(long, value_name = "EVENT_ID")]
    hold: Vec<String>,

    /// Break the connection after this event
    #[arg(long, value_name = "EVENT_ID", group = "fault")]
    cut: Option<String>,

    /// End the response after this event, as if it were whole
    #[arg(long, value_name = "EVENT_ID", group = "fault")]
    close: Option<String>,

    /// Answer each request with this HTTP status, and no stream
    #[arg(long, value_name = "CODE", group = "fault", value_parser = clap::value_parser!(u16).range(400..600))]
    status: Option<u16>,

    /// The name to give each tool that the fixture calls `any_tool`
    #[arg(long, value_name = "NAME")]
    tool: Option<String>,

    /// The format of the input [default: found from its content]
    #[arg(long, value_enum, value_name = "FORMAT")]
    from: Option<InputFormat>,
}

pub(super) fn run(arguments: &Arguments) -> Outcome {
    let job = Job::bare(arguments.files.iter().cloned());
    let loaded = Conversations::in_parts(job.read()?)
        .choose(job.conversation())?
        .load_only(arguments.from)?;
    let (stream, mut findings) = loaded.validate(&config::harmless());
    waivers::apply(&job, &stream, &mut findings);
    findings.retain(|finding| finding.severity != Severity::Expected);
    let report = |findings: &[Finding]| {
        output::show(&Diagnostic::of_all(findings, stream.sources, &stream.mask));
    };
    // A stream that breaks a rule is still served: a page should be tried on those too.
    report(&findings);
    if stream.fixture.is_broken || stream.delivery.applied.is_empty() {
        output::tell("Nothing is served, since the fixture cannot be read.\n");
        return Ok(Status::Failed);
    }
    let agent = match agent_of(&stream, arguments) {
        Ok(agent) => agent,
        Err(unknown_event) => {
            report(&[*unknown_event]);
            return Ok(Status::CouldNotRun);
        }
    };

    let port = arguments.port;
    let cannot_listen = |error| {
        let finding = invalid(format!("cannot listen on port {port}: {error}"));
        Box::new(finding.help("`--port 0` picks a free one.".to_owned()))
    };
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).map_err(cannot_listen)?;
    let address = listener.local_addr().map_err(cannot_listen)?;
    process::end_gently_on_interrupt();
    serve::start(listener, agent, tell);
    output::print(&format!("http://{address}\n"))?;
    tell("Point your page's agent at this URL, with any path. Ctrl-C stops it.");
    while !process::was_interrupted() {
        std::thread::sleep(Duration::from_millis(50));
    }
    Ok(Status::Passed)
}

fn agent_of(stream: &Stream, arguments: &Arguments) -> Result<MockAgent, Box<Finding>> {
    let applied = &stream.delivery.applied;
    let place_of = |id: &String| {
        let place = applied.iter().position(|event| event.id == *id);
        place.ok_or_else(|| Box::new(stream.unknown_event(id)))
    };
    let tool = MockTool {
        name: arguments.tool.clone(),
        ..MockTool::default()
    };
    let responses = chat_codecs().map(|codec| {
        let responses = MockResponses::new(stream.fixture, applied, codec, &tool, &|text| {
            stream.mask.apply(text)
        });
        (codec.protocol(), responses)
    });
    let failure = match (&arguments.cut, &arguments.close) {
        (Some(id), _) => Some((Break::Cut, place_of(id)?)),
        (_, Some(id)) => Some((Break::Close, place_of(id)?)),
        _ => arguments.status.map(|code| (Break::Status(code), 0)),
    };
    Ok(MockAgent {
        holds: arguments
            .hold
            .iter()
            .map(place_of)
            .collect::<Result<_, _>>()?,
        responses: responses.collect(),
        event_ids: applied
            .iter()
            .map(|event| stream.mask.apply(&event.id).into())
            .collect(),
        pace: Duration::from_millis(arguments.pace),
        failure,
    })
}

/// A line may quote a request.
fn tell(line: &str) {
    output::tell(&format!("{}\n", Mask::default().apply(line)));
}
