//! Whole texts, and the gravest thing that each is taken for.

use super::*;

fn certainty_of(text: &str) -> Option<Certainty> {
    let hits = hits(text, &Harmless::default());
    hits.iter().map(|hit| hit.certainty).max()
}

#[test]
fn talk_about_code_and_settings_is_no_secret() {
    for text in [
        "Use Bearer authentication: Bearer YOUR_ACCESS_TOKEN, Bearer token-authentication, Bearer abc123def456",
        "task-0123456789abcdefgh https://news.example/sk-hynix-q3-2024-record-profit sk-xxxxxxxxxxxxxxxxxxxx sk-your-openai-api-key-here",
        "https://a.example:8080/x@y http://localhost:3000?to=bob@a.example docker://alpine:3.19.1@sha256:c5b1",
        "pg://user:password@h pg://u:<password>@h pg://u:$DB_PASS@h pg://u:${PW}@h pg://postgres:postgres@h mysql://root:my-secret-pw@h",
        "请访问http://localhost:3000，或联系admin@example.com",
        "from -----BEGIN PRIVATE KEY----- followed by base64 to -----END PRIVATE KEY----- in file2026name",
        "login(password=password, token=response.access, api_key=os.environ['KEY'], secret=load_secret())",
        "token: Uint8Array; password: string; const apiKey = process.env.OPENAI_API_KEY; if (token === expected1234)",
        "API_KEY=${{ secrets.KEY }} API_KEY=your-key-here DB_PASSWORD=changeme TOKEN=$(cat file) SECRET=...",
        r#"{"password": "Enter your password", "token": "<|endoftext|>", "nextPageToken": "CAESBggDEgIIAQ9x"}"#,
        "AWS_ACCESS_KEY_ID=AKIAIOSFODNN7EXAMPLE private_key: /etc/ssl/key.pem tokenUrl: https://a.example/t",
        "fields = ['password', 'sha256WithRSAEncryption', 'token', '2024-05-04T08:30']; TOKEN 4f53cda18c2baa0c0354",
        "It starts with hf_Zq7Kp93xwLm2Vb8nT4yR6cHd5Qs1Fj0***",
        "cache-key-5d41402abc4b2a76b9719d911017c592",
        "npm_package_devDependencies_typescript hf_hub_download_with_retries_and_backoff ASIAPACIFICREGIONALS",
    ] {
        assert_eq!(certainty_of(text), None, "{text}");
    }
}

#[test]
fn what_a_person_may_have_chosen_is_a_guess() {
    for text in [
        "password=walrus-4471",
        "DB_PASSWORD=swordfish",
        "password: hunter22",
        "pg://bob:swordfish@db/x",
        "STRIPE_KEY=Zq7Kp93xwLm2Vb8nT4yR6c",
    ] {
        assert_eq!(certainty_of(text), Some(Certainty::Guess), "{text}");
    }
}

#[test]
fn a_member_is_judged_by_its_value() {
    for (name, value, expected) in [
        ("NEXT_AUTH_SECRET", "Zq7walrusKp93xw", Some(Certainty::Sure)),
        ("password", "correct-horse-battery", Some(Certainty::Sure)),
        ("Authorization", "Bearer walrus-4471", Some(Certainty::Sure)),
        ("password", "swordfish", Some(Certainty::Guess)),
        ("password", "Xk9mQ2v.Lp7Zr4tWb", Some(Certainty::Sure)),
        ("last_changed_password", "2024-05-04T08:30:00Z", None),
        ("password", "Mot de passe", None),
        ("password", "auth.form.label", None),
        ("token", " approximately", None),
        ("token", "_HANDLER_2024", None),
        ("token", "0x6B175474E89094C44Da98b954EedeAC495271d0F", None),
        ("secret", "projects/123/secrets/db/versions/1", None),
        ("apiKey", "env:OPENAI_API_KEY", None),
        ("secret", "db-credentials", None),
        ("Authorization", "Bearer <token>", None),
    ] {
        let certainty = in_member(name, value).map(|(_, certainty)| certainty);
        assert_eq!(certainty, expected, "{name}: {value}");
    }
}

#[test]
fn broken_source_is_still_searched() {
    let text = r#"{"note": "{\"password\": \"walrus-4471\"}", "token": ["otter-99120"], "apiKey": "heron-55"#;
    let found = secrets_in_source(text, &Harmless::default());
    let found: std::collections::BTreeSet<_> =
        found.into_iter().map(|range| &text[range]).collect();
    assert_eq!(
        Vec::from_iter(found),
        ["heron-55", "otter-99120", "walrus-4471"]
    );
}

#[test]
fn the_user_may_list_what_is_harmless() {
    let listed =
        "harmless-values = ['pg://me:Zq7walrusKp93xw@db']\nharmless-names = ['demo_token']";
    let harmless: Harmless = toml::from_str(listed).unwrap();
    let text = "pg://me:Zq7walrusKp93xw@db DEMO_TOKEN=Lm2Vb8nT4yR6c1 REAL_TOKEN=Kp93xwLm2Vb8nT";
    let found: Vec<_> = hits(text, &harmless)
        .into_iter()
        .map(|hit| &text[hit.range])
        .collect();
    assert_eq!(found, ["Kp93xwLm2Vb8nT"]);
}

#[test]
fn markdown_around_a_key_does_not_hide_it() {
    for text in [
        "Your API key is **Zq7Kp93xwLm2Vb8nT4yR6c**.",
        "It is ***hf_Zq7Kp93xwLm2Vb8nT4yR6cHd5Qs1Fj0Ae8***.",
        "It is _ghp_Zq7Kp93xwLm2Vb8nT4yR6cHd5Qs1Fj0Ae8Ug_",
    ] {
        assert_eq!(certainty_of(text), Some(Certainty::Sure), "{text}");
    }
}
