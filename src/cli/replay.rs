use std::{
    io::{self, Write},
    path::PathBuf,
};

use super::{Outcome, output, settings::Settings};
use crate::{
    diagnostic::{Diagnostic, Mask},
    finding::{Finding, Severity},
    fixture::Point,
    json::Value,
    runner::{Job, Loaded, Status, waivers},
    target::{Session, Target},
    view::{Fault, Frame},
};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// A fixture or stream, or the consecutive parts of one; `-` is stdin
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
    from: Option<crate::model::Protocol>,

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
}

pub(super) fn run(arguments: Arguments) -> Outcome {
    let options = Settings {
        target: arguments.target,
        from: arguments.from,
        ..Settings::default()
    }
    .with_config()?
    .options()?;
    let target = Target::start(&options.target, options.timeout)?;
    let job = Job::bare(arguments.files);
    let loaded = Loaded::read(job.read()?, options.from);
    let (stream, mut findings) = loaded.validate();

    waivers::apply(&job, &stream, &mut findings);
    let point = match &arguments.after {
        Some(id) => stream
            .delivery
            .point_after(id)
            .ok_or_else(|| Box::new(stream.unknown_event(id))),
        None => Ok(Point::End),
    };
    let print = |session: &mut dyn Session| {
        session.show(point?, &mut |frame| {
            emit(frame, arguments.emit, &stream.mask)
        })
    };
    let fault = stream.on_target(&target, &findings, print)?.err();
    let status = match &fault {
        Some(_) => Status::CouldNotRun,
        None if findings.iter().any(Finding::is_error) => Status::Failed,
        None => Status::Passed,
    };
    findings.retain(|finding| finding.severity != Severity::Expected);
    findings.extend(fault.map(|fault| *fault));
    output::show(&Diagnostic::of_all(&findings, stream.sources, &stream.mask));
    Ok(status)
}

fn emit(frame: &dyn Frame, what: Emit, mask: &Mask) -> Result<(), Fault> {
    let value = match what {
        Emit::Html => {
            return output::print(&(frame.dom()?.to_html(&|text| mask.apply(text)) + "\n"));
        }
        Emit::State => frame.state(),
        Emit::Events => frame.events(),
    };
    output::print_with(|out| {
        serde_json::to_writer_pretty(
            EscapeControls(&mut *out),
            &Value::map_strings(value.reborrow(), &|text| mask.apply(text)),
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
