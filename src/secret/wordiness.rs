//! Tells what a person wrote from what a machine drew, without a dictionary.

/// For each letter from `a` to `z`, those that often follow it in a word.
const FOLLOWERS: [&str; 26] = [
    "bcdfgiklmnprstuvwxy",
    "aeilorsuy",
    "acehiklortuy",
    "adeilorsuy",
    "acdefgilmnpqrstvwxy",
    "aefilortuy",
    "aeghilnorsu",
    "aeiotuy",
    "abcdefglmnoprstvxz",
    "aeosu",
    "aeis",
    "adeilostuy",
    "abeimopsuy",
    "acdefginostuvy",
    "abcdfgiklmnoprstuvwx",
    "aehiloprstuy",
    "u",
    "acdegikmnorstuvy",
    "acehiklopstuwy",
    "acehilorstuy",
    "abcdegilmnprst",
    "aeio",
    "aehinors",
    "aceipt",
    "elnopst",
    "aeio",
];

/// A run of letters or of digits. A capital after a small letter starts a new one.
pub(super) fn segments(text: &str) -> Vec<&str> {
    let mut segments = Vec::new();
    for chunk in chunks(text) {
        let bytes = chunk.as_bytes();
        let mut start = 0;
        for at in 1..bytes.len() {
            let (before, here) = (bytes[at - 1], bytes[at]);
            // As the `K` of `APIKey` does.
            let starts_a_word = bytes.get(at + 1).is_some_and(u8::is_ascii_lowercase);
            if before.is_ascii_digit() != here.is_ascii_digit()
                || (here.is_ascii_uppercase() && (before.is_ascii_lowercase() || starts_a_word))
            {
                segments.push(&chunk[start..at]);
                start = at;
            }
        }
        segments.push(&chunk[start..]);
    }
    segments
}

/// The runs of letters and digits between the separators.
pub(super) fn chunks(text: &str) -> impl Iterator<Item = &str> {
    let chunks = text.split(|c: char| !c.is_ascii_alphanumeric());
    chunks.filter(|chunk| !chunk.is_empty())
}

/// Whether less than half of it is words. Numbers and abbreviations between separators count for neither.
pub(crate) fn is_random(text: &str) -> bool {
    let (mut in_words, mut others) = (0, 0);
    for chunk in chunks(text).filter(|chunk| !is_filler(chunk)) {
        let parts = segments(chunk);
        for (index, part) in parts.iter().enumerate() {
            if is_word(part) {
                in_words += part.len();
            } else if index + 1 < parts.len() || !is_number(part) || part.len() > 4 {
                others += part.len();
            }
        }
    }
    others > in_words && others >= 6
}

/// Whether it is words and numbers between separators, like the end of an article's address.
pub(super) fn is_slug(text: &str) -> bool {
    chunks(text).all(|chunk| {
        let letters = chunk.trim_end_matches(|c: char| c.is_ascii_digit());
        let is_short = chunk.len() <= 6 || (letters.is_empty() && chunk.len() <= 10);
        let is_wordy = chunk.len() - letters.len() <= 4
            && !letters.contains(|c: char| c.is_ascii_digit())
            && (chunk.len() <= 10 || !is_random(letters));
        is_short || is_wordy
    }) && !(is_random(text) && text.contains(|c: char| c.is_ascii_digit()))
}

/// Whether most of it counts up, as in `abc123def456`.
pub(super) fn is_counting(text: &str) -> bool {
    let symbols: Vec<_> = text.bytes().filter(u8::is_ascii_alphanumeric).collect();
    let counts_up =
        |[first, second]: &&[u8; 2]| first.to_ascii_lowercase() + 1 == second.to_ascii_lowercase();
    symbols.array_windows().filter(counts_up).count() * 2 >= symbols.len()
}

/// Whether it is one number, or letters that could be cut out of a few words.
pub(crate) fn is_ordinary(text: &str) -> bool {
    let is_of_words = |part: &&str| !is_number(part) && (part.len() <= 2 || is_word(part));
    let has_one_case = |chunk: &str| segments(chunk).len() <= 2;
    is_number(text) || (segments(text).iter().all(is_of_words) && chunks(text).all(has_one_case))
}

pub(super) fn is_number(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

/// A short number, or a few letters such as `jwt`.
fn is_filler(chunk: &str) -> bool {
    let is_one_case = chunk.bytes().all(|it| it.is_ascii_lowercase())
        || chunk.bytes().all(|it| it.is_ascii_uppercase());
    (chunk.len() <= 3 && is_one_case) || (chunk.len() <= 5 && is_number(chunk))
}

/// Three in four of its pairs of letters are usual. By chance, less than half would be.
fn is_word(segment: &str) -> bool {
    let letters = segment.to_ascii_lowercase().into_bytes();
    if letters.len() < 3 || !letters[0].is_ascii_lowercase() {
        return false;
    }
    let is_usual = |[first, second]: &&[u8; 2]| {
        FOLLOWERS[usize::from(first - b'a')]
            .as_bytes()
            .contains(second)
    };
    let usual = letters.array_windows().filter(is_usual).count();
    usual * 4 >= (letters.len() - 1) * 3
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_and_phrases_are_not_random() {
        for text in [
            "getAccessTokenFromHeader",
            "oauth2Token",
            "AWS_SDK_JWT_2024",
            "correcthorsebatterystaple",
            "walrus-4471",
            "hunter2hunter2",
            "sha256",
            "xi-an-lv-you-gong-lve",
        ] {
            assert!(!is_random(text), "{text}");
        }
        for text in [
            "Zq7walrusKp93xw",
            "3f2b8c1e-9a47-4d60-b5e3-7c0a1d92f6e8",
            "QWJZNDKRTPLMVBXH",
            "839201746501",
        ] {
            assert!(is_random(text), "{text}");
        }
    }

    #[test]
    fn a_slug_has_no_digit_inside_a_long_word() {
        assert!(is_slug("hynix-reports-q3-2024-profit-hbm3e-20241024"));
        assert!(is_slug("folding-cube-containerWrapper"));
        assert!(!is_slug("madeUp4Tests7Only01"));
        assert!(!is_slug("proj-qwjzndkrtplmvbxh"));
        assert!(!is_slug("9a47-4d60-b5e3-7c0a"));
    }
}
