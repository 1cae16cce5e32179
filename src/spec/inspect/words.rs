//! What an editor says of the words and signs of the language.

use std::ops::Range;

use crate::spec::token::{Token, lines};

/// How a word is used, and what it means.
pub(crate) struct Word {
    pub usage: &'static str,
    /// In Markdown.
    pub meaning: &'static str,
    pub range: Range<usize>,
}

/// Each word that starts a statement, its usage and its meaning.
const STATEMENTS: [(&str, &str, &str); 23] = [
    (
        "expect",
        "expect CONDITION",
        "Holds if the condition is true. One that is unknown fails.",
    ),
    (
        "dom",
        "dom \"SELECTOR\" exists | absent | count … | text … | attr \"NAME\" …",
        "Tests the elements that match. `text` and `attr` need exactly one.",
    ),
    (
        "click",
        "click \"SELECTOR\" calls CALLBACK | sends",
        "Clicks the one element that matches, and tests what follows.",
    ),
    (
        "let",
        "let NAME = EXPRESSION",
        "Names an expression for the rest of its block. It is evaluated wherever it is used.",
    ),
    (
        "after",
        "after \"EVENT_ID\" { … }",
        "The block holds just after that event.",
    ),
    (
        "always",
        "always { … }",
        "The block holds after every event.",
    ),
    (
        "eventually",
        "eventually { … }",
        "At some one event, all of the block holds. A failure shows the nearest miss.",
    ),
    (
        "case",
        "case \"NAME\" { … }",
        "A named group: one test case in reports.",
    ),
    (
        "use",
        "use \"FILE\"",
        "The statements of that file stand here.",
    ),
    (
        "fixture",
        "fixture \"FILE\", … | each \"PATTERN\"",
        "The conversation to check, or with `each` one for every match.",
    ),
    (
        "allow",
        "allow CODE",
        "A finding of that category or rule may occur.",
    ),
    (
        "reject",
        "reject CODE [at \"EVENT_ID\"]",
        "A finding of that category or rule must occur.",
    ),
    (
        "transport",
        "transport offers events, read, evidence",
        "The recording shows those surfaces working.",
    ),
    (
        "needs",
        "needs PART, …",
        "The spec or case is skipped on a target that lacks one of these.",
    ),
    (
        "play",
        "play cut after \"ID\" | close after \"ID\" | status 500 | bytes | batched",
        "How the stream reaches a page.",
    ),
    (
        "scenario",
        "scenario \"NAME\" { … }",
        "A conversation, one step a line. An assertion looks at the moment where it stands.",
    ),
    (
        "props",
        "props {KEY: VALUE, …}",
        "More props for the view, on a `node:` or `exec:` target.",
    ),
    (
        "user",
        "user says | approves | rejects | stops | …",
        "What the person does.",
    ),
    (
        "agent",
        "agent says | thinks | calls | asks | ends | fails",
        "What the agent does.",
    ),
    (
        "tool",
        "tool \"NAME\" returns VALUE | fails TEXT",
        "The end of the oldest open call of that tool.",
    ),
    (
        "event",
        "event CLASS [{FIELD: VALUE, …}]",
        "Any Lime event. Each field that is left out has a default, and `null` takes one away.",
    ),
    (
        "connection",
        "connection breaks | closes",
        "On a page, the response ends too soon.",
    ),
    (
        "server",
        "server answers STATUS",
        "On a page, the request gets that HTTP status and no stream.",
    ),
];

/// Each step that begins with two words: those words, its usage and its meaning.
pub(super) const STEPS: [(&str, &str, &str, &str); 23] = [
    (
        "user",
        "says",
        "user says TEXT",
        "A prompt, which begins a turn.",
    ),
    (
        "user",
        "approves",
        "user approves [\"TOOL\"]",
        "Approves the oldest open call that asks. On a page, its button is pressed.",
    ),
    (
        "user",
        "rejects",
        "user rejects [\"TOOL\"]",
        "Refuses the oldest open call that asks. On a page, its button is pressed.",
    ),
    (
        "user",
        "stops",
        "user stops",
        "Presses the page's Stop button.",
    ),
    (
        "user",
        "retries",
        "user retries",
        "Presses the page's button that asks again.",
    ),
    (
        "user",
        "edits",
        "user edits OLD to NEW",
        "Changes an earlier prompt on the page, and sends it.",
    ),
    (
        "user",
        "starts",
        "user starts a chat",
        "Presses the page's button for a new chat.",
    ),
    (
        "user",
        "reloads",
        "user reloads",
        "Loads the page again, with its storage kept.",
    ),
    (
        "user",
        "clicks",
        "user clicks \"SELECTOR\"",
        "Clicks the one element of the page that matches. What it does stays done.",
    ),
    (
        "user",
        "types",
        "user types TEXT",
        "Types where the page's focus is.",
    ),
    (
        "user",
        "interjects",
        "user interjects TEXT",
        "Types a prompt and presses Enter while the agent answers. The page may queue it, steer or do nothing.",
    ),
    (
        "user",
        "composes",
        "user composes TEXT",
        "Writes in the prompt box with an input method, and ends the composition with Enter.",
    ),
    (
        "user",
        "attaches",
        "user attaches \"NAME\"",
        "Attaches a small file to the next prompt: a picture if the name ends in `.png`, and else a text.",
    ),
    (
        "user",
        "scrolls",
        "user scrolls up",
        "Turns the mouse wheel over the conversation, to read what came before.",
    ),
    (
        "user",
        "presses",
        "user presses \"KEY\"",
        "Presses a key on the page, such as `Enter` or `Shift+Tab`.",
    ),
    (
        "agent",
        "says",
        "agent says TEXT, …",
        "One delta for each text. Such steps that follow each other are one message.",
    ),
    (
        "agent",
        "thinks",
        "agent thinks TEXT, …",
        "One delta of reasoning for each text.",
    ),
    (
        "agent",
        "calls",
        "agent calls \"TOOL\" [INPUT]",
        "Starts a call of a tool.",
    ),
    (
        "agent",
        "asks",
        "agent asks \"TOOL\" [INPUT]",
        "Starts a call that needs approval.",
    ),
    ("agent", "ends", "agent ends", "The turn is complete."),
    (
        "agent",
        "fails",
        "agent fails TEXT",
        "The turn fails with that error.",
    ),
    (
        "connection",
        "breaks",
        "connection breaks",
        "The page's connection is cut in the middle of the response.",
    ),
    (
        "connection",
        "closes",
        "connection closes",
        "The page's response ends here, as if it were whole.",
    ),
];

/// The word at an offset. It reads tokens, so that it works in a broken statement too.
pub(crate) fn word_at(text: &str, offset: usize) -> Option<Word> {
    for line in lines(text) {
        let mut tokens = line.tokens.iter();
        if let Some(index) = tokens.position(|it| (it.start..it.end()).contains(&offset)) {
            let (before, rest) = line.tokens.split_at(index);
            let (usage, meaning) = explain(before, rest)?;
            let range = rest[0].start..rest[0].end();
            return Some(Word {
                usage,
                meaning,
                range,
            });
        }
    }
    None
}

/// The word is the first of `rest`.
fn explain(before: &[Token], rest: &[Token]) -> Option<(&'static str, &'static str)> {
    let previous = before.last().map(|token| token.text);
    let next = rest.get(1).map(|token| token.text);
    let head: Vec<_> = before
        .iter()
        .chain(rest)
        .take(2)
        .map(|token| token.text)
        .collect();
    if before.len() < 2
        && let Some((.., usage, meaning)) = STEPS.into_iter().find(|step| head == [step.0, step.1])
    {
        return Some((usage, meaning));
    }
    Some(match (previous, rest[0].text, next) {
        (None, "after", Some("each")) | (Some("after"), "each", _) => (
            "after each (CONDITION) { … }",
            "The block holds after every event that meets the condition. That event is `event`. No match is a failure.",
        ),
        (None, word, _) => {
            let (_, usage, meaning) = STATEMENTS.into_iter().find(|it| it.0 == word)?;
            (usage, meaning)
        }
        (_, "attr", Some("(")) => (
            "attr(\"NAME\"): string",
            "That attribute of the element. It is missing if the element has none.",
        ),
        (Some("."), ..) => return None,
        (_, "dom", Some("(")) => (
            "dom(\"SELECTOR\"): list of element",
            "The elements that match, in document order. Each has `text` and `attr(\"NAME\")`.",
        ),
        (_, "number", Some("(")) => (
            "number(VALUE): number",
            "The decimal number in a string. It is unknown for what is no number.",
        ),
        (_, "=>", _) => (
            "NAME => EXPRESSION",
            "Names the item, so that the helpers inside can see it. Bare names then mean what they do outside.",
        ),
        (_, "+" | "-", _) => (
            "NUMBER + NUMBER - NUMBER: number",
            "Integers are exact. It is unknown if an operand is missing or is no number.",
        ),
        (_, "sends", _) if before.len() == 2 => (
            "click \"SELECTOR\" sends [where CONDITION | nothing]",
            "Exactly one agent request follows the click, which is `request`; or none.",
        ),
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::spec::token::KEYWORDS;

    #[test]
    fn every_statement_is_explained() {
        assert_eq!(STATEMENTS.map(|(word, ..)| word), KEYWORDS);
    }

    #[test]
    fn a_word_is_explained_only_where_it_has_that_meaning() {
        for (marked, expected) in [
            ("|after each (a) {", Some("after each")),
            ("|after 'e' {", Some("after \"")),
            ("expect |dom('a')", Some("dom(")),
            ("expect a[0].|attr('b')", Some("attr(")),
            ("expect a.len|-1", Some("NUMBER +")),
            ("expect a.any(b |=> b)", Some("NAME =>")),
            ("|user stops", Some("user stops")),
            ("agent |asks 'a'", Some("agent asks")),
            ("|agent", Some("agent says |")),
            ("user says |stops", None),
            ("expect a == |-1", None),
            ("expect payload.|number", None),
            ("expect a.any(|let)", None),
        ] {
            let word = word_at(&marked.replace('|', ""), marked.find('|').unwrap());
            let usage = word.map(|word| &word.usage[..expected.unwrap_or("").len()]);
            assert_eq!(usage, expected, "{marked}");
        }
    }
}
