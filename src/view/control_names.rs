//! What the name of a control says that it is for.

use super::meaning::words_in;
use crate::protocol::script::Decision;

/// A longer name is a sentence that happens to hold a telling word.
pub(crate) const LONGEST_NAME: usize = 40;

/// At the start of a name, each of these leaves no doubt.
#[rustfmt::skip]
const REJECT_VERBS: &[&str] = &[
    "reject", "deny", "decline", "refuse", "disallow", "拒绝", "驳回", "不同意", "不允许", "拒絕", "拒否", "却下", "거부", "거절",
    "rechazar", "denegar", "rejeitar", "recusar", "negar", "refuser", "rejeter", "ablehnen", "verweigern", "rifiuta", "nega",
    "отклонить", "запретить",
];
#[rustfmt::skip]
const APPROVE_VERBS: &[&str] = &[
    "approve", "allow", "accept", "批准", "同意", "允许", "接受", "允許", "承認", "許可", "승인", "허용",
    "aprobar", "permitir", "aceptar", "aprovar", "aceitar", "approuver", "autoriser", "accepter",
    "genehmigen", "erlauben", "zulassen", "akzeptieren", "approva", "consenti", "accetta", "одобрить", "разрешить",
];
/// These may also answer another question, such as whether the person is sure.
#[rustfmt::skip]
const NO_WORDS: &[&str] = &[
    "cancel", "no", "not", "don", "never", "skip", "取消", "否", "不", "いいえ", "キャンセル", "しない", "しません", "취소", "아니", "안 함", "않",
    "cancelar", "não", "annuler", "non", "ne pas", "abbrechen", "nein", "nicht", "annulla", "отмена", "нет", "не",
];
#[rustfmt::skip]
const YES_WORDS: &[&str] = &[
    "confirm", "yes", "proceed", "go ahead", "确认", "确定", "是", "通过", "確認", "はい", "확인",
    "confirmar", "sí", "sim", "confirmer", "oui", "bestätigen", "ja", "conferma", "sì", "подтвердить", "да",
];

/// What a button with this name is for, if the name is short and says that plainly.
pub(crate) fn decision_named_by(name: &str) -> Option<Decision> {
    first_decision_in(name).filter(|_| name.chars().count() <= LONGEST_NAME)
}

/// Whether the label of a button begins with a verb for the opposite of its `decision`, such as `allow_once` or `denied`.
pub(super) fn contradicts_decision(label: &str, decision: &str) -> bool {
    let meant = match &*first_word_of(decision) {
        "approved" | "allowed" | "accepted" => Some(Decision::Approve),
        "rejected" | "denied" | "declined" | "refused" => Some(Decision::Reject),
        _ => decision_by_first_verb(decision),
    };
    matches!((decision_by_first_verb(label), meant), (Some(said), Some(meant)) if said != meant)
}

fn decision_by_first_verb(name: &str) -> Option<Decision> {
    let decision = first_decision_in(name)?;
    let verbs = match decision {
        Decision::Approve => APPROVE_VERBS,
        Decision::Reject => REJECT_VERBS,
    };
    let first = first_word_of(name);
    verbs
        .iter()
        .any(|it| first.starts_with(it))
        .then_some(decision)
}

fn first_word_of(name: &str) -> String {
    words_in(name).first().unwrap_or(&"").to_lowercase()
}

/// A refusal may hold the word that approves ("Don't allow"), so it wins, unless it only follows a comma
/// ("Yes, and don't ask again").
fn first_decision_in(name: &str) -> Option<Decision> {
    for clause in name
        .split([',', '，', '、', '('])
        .flat_map(|it| it.split(" and "))
    {
        if has_any_word(clause, REJECT_VERBS) || has_any_word(clause, NO_WORDS) {
            return Some(Decision::Reject);
        } else if has_any_word(clause, APPROVE_VERBS) || has_any_word(clause, YES_WORDS) {
            return Some(Decision::Approve);
        }
    }
    None
}

/// A phrase may stand anywhere in the name, as may a word of a script without capitals, such as Chinese.
pub(crate) fn has_any_word(name: &str, words: &[&str]) -> bool {
    let name = name.to_lowercase();
    let has = |word: &&str| {
        if word.chars().all(char::is_lowercase) {
            name.split(|c: char| !c.is_lowercase())
                .any(|it| it == *word)
        } else {
            name.contains(word)
        }
    };
    words.iter().any(has)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_button_is_known_by_a_whole_word_of_its_name() {
        use Decision::{Approve, Reject};

        for (name, expected) in [
            ("✓ Approve", Some(Approve)),
            ("Allow once", Some(Approve)),
            ("Yes, and don't ask again", Some(Approve)),
            ("Don't allow", Some(Reject)),
            ("Do not allow", Some(Reject)),
            ("同意", Some(Approve)),
            ("不同意", Some(Reject)),
            ("許可しない", Some(Reject)),
            ("허용하지 않음", Some(Reject)),
            ("Bestätigen", Some(Approve)),
            ("Ne pas autoriser", Some(Reject)),
            ("Да", Some(Approve)),
            ("Удалить", None),
            ("Notes", None),
            ("Approved", None),
        ] {
            assert_eq!(decision_named_by(name), expected, "{name}");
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
            ("Ablehnen", "approve", true),
            ("許可する", "reject", true),
            ("許可しない", "reject", false),
            ("Confirm rejection", "reject", false),
            ("Yes, reject it", "reject", false),
            ("Accept", "cancel", false),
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
