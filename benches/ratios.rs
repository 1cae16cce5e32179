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
const ALWAYS: &str =
    "always { expect timeline.len == hydration.eventCount and runtime.status != 'idle' }\n";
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
            let lines: String = events(count)
                .iter()
                .map(|event| format!("{event}\n"))
                .collect();
            write(&format!("shape-{count}.json"), &lines);
            write(
                &format!("shape-{count}.aui"),
                &format!("allow sequence_gap\n{SPEC}"),
            );
            auic(&format!("check shape-{count}.aui"))
        });
        let (ratio, times) = compare(7, large, small);
        println!("| {name} | {ratio:.1}x | {times} |");
    }
}

fn long_conversations(folder: &Path) {
    for count in [10_000, 100_000, 1_000_000] {
        let file = File::create(format!("{count}.json")).expect("a new file");
        let generator = format!("{ROOT}/../shared/tools/long-stream.py");
        time(
            Command::new("python3")
                .arg(generator)
                .arg(count.to_string())
                .stdout(file),
        );
        write(&format!("{count}.aui"), SPEC);
    }
    let check = |count: usize| auic(&format!("check {count}.aui"));
    let on_file = |script: &str, count: usize| {
        let mut command = node(script);
        command.arg(folder.join(format!("{count}.json")));
        command
    };
    let parse = on_file(
        r#"JSON.parse(fs.readFileSync(process.argv[1], "utf8"))"#,
        100_000,
    );
    row(
        "100,000 events",
        "`JSON.parse` in Node",
        compare(15, check(100_000), parse),
        "≤ 1.5 | 0.5",
    );
    row(
        "100,000 events",
        "10,000",
        compare(15, check(100_000), check(10_000)),
        "≤ 13 | 10",
    );
    row(
        "1,000,000 events",
        "100,000",
        compare(9, check(1_000_000), check(100_000)),
        "≤ 13 | 10",
    );

    let usage = "import resource as r, subprocess, sys; subprocess.run(sys.argv[1:], capture_output=True); print(r.getrusage(r.RUSAGE_CHILDREN).ru_maxrss)";
    let output = Command::new("python3")
        .args(["-c", usage, AUIC, "check", "100000.aui"])
        .output()
        .expect("Python");
    let peak = String::from_utf8_lossy(&output.stdout)
        .trim()
        .parse::<f64>()
        .expect("kibibytes")
        * 1024.0;
    let size = fs::metadata("100000.json").expect("the fixture").len() as f64;
    println!(
        "| Peak memory, 100,000 events | The file's size | {:.2}x | ≤ 8 | 3 | {:.0} / {:.0} MB |",
        peak / size,
        peak / 1e6,
        size / 1e6
    );

    let lime = on_file(&format!("{IMPORTS}{LIME}"), 10_000);
    row(
        "Lime's replay and render, 10,000 events",
        "auic",
        compare(5, lime, check(10_000)),
        "≥ 50 | 200",
    );
    write(
        "always.aui",
        &format!("fixture '100000.json'\n{SPEC}{ALWAYS}"),
    );
    let always = compare(15, auic("check always.aui"), check(100_000));
    row(
        "`always`, 100,000 events",
        "The spec without it",
        always,
        "≤ 3 | 1.5",
    );
}

fn suites() {
    time(&mut auic("init"));
    fs::create_dir("many").expect("a new folder");
    let spec = include_str!("../specs/tool-success.aui").replace(
        "use \"_invariants.aui\"",
        "fixture '../fixtures/tool-success.json'",
    );
    (0..1000).for_each(|number| write(&format!("many/{number}.aui"), &spec));
    let jobs = compare(15, auic("check many --jobs 1"), auic("check many --jobs 2"));
    row(
        "1,000 small specs, `--jobs 1`",
        "`--jobs 2`",
        jobs,
        "≥ 1.6 | 1.9",
    );

    let mut check = auic("check --compare --baseline known.json --update-baseline --target");
    check.arg(format!("node:{ROOT}/tests/node"));
    let imports = node(&format!(
        "{IMPORTS} import 'jsdom'; import 'react-dom/client';"
    ));
    let measured = compare(5, check, imports);
    row(
        "The standard suite on `node:`, with `--compare`",
        "Importing the packages and jsdom",
        measured,
        "≤ 10 |",
    );
}

type Shape = (&'static str, usize, fn(usize) -> Vec<Value>);

const SHAPES: [Shape; 9] = [
    ("One message of 100,000 deltas", 100_000, |count| {
        lime(count, 1, |_| {
            ("model.delta", json!({"payload": {"delta": "渡轮 a"}}))
        })
    }),
    ("50,000 tool calls in one turn", 100_000, |count| {
        lime(count, 1, |at| {
            (
                if at < count / 2 {
                    "tool.started"
                } else {
                    "tool.result"
                },
                json!({"toolCallId": (at % (count / 2)).to_string()}),
            )
        })
    }),
    ("One subagent with 100,000 events", 100_000, |count| {
        lime(count, 1, |at| {
            (
                "subagent.updated",
                json!({"subagentId": "s", "refIds": [at.to_string()]}),
            )
        })
    }),
    ("10,000 patches", 10_000, |count| {
        let patch = |at| json!([{"op": "add", "path": format!("/ephemeralUi/{at}"), "value": 1}, {"op": "replace", "path": "/timeline/0/title", "value": "x"}]);
        lime(count, 1, |at| {
            (
                "state.delta",
                json!({"payload": {"target": "projection", "patch": patch(at)}}),
            )
        })
    }),
    ("10,000 gaps", 10_000, |count| {
        lime(count, 2, |at| {
            (
                if at % 50 == 49 {
                    "snapshot.updated"
                } else {
                    "run.status"
                },
                json!({}),
            )
        })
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
        [run("RUN_STARTED")]
            .into_iter()
            .chain(chunks)
            .chain([run("RUN_FINISHED")])
            .collect()
    }),
    ("100,000 AI SDK chunks", 100_000, |count| {
        let chunk = |at: usize| match at % 100 {
            0 => json!({"type": "text-start", "id": "0"}),
            98 => json!({"type": "text-end", "id": "0"}),
            99 => json!({"type": "data-note", "data": at}),
            _ => json!({"type": "text-delta", "id": "0", "delta": "a "}),
        };
        (0..count)
            .map(chunk)
            .chain([json!({"type": "finish"})])
            .collect()
    }),
];

fn lime(count: usize, step: usize, event: impl Fn(usize) -> (&'static str, Value)) -> Vec<Value> {
    let complete = |at| {
        let (class, mut event) = event(at);
        let envelope = json!({"id": format!("e{at}"), "sequence": at * step, "eventClass": class, "kind": "other", "status": "running", "title": class,
            "runtimeId": "bench", "schemaVersion": "lime-runtime-event/v0.1", "createdAt": "2026-05-04T08:30:00Z"});
        envelope
            .as_object()
            .into_iter()
            .flatten()
            .for_each(|(key, value)| event[key] = value.clone());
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
    command
        .args(["--input-type=module", "--eval", script])
        .current_dir(format!("{ROOT}/tests/node"));
    command
}

/// The wall time in seconds. A command that fails has not done the work.
fn time(command: &mut Command) -> f64 {
    let started = Instant::now();
    assert!(
        command.status().is_ok_and(|status| status.success()),
        "{command:?} failed"
    );
    started.elapsed().as_secs_f64()
}

/// The median ratio, with its two times. The commands take turns, so a slow spell of the machine hits both.
fn compare(rounds: usize, mut first: Command, mut second: Command) -> (f64, String) {
    let mut pairs: Vec<_> = (0..rounds)
        .map(|_| (time(&mut first), time(&mut second)))
        .collect();
    pairs.sort_by(|a, b| (a.0 / a.1).total_cmp(&(b.0 / b.1)));
    let (first, second) = pairs[rounds / 2];
    (
        first / second,
        format!("{:.0} / {:.0} ms", first * 1e3, second * 1e3),
    )
}

fn row(work: &str, against: &str, (ratio, times): (f64, String), bounds: &str) {
    println!("| {work} | {against} | {ratio:.2}x | {bounds} | {times} |");
}

fn write(name: &str, text: &str) {
    fs::write(name, text).expect("a writable temporary folder");
}
