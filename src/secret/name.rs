//! Which keys and variables name a secret.

use super::is_worth_scanning;

/// A token with one of these words in its name marks a place in a list, and grants nothing.
const PAGING_WORDS: [&str; 5] = ["page", "next", "cursor", "continuation", "sync"];

/// Only the last words count: `accessToken` is a secret, and `tokenUsage` is not.
pub(crate) fn is_secret_name(name: &str) -> bool {
    if !is_worth_scanning(name) {
        return false;
    }
    let spaced = spaced(name);
    let words: Vec<_> = spaced.split_whitespace().collect();
    let ends_like_a_secret = matches!(
        words[..],
        [
            ..,
            "token" | "secret" | "password" | "passwd" | "authorization" | "apikey"
        ] | [.., "api" | "secret" | "access" | "private", "key"]
    );
    ends_like_a_secret && !words.iter().any(|word| PAGING_WORDS.contains(word))
}

/// A camel, snake or kebab case name as lower-case words with spaces between.
fn spaced(name: &str) -> String {
    let chars: Vec<_> = name.chars().collect();
    let mut words = String::new();
    for (at, &c) in chars.iter().enumerate() {
        let follows_lower = at > 0 && !chars[at - 1].is_uppercase();
        // As the `K` of `APIKey` does.
        let precedes_lower = chars.get(at + 1).is_some_and(|next| next.is_lowercase());
        if c.is_uppercase() && (follows_lower || precedes_lower) {
            words.push(' ');
        }
        if c.is_alphanumeric() {
            words.push(c.to_ascii_lowercase());
        } else {
            words.push(' ');
        }
    }
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_split_into_words() {
        for name in [
            "apiKey",
            "OPENAI_API_KEY",
            "x-api-key",
            "APIKey",
            "accessToken",
            "Authorization",
            "db.passwd",
        ] {
            assert!(is_secret_name(name), "{name}");
        }
        for name in [
            "inputTokens",
            "max_tokens",
            "tokenUsage",
            "nextPageToken",
            "syncToken",
            "key",
            "monkey",
        ] {
            assert!(!is_secret_name(name), "{name}");
        }
    }
}
