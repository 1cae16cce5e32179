//! A spec of many scenarios: against the same conversations as files, and in the editor.

use std::{fmt::Write, io::BufReader, process::Stdio, time::Instant};

use lsp_server::{Message, Notification, Request};
use serde_json::json;

use crate::{
    bench::Bench,
    measure::{Ratio, compare, time},
    table::{Limit, Row},
};

const COUNT: usize = 1000;
const ASSERTIONS: &str =
    "expect toolCalls.calls[0].status == 'failed'\ndom '[data-tool-status=failed]' exists";

fn spec(prompt: &str) -> String {
    let mut spec = String::new();
    for number in 0..COUNT {
        let prompt = if number == COUNT / 2 {
            prompt
        } else {
            "Book a berth"
        };
        let steps = format!(
            "user says '{prompt}'\nagent calls 'book' {{train: {number}}}\ntool 'book' fails 'Late'\nagent says 'That did ', 'not work.'\nagent ends"
        );
        writeln!(
            spec,
            "scenario 'turn {number}' {{\n{steps}\n{ASSERTIONS}\n}}"
        )
        .expect("a string takes any text");
    }
    spec
}

pub(crate) fn many() {
    let bench = Bench::new();
    bench.write("many.aui", &spec("Book a berth"));
    let events = bench
        .auic("replay many.aui#1 --emit events")
        .stdout(Stdio::piped())
        .output();
    let events = String::from_utf8(events.expect("auic").stdout).expect("JSON");
    std::fs::create_dir(bench.path("pairs")).expect("a new folder");
    for number in 0..COUNT {
        bench.write(&format!("pairs/{number}.json"), &events);
        bench.write(&format!("pairs/{number}.aui"), ASSERTIONS);
    }
    bench.write(
        "files.aui",
        &format!("fixture each 'pairs/*.json'\n{ASSERTIONS}"),
    );
    for (against, files) in [
        (
            "The same conversations as files, each with its spec",
            "check pairs",
        ),
        ("The same files, under one spec", "check files.aui"),
    ] {
        let row = Row {
            work: "A spec of 1,000 scenarios",
            against,
            limit: Limit::AtMost(2.0),
        };
        row.print(&compare(9, bench.auic("check many.aui"), bench.auic(files)));
    }
    let row = Row {
        work: "The editor's diagnostics after a keystroke in it",
        against: "`auic compile`",
        limit: Limit::AtMost(1.0),
    };
    row.print(&keystroke(&bench));
}

fn keystroke(bench: &Bench) -> Ratio {
    let mut command = bench.auic("lsp");
    let mut server = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .expect("auic");
    let mut replies = BufReader::new(server.stdout.take().expect("a pipe"));
    let mut input = server.stdin.take().expect("a pipe");
    let mut exchange = |message: Message| {
        let started = Instant::now();
        message.write(&mut input).expect("a server that reads");
        Message::read(&mut replies).expect("a reply");
        started.elapsed().as_secs_f64() * 1e3
    };
    let notification =
        |method: &str, params| Notification::new(format!("textDocument/{method}"), params).into();
    let uri = format!("file://{}", bench.path("many.aui").display());
    exchange(Request::new(1.into(), "initialize".into(), json!({})).into());
    exchange(notification(
        "didOpen",
        json!({"textDocument": {"uri": uri, "text": spec("B")}}),
    ));
    let rounds = (2..11).map(|length| {
        let change = json!({"textDocument": {"uri": uri}, "contentChanges": [{"text": spec(&"B".repeat(length))}]});
        Ratio::of_times(exchange(notification("didChange", change)), time(&mut bench.auic("compile many.aui")))
    });
    let ratio = Ratio::median(rounds.collect());
    drop(input);
    server.wait().expect("the server ends with its stdin");
    ratio
}
