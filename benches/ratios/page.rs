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
const LOADS_TO_CALIBRATE: usize = 4;
/// One scenario needs a model.
const SKIPPED: usize = 1;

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
    load.args([
        &url,
        &(specs.count() - SKIPPED + LOADS_TO_CALIBRATE).to_string(),
    ]);
    // The first load builds the app.
    time(&mut load);
    let row = Row {
        work: "The page suite on useChat, in one browser",
        against: "Launching Chromium and loading the page as often",
        limit: Limit::AtMost(2.0),
    };
    let check = bench.auic(&format!("check --jobs 1 --target page:{url}"));
    row.print(&compare(3, check, load));
    crate::exploring::on_a_page(&url);
    server.wait().expect("the server ends with its stdin");
}

const LOAD_AND_ASK: &str = r#"
    import { chromium } from "playwright-core";
    const executablePath = child_process.execSync("command -v chromium", { encoding: "utf8" }).trim();
    const model = child_process.spawn("sh", ["-c", `exec ${process.argv[3]}`]);
    const url = await new Promise((resolve) => model.stdout.once("data", (line) => resolve(String(line).trim())));
    const env = { ...process.env, OPENAI_BASE_URL: `${url}/v1`, OPENAI_API_KEY: "none" };
    const app = child_process.spawn("sh", ["-c", `exec ${process.argv[4]}`], { env });
    const browser = await chromium.launch({ executablePath });
    const page = await browser.newPage();
    while (!(await fetch(process.argv[1]).catch(() => null))) await new Promise((resolve) => setTimeout(resolve, 50));
    for (let load = 0; load < Number(process.argv[2]); load++) {
        await page.goto(process.argv[1]);
        await page.locator("textarea").fill("Zhello");
        await page.keyboard.press("Enter");
        await page.getByText("Zwhiskey").waitFor();
        await page.getByRole("button", { name: "Send" }).waitFor();
        await page.evaluate(() => localStorage.clear());
    }
    await browser.close();
    app.kill();
    model.kill();"#;

/// Both sides start the app. Six scenarios need tools or approvals, and calibration loads the page twice.
pub(crate) fn model_suite() {
    let bench = Bench::new();
    let free = std::net::TcpListener::bind("127.0.0.1:0").and_then(|it| it.local_addr());
    let port = free.expect("a free port").port();
    let url = format!("http://127.0.0.1:{port}");
    let start = format!("node {ROOT}/tests/apps/serve-with-model.js --port {port}");
    let mut check = bench.auic(&format!("check --target page:{url} --mock model"));
    check.args(["--start", &start]);

    let auic = check.get_program().to_string_lossy().into_owned();
    let model = format!("{auic} serve {ROOT}/specs/page/text.aui#1 --port 0 --pace 0");
    let specs = std::fs::read_dir(format!("{ROOT}/specs/page")).expect("the page suite");
    let mut load = node(LOAD_AND_ASK);
    load.args([&url, &(specs.count() - 6 + 2).to_string(), &model, &start]);
    let row = Row {
        work: "The page suite through the model, on useChat",
        against: "Loading the page and getting one answer as often",
        limit: Limit::AtMost(3.0),
    };
    row.print(&compare(3, check, load));
}
