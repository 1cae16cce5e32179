//! Which keys and variables name a secret.

use super::wordiness::{is_number, segments};

/// After one of these words, a key is a secret.
const BEFORE_KEY: [&str; 17] = [
    "api",
    "secret",
    "access",
    "private",
    "auth",
    "signing",
    "encryption",
    "master",
    "account",
    "subscription",
    "service",
    "role",
    "admin",
    "app",
    "hmac",
    "shared",
    "license",
];
/// After one of these, a token is a word of a model or a compiler, or a handle that grants nothing.
const BEFORE_HARMLESS_TOKEN: [&str; 22] = [
    "bos",
    "eos",
    "pad",
    "unk",
    "sep",
    "cls",
    "mask",
    "stop",
    "special",
    "design",
    "color",
    "progress",
    "cancel",
    "cancellation",
    "idempotency",
    "continuation",
    "pagination",
    "paging",
    "resume",
    "resumption",
    "skip",
    "delta",
];
/// A token whose name has no other words than these marks a place in a list.
const PAGING_WORDS: [&str; 12] = [
    "next", "prev", "previous", "start", "starting", "new", "last", "page", "cursor", "sync",
    "forward", "backward",
];
/// They may follow the word that counts.
const SUFFIXES: [&str; 11] = [
    "prod",
    "production",
    "dev",
    "staging",
    "test",
    "live",
    "base",
    "value",
    "b",
    "hex",
    "old",
];

/// What a name says of its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum NameKind {
    /// A person may have chosen it.
    Password,
    /// A machine has issued it.
    Credential,
    /// It is as often something else, such as `STRIPE_KEY` and `CACHE_KEY`.
    Vague,
}

pub(crate) fn is_secret_name(name: &str) -> bool {
    kind_of(name).is_some_and(|kind| kind != NameKind::Vague)
}

/// Only the last words count: `accessToken` is a secret, and `tokenUsage` is not.
pub(super) fn kind_of(name: &str) -> Option<NameKind> {
    if !super::has_hint(name) {
        return None;
    }
    match name {
        "密码" => return Some(NameKind::Password),
        "密钥" => return Some(NameKind::Credential),
        _ => {}
    }
    let lower: Vec<_> = segments(name)
        .into_iter()
        .map(str::to_ascii_lowercase)
        .collect();
    let mut words: Vec<_> = lower.iter().map(String::as_str).collect();
    while words
        .pop_if(|word| is_number(word) || SUFFIXES.contains(word))
        .is_some()
    {}
    let (last, before) = words.split_last()?;
    let is_variable = !name.contains(char::is_lowercase);
    let ends_in = |endings: &[&str]| endings.iter().any(|ending| last.ends_with(ending));

    if ends_in(&["password", "passwd", "passphrase"]) {
        return Some(NameKind::Password);
    }
    if ends_in(&[
        "secret",
        "apikey",
        "secretkey",
        "accesskey",
        "privatekey",
        "authorization",
    ]) {
        return Some(NameKind::Credential);
    }
    match (before, *last) {
        // `PWD` is the working folder, and a compiler has passes.
        ([.., _], "pwd") => Some(NameKind::Password),
        ([.., _], "pass") if is_variable => Some(NameKind::Password),
        ([], "pwd") if !is_variable => Some(NameKind::Password),
        (_, "token") => kind_of_token(before, name),
        _ if last.ends_with("token") => kind_of_token(&[last.trim_end_matches("token")], name),
        ([.., word], "key") if BEFORE_KEY.contains(word) => Some(NameKind::Credential),
        ([.., word], "key")
            if is_variable && !matches!(*word, "public" | "pub" | "publishable" | "cache") =>
        {
            Some(NameKind::Vague)
        }
        (_, "auth" | "credential" | "credentials" | "pass") => Some(NameKind::Vague),
        _ => None,
    }
}

fn kind_of_token(before: &[&str], name: &str) -> Option<NameKind> {
    let is_paging = !before.is_empty() && before.iter().all(|word| PAGING_WORDS.contains(word));
    match before {
        [.., "next", "page"] | ["nextpage"] => None,
        [.., word] if BEFORE_HARMLESS_TOKEN.contains(word) => None,
        // A page is meant to have it, and it is of no use without the session.
        [.., "csrf" | "xsrf"] => Some(NameKind::Vague),
        // For AWS it only marks a request that may be repeated.
        ["client"] if !name.contains('_') => Some(NameKind::Vague),
        // In an environment, `CURSOR_TOKEN` is that of a product.
        [_] if is_paging && !name.contains(char::is_lowercase) => Some(NameKind::Vague),
        _ if is_paging => None,
        _ => Some(NameKind::Credential),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_words_of_a_name_count() {
        let secrets = "apiKey OPENAI_API_KEY x-api-key APIKey accessToken Authorization db.passwd PGPASSWORD DB_PASS \
                       NEXT_AUTH_SECRET NEXTAUTH_SECRET CURSOR_API_KEY FB_PAGE_TOKEN page_access_token sync_secret \
                       SECRET_KEY_BASE API_KEY_2 authtoken AccountKey";
        for name in secrets.split_whitespace() {
            assert!(is_secret_name(name), "{name}");
        }
        let others = "inputTokens max_tokens tokenUsage nextPageToken NextToken syncToken paginationToken eos_token \
                      progressToken csrftoken key monkey PWD bypass renderPass publicKey password_hint";
        for name in others.split_whitespace() {
            assert!(!is_secret_name(name), "{name}");
        }
    }
}
