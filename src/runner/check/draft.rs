//! The specs that `auic new` writes.

use serde_json::{Value, json};

use super::stream::{Loaded, Stream};
use crate::{
    finding::{Finding, Rule},
    secret::Harmless,
    spec::{self, in_block, literal},
    text::Source,
};

/// The statements that say what a stream does, its faults included.
pub(crate) fn assertions(stream: &Stream, findings: &[Finding]) -> String {
    let events = stream.delivery.applied.to_vec();
    rejections(findings) + &spec::draft(&stream.end.state(), &events, &stream.mask)
}

/// The stream as one scenario. It has the plain steps if they say the same, and otherwise an `event` for each event.
pub(crate) fn scenario(stream: &Stream, harmless: &Harmless) -> Result<String, Box<Finding>> {
    let header = format!(
        "scenario {}",
        literal(&stream.mask.apply(&stream.fixture.id))
    );
    let events = &stream.delivery.applied;
    if let Some(steps) = spec::plain_steps(events, &stream.mask)
        && let Ok(spec) = with_assertions(&header, &steps, stream, harmless)
    {
        return Ok(spec);
    }
    let steps = spec::event_steps(events, &stream.mask);
    with_assertions(&header, &steps, stream, harmless).map_err(|why| {
        let message = format!("`{}` cannot be written as a scenario: {why}", stream.name());
        let help = "Leave out `--scenario`, and the spec names the file.";
        Box::new(Finding::error(Rule::InvalidFixture, message).help(help.to_owned()))
    })
}

/// The error says why the steps do not stand for the recording.
fn with_assertions(
    header: &str,
    steps: &[String],
    recording: &Stream,
    harmless: &Harmless,
) -> Result<String, String> {
    let steps = steps.join("\n");
    let compiled = spec::compile_snippet(in_block(header, &format!("{steps}\nexpect true")));
    if let Some(error) = compiled.findings.iter().find(|it| it.is_error()) {
        return Err(error.message.clone());
    }
    let loaded = Loaded::of_scenario(&compiled.plan.scenarios[0], &compiled.sources);
    let (stream, findings) = loaded.validate(harmless);
    if stream.fixture.is_broken || summary(&stream) != summary(recording) {
        return Err("its events alone give other messages, calls or another status".into());
    }
    let body = format!("{steps}\n\n{}", assertions(&stream, &findings));
    spec::format(&Source::new("", in_block(header, &body)))
        .map_err(|errors| errors[0].message.clone())
}

/// The messages, the calls and the status that a stream ends with, without ids and with secrets masked.
fn summary(stream: &Stream) -> Value {
    let state = stream.end.state();
    let rows = |list: &str, fields: &[&str]| -> Vec<Vec<Option<String>>> {
        let masked = |text: &str| stream.mask.apply(text).into_owned();
        let items = state.items(list);
        items
            .map(|item| {
                fields
                    .iter()
                    .map(|field| item.string(field).map(|it| masked(&it)))
                    .collect()
            })
            .collect()
    };
    let mut messages = rows("messages", &["type", "role", "text"]);
    messages.retain(|row| matches!(row[0].as_deref(), Some("text" | "reasoning" | "plan")));
    json!({
        "messages": messages,
        "calls": rows("toolCalls.calls", &["toolName", "status"]),
        "status": state.string("runtime.status"),
    })
}

fn rejections(findings: &[Finding]) -> String {
    let errors = findings
        .iter()
        .filter(|it| it.is_error() && it.rule.can_be_waived());
    let rules: indexmap::IndexSet<_> = errors.map(|it| it.rule.name()).collect();
    let lines: String = rules
        .into_iter()
        .map(|rule| format!("reject {rule}\n"))
        .collect();
    if lines.is_empty() {
        lines
    } else {
        format!("# The stream has these faults. Remove each line once it is fixed.\n{lines}\n")
    }
}
