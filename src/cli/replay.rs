use std::{
    io::{self, Write},
    path::PathBuf,
};

use super::{Outcome, input, output, settings::Settings};
use crate::{
    contract::PAGE_STEP_CLASS,
    diagnostic::{Diagnostic, Mask},
    finding::{Finding, Severity},
    fixture::Point,
    model::Protocol,
    protocol::{chat_codec, encode_for_app_server, script::Script},
    runner::{Loaded, Status, Stream, waivers},
    target,
    view::{Fault, Frame},
};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// A fixture or stream, or the consecutive parts of one; `-` is stdin; or `SPEC#SCENARIO`; or `package:ID`
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,

    /// What to print
    #[arg(long, value_enum, default_value = "state")]
    emit: Emit,

    /// Stop just after this event
    #[arg(long, value_name = "EVENT_ID")]
    after: Option<String>,

    /// The format of the input [default: found from its content]
    #[arg(long, value_enum, value_name = "FORMAT")]
    from: Option<crate::protocol::InputFormat>,

    /// Who replays and renders: reference, node:DIR, exec:COMMAND, or a name from auic.toml
    #[arg(long)]
    target: Option<String>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Emit {
    /// The projected state, as JSON
    State,
    /// The rendered DOM
    Html,
    /// The applied events, as a JSON array
    Events,
    /// The conversation as an AG-UI stream
    AgUi,
    /// The conversation as a UI message stream of the AI SDK
    AiSdk,
    /// The conversation as the messages of an App Server v2
    AppServer,
}

pub(super) fn run(arguments: Arguments) -> Outcome {
    let options = Settings {
        target: arguments.target,
        from: arguments.from,
        ..Settings::default()
    }
    .with_config()?
    .options()?;

    let job = input::job(&arguments.files, &options)?;
    let loaded = Loaded::of_job(&job, options.from)?;
    let (mut stream, mut findings) = loaded.validate(&options.harmless);
    if let Some(plan) = job.plan() {
        stream.props.clone_from(&plan.props);
    }

    waivers::apply(&job, &stream, &mut findings);
    let point = match &arguments.after {
        Some(id) => stream
            .delivery
            .point_after(id)
            .ok_or_else(|| Box::new(stream.unknown_event(id))),
        None => Ok(Point::End),
    };
    let fault = match (point, arguments.emit) {
        (Err(unknown), _) => Some(unknown),
        (Ok(point), Emit::AgUi) => convert(&stream, point, Protocol::AgUi).err(),
        (Ok(point), Emit::AiSdk) => convert(&stream, point, Protocol::AiSdk).err(),
        (Ok(point), Emit::AppServer) => convert(&stream, point, Protocol::AppServer).err(),
        (Ok(point), what) => {
            let target = target::start(&options.target, options.timeout)?;
            let mut session = stream.open(&*target, &findings)?;
            session
                .advance(point)
                .and_then(|frame| emit(&*frame, what, &stream.mask))
                .err()
        }
    };
    let status = match &fault {
        Some(_) => Status::CouldNotRun,
        None if findings.iter().any(Finding::is_error) => Status::Failed,
        None => Status::Passed,
    };
    findings.retain(|finding| finding.severity != Severity::Expected);
    findings.extend(fault.map(|fault| *fault));
    output::show(&Diagnostic::of_all(
        &findings,
        &[job.spec_sources(), stream.sources].concat(),
        &stream.mask,
    ));
    Ok(status)
}

/// Prints the applied events in another protocol. No target has a part in that.
fn convert(stream: &Stream, point: Point, protocol: Protocol) -> Result<(), Box<Finding>> {
    let events = stream.delivery.cut(point).events;
    let of_the_agent = events
        .iter()
        .filter(|it| it.details.class.name() != PAGE_STEP_CLASS);
    let conversation = of_the_agent.cloned().collect();
    let script = Script::of(&conversation, &|text| stream.mask.apply(text));
    let (encoded, text);
    if let Some(codec) = chat_codec(protocol) {
        encoded = codec.encode(&script);
        text = encoded.to_sse().concat();
    } else {
        encoded = encode_for_app_server(&script);
        text = encoded.to_lines();
    }
    output::print_with(|out| EscapeControls(out).write_all(text.as_bytes()))?;
    if !encoded.left_out.is_empty() {
        let words: Vec<_> = encoded.left_out.iter().map(|it| it.words()).collect();
        output::tell(&format!(
            "note: left out, since auic cannot write them in this protocol: {}\n",
            words.join("; ")
        ));
    }
    Ok(())
}

fn emit(frame: &dyn Frame, what: Emit, mask: &Mask) -> Result<(), Fault> {
    let value = match what {
        Emit::Html => {
            return output::print(&(frame.dom()?.to_html(&|text| mask.apply(text)) + "\n"));
        }
        Emit::Events => frame.events(),
        _ => frame.state(),
    };
    output::print_with(|out| {
        serde_json::to_writer_pretty(
            EscapeControls(&mut *out),
            &mask.apply_to_value(value.reborrow()),
        )?;
        writeln!(out)
    })
}

/// JSON need not escape DEL and the C1 controls, but a terminal obeys them.
struct EscapeControls<W>(W);

impl<W: Write> Write for EscapeControls<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if memchr::memchr2(0x7f, 0xc2, bytes).is_none() {
            return self.0.write_all(bytes).map(|()| bytes.len());
        }
        for c in String::from_utf8_lossy(bytes).chars() {
            match c {
                '\x7f'..='\u{9f}' => write!(self.0, "\\u{:04x}", u32::from(c))?,
                _ => write!(self.0, "{c}")?,
            }
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}
