//! What curl writes, with its standard error mixed in.

use super::{findings, reads_as_the_run, run_as};
use crate::harness::Project;

const HEAD: &str = "HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\n\r\n";
const REDIRECT: &str = "HTTP/1.1 307 Temporary Redirect\r\nlocation: /agent/\r\n\r\n";
const REQUEST: &str = "*   Trying 127.0.0.1:8000...\n> POST /agent HTTP/1.1\r\n\
    > Authorization: Bearer Wr7Walrus4471\r\n> \r\n} [7 bytes data]\n";
const METER_HEADING: &str =
    "  % Total    % Received % Xferd  Average Speed   Time    Time     Time  Current
                                 Dload  Upload   Total   Spent    Left  Speed\n";
const METER: &str =
    "\r100   242    0   235  100     7    187      5  0:00:01  0:00:01 --:--:--   192";
const NEWER_METER: &str =
    "\r100    242   0    235 100      7    191      5   00:01   00:01            197";

fn body() -> String {
    run_as("data: EVENT\n\n")
}

/// Headers as `-v` shows them.
fn verbose(head: &str) -> String {
    head.lines().map(|line| format!("< {line}\r\n")).collect()
}

/// The bytes, with `between` after each piece of `size`.
fn interrupted(bytes: &[u8], size: usize, between: &str) -> Vec<u8> {
    let pieces = bytes.chunks(size);
    pieces
        .flat_map(|piece| [piece, between.as_bytes()].concat())
        .collect()
}

/// The text in HTTP chunks of `size`, without the empty one that ends them.
fn chunks(text: &str, size: usize) -> Vec<u8> {
    let chunk =
        |piece: &[u8]| [format!("{:x}\r\n", piece.len()).as_bytes(), piece, b"\r\n"].concat();
    text.as_bytes().chunks(size).flat_map(chunk).collect()
}

#[test]
fn notes_and_headers_are_no_part_of_the_stream() {
    let (head, body) = (verbose(HEAD), body());
    let (start, end) = body.split_at(30);
    let note = "* Connection #0 to host 127.0.0.1 left intact\n";
    let timed: String = (REQUEST.to_owned() + &head)
        .lines()
        .map(|line| format!("10:00:00.123456 [0-0] {line}\n"))
        .collect();
    for capture in [
        format!("{REQUEST}{head}{{ [64 bytes data]\n{body}{note}"),
        format!("{REQUEST}{head}{start}{{ [5 bytes data]\n{note}{end}"),
        format!(
            "{REQUEST}{}{REQUEST}{head}{REDIRECT}{HEAD}{body}",
            verbose(REDIRECT)
        ),
        format!("{timed}{body}"),
        format!("HTTP/1.1 200 Connection established\r\n\r\n{REDIRECT}{HEAD}{body}"),
        format!("~/app $ curl -N localhost \\\n  -d '{{\n\"a\": 1}}'\n{body}"),
    ] {
        reads_as_the_run(capture);
    }
}

#[test]
fn the_meter_and_chunk_sizes_may_come_in_the_middle_of_a_character() {
    for size in [1, 2, 47, 1000] {
        let raw = [chunks(&body(), size), b"0\r\n\r\n".into()].concat();
        reads_as_the_run(&raw);
        reads_as_the_run([HEAD.as_bytes(), &raw].concat());
        for (bytes, meter) in [
            (body().as_bytes(), METER),
            (&raw, METER),
            (&raw, NEWER_METER),
        ] {
            let metered = interrupted(bytes, size + 1, meter);
            reads_as_the_run([METER_HEADING.as_bytes(), &metered, b"\n"].concat());
        }
    }
}

#[test]
fn a_pasted_meter_has_lost_its_carriage_returns() {
    let (body, row) = (body(), METER.trim_start());
    let (start, end) = body.split_at(30);
    reads_as_the_run(format!(
        "{METER_HEADING}\n{row}{start}\n{row}{end}\n{row}\n"
    ));
    reads_as_the_run(METER_HEADING.to_owned() + &run_as(&format!("{row}data: EVENT\n\n")));
}

#[test]
fn a_fault_behind_curls_output_is_still_found_in_its_place() {
    let body = body();
    let raw = |text: &str| [HEAD.as_bytes(), &chunks(text, 40), b"0\r\n\r\n"].concat();
    let lost = "curl: (18) transfer closed with outstanding read data remaining\n";
    let refused = verbose("HTTP/2 422\r\n\r\n");
    let compressed = HEAD.replace("OK\r\n", "OK\r\nContent-Encoding: br\r\n");
    let captures = [
        raw(&body.replace(r#"END","messageId":"m""#, r#"END","messageId":7"#)),
        [HEAD.as_bytes(), &chunks(&body, 40)].concat(),
        String::from_utf8_lossy(&raw(&body))
            .replace("\n\n", "\r\n\r\n")
            .into(),
        format!("{}{lost}", &body[..80]).into(),
        format!("{REQUEST}{refused}{{\"detail\": 1}}* Closing connection 0\n").into(),
        format!(
            "{REQUEST}{}{}",
            verbose(HEAD),
            body.replace("渡轮 ", "a\n* b\n")
        )
        .into(),
        format!("{REQUEST}{}{body}", verbose("HTTP/2 200\r\n\r\n")).into(),
        [compressed.as_bytes(), b"\x1b\xff\x01"].concat(),
        [HEAD.as_bytes(), b"data: \"caf\xe9\"\n\n"].concat(),
        "curl: (7) Failed to connect to localhost port 8000\n".into(),
    ];
    insta::assert_snapshot!(captures.map(findings).join("\n"));
}

#[test]
fn the_credentials_of_the_request_are_masked() {
    let echo = body().replace("渡轮", "Bearer Wr7Walrus4471");
    let project = Project::new().file("a", format!("{REQUEST}{}{echo}", verbose(HEAD)));
    project.run("replay a").exits(0).says("******* * Closing");
}

#[test]
fn a_credential_of_the_pasted_command_is_not_shown() {
    for flag in ["-H 'Authorization: Bearer ", "-b 'sid=", "--user 'ann:"] {
        let capture = format!(
            "$ curl -si localhost {flag}Zq7Kp93xwLm2Vb8n'\nHTTP/1.1 401 Unauthorized\r\n\r\nunknown Zq7Kp93xwLm2Vb8n"
        );
        let output = Project::new()
            .run_with(&["check", "-"], &capture)
            .exits(1)
            .says("It said");
        assert!(!output.all().contains("Zq7Kp93"), "{output:?}");
    }
}

#[test]
fn a_log_that_starts_with_an_indented_star_is_not_curls() {
    let log = format!(
        " * Serving Flask app 'app'\n{}",
        run_as("INFO sent EVENT\n")
    );
    Project::new().run_with(&["check", "-"], &log).exits(0);
}
