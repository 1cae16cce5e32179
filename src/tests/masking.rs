//! Masking hides all of a secret, and nothing else.

use proptest::prelude::*;
use serde_json::json;

use super::keys::generated_keys;
use crate::{
    finding::{Category, Finding},
    protocol::decode,
    runner::Loaded,
    secret::Harmless,
    transport::redact,
};

/// It talks of secrets, and holds none. Its words are also those of the secrets below.
const PROSE: [&str; 6] = [
    "Explain the password response. ",
    "login(password=password, token=response.access) ",
    "A swordfish is no walrus. ",
    "It was made-up for this horse. ",
    "postgres://user:password@localhost/db ",
    "渡轮 4471 ",
];

/// A secret, and how it is written into a text.
const SECRETS: [(&str, &str); 5] = [
    ("ghp_Zq7Kp93xwLm2Vb8nT4yR6c", "key @@ "),
    ("Lm2Vb8nT4yR6c1walrus", "{\"api_key\": \"@@\"} "),
    ("swordfish", "DB_PASSWORD=@@ "),
    ("walrus-4471", "pg://me:@@@db/x "),
    ("correct-horse-battery", "pg://me:@@@db/x "),
];

/// An AG-UI run that says the text, so many characters at a time, and then once more as a whole.
fn run_that_says(text: &str, size: usize) -> String {
    let characters: Vec<_> = text.chars().collect();
    let run = |kind| json!({"type": kind, "threadId": "password", "runId": "response.access"});
    let mut events = vec![run("RUN_STARTED")];
    for chunk in characters.chunks(size) {
        let delta: String = chunk.iter().collect();
        events.push(json!({"type": "TEXT_MESSAGE_CHUNK", "messageId": "walrus", "delta": delta}));
    }
    events.push(json!({"type": "CUSTOM", "name": "note", "value": text}));
    events.push(run("RUN_FINISHED"));
    events.iter().map(|it| format!("data: {it}\n\n")).collect()
}

fn load(stream: &str) -> Loaded {
    Loaded::read(vec![decode("a.sse", stream.into())], None)
}

fn is_leak(finding: &Finding) -> bool {
    finding.rule.category() == Some(Category::Secret)
}

proptest! {
    #![proptest_config(super::seeded(200))]

    #[test]
    fn a_recording_loses_its_secrets_and_nothing_else(
        before in prop::sample::subsequence(&PROSE[..], 0..=3),
        after in prop::sample::subsequence(&PROSE[..], 0..=3),
        planted in prop::option::of(prop::sample::select(&SECRETS[..])),
        size in 1..12_usize,
    ) {
        let (secret, place) = planted.unwrap_or(("", "."));
        let text = |secret: &str| format!("{}{}{}", before.concat(), place.replacen("@@", secret, 1), after.concat());
        let recording = run_that_says(&text(secret), size);
        let loaded = load(&recording);
        let (stream, findings) = loaded.validate(&Harmless::default());
        prop_assert_eq!(findings.iter().any(is_leak), planted.is_some());

        let masked = redact(&recording, &stream.mask);
        prop_assert_eq!(&masked, &run_that_says(&text(&"*".repeat(secret.len())), size));
        let again = load(&masked);
        let (_, findings_again) = again.validate(&Harmless::default());
        let rules = |findings: Vec<Finding>| findings.iter().map(|it| it.rule).collect::<Vec<_>>();
        let others = findings.into_iter().filter(|it| !is_leak(it)).collect();
        prop_assert_eq!(rules(findings_again), rules(others));
    }
}

/// The figure in `docs/secrets.md`.
#[test]
fn of_200_generated_keys_nearly_all_are_found_and_those_are_never_shown() {
    let spec = "expect messages[0].text == ''\nexpect timeline.map(detail) == []\ndom '.agent-ui-main' text == ''";
    let mut found = 0;
    for (number, (text, key)) in generated_keys(200).into_iter().enumerate() {
        let size = [7, 13, 40, 400][number % 4];
        let stream = run_that_says(&text, size);
        let reports = crate::fuzz::reports(spec, stream.as_bytes(), None);
        if !reports[0].contains("error[secret_leak_risk]") {
            continue;
        }
        found += 1;
        // The start of a key is its provider's, and no secret.
        let own = &key.as_bytes()[key.len() - 16..];
        for part in own.windows(6).map(String::from_utf8_lossy) {
            let report = reports.iter().find(|report| report.contains(&*part));
            assert!(
                report.is_none(),
                "{part} of {text} is in {}",
                report.unwrap()
            );
        }
    }
    assert_eq!(found, 199);
}
