//! Guesses at what a misspelt word means.

/// Longer words are not compared: edit distance is quadratic.
const LONGEST_WORD: usize = 200;

/// The candidate that `word` most probably means. Another spelling beats a small edit distance.
pub(crate) fn nearest<'a>(
    word: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    if word.len() > LONGEST_WORD {
        return None;
    }
    let allowed = (word.chars().count() / 3).max(1);
    let folded = fold_spelling(word);
    let distance = |candidate| strsim::osa_distance(&folded, &fold_spelling(candidate));
    candidates
        .into_iter()
        .filter(|candidate| *candidate != word && candidate.len() <= LONGEST_WORD)
        .map(|candidate| (distance(candidate), candidate))
        .filter(|(distance, _)| *distance <= allowed)
        .min()
        .map(|(_, candidate)| candidate)
}

/// The known word that an unknown `word` misses by a single slip.
pub(crate) fn one_typo_from<'a>(word: &str, known: &[&'a str]) -> Option<&'a str> {
    if known.contains(&word) {
        return None;
    }
    let candidate = nearest(word, known.iter().copied())?;
    let distance = strsim::osa_distance(&fold_spelling(word), &fold_spelling(candidate));
    (distance <= 1).then_some(candidate)
}

/// The [`nearest`] candidate, as a sentence of help.
pub(crate) fn did_you_mean<'a>(
    word: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<String> {
    nearest(word, candidates).map(|candidate| format!("Did you mean `{candidate}`?"))
}

/// Makes `tool_call_id`, `tool-call-id` and `toolCallId` the same word.
pub(crate) fn fold_spelling(word: &str) -> String {
    word.chars()
        .filter(|c| !matches!(c, '_' | '-'))
        .flat_map(char::to_lowercase)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn another_spelling_beats_a_short_edit() {
        assert_eq!(
            nearest("tool_call_id", ["tool_call_ids", "toolCallId"]),
            Some("toolCallId")
        );
        assert_eq!(nearest("lne", ["len", "map"]), Some("len"));
        assert_eq!(nearest("zebra", ["len", "map"]), None);
    }

    #[test]
    fn a_known_word_is_no_typo() {
        assert_eq!(one_typo_from("faild", &["failed", "final"]), Some("failed"));
        assert_eq!(one_typo_from("tool", &["tool", "tools"]), None);
    }
}
