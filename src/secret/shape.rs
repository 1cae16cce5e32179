//! The secrets that are known by how they are written.

use std::{ops::Range, sync::LazyLock};

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use regex::Regex;

use super::{
    Certainty, Match, issued,
    private_key::private_keys,
    value::{Randomness, is_passphrase, is_stand_in, names_a_secret, randomness_of},
    wordiness::{is_number, is_slug},
};
use crate::{finding::Rule, text::pattern};

/// A shorter password in an address is a word such as `pass`.
const MIN_PASSWORD: usize = 6;

pub(super) fn hits(text: &str) -> Vec<Match> {
    let mut hits = Vec::new();
    let mut add = |what: &str, range, certainty| {
        hits.push(Match {
            rule: Rule::SecretByShape,
            what: what.into(),
            name: None,
            range,
            certainty,
        });
    };
    for range in issued::keys(text) {
        add("a provider key", range, Certainty::Sure);
    }
    for range in web_tokens(text) {
        add("a JWT", range, Certainty::Sure);
    }
    for range in bearer_credentials(text) {
        add("a bearer credential", range, Certainty::Sure);
    }
    for (range, certainty) in login_passwords(text) {
        add("a password in a URL", range, certainty);
    }
    for range in private_keys(text) {
        add("a private key", range, Certainty::Sure);
    }
    hits
}

fn web_tokens(text: &str) -> Vec<Range<usize>> {
    static JWT: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"eyJ[A-Za-z0-9_-]{5,}\.([A-Za-z0-9_-]{2,})\.([A-Za-z0-9_-]{5,})")
    });
    let mut tokens = Vec::new();
    for found in JWT.captures_iter(text) {
        let range = found.get_match().range();
        let claims = BASE64_URL_SAFE_NO_PAD.decode(&found[1]).unwrap_or_default();
        // Every tutorial has the token of this person.
        let is_example = String::from_utf8_lossy(&claims).contains("John Doe");
        if issued::starts_a_word(&text[..range.start]) && !is_example && !is_stand_in(&found[2]) {
            tokens.push(range);
        }
    }
    tokens
}

fn bearer_credentials(text: &str) -> Vec<Range<usize>> {
    static BEARER: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(?:[Bb]earer|BEARER) +([A-Za-z0-9._~+/-]{8,}=*)"));
    let mut credentials = Vec::new();
    for found in BEARER.captures_iter(text) {
        let Some(value) = found.get(1) else {
            continue;
        };
        let credential = match value.as_str().strip_suffix('.') {
            Some(before_full_stop) if !before_full_stop.ends_with('.') => before_full_stop,
            _ => value.as_str(),
        };
        let is_credential = match randomness_of(credential) {
            Randomness::Random => !is_slug(credential) || credential.len() >= 16,
            Randomness::Chosen => !is_slug(credential) && !names_a_secret(credential),
            Randomness::StandIn | Randomness::Stock | Randomness::Words => false,
        };
        if is_credential && issued::starts_a_word(&text[..found.get_match().start()]) {
            credentials.push(value.start()..value.start() + credential.len());
        }
    }
    credentials
}

/// In `scheme://user:password@host`, and after curl's `-u`.
fn login_passwords(text: &str) -> Vec<(Range<usize>, Certainty)> {
    static LOGIN: LazyLock<Regex> = LazyLock::new(|| {
        let user = "([!$%&'*+.0-9=A-Z_a-z~-]*)";
        let address =
            format!(r":\\?/\\?/{user}:([!#-.0-;=?-\[\]-_a-~]+)@([A-Za-z0-9\[$<{{][A-Za-z0-9.:-]*)");
        pattern(&format!(
            r#"{address}|curl [^\r\n]{{0,200}}?(?:-u|--user) \\?["']?{user}:([!#-&(-\[\]-_a-~]+)()"#
        ))
    });
    let mut passwords = Vec::new();
    if !text.contains('@') && !text.contains("curl ") {
        return passwords;
    }
    for found in LOGIN.captures_iter(text) {
        let (_, [user, password, host]) = found.extract();
        // `localhost:3000?to=bob@a.example` has a port, and `alpine:3.19@sha256:…` a tag.
        let is_port = password
            .split(['?', '#', ','])
            .next()
            .is_some_and(|it| is_number(it) && (1..=5).contains(&it.len()));
        if password.len() < MIN_PASSWORD
            || password == user
            || is_port
            || host.starts_with("sha256:")
        {
            continue;
        }
        let certainty = match randomness_of(password) {
            Randomness::Random => Certainty::Sure,
            _ if names_a_secret(password) => continue,
            Randomness::Chosen => Certainty::Sure,
            Randomness::Words if is_passphrase(password) => Certainty::Sure,
            Randomness::Words => Certainty::Guess,
            Randomness::StandIn | Randomness::Stock => continue,
        };
        if let Some(range) = crate::text::range_within(text, password) {
            passwords.push((range, certainty));
        }
    }
    passwords
}
