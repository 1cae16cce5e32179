//! Forms of the language whose time could grow faster than the stream.

use std::fmt::Write;

use serde_json::json;

use crate::{
    bench::Bench,
    conversation::lime_event,
    measure::compare,
    table::{self, Limit, Row},
};

const EVENTS_PER_TURN: usize = 5;
const APPROVE: &str = "click '[data-action-decision=approve]' calls onResolveAction";

/// A spec for a stream of so many turns.
struct Form {
    name: &'static str,
    spec: fn(usize) -> String,
}

const FORMS: [Form; 6] = [
    Form {
        name: "`x in LIST` inside `all`",
        spec: |_| "expect timeline.all(entryId in state.events.map(id))".into(),
    },
    Form {
        name: "The selector `a ~ b`",
        spec: |_| "dom '.failed ~ .agent-process-entry' absent".into(),
    },
    Form {
        name: "The selector `:has(~ b)`",
        spec: |_| "dom '.agent-process-entry:has(~ .failed)' absent".into(),
    },
    Form {
        name: "A `click` in each turn, by `after each`",
        spec: |_| format!("after each (eventClass == 'action.required') {{ {APPROVE} }}"),
    },
    Form {
        name: "A `click` in each turn, by its own `after`",
        spec: |turns| {
            lines(turns, |turn| {
                format!("after 'e{}' {{ {APPROVE} }}", turn * EVENTS_PER_TURN + 1)
            })
        },
    },
    Form {
        name: "A `click` for each turn, at the end",
        spec: |turns| {
            lines(turns, |turn| {
                format!("click '[data-ref-id=d{turn}]' calls onSelectArtifactRef")
            })
        },
    },
];

/// It needs the 100,000 Lime events, and their spec.
pub(crate) fn after_each(bench: &Bench, plain: &str) {
    let block =
        "after each (eventClass == 'model.delta') { expect timeline[-1].entryId == event.id }";
    bench.write(
        "each.aui",
        &format!("fixture '100000.json'\n{plain}{block}"),
    );
    let row = Row {
        work: "`after each`, matching most of 100,000 events",
        against: "The spec without it",
        limit: Limit::AtMost(1.5),
    };
    row.print(&compare(
        15,
        bench.auic("check each.aui"),
        bench.auic("check 100000.aui"),
    ));
}

pub(crate) fn growth(bench: &Bench) {
    let sizes = [("small", 1000), ("large", 10_000)];
    for (name, turns) in sizes {
        bench.write(
            &format!("{name}.json"),
            &lines(turns, turn_with_an_approval),
        );
    }
    for form in &FORMS {
        for (name, turns) in sizes {
            bench.write(&format!("{name}.aui"), &(form.spec)(turns));
        }
        let ratio = compare(
            7,
            bench.auic("check large.aui"),
            bench.auic("check small.aui"),
        );
        table::print_shape(&format!("{}, 50,000 events", form.name), &ratio);
    }
}

fn turn_with_an_approval(turn: usize) -> String {
    let (action, document) = (format!("a{turn}"), format!("d{turn}"));
    let events: [_; EVENTS_PER_TURN] = [
        ("turn.started", json!({})),
        (
            "action.required",
            json!({"actionId": action, "payload": {"controls": ["approve", "reject"]}}),
        ),
        ("action.resolved", json!({"actionId": action})),
        (
            "artifact.changed",
            json!({"artifactId": document, "artifactRefs": [document]}),
        ),
        ("turn.completed", json!({})),
    ];
    lines(EVENTS_PER_TURN, |number| {
        let (class, mut fields) = events[number].clone();
        fields["turnId"] = turn.to_string().into();
        lime_event(turn * EVENTS_PER_TURN + number, class, fields).to_string()
    })
}

pub(crate) fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    let mut text = String::new();
    for number in 0..count {
        writeln!(text, "{}", line(number).trim_end()).expect("room in a string");
    }
    text
}
