//! HTML to and from a [`Dom`].

use std::borrow::Cow;

use html5ever::{QualName, local_name, ns, tendril::TendrilSink};
use scraper::{ElementRef, Html, HtmlTreeSink, Node};

use super::{Dom, Element, NodeId, dom::Child};
use crate::text::clip;

const MAX_SIZE: usize = 256 << 20;
const MAX_DEPTH: usize = 512;

impl Dom {
    /// The error names the limit that the HTML is past.
    pub(crate) fn parse(html: &str) -> Result<Self, String> {
        let too_deep = || format!("the HTML is nested deeper than the limit of {MAX_DEPTH}");
        if html.len() > MAX_SIZE {
            return Err("the HTML is larger than the limit of 256 MiB".into());
        }
        let context = QualName::new(None, ns!(html), local_name!("body"));
        let sink = HtmlTreeSink::new(Html::new_fragment());
        let mut parser =
            html5ever::parse_fragment(sink, Default::default(), context, Vec::new(), false);
        // Parsing is quadratic in the depth, so it is fed in pieces and stopped early.
        let mut rest = html;
        while !rest.is_empty() {
            let (piece, after) = rest.split_at(rest.ceil_char_boundary(8192));
            parser.process(piece.into());
            rest = after;
            let tree = &parser.tokenizer.sink.sink.0.borrow().tree;
            if tree
                .nodes()
                .next_back()
                .is_some_and(|newest| newest.ancestors().count() > MAX_DEPTH + 2)
            {
                return Err(too_deep());
            }
        }
        let mut dom = Self::default();
        dom.copy_children(parser.finish().root_element(), 0)
            .ok_or_else(too_deep)?;
        Ok(dom)
    }

    fn copy_children(&mut self, parent: ElementRef, depth: usize) -> Option<()> {
        for child in parent.children() {
            if let Node::Text(text) = child.value() {
                self.add_text(text);
            } else if let Some(element) = ElementRef::wrap(child) {
                (depth < MAX_DEPTH).then_some(())?;
                self.open(element.value().name().to_owned());
                element
                    .value()
                    .attrs()
                    .for_each(|(name, value)| self.attribute(name.to_owned(), &[value]));
                self.copy_children(element, depth + 1)?;
                self.close();
            }
        }
        Some(())
    }

    /// Every text and attribute value goes through `mask`, and is escaped.
    pub(crate) fn to_html(&self, mask: &dyn Fn(&str) -> Cow<str>) -> String {
        let mut html = String::new();
        self.siblings(0..NodeId::MAX)
            .for_each(|child| write(child, mask, &mut html));
        html
    }
}

impl Element<'_> {
    /// The tag with its classes and data attributes, for a message.
    pub(crate) fn opening_tag(self) -> String {
        let shown = self
            .attributes()
            .filter(|(name, _)| *name == "class" || name.starts_with("data-"));
        let attributes: String = shown
            .take(16)
            .map(|(name, value)| format!(" {name}=\"{}\"", clip(value, 60)))
            .collect();
        format!("<{}{attributes}>", self.tag())
    }
}

fn write(node: Child, mask: &dyn Fn(&str) -> Cow<str>, html: &mut String) {
    let element = match node {
        Child::Text(text) => return html.push_str(&escape(&mask(text))),
        Child::Element(element) => element,
    };
    html.extend(["<", element.tag()]);
    element
        .attributes()
        .for_each(|(name, value)| html.extend([" ", name, "=\"", &escape(&mask(value)), "\""]));
    html.push('>');
    if !matches!(
        element.tag(),
        "area"
            | "br"
            | "col"
            | "embed"
            | "hr"
            | "img"
            | "input"
            | "link"
            | "meta"
            | "source"
            | "wbr"
    ) {
        element
            .children()
            .for_each(|child| write(child, mask, html));
        html.extend(["</", element.tag(), ">"]);
    }
}

/// Text as HTML. Control characters become references, so that the result is safe to print.
pub(super) fn escape(text: &str) -> String {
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
