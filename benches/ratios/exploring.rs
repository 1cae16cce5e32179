//! `auic explore`: its own share of the time on packages, its scenarios on a page, and its memory.

use crate::{
    bench::{Bench, NODE_PROJECT},
    measure::{Ratio, compare, own_and_childrens_time, peak_memory, time},
    table::{Limit, Row},
};

/// The longest scenarios of the page suite that have short texts.
const OF_THE_SUITE: [&str; 3] = [
    include_str!("../../specs/page/approve.aui"),
    include_str!("../../specs/page/edit-earlier.aui"),
    include_str!("../../specs/page/regenerate.aui"),
];
/// Each of those has so many steps, and one that is made up has 13 on average.
const STEPS_OF_THE_SUITE: usize = 9;
const STEPS_MADE_UP: usize = 13;

pub(crate) fn on_packages() {
    let bench = Bench::new();
    let target = format!("--target node:{NODE_PROJECT} --baseline known.json");
    time(&mut bench.auic("init"));
    time(&mut bench.auic(&format!("check --compare --update-baseline {target}")));
    let row = Row {
        work: "auic's processor time in exploring 200 scenarios on `node:`",
        against: "The target's",
        limit: Limit::AtMost(0.5),
    };
    row.print(&own_and_childrens_time(
        &bench.auic(&format!("explore --seed 1 --runs 200 {target}")),
    ));

    let peak = |runs: usize| {
        peak_memory(&bench.auic(&format!(
            "explore --seed 1 --runs {runs} --target reference"
        )))
    };
    let row = Row {
        work: "Peak memory, exploring 20,000 scenarios",
        against: "2,000",
        limit: Limit::AtMost(1.1),
    };
    row.print(&Ratio::of_bytes(peak(20_000), peak(2_000)));
}

pub(crate) fn on_a_page(url: &str) {
    let bench = Bench::new();
    let runs = 36;
    for number in 0..runs * STEPS_MADE_UP / STEPS_OF_THE_SUITE {
        bench.write(
            &format!("{number}.aui"),
            OF_THE_SUITE[number % OF_THE_SUITE.len()],
        );
    }
    let row = Row {
        work: "Exploring 36 scenarios on useChat",
        against: "Scenarios of the page suite with as many steps",
        limit: Limit::AtMost(1.5),
    };
    let explore = bench.auic(&format!(
        "explore --seed 1 --runs {runs} --target page:{url}"
    ));
    row.print(&compare(
        1,
        explore,
        bench.auic(&format!("check . --target page:{url}")),
    ));
}
