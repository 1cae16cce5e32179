//! The formatter. It changes only white space, so it can neither lose a comment nor alter a meaning.

use super::{
    Rule,
    parse::parse,
    token::{Token, lines, tokens},
};
use crate::{
    finding::Finding,
    text::{Source, Span},
};

/// The words that an operand follows, so that a bracket after one opens a value and is not a step.
const BEFORE_OPERAND: [&str; 9] = [
    "expect",
    "where",
    "and",
    "or",
    "not",
    "in",
    "contains",
    "startsWith",
    "endsWith",
];

/// A spec with syntax errors is refused.
pub(crate) fn format(source: &Source) -> Result<String, Vec<Finding>> {
    let text = &source.text;
    let mut findings = Vec::new();
    parse(text, &mut findings);
    if !findings.is_empty() {
        return Err(findings);
    }
    let statements = lines(text);
    let starts: foldhash::HashMap<_, _> = statements
        .iter()
        .map(|line| (Span::of(line.tokens[0].text), line))
        .collect();
    let mut layout = Layout::default();
    for token in tokens(text) {
        match (token.kind, starts.get(&Span::of(token.text))) {
            (Rule::line_break, _) => layout.breaks += 1,
            (Rule::remark, _) => layout.remark(token.text),
            (_, Some(line)) => {
                layout.statement(line.tokens[0], line.tokens.len(), line.opens_block())
            }
            (_, None) => layout.token(token),
        }
    }
    let out = if layout.out.is_empty() {
        layout.out
    } else {
        layout.out + "\n"
    };
    Ok(if text.contains("\r\n") {
        out.replace('\n', "\r\n")
    } else {
        out
    })
}

#[derive(Default)]
struct Layout<'s> {
    out: String,
    /// Line breaks seen since the last thing written.
    breaks: usize,
    blocks: usize,
    is_at_block_start: bool,
    statement: Vec<Token<'s>>,
    /// How many of the statement's tokens are still to come, and whether the last opens a block.
    rest: (usize, bool),
    /// For each open bracket, whether a line break inside it has indented the text.
    brackets: Vec<bool>,
}

impl<'s> Layout<'s> {
    fn statement(&mut self, first: Token<'s>, length: usize, opens_block: bool) {
        let is_close = first.text == "}";
        self.blocks -= usize::from(is_close);
        self.new_line(!is_close);
        self.out += first.text;
        (self.statement, self.rest) = (vec![first], (length - 1, opens_block));
    }

    fn token(&mut self, token: Token<'s>) {
        self.rest.0 -= 1;
        let opens_block = self.rest == (0, true);
        let is_close = matches!(token.text, ")" | "]" | "}");
        if self.breaks > 0 {
            self.indent_bracket();
        }
        self.brackets
            .truncate(self.brackets.len() - usize::from(is_close));
        if self.breaks > 0 {
            self.new_line(false);
        } else if self.wants_space(token) {
            self.out.push(' ');
        }
        self.out += token.text;
        self.brackets
            .extend((matches!(token.text, "(" | "[" | "{") && !opens_block).then_some(false));
        self.blocks += usize::from(opens_block);
        self.is_at_block_start = opens_block;
        self.statement.push(token);
    }

    fn remark(&mut self, text: &str) {
        if self.breaks > 0 || self.out.is_empty() {
            self.indent_bracket();
            self.new_line(self.brackets.is_empty());
        } else {
            self.out.push(' ');
        }
        self.out += text.trim_end();
    }

    fn indent_bracket(&mut self) {
        self.brackets
            .last_mut()
            .into_iter()
            .for_each(|is_indented| *is_indented = true);
    }

    fn new_line(&mut self, keeps_blank_line: bool) {
        if !self.out.is_empty() {
            self.out += if keeps_blank_line && self.breaks > 1 && !self.is_at_block_start {
                "\n\n"
            } else {
                "\n"
            };
        }
        self.out += &"  ".repeat(
            self.blocks
                + self
                    .brackets
                    .iter()
                    .filter(|is_indented| **is_indented)
                    .count(),
        );
        (self.breaks, self.is_at_block_start) = (0, false);
    }

    fn wants_space(&self, token: Token) -> bool {
        let mut before = self.statement.iter().rev();
        let (Some(previous), earlier) = (before.next(), before.next()) else {
            return false;
        };
        let is_member = earlier.is_some_and(|earlier| earlier.text == ".");
        match (previous.text, token.text) {
            // Closed up, `1 . 5` would become one number.
            (_, ".") => previous.kind == Rule::number,
            ("(" | "[" | "{" | ".", _) | (_, ")" | "]" | "}" | "," | ":") => false,
            (_, "(" | "[") if is_member => false,
            (word, "[") => {
                BEFORE_OPERAND.contains(&word)
                    || (previous.kind == Rule::symbol && !matches!(word, ")" | "]" | "}"))
            }
            _ => true,
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn format(text: &str) -> Result<String, Vec<Finding>> {
        super::format(&Source::new("", text.into()))
    }

    #[test]
    fn lays_out_blocks_and_spaces() {
        let messy = "\n\n#  top \ncase 'a'{always{expect x . where( a==1 )[ 0 ]in[1 ,{ b:2 }]}   # why\n\n\n\nexpect (a\n\nand [\n1,\n]!=b)\n\n}";
        let tidy = "#  top\ncase 'a' {\n  always {\n    expect x.where(a == 1)[0] in [1, {b: 2}]\n  } # why\n\n  expect (a\n    and [\n      1,\n    ] != b)\n}\n";
        assert_eq!(format(messy).unwrap(), tidy);
    }

    /// `_` stands for any white space, and `~` for that or, inside brackets, line breaks and comments.
    const STATEMENTS: [&str; 6] = [
        "expect_(~timeline~.~len~>=~-1 ~and not ~messages[~0~].text matches /a #\\/b/i~)_because_'# no comment'",
        "expect a_.where(~it in~[~\"渡\\\" 轮\"~,~{~k~:~null~}~,~]~)_[-1]_not exists",
        "dom_\"a  >  b\"_attr_'x'_==_\"}\"",
        "click 'b' calls onResolveAction where args[1]_contains_{~decision~:~'x'~}",
        "fixture_'a'_,_'b'",
        "reject sequence_gap at_'e1'",
    ];

    fn spec() -> impl Strategy<Value = String> {
        let gaps = prop::collection::vec(0..6_usize, 40);
        let statement =
            (prop::sample::select(&STATEMENTS[..]), gaps).prop_map(|(template, gaps)| {
                let mut gaps = gaps
                    .into_iter()
                    .cycle()
                    .map(|gap| ["", " ", "\t  ", "\n", " # 注 ) \"\n", "\n\n#\n "][gap]);
                let fill = |c| match (c, gaps.next().unwrap()) {
                    ('~', gap) => gap.to_owned(),
                    ('_', gap) => if gap.contains('\n') { " " } else { gap }.to_owned(),
                    _ => c.to_string(),
                };
                template
                    .replace("sequence_gap", "gap")
                    .chars()
                    .map(fill)
                    .collect::<String>()
            });
        statement.prop_recursive(3, 16, 4, |inner| {
            let header =
                prop::sample::select(vec!["always{", "case 'x'  { # open\n\n", "after\"e\"{\n"]);
            let joint = prop::sample::select(vec!["\n", "\n\n\n", " # end\n", "\n  # own line\n"]);
            (header, prop::collection::vec(inner, 0..4), joint)
                .prop_map(|(header, body, joint)| format!("{header}{}}}", body.join(joint)))
        })
    }

    proptest! {
        #![proptest_config(crate::tests::seeded(400))]

        #[test]
        fn keeps_meaning_and_comments_and_is_stable(spec in spec()) {
            let formatted = format(&spec).unwrap();
            let meaning = |text| lines(text).iter().map(|line| line.tokens.iter().map(|it| it.text).collect()).collect::<Vec<Vec<_>>>();
            let comments = |text| tokens(text).iter().filter(|it| it.kind == Rule::remark).map(|it| it.text.trim_end()).collect::<Vec<_>>();
            prop_assert_eq!(meaning(&formatted), meaning(&spec));
            prop_assert_eq!(comments(&formatted), comments(&spec));
            prop_assert_eq!(format(&formatted).unwrap(), formatted.clone());
        }
    }
}
