//! The figures in `docs/performance.md`. Each is a ratio of two things measured in this one run.
//!
//! `AUIC_BINARY` names a binary to measure in place of the one that Cargo built.

mod bench;
mod conversation;
mod exploring;
mod language;
mod measure;
mod outputs;
mod page;
mod scenarios;
mod shapes;
mod table;

use std::{fs, process::Command};

use crate::{
    bench::{Bench, NODE_PROJECT, node},
    conversation::Protocol,
    measure::{Ratio, compare, peak_memory, time},
    shapes::SHAPES,
    table::{Limit, Row},
};

const SPEC: &str = "expect runtime.status exists\ndom '.agent-process-entry' count > 0\n";
const ALWAYS: &str =
    "always { expect timeline.len == hydration.eventCount and runtime.status != 'idle' }\n";

const PARSE_FILE: &str = r#"JSON.parse(fs.readFileSync(process.argv[1], "utf8"));"#;
const PARSE_FRAMES: &str = r#"
    for (const line of fs.readFileSync(process.argv[1], "utf8").split("\n")) {
        if (line.startsWith("data: ")) JSON.parse(line.slice(6));
    }"#;
const IMPORT_LIME: &str = r#"
    import { replayAgentUiFixture } from "@limecloud/agent-runtime-projection";
    import { AgentUiProjectionView } from "@limecloud/agent-runtime-ui";
    import { createElement } from "react";"#;
const REPLAY_AND_RENDER: &str = r#"
    import { renderToStaticMarkup } from "react-dom/server";
    const { state } = replayAgentUiFixture(JSON.parse(fs.readFileSync(process.argv[1], "utf8")));
    renderToStaticMarkup(createElement(AgentUiProjectionView, { state }));"#;

const REPLAY_AFTER_EACH: &str = r#"
    import * as projection from "@limecloud/agent-runtime-projection";
    const fixture = JSON.parse(fs.readFileSync(process.argv[1], "utf8"));
    for (let count = 1; count <= fixture.events.length; count++) {
        const { state } = projection.replayAgentUiFixture({ ...fixture, events: fixture.events.slice(0, count) });
        projection.projectCodingWorkbenchView(state);
    }"#;

/// A long stream in one protocol, and how fast a bare check of it must be.
struct BareCheck {
    protocol: Protocol,
    events: &'static str,
    file: &'static str,
    /// The script with which Node parses the same file.
    parse: &'static str,
    limit: f64,
}

const BARE_CHECKS: [BareCheck; 3] = [
    BareCheck {
        protocol: Protocol::AgUi,
        events: "100,000 AG-UI events",
        file: "ag-ui.sse",
        parse: PARSE_FRAMES,
        limit: 1.0,
    },
    BareCheck {
        protocol: Protocol::AiSdk,
        events: "100,000 AI SDK chunks",
        file: "ai-sdk.sse",
        parse: PARSE_FRAMES,
        limit: 1.0,
    },
    BareCheck {
        protocol: Protocol::Lime,
        events: "100,000 Lime events",
        file: "lime.json",
        parse: PARSE_FILE,
        limit: 0.8,
    },
];

fn main() {
    let bench = Bench::new();

    table::print_work_header();
    for check in &BARE_CHECKS {
        bench.write_conversation(check.file, check.protocol, 100_000);
        bare_check_time(&bench, check);
        bare_check_memory(&bench, check);
    }
    for count in [10_000, 100_000, 1_000_000] {
        bench.write_conversation(&format!("{count}.json"), Protocol::Lime, count);
        bench.write(&format!("{count}.aui"), SPEC);
    }
    spec_against_parsing(&bench);
    growth(&bench);
    against_lime(&bench);
    always(&bench);
    language::after_each(&bench, SPEC);
    html_report(&bench);
    shrinking(&bench);
    // It writes the standard suite, which the next two use.
    time(&mut bench.auic("init"));
    two_jobs(&bench);
    scenarios::many();
    node_target(&bench);
    long_comparison(&bench);
    exploring::on_packages();
    page::page_suite();
    page::model_suite();

    table::print_shape_header();
    shapes(&bench);
    language::growth(&bench);
    outputs::growth(&bench);
}

fn bare_check_time(bench: &Bench, check: &BareCheck) {
    let auic = bench.auic(&format!("check {}", check.file));
    let parse = node_on_file(bench, check.parse, check.file);
    let row = Row {
        work: check.events,
        against: "`JSON.parse` in Node",
        limit: Limit::AtMost(check.limit),
    };
    row.print(&compare(15, auic, parse));
}

fn bare_check_memory(bench: &Bench, check: &BareCheck) {
    let peak = peak_memory(&bench.auic(&format!("check {}", check.file)));
    let file = fs::metadata(bench.path(check.file)).expect("the stream");
    let row = Row {
        work: &format!("Peak memory, {}", check.events),
        against: "The file's size",
        limit: Limit::AtMost(5.0),
    };
    row.print(&Ratio::of_bytes(peak, file.len()));
}

fn spec_against_parsing(bench: &Bench) {
    let parse = node_on_file(bench, PARSE_FILE, "100000.json");
    let row = Row {
        work: "A spec on 100,000 Lime events",
        against: "`JSON.parse` in Node",
        limit: Limit::AtMost(1.5),
    };
    row.print(&compare(15, bench.auic("check 100000.aui"), parse));
}

fn growth(bench: &Bench) {
    let check = |count: usize| bench.auic(&format!("check {count}.aui"));
    let row = Row {
        work: "100,000 events",
        against: "10,000",
        limit: Limit::AtMost(13.0),
    };
    row.print(&compare(15, check(100_000), check(10_000)));

    let row = Row {
        work: "1,000,000 events",
        against: "100,000",
        ..row
    };
    row.print(&compare(9, check(1_000_000), check(100_000)));
}

fn against_lime(bench: &Bench) {
    let script = format!("{IMPORT_LIME}{REPLAY_AND_RENDER}");
    let lime = node_on_file(bench, &script, "10000.json");
    let row = Row {
        work: "Lime's replay and render, 10,000 events",
        against: "auic",
        limit: Limit::AtLeast(50.0),
    };
    row.print(&compare(5, lime, bench.auic("check 10000.aui")));
}

fn always(bench: &Bench) {
    let spec = format!("fixture '100000.json'\n{SPEC}{ALWAYS}");
    bench.write("always.aui", &spec);
    let with = bench.auic("check always.aui");
    let without = bench.auic("check 100000.aui");
    let row = Row {
        work: "`always`, 100,000 events",
        against: "The spec without it",
        limit: Limit::AtMost(3.0),
    };
    row.print(&compare(15, with, without));
}

fn html_report(bench: &Bench) {
    bench.write_conversation("10000.sse", Protocol::AgUi, 10_000);
    for (file, events) in [("10000.json", "Lime"), ("10000.sse", "AG-UI")] {
        let with = bench.auic(&format!("check {file} --report html=report.html"));
        let row = Row {
            work: &format!("An HTML report of 10,000 {events} events"),
            against: "The check without it",
            limit: Limit::AtMost(30.0),
        };
        row.print(&compare(9, with, bench.auic(&format!("check {file}"))));

        let size = |name| fs::metadata(bench.path(name)).expect("a file").len();
        let row = Row {
            work: "Its size",
            against: "The file's size",
            limit: Limit::AtMost(2.0),
        };
        row.print(&Ratio::of_bytes(size("report.html"), size(file)));
    }
}

/// A check that fails has no time here, so the one that it is set against is of the stream without the fault.
fn shrinking(bench: &Bench) {
    let stream = fs::read_to_string(bench.path("ag-ui.sse")).expect("the stream");
    let end = r#"{"type":"TOOL_CALL_END","toolCallId":"c700"}"#;
    let twice = format!("{end}\n\ndata: {end}");
    bench.write("fault.sse", &stream.replace(end, &twice));
    let shrink = bench.auic("shrink fault.sse -o shrunk.sse --force");
    let row = Row {
        work: "Shrinking one fault in 100,000 AG-UI events",
        against: "One check",
        limit: Limit::AtMost(30.0),
    };
    row.print(&compare(9, shrink, bench.auic("check ag-ui.sse")));

    let shrunk = fs::read_to_string(bench.path("shrunk.sse")).expect("the shrunk stream");
    assert!(shrunk.matches("data: ").count() < 10, "{shrunk}");
}

fn two_jobs(bench: &Bench) {
    let spec = include_str!("../../specs/tool-success.aui").replace(
        "use \"_invariants.aui\"",
        "fixture '../fixtures/tool-success.json'",
    );
    fs::create_dir(bench.path("many")).expect("a new folder");
    for number in 0..1000 {
        bench.write(&format!("many/{number}.aui"), &spec);
    }
    let one = bench.auic("check many --jobs 1");
    let two = bench.auic("check many --jobs 2");
    let row = Row {
        work: "1,000 small specs, `--jobs 1`",
        against: "`--jobs 2`",
        limit: Limit::AtLeast(1.6),
    };
    row.print(&compare(15, one, two));
}

fn node_target(bench: &Bench) {
    let mut check = bench.auic("check --compare --baseline known.json --update-baseline");
    check.arg("--target").arg(format!("node:{NODE_PROJECT}"));
    let imports = format!("{IMPORT_LIME} import 'jsdom'; import 'react-dom/client';");
    let row = Row {
        work: "The standard suite on `node:`, with `--compare`",
        against: "Importing the packages and jsdom",
        limit: Limit::AtMost(10.0),
    };
    row.print(&compare(5, check, node(&imports)));
}

fn long_comparison(bench: &Bench) {
    bench.write_conversation("1000.json", Protocol::Lime, 1000);
    let mut check = bench.auic("check 1000.json --compare --baseline long.json --update-baseline");
    check.arg("--target").arg(format!("node:{NODE_PROJECT}"));
    let row = Row {
        work: "`--compare` on 1,000 events, with a baseline",
        against: "The target's own replays",
        limit: Limit::AtMost(1.5),
    };
    row.print(&compare(
        1,
        check,
        node_on_file(bench, REPLAY_AFTER_EACH, "1000.json"),
    ));
}

fn shapes(bench: &Bench) {
    let spec = format!("allow sequence_gap\n{SPEC}");
    bench.write("small.aui", &spec);
    bench.write("large.aui", &spec);
    for shape in &SHAPES {
        bench.write("small.json", &shape.json_lines(shape.count / 10));
        bench.write("large.json", &shape.json_lines(shape.count));
        let large = bench.auic("check large.aui");
        let small = bench.auic("check small.aui");
        table::print_shape(shape.name, &compare(7, large, small));
    }
}

fn node_on_file(bench: &Bench, script: &str, file: &str) -> Command {
    let mut command = node(script);
    command.arg(bench.path(file));
    command
}
