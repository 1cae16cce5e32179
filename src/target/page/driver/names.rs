//! What the name of a control says that it is for.

use crate::protocol::script::Decision;

/// A longer name is a sentence that happens to hold a telling word.
pub(super) const LONGEST_NAME: usize = 40;

#[rustfmt::skip]
const REJECT_WORDS: &[&str] = &[
    "reject", "deny", "decline", "refuse", "cancel", "no", "not", "don", "never", "disallow", "skip",
    "拒绝", "取消", "否", "不", "驳回", "拒絕", "拒否", "却下", "いいえ", "キャンセル", "しない", "거부", "거절", "취소", "아니", "안 함",
    "rechazar", "denegar", "cancelar", "rejeitar", "recusar", "negar", "não", "refuser", "rejeter", "annuler", "non", "ne pas",
    "ablehnen", "verweigern", "abbrechen", "nein", "nicht", "rifiuta", "nega", "annulla", "отклонить", "запретить", "отмена", "нет", "не",
];
#[rustfmt::skip]
const APPROVE_WORDS: &[&str] = &[
    "approve", "allow", "accept", "confirm", "yes", "proceed", "go ahead",
    "批准", "同意", "允许", "确认", "确定", "接受", "是", "通过", "允許", "確認", "承認", "許可", "はい", "승인", "허용", "확인",
    "aprobar", "permitir", "aceptar", "confirmar", "sí", "aprovar", "aceitar", "sim", "approuver", "autoriser", "accepter", "confirmer", "oui",
    "genehmigen", "erlauben", "zulassen", "akzeptieren", "bestätigen", "ja", "approva", "consenti", "accetta", "conferma", "sì",
    "одобрить", "разрешить", "подтвердить", "да",
];

/// What a button with this name is for, if the name says that plainly. A refusal may hold the word that
/// approves ("Don't allow"), so it wins, unless it only follows a comma ("Yes, and don't ask again").
pub(crate) fn decision_named_by(name: &str) -> Option<Decision> {
    if name.chars().count() > LONGEST_NAME {
        return None;
    }
    for clause in name
        .split([',', '，', '、', '('])
        .flat_map(|it| it.split(" and "))
    {
        if has_any_word(clause, REJECT_WORDS) {
            return Some(Decision::Reject);
        } else if has_any_word(clause, APPROVE_WORDS) {
            return Some(Decision::Approve);
        }
    }
    None
}

/// A phrase may stand anywhere in the name, as may a word of a script without capitals, such as Chinese.
pub(super) fn has_any_word(name: &str, words: &[&str]) -> bool {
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
}
