//! The formatter. It changes only white space, so it can neither lose a comment nor alter a meaning.

use super::{
    grammar::Production,
    parse::parse,
    token::{Line, Token, ends_with_operand, lines, tokens},
};
use crate::{finding::Finding, text::Source};

/// A spec with syntax errors is refused.
pub(crate) fn format(source: &Source) -> Result<String, Vec<Finding>> {
    let text = &source.text;
    let mut findings = Vec::new();
    parse(source, &mut findings);
    if !findings.is_empty() {
        return Err(findings);
    }
    let mut lines = lines(text).into_iter().peekable();
    let mut printer = Printer::default();
    for token in tokens(text) {
        if let Some(line) = lines.next_if(|line| line.first().start == token.start) {
            printer.start_statement(&line);
            continue;
        }
        match token.kind {
            Production::line_break => printer.breaks += 1,
            Production::remark => printer.comment(token.text),
            _ => printer.token(token),
        }
    }
    let mut out = printer.out;
    if !out.is_empty() {
        out.push('\n');
    }
    if text.contains("\r\n") {
        out = out.replace('\n', "\r\n");
    }
    Ok(out)
}

/// Writes tokens, with the white space that belongs between them.
#[derive(Default)]
struct Printer<'s> {
    out: String,
    /// Line breaks seen since the last thing written.
    breaks: usize,
    open_blocks: usize,
    open_brackets: Vec<Bracket>,
    is_at_block_start: bool,
    /// What has been written of the current statement.
    statement: Vec<Token<'s>>,
    /// The offset of the `{` with which the current statement opens a block.
    block_brace: Option<usize>,
}

/// An open bracket indents what it holds only once a line breaks directly inside it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Bracket {
    Inline,
    Indenting,
}

impl<'s> Printer<'s> {
    /// Writes the first token of a line.
    fn start_statement(&mut self, line: &Line<'s>) {
        let first = line.first();
        if first.text == "}" {
            self.open_blocks -= 1;
        } else {
            self.keep_blank_line();
        }
        self.new_line();
        self.out += first.text;
        self.statement = vec![first];
        self.block_brace = line.opens_block().then(|| line.last().start);
    }

    fn token(&mut self, token: Token<'s>) {
        if self.breaks > 0 {
            self.indent_bracket();
        }
        if matches!(token.text, ")" | "]" | "}") {
            self.open_brackets.pop();
        }
        if self.breaks > 0 {
            self.new_line();
        } else if self.wants_space(token) {
            self.out.push(' ');
        }
        self.out += token.text;
        self.statement.push(token);

        self.is_at_block_start = self.block_brace == Some(token.start);
        if self.is_at_block_start {
            self.open_blocks += 1;
        } else if matches!(token.text, "(" | "[" | "{") {
            self.open_brackets.push(Bracket::Inline);
        }
    }

    fn comment(&mut self, text: &str) {
        if self.breaks > 0 || self.out.is_empty() {
            if self.open_brackets.is_empty() {
                self.keep_blank_line();
            }
            self.indent_bracket();
            self.new_line();
        } else {
            self.out.push(' ');
        }
        self.out += text.trim_end();
    }

    fn indent_bracket(&mut self) {
        if let Some(bracket) = self.open_brackets.last_mut() {
            *bracket = Bracket::Indenting;
        }
    }

    /// A run of blank lines becomes one, or none at the start of a file or block.
    fn keep_blank_line(&mut self) {
        if self.breaks > 1 && !self.out.is_empty() && !self.is_at_block_start {
            self.out.push('\n');
        }
    }

    fn new_line(&mut self) {
        if !self.out.is_empty() {
            self.out.push('\n');
        }
        let brackets = self.open_brackets.iter();
        let indenting = brackets.filter(|it| **it == Bracket::Indenting).count();
        self.out += &"  ".repeat(self.open_blocks + indenting);
        self.breaks = 0;
        self.is_at_block_start = false;
    }

    /// Whether the statement so far is `event` and a class, whose words may be digits.
    fn is_in_an_event_class(&self) -> bool {
        matches!(&self.statement[..], [first, .., dot, _] if first.text == "event" && dot.text == ".")
    }

    fn wants_space(&self, token: Token) -> bool {
        let Some(previous) = self.statement.last() else {
            return false;
        };
        match (previous.text, token.text) {
            // Closed up, `1 . 5` would become one number.
            (_, ".") => previous.kind == Production::number && !self.is_in_an_event_class(),
            ("(" | "[" | "{" | ".", _) | (_, ")" | "]" | "}" | "," | ":") => false,
            (_, "(" | "[") => !ends_with_operand(&self.statement),
            _ => true,
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn formatted(text: &str) -> String {
        format(&Source::new("", text.into())).unwrap()
    }

    #[test]
    fn keeps_line_endings_and_leaves_an_empty_spec_empty() {
        assert_eq!(
            formatted("expect  a\r\nexpect b"),
            "expect a\r\nexpect b\r\n"
        );
        assert_eq!(formatted("\n\n"), "");
    }

    #[test]
    fn lays_out_blocks_and_spaces() {
        let messy = "\n\n#  top \ncase 'a'{always{expect x . where( a==1 )[ 0 ]in[1 ,{ b:2 }]}   # why\n\n\n\nexpect (a\n\nand [\n1,\n]!=b)\n\n}";
        let tidy = "#  top\ncase 'a' {\n  always {\n    expect x.where(a == 1)[0] in [1, {b: 2}]\n  } # why\n\n  expect (a\n    and [\n      1,\n    ] != b)\n}\n";
        assert_eq!(formatted(messy), tidy);
    }

    #[test]
    fn a_minus_between_values_has_spaces_and_a_function_has_none() {
        assert_eq!(
            formatted(
                "let n=a.len-1\nafter each(b){expect number (dom ('a')[0].text)+-1>n.all(x=>x)[0]}"
            ),
            "let n = a.len - 1\nafter each (b) {\n  expect number(dom('a')[0].text) + -1 > n.all(x => x)[0]\n}\n"
        );
    }

    /// `_` stands for any white space, and `~` for that or, inside brackets, line breaks and comments.
    const STATEMENTS: [&str; 24] = [
        "user says_'a # b'",
        "user edits_'a'_to_\"b\"",
        "agent thinks_'a'_,_b",
        "agent calls_'f'_[~-1~,~{~k~:~[~]~}~]",
        "tool_'f'_returns_-4",
        "event tool.args_{~payload~:~{~user~:~'x'~}~,~event~:~null~}",
        "props_{~a~:~1~}",
        "needs mcp_,_coding",
        "play cut after_'e1'",
        "play status 500 at_\"e # 1\"",
        "play bytes",
        "let a_=_dom_(~'b'~)_[~0~]_.attr_(~'n'~)",
        "let b_=_{~k~:~-1~-~-2~}",
        "expect number_(~a.len~-~1~+~x.in~-~2~)_-_3 in_[~-1~]",
        "expect a.all_(~call~=>~b.any(~it~==~call.id~)~)",
        "click_\"b:has-text('a  # )')\"_sends where_[~request~.~decision~]_!=_requests[~0~].body",
        "click_'b'_sends nothing because_'x'",
        "expect (~page~.~busy ~or ~play ~exists~)",
        "expect_(~timeline~.~len~>=~-1 ~and not ~messages[~0~].text matches /a #\\/b/i~)_because_'# no comment'",
        "expect a_.where(~it in~[~\"渡\\\" 轮\"~,~{~k~:~null~}~,~]~)_[-1]_not exists",
        "dom_\"a  >  b\"_attr_'x'_==_\"}\"",
        "click 'b' calls onResolveAction where args[1]_contains_{~decision~:~'x'~}",
        "fixture_'a'_,_'b'",
        "reject gap at_'e1'",
    ];

    const GAPS: [&str; 6] = ["", " ", "\t  ", "\n", " # 注 ) \"\n", "\n\n#\n "];

    fn fill(template: &str, gaps: &[&str]) -> String {
        let mut filled = String::new();
        for (character, gap) in template.chars().zip(gaps.iter().cycle()) {
            match character {
                '_' if gap.contains('\n') => filled.push(' '),
                '_' | '~' => filled += gap,
                _ => filled.push(character),
            }
        }
        filled
    }

    fn spec() -> impl Strategy<Value = String> {
        let gaps = prop::collection::vec(prop::sample::select(&GAPS[..]), 40);
        let statement = (prop::sample::select(&STATEMENTS[..]), gaps)
            .prop_map(|(template, gaps)| fill(template, &gaps));
        statement.prop_recursive(3, 16, 4, |inner| {
            let header = prop::sample::select(vec![
                "always{",
                "scenario's'{",
                "eventually{",
                "after each(a=={}\n){",
                "case 'x'  { # open\n\n",
                "after\"e\"{\n",
            ]);
            let joint = prop::sample::select(vec!["\n", "\n\n\n", " # end\n", "\n  # own line\n"]);
            (header, prop::collection::vec(inner, 0..4), joint)
                .prop_map(|(header, body, joint)| format!("{header}{}}}", body.join(joint)))
        })
    }

    /// The tokens of each statement.
    fn meaning(text: &str) -> Vec<Vec<&str>> {
        lines(text)
            .iter()
            .map(|line| line.tokens.iter().map(|token| token.text).collect())
            .collect()
    }

    fn comments(text: &str) -> Vec<&str> {
        tokens(text)
            .iter()
            .filter(|token| token.kind == Production::remark)
            .map(|token| token.text.trim_end())
            .collect()
    }

    proptest! {
        #![proptest_config(crate::tests::seeded(400))]

        #[test]
        fn keeps_meaning_and_comments_and_is_stable(spec in spec()) {
            let tidy = formatted(&spec);
            prop_assert_eq!(meaning(&tidy), meaning(&spec));
            prop_assert_eq!(comments(&tidy), comments(&spec));
            prop_assert_eq!(formatted(&tidy), tidy);
        }
    }
}
