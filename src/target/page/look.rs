//! What a person sees of the page at one moment, and the signs in it.

use std::{collections::BTreeSet, sync::LazyLock};

use regex::Regex;
use serde::Deserialize;

use super::browser::Control;
use crate::text::{clip, code_list, collapse_space, quote};

/// How many of the page's last lines a finding shows.
const SHOWN_LINES: usize = 10;

/// The page at one moment.
#[derive(Clone, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Look {
    /// With a line for each block.
    pub text: String,
    /// The same without side panels, where a title may repeat some of the chat.
    pub main_text: String,
    signs: Vec<(SignKind, String)>,
    pub buttons: Vec<Button>,
    /// The handlers, scripts and styles in its body.
    pub code: Vec<String>,
    /// What its text boxes hold, each as `name: value`.
    pub fields: Vec<String>,
}

#[derive(Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Button {
    pub number: Control,
    pub name: String,
    pub is_disabled: bool,
}

/// Something by which a page can say how things stand. What it means is learned from when it shows.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Sign {
    kind: SignKind,
    name: String,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "lowercase")]
enum SignKind {
    Word,
    /// A word that trails off, as in "Thinking…".
    Ellipsis,
    Button,
    Role,
    Animation,
    Icon,
    /// The icon on the button that sends a prompt.
    Send,
    Colour,
}

pub(super) type Signs = BTreeSet<Sign>;

impl Look {
    pub(super) fn tidied(mut self) -> Self {
        for text in [&mut self.text, &mut self.main_text] {
            let lines = text.lines().map(collapse_space);
            *text = lines
                .filter(|line| !line.is_empty())
                .collect::<Vec<_>>()
                .join("\n");
        }
        self
    }

    /// The page's own signs. `said` is all that was typed and streamed, in lower case: no word of it is one.
    pub(super) fn signs(&self, said: &str) -> Signs {
        let mut signs = Signs::new();
        for (kind, text) in &self.signs {
            let names = match kind {
                SignKind::Word | SignKind::Ellipsis | SignKind::Button => words_in(text),
                _ => vec![text.clone()],
            };
            signs.extend(names.into_iter().map(|name| Sign { kind: *kind, name }));
        }
        signs.retain(|sign| !sign.is_wording() || !begins_a_word(said, &sign.name));
        signs
    }

    /// The text without its digits, which a clock changes.
    pub(super) fn letters(&self) -> String {
        self.text.replace(char::is_numeric, "")
    }

    /// A note for a finding.
    pub(super) fn reading(&self) -> String {
        let lines: Vec<_> = self.main_text.lines().collect();
        if lines.is_empty() {
            return "The page shows no text.".into();
        }
        let start = lines.len().saturating_sub(SHOWN_LINES);
        let mut note = if start > 0 {
            "The page ends:"
        } else {
            "The page reads:"
        }
        .to_owned();
        for line in &lines[start..] {
            note += &format!("\n  {}", clip(line, 110));
        }
        note
    }
}

impl Sign {
    pub(super) fn word(name: String) -> Self {
        let kind = SignKind::Word;
        Self { kind, name }
    }

    /// Whether it says "wait" on any page.
    pub(super) fn is_of_waiting(&self) -> bool {
        match self.kind {
            SignKind::Ellipsis | SignKind::Animation => true,
            SignKind::Role => matches!(self.name.as_str(), "busy" | "progressbar"),
            SignKind::Button => ["stop", "停止"].iter().any(|it| self.name.starts_with(it)),
            SignKind::Word | SignKind::Icon | SignKind::Send | SignKind::Colour => false,
        }
    }

    fn is_wording(&self) -> bool {
        matches!(
            self.kind,
            SignKind::Word | SignKind::Ellipsis | SignKind::Button
        )
    }

    pub(super) fn is_a_word(&self) -> bool {
        self.kind == SignKind::Word
    }

    /// A colour by itself is too little to call a page busy: any code block has new ones.
    pub(super) fn is_a_colour(&self) -> bool {
        self.kind == SignKind::Colour
    }

    /// That icon says what a press would do. A cross there tells nobody that the answer has failed.
    pub(super) fn is_on_the_send_button(&self) -> bool {
        self.kind == SignKind::Send
    }

    fn describe(&self) -> String {
        match self.kind {
            SignKind::Word => quote(&self.name),
            SignKind::Ellipsis => quote(&format!("{}…", self.name)),
            SignKind::Button => format!("a button that says {}", quote(&self.name)),
            SignKind::Role if self.name == "busy" => "an element that is `aria-busy`".into(),
            SignKind::Role => format!("an element with the role {}", code_list([&self.name], "")),
            SignKind::Animation => "an endless animation".into(),
            SignKind::Icon => "an icon".into(),
            SignKind::Send => "another icon on the button that sends".into(),
            SignKind::Colour => "a colour".into(),
        }
    }
}

/// The words and emoji, in lower case. One with a digit may be a time or an id, and is left out.
fn words_in(text: &str) -> Vec<String> {
    static KEY: LazyLock<Regex> = LazyLock::new(|| crate::text::pattern(r#""\w+" ?:"#));
    // The keys in a dump of JSON are the library's words, not those that the page has chosen.
    let text = KEY.replace_all(text, " ").to_lowercase();
    let words = text.split(|c: char| !c.is_alphanumeric());
    let words = words.filter(|word| !word.is_empty() && !word.contains(char::is_numeric));
    let pictures = text.chars().filter(|c| is_picture(*c)).map(String::from);
    words.map(String::from).chain(pictures).collect()
}

/// A page may show only the start of a word. Where no spaces are written, one may begin anywhere.
fn begins_a_word(text: &str, start: &str) -> bool {
    let mut places = text.match_indices(start);
    places.any(|(at, _)| {
        !start.is_ascii() || !text[..at].ends_with(|c: char| c.is_ascii_alphabetic())
    })
}

/// At most three of them, without the words that the others repeat.
pub(super) fn describe(signs: &Signs) -> String {
    let is_repeated = |sign: &&Sign| {
        sign.is_a_word()
            && signs
                .iter()
                .any(|it| !it.is_a_word() && it.name == sign.name)
    };
    let telling = signs.iter().filter(|sign| !is_repeated(sign));
    telling
        .take(3)
        .map(Sign::describe)
        .collect::<Vec<_>>()
        .join(", ")
}

/// An emoji, or a mark such as ✓.
pub(super) fn is_picture(c: char) -> bool {
    matches!(c, '\u{2600}'..='\u{27bf}' | '\u{1f300}'..='\u{1faff}')
}
