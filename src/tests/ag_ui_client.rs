//! Holds the AG-UI reader against the real client, on the streams of `tests/node/differential/ag-ui.js`.

use std::{
    io::{BufRead, BufReader},
    path::Path,
    process::{Command, Stdio},
};

use serde::Deserialize;
use serde_json::json;

use crate::{
    finding::{Finding, Rule},
    json::Value,
    protocol,
    runner::Loaded,
    secret::Harmless,
};

/// Errors of ours that the client reads past.
const STRICTER: [Rule; 2] = [Rule::StreamCutOff, Rule::PatchFailed];

/// After one of these warnings, what is shown may differ. `docs/ag-ui.md` says how.
const SHOWN_OTHERWISE: [Rule; 2] = [Rule::AguiIdReused, Rule::AguiResultForUnknownCall];

/// A sound stream gets none of these.
const ONLY_FOR_FAULTS: [Rule; 6] = [
    Rule::AguiIdReused,
    Rule::AguiIdChanged,
    Rule::AguiSpecBreach,
    Rule::AguiSnapshotRenames,
    Rule::AguiProtocolVersion,
    Rule::AguiPatchOnUnseenState,
];

#[derive(Deserialize)]
struct Case {
    sort: Sort,
    name: String,
    body: String,
    request: Option<serde_json::Value>,
    client: Verdict,
}

/// What was done to a stream.
#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
enum Sort {
    Sound,
    Field,
    Order,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
enum Verdict {
    Refused(String),
    Accepted {
        shown: Shown,
        has_dropped: bool,
        has_failed_patch: bool,
    },
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
struct Shown {
    texts: Vec<Said>,
    calls: Vec<Call>,
    state: serde_json::Value,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
struct Said {
    role: String,
    text: String,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
struct Call {
    id: String,
    name: String,
    status: String,
    input: String,
}

#[test]
#[ignore = "needs Node and `npm ci` in tests/node"]
fn agrees_with_the_real_client() {
    let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/node/differential/ag-ui.js");
    let mut node = Command::new("node")
        .arg(script)
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let (mut refused, mut accepted) = (0, 0);
    let mut disagreements = Vec::new();
    for line in BufReader::new(node.stdout.take().unwrap()).lines() {
        let case: Case = serde_json::from_str(&line.unwrap()).unwrap();
        match case.client {
            Verdict::Refused(_) => refused += 1,
            Verdict::Accepted { .. } => accepted += 1,
        }
        if let Err(how) = case.compare() {
            disagreements.push(format!("{}: {how}\n{}", case.name, case.body));
        }
    }
    assert!(node.wait().unwrap().success());
    assert!(
        refused > 8000 && accepted > 4000,
        "{refused} and {accepted}"
    );
    let first = &disagreements[..disagreements.len().min(10)];
    assert!(
        first.is_empty(),
        "{} disagree\n{}",
        disagreements.len(),
        first.join("\n")
    );
}

impl Case {
    /// The error says how the two disagree.
    fn compare(&self) -> Result<(), String> {
        let loaded = Loaded::read(vec![protocol::decode("a", self.capture().into())], None);
        let (stream, findings) = loaded.validate(&Harmless::default());
        let has = |rules: &[Rule]| findings.iter().any(|it| rules.contains(&it.rule));
        let is_fatal = |it: &&Finding| it.is_error() && !STRICTER.contains(&it.rule);
        let (shown, has_dropped, has_failed_patch) =
            match (&self.client, findings.iter().find(is_fatal)) {
                (Verdict::Refused(_), Some(_)) if self.sort != Sort::Sound => return Ok(()),
                (Verdict::Refused(why), _) => return Err(format!("the client refuses it: {why}")),
                (_, Some(error)) => return Err(format!("we refuse it: {}", error.message)),
                (
                    Verdict::Accepted {
                        shown,
                        has_dropped,
                        has_failed_patch,
                    },
                    None,
                ) => (shown, *has_dropped, *has_failed_patch),
            };
        if self.sort == Sort::Sound && (has(&ONLY_FOR_FAULTS) || has(&STRICTER)) {
            return Err(format!("a false alarm: {findings:?}"));
        }
        if has_dropped
            && !has(&[
                Rule::AguiUnknownEvent,
                Rule::AguiUnknownField,
                Rule::MisspelledField,
            ])
        {
            return Err("the client drops something, and we do not warn".into());
        }
        if has_failed_patch != has(&[Rule::PatchFailed, Rule::AguiPatchOnUnseenState]) {
            return Err(format!("a patch fails for only one of us: {findings:?}"));
        }
        if has(&SHOWN_OTHERWISE) {
            return Ok(());
        }
        let mut ours = self.comparable(Shown::in_state(&stream.end.state()));
        let mut theirs = self.comparable(shown.clone());
        // We show the arguments of a call only once they have ended.
        if has(&[Rule::StreamCutOff]) {
            for call in ours.calls.iter_mut().chain(&mut theirs.calls) {
                call.input.clear();
            }
        }
        if ours != theirs {
            return Err(format!("we show {ours:?}\nthe client shows {theirs:?}"));
        }
        Ok(())
    }

    /// The stream as a file: a HAR if it has a request.
    fn capture(&self) -> String {
        let Some(request) = &self.request else {
            return self.body.clone();
        };
        let entry = json!({
            "request": {"method": "POST", "url": "http://localhost/", "postData": {"text": request.to_string()}},
            "response": {"status": 200, "content": {"mimeType": "text/event-stream", "text": self.body}},
        });
        json!({"log": {"entries": [entry]}}).to_string()
    }

    /// The client files a call under its message, and makes that message if it is not there yet.
    /// So the order of calls differs, and after damage that of texts may.
    fn comparable(&self, mut shown: Shown) -> Shown {
        shown.calls.sort();
        if self.sort == Sort::Order {
            shown.texts.sort();
        }
        shown
    }
}

impl Shown {
    fn in_state(state: &Value) -> Self {
        let string = |value: &Value, key| value.string(key).unwrap_or_default().into_owned();
        let mut texts = Vec::new();
        for part in state.items("messages") {
            let role = match string(&part, "type").as_str() {
                "text" => string(&part, "role"),
                "reasoning" => "reasoning".into(),
                _ => continue,
            };
            let text = string(&part, "text");
            if !text.is_empty() {
                texts.push(Said { role, text });
            }
        }
        let call = |call: Value| Call {
            id: string(&call, "id"),
            name: string(&call, "toolName"),
            status: string(&call, "status"),
            input: string(&call, "inputPreview"),
        };
        let ephemeral = state.at("ephemeralUi").unwrap().to_json();
        Self {
            texts,
            calls: state.items("toolCalls.calls").map(call).collect(),
            state: ephemeral.get("shared").cloned().unwrap_or(json!({})),
        }
    }
}
