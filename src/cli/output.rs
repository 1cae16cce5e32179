//! All that the commands print. Results go to stdout, and remarks to stderr.

use std::io::{self, Write};

use supports_color::Stream;

use crate::{
    diagnostic::Diagnostic,
    finding::{Finding, Rule},
    report::{Colors, Format, pretty},
    runner::Suite,
};

pub(super) fn stdout_colors() -> Colors {
    colors_of(Stream::Stdout)
}

/// Honours `NO_COLOR` and `FORCE_COLOR`.
fn colors_of(stream: Stream) -> Colors {
    match supports_color::on(stream) {
        Some(_) => Colors::On,
        None => Colors::Off,
    }
}

/// A suite on stdout. What its format has no place for goes to stderr.
pub(super) fn report(suite: &Suite, format: Format) -> Result<(), Box<Finding>> {
    if !format.shows_problems() {
        show(&suite.problems);
    }
    print(&format.render(suite, stdout_colors()))
}

/// Text on stdout.
pub(super) fn print(text: &str) -> Result<(), Box<Finding>> {
    print_with(|out| out.write_all(text.as_bytes()))
}

/// A closed pipe is no error: the reader has seen enough, and the exit status stays the verdict.
pub(super) fn print_with(
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), Box<Finding>> {
    let mut out = io::BufWriter::new(io::stdout().lock());
    match write(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(Box::new(Finding::error(
            Rule::UnwritableFile,
            format!("cannot write to stdout: {error}"),
        ))),
        _ => Ok(()),
    }
}

/// Diagnostics on stderr.
pub(super) fn show<'d>(diagnostics: impl IntoIterator<Item = &'d Diagnostic>) {
    tell(&pretty::diagnostics(diagnostics, colors_of(Stream::Stderr)));
}

/// Text on stderr. If that fails, there is nowhere left to say so.
pub(super) fn tell(text: &str) {
    let _ = io::stderr().write_all(text.as_bytes());
}
