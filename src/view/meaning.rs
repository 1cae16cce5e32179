//! What a label plainly says, in English or Chinese. Any other words are free.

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

const APPROVE: &[&str] = &[
    "approve", "approved", "allow", "allowed", "accept", "accepted", "批准", "同意", "允许", "接受",
];
const REJECT: &[&str] = &[
    "reject",
    "deny",
    "decline",
    "refuse",
    "rejected",
    "denied",
    "declined",
    "refused",
    "拒绝",
    "驳回",
    "不同意",
    "不允许",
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

/// Whether the label of a button begins with a word for the opposite of its decision.
pub(super) fn contradicts_decision(label: &str, decision: &str) -> bool {
    let approves = |text: &str| {
        let text = text.to_lowercase();
        let first = *words_in(&text).first()?;
        let is_among = |list: &[&str]| {
            list.iter()
                .any(|it| first == *it || (!it.is_ascii() && first.starts_with(it)))
        };
        (is_among(APPROVE) != is_among(REJECT)).then(|| is_among(APPROVE))
    };
    matches!((approves(label), approves(decision)), (Some(said), Some(meant)) if said != meant)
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

    #[test]
    fn only_a_first_word_for_the_other_decision_contradicts_a_button() {
        for (label, decision, expected) in [
            ("✗ Reject", "approve", true),
            ("Allow once", "decline", true),
            ("不同意", "allow_once", true),
            ("同意", "reject", true),
            ("Approve", "denied", true),
            ("不同意", "reject", false),
            ("Don't allow", "reject", false),
            ("Approve, don't ask again", "approve", false),
            ("Reject", "retry", false),
        ] {
            assert_eq!(
                contradicts_decision(label, decision),
                expected,
                "{label} for {decision}"
            );
        }
    }
}
