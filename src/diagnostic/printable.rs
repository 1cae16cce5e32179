//! Making text from a stream safe to print.

/// Unicode has a picture for each ASCII control character, in the same order from here on.
const CONTROL_PICTURES: u32 = 0x2400;

/// One line that cannot steer a terminal, reorder what is around it, or break XML.
pub(crate) fn printable(text: &str) -> String {
    text.chars().map(stand_in).collect()
}

/// Lines that a CI service takes for no command. GitHub obeys `::` at the start of a line, even an
/// indented one. It obeys `##[` anywhere, as Azure does `##vso[`.
pub(crate) fn without_commands(lines: &str) -> String {
    let mut safe = String::with_capacity(lines.len());
    for line in lines.split_inclusive('\n') {
        let (indent, rest) = line.split_at(line.len() - line.trim_start().len());
        let mark = if rest.starts_with("::") { "› " } else { "" };
        safe.extend([indent, mark, rest]);
    }
    safe.replace("##[", "#♯[").replace("##vso[", "#♯vso[")
}

fn stand_in(character: char) -> char {
    match character {
        '\t' => ' ',
        '\0'..='\x1f' => char::from_u32(CONTROL_PICTURES + u32::from(character)).unwrap_or(' '),
        // The other controls, the line separators, the marks of direction, and what XML forbids.
        '\x7f'..='\u{9f}'
        | '\u{2028}'..='\u{202e}'
        | '\u{2066}'..='\u{2069}'
        | '\u{fffe}'
        | '\u{ffff}' => char::REPLACEMENT_CHARACTER,
        _ => character,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_line_is_a_command_to_a_ci_service() {
        assert_eq!(
            without_commands("a ::b\n  ::error::c\n##[group] ##vso[task] ## d"),
            "a ::b\n  › ::error::c\n#♯[group] #♯vso[task] ## d"
        );
    }

    #[test]
    fn only_what_is_not_plain_text_is_replaced() {
        let cases = [
            ("渡 é", "渡 é"),
            ("a\tb\n", "a b␊"),
            ("\x1b[2J", "␛[2J"),
            ("\u{9b}\u{202e}\u{ffff}", "\u{fffd}\u{fffd}\u{fffd}"),
        ];
        for (text, expected) in cases {
            assert_eq!(printable(text), expected);
        }
    }
}
