//! What holds of both AG-UI and AI SDK streams.

use crate::harness::{Project, read};

#[test]
fn one_lost_event_gives_at_most_one_error() {
    for file in ["ag-ui-approval-2.sse", "ag-ui-turn.sse", "ai-sdk-turn.sse"] {
        let text = read(&format!("fixtures/{file}"));
        let frames: Vec<_> = text.split_inclusive("\n\n").collect();
        let mut noticed = 0;
        for lost in 0..frames.len() {
            let rest = [&frames[..lost], &frames[lost + 1..]].concat().concat();
            let errors = Project::new()
                .run_with(&["check", "-", "--format", "json"], &rest)
                .found("error", "message");
            assert!(errors.len() <= 1, "{file} without frame {lost}: {errors:?}");
            // Without the start of a text or a call, what follows cannot be read.
            let starts = [
                "_MESSAGE_START",
                "TOOL_CALL_START",
                "text-start",
                "tool-input-start",
            ];
            if starts.iter().any(|start| frames[lost].contains(start)) {
                assert_eq!(errors.len(), 1, "{file} without frame {lost}");
                noticed += 1;
            }
        }
        assert!(noticed > 0, "{file} starts no text or call");
    }
}

#[test]
fn a_stream_of_another_protocol_does_not_pass() {
    Project::standard()
        .run("check fixtures/ai-sdk-turn.sse --from ag-ui")
        .exits(1)
        .says("no AG-UI event");
}

#[track_caller]
pub(crate) fn is_clean_and(events: impl std::fmt::Display, condition: &str) {
    let project = Project::new()
        .file("a.json", events.to_string())
        .file("a.aui", format!("expect {condition}"));
    project.run("check a.aui --deny-warnings").exits(0);
}

#[test]
fn each_event_of_a_call_names_its_tool() {
    for fixture in ["ag-ui-turn.sse", "ai-sdk-turn.sse"] {
        let spec = format!(
            "fixture 'fixtures/{fixture}'\n\
            expect events.where(kind == 'tool').len > 3\n\
            expect events.where(kind == 'tool').all(payload.toolName == 'search_seats')"
        );
        Project::standard()
            .file("a.aui", spec)
            .run("check a.aui")
            .exits(0);
    }
}

#[test]
fn legal_oddities_of_a_stream_are_no_error() {
    let data = |value| format!(r#"{{"type":"data-x","data":{value},"expected":1}}"#);
    let (start, finish) = (r#"{"type":"start"}"#, r#"{"type":"finish"}"#);
    for stream in [
        format!("{start}\n{}\n{finish}\n", data("1e400")),
        format!("data: {start}\n\n: sent data: {{}} ok\n\ndata: {finish}\n\ndata: [DONE]\n\n"),
    ] {
        crate::harness::Project::new()
            .run_with(&["check", "-"], &stream)
            .exits(0);
    }
}
