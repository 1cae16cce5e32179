//! The page suite, against a browser that only loads the page.

use std::{
    io::{BufRead, BufReader},
    process::{Command, Stdio},
};

use crate::{
    bench::{Bench, node},
    measure::{compare, time},
    table::{Limit, Row},
};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
/// Before the specs, auic loads the page to calibrate itself.
const LOADS_TO_CALIBRATE: usize = 3;

const LOAD_AGAIN_AND_AGAIN: &str = r#"
    import { chromium } from "playwright-core";
    const executablePath = child_process.execSync("command -v chromium", { encoding: "utf8" }).trim();
    const browser = await chromium.launch({ executablePath });
    const page = await browser.newPage();
    for (let load = 0; load < Number(process.argv[2]); load++) {
        await page.goto(process.argv[1]);
        await page.locator("textarea, input").first().waitFor();
    }
    await browser.close();"#;

pub(crate) fn page_suite() {
    // A folder of its own: the `paths` that `auic init` writes would take the place of the page suite.
    let bench = Bench::new();
    let mut server = Command::new("node");
    server.args([
        &format!("{ROOT}/tests/apps/serve.js"),
        "--until-stdin-closes",
    ]);
    server.stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut server = server.spawn().expect("Node, and `npm ci` in tests/apps");
    let mut url = String::new();
    let stdout = server.stdout.as_mut().expect("a pipe");
    BufReader::new(stdout)
        .read_line(&mut url)
        .expect("the server's URL");
    let url = format!("{}/use-chat-7/?controls", url.trim());

    let specs = std::fs::read_dir(format!("{ROOT}/specs/page")).expect("the page suite");
    let mut load = node(LOAD_AGAIN_AND_AGAIN);
    load.args([&url, &(specs.count() + LOADS_TO_CALIBRATE).to_string()]);
    // The first load builds the app.
    time(&mut load);
    let row = Row {
        work: "The page suite on useChat, in one browser",
        against: "Launching Chromium and loading the page as often",
        limit: Limit::AtMost(2.0),
    };
    let check = bench.auic(&format!("check --jobs 1 --target page:{url}"));
    row.print(&compare(3, check, load));
    server.wait().expect("the server ends with its stdin");
}
