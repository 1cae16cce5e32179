//! What the fuzz targets in `tests/fuzz` run: all of a check, on bytes in memory.

use std::{path::Path, sync::Arc};

use clap::ValueEnum;

use crate::{
    diagnostic::{Diagnostic, Mask},
    finding::{Finding, Rule},
    protocol::{InputFormat, chat_codecs, decode, encode_for_app_server, script::Script},
    report::{self, Format},
    runner::{Job, Loaded, Options, Spec, Stages, Suite},
    secret::Harmless,
    spec::{self, inspect},
    target::Reference,
    text::Source,
    transport::redact,
};

/// Compiles, formats, completes and runs a spec.
pub fn spec(text: &str) {
    let format = |text: &str| spec::format(&Source::new("a.aui", text.into()));
    if let Ok(formatted) = format(text) {
        assert_eq!(format(&formatted).ok(), Some(formatted));
    }
    inspect::complete(text, &spec::compile_snippet);
    inspect::highlights(text);
    inspect::outline(text);
    inspect::word_at(text, text.len() / 2);
    inspect::link_at(text, text.len() / 2);
    reports(text, include_bytes!("../fixtures/hitl-action.json"), None);
}

/// Reads a stream as the format that is detected, and as one that its length picks.
pub fn stream(bytes: &[u8]) {
    let formats = InputFormat::value_variants();
    for from in [None, Some(formats[bytes.len() % formats.len()])] {
        reports(
            "expect messages == [] or ephemeralUi == {}\ndom '.agent-ui-main' text == ''",
            bytes,
            from,
        );
    }
    write_again(bytes);
}

/// Converts a stream to each protocol, and masks it as a recording.
fn write_again(bytes: &[u8]) {
    let loaded = Loaded::read(vec![decode("a.json", bytes.into())], None);
    let (stream, _) = loaded.validate(&Harmless::default());
    let conversation = stream.delivery.applied.iter().cloned().collect();
    let script = Script::of(&conversation, &|text| stream.mask.apply(text));
    for codec in chat_codecs() {
        codec.encode(&script);
    }
    encode_for_app_server(&script);
    redact(&String::from_utf8_lossy(bytes), &stream.mask);
}

/// The report in every format. None may hold a character that a terminal obeys.
pub(crate) fn reports(spec: &str, stream: &[u8], from: Option<InputFormat>) -> Vec<String> {
    let load = |_: &Path| {
        Err(Box::new(Finding::error(
            Rule::UnreadableFile,
            "there are no files",
        )))
    };
    let compiled = spec::compile(
        Path::new("a.aui"),
        Source::new("a.aui", spec.into()),
        &load,
        Path::to_path_buf,
    );
    let mut suite = Suite {
        problems: Diagnostic::of_all(&compiled.findings, &compiled.sources, &Mask::default()),
        ..Suite::default()
    };
    if !compiled.has_errors() {
        let job = Job {
            spec: Some(Arc::new(Spec {
                path: "a.aui".into(),
                compiled,
            })),
            ..Job::bare([])
        };
        let options = Options {
            from,
            tracer: Some(report::trace),
            ..Options::default()
        };
        let stages = Stages {
            options: &options,
            target: &Reference,
            baseline: None,
        };
        let checked = stages.run_on(&job, vec![decode("a.json", stream.into())]);
        suite.runs = checked.into_iter().flatten().map(|it| it.run).collect();
    }
    #[cfg_attr(not(test), expect(unused_mut))]
    let mut reports: Vec<_> = Format::value_variants()
        .iter()
        .map(|format| format.render(&suite, crate::report::Colors::Off))
        .collect();
    assert!(
        !reports
            .iter()
            .any(|report| report.contains(|c: char| c.is_control() && c != '\n'))
    );
    #[cfg(test)]
    for trace in suite.runs.iter().filter_map(|run| run.trace.as_ref()) {
        reports.push(report::unpack(&trace.steps));
    }
    reports
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_seeds_run() {
        super::spec(include_str!("../specs/hitl-action.aui"));
        super::spec(include_str!("../tests/fuzz/page.aui"));
        super::spec(include_str!("../tests/fuzz/play.aui"));
        super::spec(include_str!("../tests/fuzz/names.aui"));
        super::spec(include_str!("../tests/fuzz/scenario.aui"));
        super::stream(include_bytes!("../fixtures/ag-ui-turn.sse"));
    }
}
