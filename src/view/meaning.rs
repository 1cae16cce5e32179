//! What the label of a status plainly says, in English or Chinese. Any other words are free.

/// A longer label is a sentence, which may use any of these words in passing.
const MOST_WORDS: usize = 3;

const COMPLETED: &[&str] = &[
    "completed",
    "complete",
    "done",
    "succeeded",
    "success",
    "successful",
    "完成",
    "成功",
];
const FAILED: &[&str] = &[
    "failed", "failure", "error", "errors", "失败", "错误", "出错",
];
const RUNNING: &[&str] = &["running", "运行中", "进行中", "执行中", "处理中"];
const CANCELED: &[&str] = &["canceled", "cancelled", "stopped", "已取消", "已停止"];
/// With one of these, a label says that something is not so, or not yet.
const DOUBTS: &[&str] = &[
    "not", "no", "t", "never", "without", "partly", "pending", "waiting", "blocked", "to", "未",
    "不", "没", "无", "待", "部分", "正在",
];

/// Whether the words for a status say that it is a contrary one.
pub(super) fn contradicts_status(words: &[&str], status: &str) -> bool {
    let (own, contrary): (&[&str], &[&[&str]]) = match status {
        "completed" => (COMPLETED, &[FAILED, RUNNING, CANCELED]),
        "failed" => (FAILED, &[COMPLETED, RUNNING]),
        "canceled" => (CANCELED, &[COMPLETED, RUNNING]),
        "running" => (RUNNING, &[COMPLETED, FAILED, CANCELED]),
        _ => (&[], &[COMPLETED]),
    };
    let is_among = |word: &str, list: &[&str]| {
        let word = word.to_lowercase();
        list.iter()
            .any(|it| word == *it || (!it.is_ascii() && word.contains(it)))
    };
    let has_any = |list: &[&str]| words.iter().any(|word| is_among(word, list));
    words.len() <= MOST_WORDS
        && !has_any(own)
        && !has_any(DOUBTS)
        && contrary.iter().any(|it| has_any(it))
}

/// Digits and marks are no words.
pub(super) fn words_in(text: &str) -> Vec<&str> {
    text.split(|c: char| !c.is_alphabetic())
        .filter(|it| !it.is_empty())
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_plain_words_for_a_contrary_status_contradict_it() {
        for (label, status, expected) in [
            ("✓ Completed", "failed", true),
            ("Done", "blocked", true),
            ("已完成", "canceled", true),
            ("失败", "completed", true),
            ("Running", "failed", true),
            ("Not completed", "canceled", false),
            ("Didn't complete", "failed", false),
            ("未完成", "failed", false),
            ("Completed with errors", "failed", false),
            ("Completed without errors", "completed", false),
            ("处理中 取消", "running", false),
            ("Failed", "canceled", false),
            ("Échec", "completed", false),
        ] {
            assert_eq!(
                contradicts_status(&words_in(label), status),
                expected,
                "{label} for {status}"
            );
        }
    }
}
