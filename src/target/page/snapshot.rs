//! What a person sees of the page at one moment, and the indicators in it.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::LazyLock,
};

use regex::Regex;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::{
    diagnostic::clip_masked,
    text::{code_list, collapse_space, quote},
};

/// How many of the page's last lines a finding shows.
const SHOWN_LINES: usize = 10;
const SHOWN_BUTTONS: usize = 8;

/// The page at one moment.
#[derive(Default, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct PageSnapshot {
    /// With a line for each block.
    #[serde(deserialize_with = "tidy_lines")]
    pub text: String,
    /// The text without side panels and toasts, which may repeat some of this chat or another.
    #[serde(deserialize_with = "tidy_lines")]
    pub main_text: String,
    /// The part of the text that floats over the page, as a toast does.
    #[serde(default, deserialize_with = "tidy_lines")]
    pub floating_text: String,
    /// How often each indicator is shown in each slot.
    #[serde(deserialize_with = "count_indicators", serialize_with = "as_pairs")]
    indicators: Counts,
    pub buttons: Vec<Button>,
    /// The handlers, scripts and styles that it has, or has had since the first prompt.
    pub code: Vec<String>,
    /// What its text boxes hold, each as `name: value`.
    pub fields: Vec<String>,
    pub has_text_box: bool,
}

/// An element of the page, by the number that the script has given it.
#[derive(Clone, Copy, PartialEq, Eq, Deserialize, Serialize)]
pub(super) struct Control(u64);

/// Whether a person could use a control. The better sorts last.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Usability {
    Hidden,
    Disabled,
    Ready,
}

#[derive(Clone, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Button {
    pub number: Control,
    pub name: String,
    /// The lines of its icon, if it has no name.
    #[serde(default)]
    icon: String,
    /// Its id and its classes, if it has no name.
    #[serde(default)]
    pub hint: String,
    pub is_disabled: bool,
}

/// Something by which a page can say how things stand. What it means is learned from when it shows.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub(super) struct Indicator {
    pub kind: IndicatorKind,
    pub name: String,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum IndicatorKind {
    Word,
    /// A word that trails off, as in "Thinking…".
    Ellipsis,
    /// A word in the name of a button.
    Button,
    Role,
    Animation,
    Icon,
    /// The icon on the button that sends a prompt.
    Send,
    Colour,
}

pub(super) type Indicators = BTreeSet<Indicator>;
/// Places for words on a page. Elements with the same depth, tag and classes are one slot.
pub(super) type Slots = BTreeSet<String>;
type Counts = BTreeMap<Indicator, BTreeMap<String, usize>>;

impl PageSnapshot {
    pub(super) fn indicators(&self) -> impl Iterator<Item = &Indicator> {
        self.indicators.keys()
    }

    /// How often the indicator is shown outside the `ignored` slots.
    pub(super) fn count(&self, indicator: &Indicator, ignored: &Slots) -> usize {
        let slots = self.indicators.get(indicator).into_iter().flatten();
        slots
            .filter(|(slot, _)| !ignored.contains(*slot))
            .map(|(_, count)| count)
            .sum()
    }

    /// The indicators that are shown more often than they were `before`, outside the `ignored` slots.
    pub(super) fn gained_since(&self, before: &Self, ignored: &Slots) -> Indicators {
        let is_gained = |it: &&Indicator| self.count(it, ignored) > before.count(it, ignored);
        self.indicators().filter(is_gained).cloned().collect()
    }

    /// The slots in which one of these words stands.
    pub(super) fn slots_of(&self, words: &Indicators) -> Slots {
        let slots = words.iter().filter_map(|it| self.indicators.get(it));
        slots
            .flat_map(BTreeMap::keys)
            .filter(|slot| !slot.is_empty())
            .cloned()
            .collect()
    }

    /// How often this text is shown, however it is wrapped.
    pub(super) fn copies_of(&self, text: &str) -> usize {
        match collapse_space(text).as_str() {
            "" => 0,
            text => collapse_space(&self.text).matches(text).count(),
        }
    }

    /// The text without its digits, which a clock changes.
    pub(super) fn letters(&self) -> String {
        self.text.replace(char::is_numeric, "")
    }

    /// The end of the text, as a note for a finding.
    pub(super) fn text_note(&self) -> String {
        let toasts = self
            .floating_text
            .lines()
            .filter(|it| !self.main_text.contains(it));
        let lines: Vec<_> = self.main_text.lines().chain(toasts).collect();
        let start = lines.len().saturating_sub(SHOWN_LINES);
        let mut note = match (lines.len(), start) {
            (0, _) => "The page shows no text.",
            (_, 0) => "The page reads:",
            _ => "The page ends:",
        }
        .to_owned();
        for line in &lines[start..] {
            note += &format!("\n  {}", clip_masked(line, 110));
        }
        note
    }

    /// The names of the last buttons, as a note for someone who has to write a selector.
    pub(super) fn buttons_note(&self) -> Option<String> {
        let named = self.buttons.iter().filter(|button| !button.name.is_empty());
        let names: Vec<_> = named.map(|it| quote(&it.name)).collect();
        let last = &names[names.len().saturating_sub(SHOWN_BUTTONS)..];
        (!names.is_empty()).then(|| format!("Its buttons: {}", last.join(", ")))
    }
}

impl Button {
    /// What it is known by after the page has been loaded again.
    pub(super) fn label(&self) -> &str {
        if self.name.is_empty() {
            &self.icon
        } else {
            &self.name
        }
    }
}

impl Indicator {
    /// Whether it says "wait" on any page.
    pub(super) fn means_waiting(&self) -> bool {
        match self.kind {
            IndicatorKind::Ellipsis | IndicatorKind::Animation => true,
            IndicatorKind::Role => matches!(self.name.as_str(), "busy" | "progressbar"),
            IndicatorKind::Button => ["stop", "停止"].iter().any(|it| self.name.starts_with(it)),
            _ => false,
        }
    }

    /// Whether it is a word of this text, which is in lower case. A page may show only the start of a word,
    /// and where no spaces are written, one may begin anywhere.
    pub(super) fn is_a_word_of(&self, text: &str) -> bool {
        let begins_a_word = |(at, _): (usize, &str)| {
            !self.name.is_ascii() || !text[..at].ends_with(|c: char| c.is_ascii_alphabetic())
        };
        self.kind.is_wording() && text.match_indices(&self.name).any(begins_a_word)
    }

    fn describe(&self) -> String {
        match self.kind {
            IndicatorKind::Word => quote(&self.name),
            IndicatorKind::Ellipsis => quote(&format!("{}…", self.name)),
            IndicatorKind::Button => format!("a button that says {}", quote(&self.name)),
            IndicatorKind::Role if self.name == "busy" => "an element that is `aria-busy`".into(),
            IndicatorKind::Role => {
                format!("an element with the role {}", code_list([&self.name], ""))
            }
            IndicatorKind::Animation => "an endless animation".into(),
            IndicatorKind::Icon => "an icon".into(),
            IndicatorKind::Send => "another icon on the button that sends".into(),
            IndicatorKind::Colour => "a colour".into(),
        }
    }
}

impl IndicatorKind {
    fn is_wording(self) -> bool {
        matches!(self, Self::Word | Self::Ellipsis | Self::Button)
    }
}

/// At most three of the indicators, in words. A word that another of them repeats is left out.
pub(super) fn describe(indicators: &Indicators) -> String {
    let is_word = |it: &Indicator| it.kind == IndicatorKind::Word;
    let is_repeated = |word: &Indicator| {
        is_word(word)
            && indicators
                .iter()
                .any(|it| !is_word(it) && it.name == word.name)
    };
    let telling = indicators.iter().filter(|it| !is_repeated(it)).take(3);
    telling
        .map(Indicator::describe)
        .collect::<Vec<_>>()
        .join(", ")
}

/// An emoji, or a mark such as ✓.
pub(super) fn is_picture(c: char) -> bool {
    matches!(c, '\u{2600}'..='\u{27bf}' | '\u{1f300}'..='\u{1faff}')
}

fn tidy_lines<'d, D: Deserializer<'d>>(deserializer: D) -> Result<String, D::Error> {
    let text = String::deserialize(deserializer)?;
    let lines = text
        .lines()
        .map(collapse_space)
        .filter(|line| !line.is_empty());
    Ok(lines.collect::<Vec<_>>().join("\n"))
}

/// The script lists a kind, a text and a slot for each thing that it sees.
fn count_indicators<'d, D: Deserializer<'d>>(deserializer: D) -> Result<Counts, D::Error> {
    let mut counts = Counts::new();
    for (kind, text, slot) in Vec::<(IndicatorKind, String, String)>::deserialize(deserializer)? {
        let names = if kind.is_wording() {
            words_in(&text)
        } else {
            vec![text]
        };
        for name in names {
            let slots = counts.entry(Indicator { kind, name }).or_default();
            *slots.entry(slot.clone()).or_default() += 1;
        }
    }
    Ok(counts)
}

fn as_pairs<S: Serializer>(counts: &Counts, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(counts)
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
