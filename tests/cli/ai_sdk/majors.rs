//! Streams that only some majors read.

use serde_json::{Value, json};

use super::{approval_request, findings, finds, input, output, with};
use crate::harness::Project;

fn text_across_steps() -> [Value; 4] {
    [
        json!({"type": "text-start", "id": "0"}),
        json!({"type": "text-delta", "id": "0", "delta": "Hi"}),
        json!({"type": "finish-step"}),
        json!({"type": "text-end", "id": "0"}),
    ]
}

#[test]
fn a_chunk_of_one_major_tells_the_version_even_when_it_comes_later() {
    let [start, delta, step, end] = text_across_steps();
    finds(
        json!([start, delta, step, end, {"type": "finish"}]),
        &["warning aisdk_majors_disagree: only AI SDK 7 reads"],
    );
    finds(
        json!([start, delta, step, end, {"type": "custom", "kind": "a.b"}, {"type": "finish"}]),
        &[],
    );
    finds(
        json!([start, delta, step, end, {"type": "finish", "finishReason": "interrupted"}]),
        &[],
    );
}

#[test]
fn a_named_major_is_held_to_its_own_rules() {
    let [start, delta, step, end] = text_across_steps();
    let stream = json!([start, delta, step, end, {"type": "finish"}]);
    assert_eq!(findings(&stream, "ai-sdk@7"), [""; 0]);
    assert_eq!(
        findings(&stream, "ai-sdk@6"),
        [r#"error aisdk_part_not_open: `text-end` names the part "0" after `finish-step`"#]
    );
    let asking = json!([input("c"), approval_request("c", "a"), {"type": "finish"}]);
    assert_eq!(findings(&asking, "ai-sdk@6"), [""; 0]);
    assert_eq!(
        findings(&asking, "ai-sdk@5"),
        ["error aisdk_invalid_chunk: the chunk `tool-approval-request` came with AI SDK 6"]
    );
}

#[test]
fn five_finds_a_dynamic_call_only_for_a_dynamic_output() {
    finds(
        json!([with(input("c"), "dynamic", true), output("c"), {"type": "finish"}]),
        &["warning aisdk_majors_disagree: only AI SDK 6 and 7 read"],
    );
}

#[test]
fn the_messages_name_the_majors() {
    let [start, delta, step, end] = text_across_steps();
    let untitled = with(input("c"), "title", Value::Null);
    let unknown = json!({"type": "finish", "finishReason": "unknown"});
    let cited =
        json!({"type": "text-end", "id": "0", "citations": [{"source": {"sourceType": "url"}}]});
    let flat = with(start.clone(), "providerMetadata", json!({"model": "m"}));
    let finish = json!({"type": "finish"});
    let cases = [
        ("ai-sdk", json!([unknown])),
        ("ai-sdk@7", json!([unknown])),
        ("ai-sdk", json!([start, delta, cited, finish])),
        ("ai-sdk", json!([flat, delta, finish])),
        ("ai-sdk", json!([start, delta, step, end, unknown])),
        (
            "ai-sdk",
            json!([untitled, approval_request("c", "a"), finish]),
        ),
    ];
    let mut shown = String::new();
    for (from, chunks) in cases {
        let lines: String = chunks
            .as_array()
            .unwrap()
            .iter()
            .map(|it| format!("{it}\n"))
            .collect();
        let project = Project::new().file("a.jsonl", lines);
        let all = project.run(&format!("check a.jsonl --from {from}")).all();
        // The last line has the time that it took.
        let (report, _) = all.trim_end().rsplit_once('\n').unwrap();
        shown += &format!("--from {from}\n{report}\n");
    }
    insta::assert_snapshot!(shown);
}
