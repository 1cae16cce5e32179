//! The official clients accept each response of `auic serve`, and end with the same texts and calls.

use std::{
    io::{BufRead, BufReader},
    process::{Command, Stdio},
};

use super::output_of;
use crate::harness::{Project, root};

/// The agent's steps, and the text, the calls and whether it was cut, with which a client ends.
#[rustfmt::skip]
const RESPONSES: [(&str, &str); 7] = [
    ("agent says 'Zalpha ', '夜车 🚆'\nagent ends", r#"["Zalpha 夜车 🚆",[],false]"#),
    ("agent ends", r#"["",[],false]"#),
    ("agent thinks 'Zone ', 'Ztwo'\nagent says 'Zalpha'\nagent ends", r#"["Zalpha",[],false]"#),
    ("agent says 'Zalpha'\nagent calls 'other'\ntool 'other' returns 1\nagent says 'Zbravo'\nagent ends", r#"["Zalpha\n\nZbravo",[],false]"#),
    (
        "agent says 'Zalpha'\nagent calls 'tides' {port: 'A'}\nagent calls 'tides' {port: 'B'}\ntool 'tides' returns 1\ntool 'tides' returns 2\nagent says 'Zbravo'\nagent ends",
        r#"["Zalpha",[["tides",{"port":"A"}],["tides",{"port":"B"}]],false]"#,
    ),
    ("agent says 'Zalpha'\nevent turn.completed {payload: {finishReason: 'length'}}", r#"["Zalpha",[],true]"#),
    ("agent says 'Zalpha'\nagent fails 'Zoverload'", r#""Zoverload""#),
];

#[test]
#[ignore = "needs tests/node"]
fn each_api_gives_the_same_with_and_without_a_stream() {
    for (steps, expected) in RESPONSES {
        let spec = format!("scenario 'a' {{\nneeds page\nuser says 'Zhello'\n{steps}\n}}");
        let project = Project::new().file("a.aui", spec);
        let mut command = project.command(&[
            "serve", "a.aui#1", "--port", "0", "--pace", "0", "--tool", "tides",
        ]);
        let mut server = command
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let mut url = String::new();
        BufReader::new(server.stdout.as_mut().unwrap())
            .read_line(&mut url)
            .unwrap();
        let mut clients = Command::new("node");
        clients
            .arg(root().join("tests/node/model-clients.js"))
            .arg(url.trim());
        let output = output_of(clients);
        server.kill().unwrap();
        server.wait().unwrap();
        assert_eq!(
            output.stdout,
            format!("{expected}\n").repeat(6),
            "{steps}\n{}",
            output.stderr
        );
        assert!(output.stderr.ends_with("auic\nauic\n"), "{}", output.stderr);
    }
}
