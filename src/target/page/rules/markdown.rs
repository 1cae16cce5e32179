//! The text that any rendering of some Markdown must show.

use std::sync::LazyLock;

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};
use regex::Regex;

use crate::{
    target::page::snapshot::is_picture,
    text::{collapse_space, pattern},
};

/// A page may draw a block in one of these languages, and not show its source.
const DRAWN: [&str; 6] = ["mermaid", "svg", "html", "math", "latex", "vega"];
/// Stands for a formula in `\(…\)` or `\[…\]`, which the parser does not know.
const LEFT_OUT: &str = "\u{fffc}";

/// The runs of text between the markup, in order. What a renderer may leave out is not among them:
/// addresses, images, formulas, footnotes, and whatever stands between HTML tags.
pub(super) fn runs_of(markdown: &str) -> Vec<String> {
    static FORMULA: LazyLock<Regex> = LazyLock::new(|| pattern(r"\\\(.+?\\\)|(?s)\\\[.+?\\\]"));
    let markdown = &*FORMULA.replace_all(markdown, LEFT_OUT);
    let mut runs = Vec::new();
    let mut hidden_depth = 0;
    // Where in `runs` the first HTML tag of this block was.
    let mut first_tag = None;
    // The same for a `$` that has no partner yet.
    let mut dollar = None;
    for event in parse(markdown).map(|(event, _)| event) {
        match event {
            Event::Start(tag) if hidden_depth > 0 || is_optional(&tag) => hidden_depth += 1,
            Event::End(_) if hidden_depth > 0 => hidden_depth -= 1,
            _ if hidden_depth > 0 => {}
            // Some renderers take all that stands between two prices for a formula.
            Event::Text(text) if &*text == "$" => match dollar.take() {
                Some(opened) => runs.truncate(opened),
                None => dollar = Some(runs.len()),
            },
            Event::Text(text) | Event::Code(text) => runs.extend(
                text.lines()
                    .flat_map(|it| it.split(LEFT_OUT))
                    .map(String::from),
            ),
            Event::InlineHtml(tag) if tag.starts_with("</") => {
                runs.truncate(first_tag.unwrap_or(runs.len()));
            }
            Event::InlineHtml(_) => first_tag = first_tag.or(Some(runs.len())),
            Event::End(
                TagEnd::Paragraph | TagEnd::Item | TagEnd::TableCell | TagEnd::Heading(_),
            ) => {
                (first_tag, dollar) = (None, None);
            }
            _ => {}
        }
    }
    runs.retain(|run| !spelling(run).is_empty());
    runs
}

/// The paragraphs that have no markup, and so should read just as they were written.
/// `Vec<String>` is such a text, though its end looks like a tag.
pub(super) fn plain_paragraphs(markdown: &str) -> Vec<String> {
    let mut paragraphs = Vec::new();
    let mut rendered: Option<String> = None;
    for (event, range) in parse(markdown) {
        match (event, &mut rendered) {
            (Event::Start(Tag::Paragraph), _) => rendered = Some(String::new()),
            (Event::Text(text), Some(rendered)) => *rendered += &text,
            (Event::InlineHtml(tag), Some(rendered)) if !tag.contains(['/', '=', '!']) => {
                *rendered += &tag;
            }
            (Event::End(TagEnd::Paragraph), Some(rendered))
                if rendered == markdown[range].trim() =>
            {
                paragraphs.push(collapse_space(rendered));
            }
            _ => rendered = None,
        }
    }
    paragraphs
}

/// Only the letters, digits and emoji of a text, with one space wherever it parts two words.
/// Scripts that are written without spaces have none, since a page may add some.
pub(super) fn spelling(text: &str) -> String {
    let is_spaced = |c: char| c < '\u{2e80}' && !is_picture(c);
    let mut spelling = String::new();
    let mut has_space = false;
    for c in text.chars() {
        if c.is_whitespace() {
            has_space = true;
        } else if c.is_alphanumeric() || is_picture(c) {
            if has_space && is_spaced(c) && spelling.ends_with(is_spaced) {
                spelling.push(' ');
            }
            has_space = false;
            spelling.push(c);
        }
    }
    spelling
}

fn parse(markdown: &str) -> impl Iterator<Item = (Event<'_>, std::ops::Range<usize>)> {
    let options = Options::ENABLE_TABLES
        | Options::ENABLE_STRIKETHROUGH
        | Options::ENABLE_TASKLISTS
        | Options::ENABLE_FOOTNOTES
        | Options::ENABLE_MATH
        | Options::ENABLE_GFM;
    Parser::new_ext(markdown, options).into_offset_iter()
}

fn is_optional(tag: &Tag) -> bool {
    match tag {
        Tag::Image { .. } | Tag::FootnoteDefinition(_) | Tag::HtmlBlock => true,
        Tag::CodeBlock(CodeBlockKind::Fenced(language)) => {
            DRAWN.iter().any(|it| language.starts_with(it))
        }
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_every_renderer_shows_is_asked_for() {
        for (markdown, expected) in [
            (
                "1. **Four** [berths](https://a.example)",
                &["Four", "berths"][..],
            ),
            ("![alt](a.png) $x^2$ left[^1]\n\n[^1]: note", &[" left"]),
            ("a <script>b</script> c", &["a ", " c"]),
            ("Vec<String> of `x`", &["Vec", " of ", "x"]),
            (
                "```js\none\ntwo\n```\n```mermaid\ngraph\n```",
                &["one", "two"],
            ),
        ] {
            assert_eq!(runs_of(markdown), expected, "{markdown}");
        }
    }

    #[test]
    fn a_paragraph_is_plain_if_it_has_no_markup() {
        let markdown = "Vec<String> my__var 2 ** 3\n\n**bold**\n\na &amp; b\n\n<b>x</b> y";
        assert_eq!(plain_paragraphs(markdown), ["Vec<String> my__var 2 ** 3"]);
    }

    #[test]
    fn spelling_keeps_the_spaces_between_words_and_no_others() {
        assert_eq!(
            spelling(" It's 20:35,\n\"Z19\" 约 10 分钟 🚆 ok"),
            "Its 2035 Z19约10分钟🚆ok"
        );
    }

    #[test]
    fn a_formula_in_brackets_need_not_be_shown_as_text() {
        assert_eq!(runs_of(r"Take \(\frac{a}{b}\) twice"), ["Take ", " twice"]);
    }
}
