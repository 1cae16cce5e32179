use std::{path::PathBuf, time::Duration};

use super::{Outcome, config, input, output, settings::invalid};
use crate::{
    contract::{Break, PageAction},
    diagnostic::{Diagnostic, Mask},
    finding::{Finding, Severity},
    http::USUAL_PORT,
    protocol::{
        InputFormat,
        chat::{MockResponses, MockTool},
        mock_codecs,
    },
    runner::{Job, Loaded, Options, Status, Stream, waivers},
    target::{Timeline, process},
    transport::serve::{self, MockAgent},
};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// A fixture or stream, or the consecutive parts of one; or `SPEC#SCENARIO`
    #[arg(required = true, value_name = "FIXTURE")]
    files: Vec<PathBuf>,

    /// The port on 127.0.0.1; 0 picks a free one
    #[arg(long, default_value_t = USUAL_PORT)]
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

    /// The name to give each tool that the fixture calls `any_tool`. As a model, auic calls no other
    #[arg(long, value_name = "NAME")]
    tool: Option<String>,

    /// The format of the input [default: found from its content]
    #[arg(long, value_enum, value_name = "FORMAT")]
    from: Option<InputFormat>,
}

pub(super) fn run(arguments: &Arguments) -> Outcome {
    let options = Options {
        harmless: config::harmless(),
        ..Options::default()
    };
    let job = input::job(&arguments.files, &options)?;
    let loaded = Loaded::of_job(&job, arguments.from)?;
    let (stream, mut findings) = loaded.validate(&options.harmless);
    waivers::apply(&job, &stream, &mut findings);
    findings.retain(|finding| finding.severity != Severity::Expected);
    let report = |findings: &[Finding]| {
        output::show(&Diagnostic::of_all(
            findings,
            &[job.spec_sources(), stream.sources].concat(),
            &stream.mask,
        ));
    };
    // A stream that breaks a rule is still served: a page should be tried on those too.
    report(&findings);
    if stream.fixture.is_broken || stream.delivery.applied.is_empty() {
        output::tell("Nothing is served, since the fixture cannot be read.\n");
        return Ok(Status::Failed);
    }
    let agent = match agent_of(&job, &stream, arguments) {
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
    process::end_gently_on_interrupt();
    let server = serve::start(port, agent, tell).map_err(cannot_listen)?;
    output::print(&format!("http://{}\n", server.address))?;
    tell(
        "Point your page's agent at this URL, with any path, or your app's model at its `/v1`. Ctrl-C stops it.",
    );
    while !process::was_interrupted() {
        std::thread::sleep(Duration::from_millis(50));
    }
    Ok(Status::Passed)
}

fn agent_of(job: &Job, stream: &Stream, arguments: &Arguments) -> Result<MockAgent, Box<Finding>> {
    let plays = job.plan().into_iter().flat_map(|plan| &plan.plays);
    let plays: Vec<_> = plays.map(|(play, _)| play.clone()).collect();
    let timeline = Timeline::of(&stream.delivery.applied, &plays);
    let applied = &timeline.events;
    let place_of = |id: &String| {
        let place = applied.iter().position(|event| event.id == *id);
        place.ok_or_else(|| Box::new(stream.unknown_event(id)))
    };
    let tool = MockTool {
        name: arguments.tool.clone(),
        ..MockTool::default()
    };
    let responses = mock_codecs().map(|codec| {
        let responses = MockResponses::new(stream.fixture, applied, codec, &tool, &|text| {
            stream.mask.apply(text)
        });
        (codec.title(), responses)
    });
    let mut holds = arguments
        .hold
        .iter()
        .map(place_of)
        .collect::<Result<Vec<_>, _>>()?;
    let mut breaks = Vec::new();
    for (id, how) in [
        (&arguments.cut, Break::Cut),
        (&arguments.close, Break::Close),
    ] {
        breaks.extend(
            id.as_ref()
                .map(place_of)
                .transpose()?
                .map(|place| (how, place)),
        );
    }
    for play in &plays {
        if let Some(how) = play.as_break() {
            breaks.push((how, play.event().map_or(Ok(0), |id| place_of(&id.into()))?));
        }
    }
    for (action, place) in timeline.interruptions() {
        match action {
            PageAction::Break(how) => breaks.push((*how, place)),
            // The stream waits for the person to take the step.
            _ => holds.push(place),
        }
    }
    Ok(MockAgent {
        holds,
        responses: responses.collect(),
        event_ids: applied
            .iter()
            .map(|event| stream.mask.apply(&event.id).into())
            .collect(),
        pace: Duration::from_millis(arguments.pace),
        breaks,
        status: arguments.status,
    })
}

/// A line may quote a request.
fn tell(line: &str) {
    output::tell(&format!("{}\n", Mask::default().apply(line)));
}
