//! auic against the real clients of all three majors. docs/ai-sdk.md lists where they may differ.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::{Value, json};

use super::{run_script, texts_of};
use crate::harness::Project;

/// A stream, and what each major makes of it.
#[derive(Deserialize)]
struct Case {
    kind: Kind,
    file: String,
    chunks: Vec<Value>,
    readings: BTreeMap<u8, Value>,
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
enum Kind {
    Field,
    Valid,
    Damaged,
}

#[test]
#[ignore = "needs Node"]
fn agrees_with_the_client_of_each_major() {
    let project = Project::new();
    let cases: Vec<Case> =
        serde_json::from_value(run_script("differential/ai-sdk.js", &project)).unwrap();
    let count = |kind, is_read: bool| {
        let of_kind = cases.iter().filter(|case| case.kind == kind);
        of_kind
            .filter(|case| case.readers().is_empty() != is_read)
            .count()
    };
    assert!(count(Kind::Field, true) > 500 && count(Kind::Field, false) > 500);
    assert!(count(Kind::Damaged, true) > 150 && count(Kind::Damaged, false) > 150);
    assert_eq!(count(Kind::Valid, true), 300);

    let mut disagreements = Vec::new();
    for major in [None, Some(5), Some(6), Some(7)] {
        let from = major.map_or("ai-sdk".into(), |major| format!("ai-sdk@{major}"));
        let mut arguments = vec!["check", "--format", "json", "--from", &from];
        arguments.extend(cases.iter().map(|case| case.file.as_str()));
        let reports = project.run_with(&arguments, "").json();
        let reports = reports.as_array().unwrap().iter();
        let by_file: BTreeMap<_, _> = reports
            .map(|report| (report["files"][0].as_str().unwrap(), report))
            .collect();
        for case in &cases {
            let report = by_file[case.file.as_str()];
            let outcome = case
                .compare_verdict(major, report)
                .and_then(|()| case.compare_state(major, &from, &project));
            if let Err(problem) = outcome {
                disagreements.push(format!("{from}: {problem}\n{}", json!(case.chunks)));
            }
        }
    }
    let shown = disagreements[..disagreements.len().min(10)].join("\n\n");
    assert!(
        disagreements.is_empty(),
        "{} in all:\n{shown}",
        disagreements.len()
    );
}

impl Case {
    /// The majors that read it to the end, oldest first.
    fn readers(&self) -> Vec<u8> {
        let readings = self.readings.iter();
        let read = readings.filter(|(_, reading)| reading["fatal"].is_null());
        read.map(|(major, _)| *major).collect()
    }

    fn compare_verdict(&self, major: Option<u8>, report: &Value) -> Result<(), String> {
        let diagnostics = report["diagnostics"].as_array().unwrap();
        let saying = |words| {
            let mut messages = diagnostics.iter().map(|it| it["message"].as_str().unwrap());
            messages.find(|message| message.contains(words))
        };
        let readers = self.readers();
        let is_read = major.map_or(!readers.is_empty(), |major| readers.contains(&major));
        // The clients were given no earlier message, which auic cannot know.
        let is_in_doubt = saying("unless the request had it").is_some();
        // The clients do not hold an output to its approval.
        let stops_a_client = |it: &Value| {
            it["severity"] == "error" && it["rule"] != "tool_succeeded_without_approval"
        };
        if is_read == (is_in_doubt || diagnostics.iter().any(stops_a_client)) {
            return Err(format!("read by {readers:?}, but {}", json!(diagnostics)));
        }
        if !is_read {
            return Ok(());
        }
        // A random stream is legal, but may mislead in these ways.
        let misleads = |it: &Value| {
            it["rule"] == "empty_answer"
                || it["rule"] == "text_joined_across_call"
                || it["message"].to_string().contains("the same call comes as")
        };
        if self.kind == Kind::Valid && !diagnostics.iter().all(misleads) {
            return Err(format!("valid, but {}", json!(diagnostics)));
        }
        let named = saying("this stream:").map(|message| {
            let (readers, _) = message.split_once(':').unwrap();
            readers
                .matches(char::is_numeric)
                .map(|it| it.parse().unwrap())
                .collect()
        });
        let has_split = major.is_none() && !readers.iter().copied().eq(self.oldest_meant()..=7);
        if named != has_split.then_some(readers.clone()) {
            return Err(format!("read by {readers:?}, but auic names {named:?}"));
        }
        Ok(())
    }

    /// The oldest major that has every sort of chunk in it.
    fn oldest_meant(&self) -> u8 {
        let since = |chunk: &Value| match chunk["type"].as_str().unwrap() {
            "tool-approval-request" | "tool-output-denied" => 6,
            "tool-approval-response" | "custom" | "reasoning-file" => 7,
            "steering-message" | "reset-step" => 7,
            "finish" if chunk["finishReason"] == "interrupted" => 7,
            _ => 5,
        };
        self.chunks.iter().map(since).max().unwrap()
    }

    fn compare_state(
        &self,
        major: Option<u8>,
        from: &str,
        project: &Project,
    ) -> Result<(), String> {
        let readers = self.readers();
        let Some(newest) = readers.last() else {
            return Ok(());
        };
        let theirs = &self.readings[major.as_ref().unwrap_or(newest)];
        // A replay takes a process, so one major is replayed only where it has its own reading.
        let is_repeat = major.is_some() && *theirs == self.readings[newest];
        if self.kind == Kind::Field || is_repeat || !theirs["fatal"].is_null() || self.starts_late()
        {
            return Ok(());
        }
        let state = project
            .run(&format!("replay {} --from {from}", self.file))
            .json();
        let ours = summary(&state);
        if ours == *theirs {
            Ok(())
        } else {
            Err(format!("the client shows {theirs}, but auic {ours}"))
        }
    }

    /// At a late `start` with a new id, this client drops the parts so far. A chat and auic keep them.
    fn starts_late(&self) -> bool {
        let first = self
            .chunks
            .iter()
            .position(|chunk| chunk["type"] == "start");
        first.is_some_and(|place| place > 0)
    }
}

fn summary(state: &Value) -> Value {
    let calls = state["toolCalls"]["calls"].as_array().unwrap().iter();
    let calls: Vec<_> = calls
        .map(|it| json!([it["toolName"], it["status"]]))
        .collect();
    let data = state["ephemeralUi"]["shared"].as_object().cloned();
    json!({"texts": texts_of(state), "calls": calls, "data": data.unwrap_or_default()})
}
