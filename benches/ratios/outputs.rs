//! Snapshots, reports and compile errors, whose time could grow faster than their input.

use serde_json::json;

use crate::{
    bench::Bench,
    conversation::{Protocol, lime_event},
    language::lines,
    measure::compare_ending_in,
    table,
};

/// Work that is measured on two sizes of input. In its command, `SIZE` stands for the size.
struct Work {
    name: &'static str,
    size: usize,
    write: fn(&Bench, usize),
    command: &'static str,
    status: i32,
}

const WORK: [Work; 6] = [
    Work {
        name: "A snapshot of 2,000 events",
        size: 2000,
        write: |bench, size| {
            bench.write_conversation(&format!("{size}.json"), Protocol::Lime, size);
        },
        command: "check SIZE.json --snapshots snapshots --update-snapshots",
        status: 0,
    },
    Work {
        name: "An HTML report of 10,000 results without a call",
        size: 10_000,
        write: |bench, size| {
            let fields = |number| json!({"toolCallId": format!("c{number}")});
            let result = |number| lime_event(number, "tool.result", fields(number)).to_string();
            bench.write(&format!("{size}.jsonl"), &lines(size, result));
        },
        command: "check SIZE.jsonl --report html=report.html",
        status: 1,
    },
    Work {
        name: "JUnit for 10,000 failing cases",
        size: 10_000,
        write: failing_cases,
        command: "check SIZE.aui --format junit",
        status: 1,
    },
    Work {
        name: "A baseline of 10,000 failing cases",
        size: 10_000,
        write: failing_cases,
        command: "check SIZE.aui --baseline SIZE.known --update-baseline",
        status: 0,
    },
    Work {
        name: "1,000 `let`s",
        size: 1000,
        write: |bench, size| names(bench, size, "timeline"),
        command: "compile SIZE.aui",
        status: 0,
    },
    Work {
        name: "1,000 `let`s with an error in each",
        size: 1000,
        write: |bench, size| names(bench, size, "timelime"),
        command: "compile SIZE.aui",
        status: 2,
    },
];

pub(crate) fn growth(bench: &Bench) {
    for work in &WORK {
        let [large, small] = [work.size, work.size / 10].map(|size| {
            (work.write)(bench, size);
            bench.auic(&work.command.replace("SIZE", &size.to_string()))
        });
        table::print_shape(work.name, &compare_ending_in(work.status, 5, large, small));
    }
}

fn failing_cases(bench: &Bench, size: usize) {
    let case = |number| format!("case 'c{number}' {{ expect timeline.len < -{number} }}");
    let spec = format!("fixture 'fixtures/text-basic.json'\n{}", lines(size, case));
    bench.write(&format!("{size}.aui"), &spec);
}

fn names(bench: &Bench, size: usize, list: &str) {
    let pair = |number| format!("let count{number} = {list}.len\nexpect count{number} > 0");
    bench.write(&format!("{size}.aui"), &lines(size, pair));
}
