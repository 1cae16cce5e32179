//! The figures in `docs/performance.md`. Each is a ratio of two things measured in this one run.

use std::{
    fs::{self, File},
    path::Path,
    process::{Command, Stdio},
    time::Instant,
};

use serde_json::{Value, json};

const AUIC: &str = env!("CARGO_BIN_EXE_auic");
const ROOT: &str = env!("CARGO_MANIFEST_DIR");
const SPEC: &str = "expect runtime.status exists\ndom '.agent-process-entry' count > 0\n";
const ALWAYS: &str = "always { expect timeline.len == hydration.eventCount and runtime.status != 'idle' }\n";
const IMPORTS: &str = r#"
    import { replayAgentUiFixture } from "@limecloud/agent-runtime-projection";
    import { AgentUiProjectionView } from "@limecloud/agent-runtime-ui";
    import { createElement } from "react";"#;
const LIME: &str = r#"
    import { renderToStaticMarkup } from "react-dom/server";
    const { state } = replayAgentUiFixture(JSON.parse(fs.readFileSync(process.argv[1], "utf8")));
    renderToStaticMarkup(createElement(AgentUiProjectionView, { state }));"#;

fn main() {
    let folder = tempfile::tempdir().expect("a temporary folder");
    std::env::set_current_dir(&folder).expect("the temporary folder");
    println!("| Work | Against | Ratio | Needed | Goal | Times |\n|---|---|---|---|---|---|");
    long_conversations(folder.path());
    suites();
    println!("\n| Shape, with ten times the events | Ratio | Times |\n|---|---|---|");
    for (name, count, events) in SHAPES {
        let [small, large] = [count / 10, count].map(|count| {
            write("shape.json", &events(count).iter().map(|event| format!("{event}\n")).collect::<String>());
            write("shape.aui", &format!("allow sequence_gap\n{SPEC}"));
            best(5, &mut auic("check shape.aui"))
        });
        println!("| {name} | {:.1}x | {} |", large / small, times(large, small));
    }
}

fn long_conversations(folder: &Path) {
    let [small, long, huge] = [10_000, 100_000, 1_000_000].map(|count| {
        let file = File::create(format!("{count}.json")).expect("a new file");
        best(
            1,
            Command::new("python3")
                .arg(format!("{ROOT}/../shared/tools/long-stream.py"))
                .arg(count.to_string())
                .stdout(file),
        );
        write(&format!("{count}.aui"), SPEC);
        best(7, &mut auic(&format!("check {count}.aui")))
    });
    let parse =
        best(7, node(r#"JSON.parse(fs.readFileSync(process.argv[1], "utf8"))"#).arg(folder.join("100000.json")));
    row("100,000 events", "`JSON.parse` in Node", long, parse, "≤ 1.5 | 0.5");
    row("100,000 events", "10,000", long, small, "≤ 13 | 10");
    row("1,000,000 events", "100,000", huge, long, "≤ 13 | 10");

    let usage = "import resource as r, subprocess, sys; subprocess.run(sys.argv[1:], capture_output=True); print(r.getrusage(r.RUSAGE_CHILDREN).ru_maxrss)";
    let output = Command::new("python3").args(["-c", usage, AUIC, "check", "100000.aui"]).output().expect("Python");
    let peak = String::from_utf8_lossy(&output.stdout).trim().parse::<f64>().expect("kibibytes") * 1024.0;
    let size = fs::metadata("100000.json").expect("the fixture").len() as f64;
    println!(
        "| Peak memory, 100,000 events | The file's size | {:.2}x | ≤ 8 | 3 | {:.0} / {:.0} MB |",
        peak / size,
        peak / 1e6,
        size / 1e6
    );

    let lime = best(1, node(&format!("{IMPORTS}{LIME}")).arg(folder.join("10000.json")));
    row("Lime's replay and render, 10,000 events", "auic", lime, small, "≥ 50 | 200");
    write("100000.aui", &format!("{SPEC}{ALWAYS}"));
    row("`always`, 100,000 events", "The spec without it", best(7, &mut auic("check 100000.aui")), long, "≤ 3 | 1.5");
}

fn suites() {
    best(1, &mut auic("init"));
    fs::create_dir("many").expect("a new folder");
    let spec = include_str!("../specs/tool-success.aui")
        .replace("use \"_invariants.aui\"", "fixture '../fixtures/tool-success.json'");
    (0..1000).for_each(|number| write(&format!("many/{number}.aui"), &spec));
    let [one, two] = [1, 2].map(|jobs| best(9, &mut auic(&format!("check many --jobs {jobs}"))));
    row("1,000 small specs, `--jobs 1`", "`--jobs 2`", one, two, "≥ 1.6 | 1.9");

    let check = || {
        let mut command = auic("check --compare --baseline known.json --update-baseline --target");
        command.arg(format!("node:{ROOT}/tests/node"));
        command
    };
    let imports = best(3, &mut node(&format!("{IMPORTS} import 'jsdom'; import 'react-dom/client';")));
    row(
        "The standard suite on `node:`, with `--compare`",
        "Importing the packages and jsdom",
        best(3, &mut check()),
        imports,
        "≤ 10 |",
    );
}

type Shape = (&'static str, usize, fn(usize) -> Vec<Value>);

const SHAPES: [Shape; 9] = [
    ("One message of 100,000 deltas", 100_000, |count| {
        lime(count, 1, |_| ("model.delta", json!({"payload": {"delta": "渡轮 a"}})))
    }),
    ("50,000 tool calls in one turn", 100_000, |count| {
        lime(count, 1, |at| {
            (
                if at < count / 2 { "tool.started" } else { "tool.result" },
                json!({"toolCallId": (at % (count / 2)).to_string()}),
            )
        })
    }),
    ("One subagent with 100,000 events", 100_000, |count| {
        lime(count, 1, |at| ("subagent.updated", json!({"subagentId": "s", "refIds": [at.to_string()]})))
    }),
    ("10,000 patches", 10_000, |count| {
        let patch = |at| json!([{"op": "add", "path": format!("/ephemeralUi/{at}"), "value": 1}, {"op": "replace", "path": "/timeline/0/title", "value": "x"}]);
        lime(count, 1, |at| ("state.delta", json!({"payload": {"target": "projection", "patch": patch(at)}})))
    }),
    ("10,000 gaps", 10_000, |count| {
        lime(count, 2, |at| (if at % 50 == 49 { "snapshot.updated" } else { "run.status" }, json!({})))
    }),
    ("100,000 App Server v1 events", 100_000, |count| {
        let event = |at: usize| json!({"eventId": at.to_string(), "sequence": at, "turnId": (at / 100).to_string(), "type": "message.delta", "payload": {"text": "a "}});
        (0..count).map(event).collect()
    }),
    ("100,000 App Server v2 notifications", 100_000, |count| {
        (0..count).map(|at| json!({"method": "item/agentMessage/delta", "params": {"turnId": "t", "itemId": (at / 100).to_string(), "delta": "a "}})).collect()
    }),
    ("100,000 AG-UI events", 100_000, |count| {
        let run = |kind| json!({"type": kind, "threadId": "t", "runId": "r"});
        let chunks = (0..count)
            .map(|at| json!({"type": "TEXT_MESSAGE_CHUNK", "messageId": (at / 100).to_string(), "delta": "a "}));
        [run("RUN_STARTED")].into_iter().chain(chunks).chain([run("RUN_FINISHED")]).collect()
    }),
    ("100,000 AI SDK chunks", 100_000, |count| {
        let chunk = |at: usize| match at % 100 {
            0 => json!({"type": "text-start", "id": "0"}),
            98 => json!({"type": "text-end", "id": "0"}),
            99 => json!({"type": "data-note", "data": at}),
            _ => json!({"type": "text-delta", "id": "0", "delta": "a "}),
        };
        (0..count).map(chunk).chain([json!({"type": "finish"})]).collect()
    }),
];

fn lime(count: usize, step: usize, event: impl Fn(usize) -> (&'static str, Value)) -> Vec<Value> {
    let complete = |at| {
        let (class, mut event) = event(at);
        let envelope = json!({"id": format!("e{at}"), "sequence": at * step, "eventClass": class, "kind": "other", "status": "running", "title": class,
            "runtimeId": "bench", "schemaVersion": "lime-runtime-event/v0.1", "createdAt": "2026-05-04T08:30:00Z"});
        envelope.as_object().into_iter().flatten().for_each(|(key, value)| event[key] = value.clone());
        event
    };
    (0..count).map(complete).collect()
}

fn auic(arguments: &str) -> Command {
    let mut command = Command::new(AUIC);
    command.args(arguments.split(' ')).stdout(Stdio::null());
    command
}

fn node(script: &str) -> Command {
    let mut command = Command::new("node");
    command.args(["--input-type=module", "--eval", script]).current_dir(format!("{ROOT}/tests/node"));
    command
}

/// The least of several wall times, in seconds. A command that fails has not done the work.
fn best(runs: usize, command: &mut Command) -> f64 {
    let time = |_| {
        let started = Instant::now();
        assert!(command.status().is_ok_and(|status| status.success()), "{command:?} failed");
        started.elapsed().as_secs_f64()
    };
    (0..runs).map(time).fold(f64::INFINITY, f64::min)
}

fn row(work: &str, against: &str, time: f64, other: f64, bounds: &str) {
    println!("| {work} | {against} | {:.2}x | {bounds} | {} |", time / other, times(time, other));
}

fn times(first: f64, second: f64) -> String {
    format!("{:.0} / {:.0} ms", first * 1e3, second * 1e3)
}

fn write(name: &str, text: &str) {
    fs::write(name, text).expect("a writable temporary folder");
}
