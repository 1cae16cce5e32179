//! Made-up keys in the common formats and places.

use std::sync::LazyLock;

use proptest::{prelude::*, strategy::ValueTree, test_runner::TestRunner};
use regex::{Captures, Regex};

use crate::{
    secret::{Certainty, Harmless, Match, hits},
    text::pattern,
};

/// Keys that say what they are, as patterns.
const ISSUED_FORMS: [&str; 26] = [
    "sk-[A-Za-z0-9]{48}",
    "sk-proj-[A-Za-z0-9_-]{120}[a-z]",
    "sk-ant-api03-[A-Za-z0-9_-]{93}AA",
    "sk-or-v1-[a-f0-9]{64}",
    "gh[pousr]_[A-Za-z0-9]{36}",
    "github_pat_[A-Za-z0-9]{22}_[A-Za-z0-9]{59}",
    "glpat-[A-Za-z0-9_-]{19}[a-z]",
    "xox[bp]-[0-9]{12}-[0-9]{13}-[A-Za-z0-9]{24}",
    "A[KS]IA[A-Z2-7]{16}",
    "AIza[A-Za-z0-9_-]{34}[a-z]",
    "GOCSPX-[A-Za-z0-9]{28}",
    "ya29.[A-Za-z0-9_-]{100}[a-z]",
    "[sr]k_live_[A-Za-z0-9]{24}",
    "whsec_[A-Za-z0-9]{32}",
    "npm_[A-Za-z0-9]{36}",
    "pypi-AgEIcHlwaS5vcmc[A-Za-z0-9_-]{70}[a-z]",
    "hf_[A-Za-z]{34}",
    "gsk_[A-Za-z0-9]{52}",
    "SG.[A-Za-z0-9_-]{22}.[A-Za-z0-9_-]{42}[a-z]",
    "shpat_[a-f0-9]{32}",
    "dop_v1_[a-f0-9]{64}",
    "dapi[a-f0-9]{32}",
    "SK[a-f0-9]{32}",
    "hvs.[A-Za-z0-9]{90}",
    "AGE-SECRET-KEY-1[A-Z0-9]{58}",
    "eyJhbGciOiJIUzI1NiJ9.eyJ[A-Za-z0-9]{40}.[A-Za-z0-9_-]{42}[a-z]",
];
/// Keys that only their place gives away.
const PLAIN_FORMS: [&str; 7] = [
    "[a-f0-9]{32}",
    "[a-f0-9]{64}",
    "[A-Za-z0-9]{20}",
    "[a-z0-9]{24}",
    "[A-Za-z0-9][A-Za-z0-9+/]{39}",
    "[A-Za-z0-9+/]{43}=",
    "[a-f0-9]{8}-[a-f0-9]{4}-4[a-f0-9]{3}-[89ab][a-f0-9]{3}-[a-f0-9]{12}",
];
/// `@@` stands for the key.
const PLACES: [&str; 22] = [
    "OPENAI_API_KEY=@@\nPORT=3000",
    "export NEXTAUTH_SECRET=\"@@\"",
    "database:\n  password: @@\n",
    "[auth]\nclient_secret = '@@'\n",
    "```json\n{\"api_key\": \"@@\"}\n```",
    "curl -H \"Authorization: Bearer @@\" https://api.test",
    "GET / HTTP/1.1\r\nX-Api-Key: @@\r\n",
    "https://api.test/v1?access_token=@@&page=2",
    "const client = new Client({ apiKey: \"@@\" });",
    "let api_token: &str = \"@@\";",
    "aws_secret_access_key = @@",
    "deploy --token @@ --yes",
    "<password>@@</password>",
    "Your API key is `@@`.",
    "**Access token:** @@",
    "//registry.test/:_authToken=@@",
    "env:\n  - name: DB_PASSWORD\n    value: @@\n",
    "password: |\n  @@\n",
    "ENV API_TOKEN @@",
    "define('DB_PASSWORD', '@@');",
    "<add key=\"ApiKey\" value=\"@@\" />",
    "密码：@@",
];

/// Draws each character of a class with the same chance, as a provider does.
fn fill(form: &str, runner: &mut TestRunner) -> String {
    static CLASS: LazyLock<Regex> = LazyLock::new(|| pattern(r"\[([^\]]+)\](?:\{(\d+)\})?"));
    let draw = |class: &Captures| {
        let mut alphabet = Vec::new();
        let mut rest = class[1].as_bytes();
        while !rest.is_empty() {
            let (range, length) = match rest {
                [first, b'-', last, ..] => (*first..=*last, 3),
                _ => (rest[0]..=rest[0], 1),
            };
            alphabet.extend(range.map(char::from));
            rest = &rest[length..];
        }
        let length: usize = class.get(2).map_or(1, |it| it.as_str().parse().unwrap());
        let letters = prop::collection::vec(prop::sample::select(alphabet), length);
        String::from_iter(letters.new_tree(runner).unwrap().current())
    };
    CLASS.replace_all(form, draw).into()
}

/// So many keys, the same on every run, each with a text that holds it.
pub(super) fn generated_keys(count: usize) -> Vec<(String, String)> {
    let mut runner = TestRunner::new(super::seeded(1));
    let issued = ISSUED_FORMS
        .iter()
        .map(|form| (form, "It failed with @@, so I tried again."));
    let forms: Vec<_> = issued
        .chain(PLAIN_FORMS.iter().chain(&PLAIN_FORMS).map(|it| (it, "")))
        .collect();
    let mut keys = Vec::new();
    for number in 0..count {
        let (form, bare_place) = forms[number % forms.len()];
        let key = fill(form, &mut runner);
        let is_bare = !bare_place.is_empty() && number % 3 != 0;
        let place = if is_bare {
            bare_place
        } else {
            PLACES[number * 7 / 3 % PLACES.len()]
        };
        keys.push((place.replace("@@", &key), key));
    }
    keys
}

#[test]
fn nearly_all_generated_keys_are_sure_and_masked_whole() {
    let keys = generated_keys(4000);
    let mut missed = Vec::new();
    for (text, key) in &keys {
        let hits = hits(text, &Harmless::default());
        let is_it =
            |hit: &Match| hit.certainty == Certainty::Sure && text[hit.range.clone()].contains(key);
        if !hits.iter().any(is_it) {
            missed.push(text);
        }
    }
    assert!(
        missed.len() * 100 <= keys.len(),
        "{} of {}: {missed:#?}",
        missed.len(),
        keys.len()
    );
}
