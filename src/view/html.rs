//! HTML to and from a [`Dom`].

use std::borrow::Cow;

use html5ever::{ParseOpts, QualName, local_name, ns, tendril::TendrilSink};
use scraper::{ElementRef, Html, HtmlTreeSink, Node};

use super::{
    Dom, Element,
    dom::{Child, DomBuilder, WHOLE_DOM},
};
use crate::diagnostic::clip_masked;

const MAX_SIZE: usize = 256 << 20;
pub(super) const MAX_DEPTH: usize = 512;

/// The elements that have no content and no closing tag.
const VOID_TAGS: [&str; 11] = [
    "area", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "wbr",
];

impl Dom {
    /// The error names the limit that the HTML is past.
    pub(crate) fn parse(html: &str) -> Result<Self, String> {
        if html.len() > MAX_SIZE {
            return Err("the HTML is larger than the limit of 256 MiB".into());
        }
        let fragment = parse_fragment(html)?;
        let mut builder = DomBuilder::default();
        copy_children(fragment.root_element(), 0, &mut builder)?;
        Ok(builder.finish())
    }

    /// Every text and attribute value goes through `mask`, and is escaped.
    pub(crate) fn to_html(&self, mask: &dyn Fn(&str) -> Cow<str>) -> String {
        let mut html = String::new();
        for node in self.siblings(WHOLE_DOM) {
            write_node(node, mask, &mut html);
        }
        html
    }
}

impl Element<'_> {
    /// The tag with its classes and data attributes, for a message.
    pub(crate) fn opening_tag(self) -> String {
        const MAX_ATTRIBUTES: usize = 16;
        let shown = self
            .attributes()
            .filter(|(name, _)| *name == "class" || name.starts_with("data-"));
        let mut tag = format!("<{}", self.tag());
        for (name, value) in shown.take(MAX_ATTRIBUTES) {
            tag += &format!(" {name}=\"{}\"", clip_masked(value, 60));
        }
        tag + ">"
    }
}

/// Parsing is quadratic in the depth, so the parser is fed in pieces and stopped early.
fn parse_fragment(html: &str) -> Result<Html, String> {
    const PIECE_SIZE: usize = 8192;
    let context = QualName::new(None, ns!(html), local_name!("body"));
    let sink = HtmlTreeSink::new(Html::new_fragment());
    let mut parser =
        html5ever::parse_fragment(sink, ParseOpts::default(), context, Vec::new(), false);
    let mut rest = html;
    while !rest.is_empty() {
        let (piece, after) = rest.split_at(rest.ceil_char_boundary(PIECE_SIZE));
        parser.process(piece.into());
        rest = after;
        let tree = &parser.tokenizer.sink.sink.0.borrow().tree;
        // The parser puts two nodes of its own around the HTML.
        if let Some(newest) = tree.nodes().next_back()
            && newest.ancestors().count() > MAX_DEPTH + 2
        {
            return Err(too_deep());
        }
    }
    Ok(parser.finish())
}

/// Copies the elements and the text, and leaves out comments.
fn copy_children(parent: ElementRef, depth: usize, builder: &mut DomBuilder) -> Result<(), String> {
    for child in parent.children() {
        if let Node::Text(text) = child.value() {
            builder.text(text);
        } else if let Some(element) = ElementRef::wrap(child) {
            if depth >= MAX_DEPTH {
                return Err(too_deep());
            }
            builder.open(element.value().name().to_owned());
            for (name, value) in element.value().attrs() {
                builder.attribute(name.to_owned(), &[value]);
            }
            copy_children(element, depth + 1, builder)?;
            builder.close();
        }
    }
    Ok(())
}

pub(super) fn too_deep() -> String {
    format!("the HTML is nested deeper than the limit of {MAX_DEPTH}")
}

fn write_node(node: Child, mask: &dyn Fn(&str) -> Cow<str>, html: &mut String) {
    match node {
        Child::Text(text) => html.push_str(&escape(&mask(text))),
        Child::Element(element) => write_element(element, mask, html),
    }
}

fn write_element(element: Element, mask: &dyn Fn(&str) -> Cow<str>, html: &mut String) {
    html.extend(["<", element.tag()]);
    for (name, value) in element.attributes() {
        html.extend([" ", name, "=\"", &escape(&mask(value)), "\""]);
    }
    html.push('>');
    if VOID_TAGS.contains(&element.tag()) {
        return;
    }
    for child in element.children() {
        write_node(child, mask, html);
    }
    html.extend(["</", element.tag(), ">"]);
}

/// Text as HTML. Control characters become references, so that the result is safe to print.
fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            '&' => escaped.push_str("&amp;"),
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '"' => escaped.push_str("&quot;"),
            '\n' | '\t' => escaped.push(c),
            _ if c.is_control() => escaped.push_str(&format!("&#{};", u32::from(c))),
            _ => escaped.push(c),
        }
    }
    escaped
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn html_is_written_closed_and_escaped() {
        for (html, expected) in [
            ("<p>a<br>b<!-- c -->", "<p>a<br>b</p>"),
            (
                "<i title='\"'>&lt;&amp;",
                r#"<i title="&quot;">&lt;&amp;</i>"#,
            ),
            ("a\x1b\n", "a&#27;\n"),
        ] {
            let dom = Dom::parse(html).unwrap();
            assert_eq!(dom.to_html(&|text| text.into()), expected);
        }
    }

    #[test]
    fn the_mask_sees_text_and_values_but_no_names() {
        let dom = Dom::parse("<p id=a>b</p>").unwrap();
        let html = dom.to_html(&|text| text.to_uppercase().into());
        assert_eq!(html, r#"<p id="A">B</p>"#);
    }

    #[test]
    fn a_key_across_the_cut_of_an_attribute_is_masked() {
        let value = format!("{} hf_{}", "-".repeat(35), "Zq7Kp93xwLm2Vb8nR".repeat(2));
        let dom = Dom::parse(&format!("<p data-note='{value}'>")).unwrap();
        let tag = dom.elements().last().unwrap().opening_tag();
        assert!(tag.contains("***") && !tag.contains("Zq7Kp"), "{tag}");
    }

    #[test]
    fn depth_is_limited() {
        assert_eq!(
            Dom::parse(&"<div>".repeat(512)).unwrap().elements().count(),
            512
        );
        for html in ["<div>".repeat(513), "<div></x>".repeat(200_000)] {
            assert_eq!(
                Dom::parse(&html).err().unwrap(),
                "the HTML is nested deeper than the limit of 512"
            );
        }
    }
}
