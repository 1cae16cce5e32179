//! Which file holds the snapshot of a conversation.

use std::path::PathBuf;

use crate::{spec::PACKAGE_PREFIX, text::digest};

pub(super) const EXTENSION: &str = "snap";
/// Stands for `..`.
const ABOVE: &str = "__";
/// No folder of fixtures can have this name, since `@` is escaped.
const PACKAGE_FOLDER: &str = "@package";
/// In bytes. File systems allow 255, and a name may get a digest and a number.
const LONGEST_NAME: usize = 200;

/// The path inside the folder of snapshots. It follows the path of the first fixture, and not the
/// id, which two files may share. `number` tells apart the conversations that have the same fixtures.
pub(super) fn file_for(fixtures: &[String], number: Option<usize>) -> PathBuf {
    let mut name = if let Some(id) = fixtures[0].strip_prefix(PACKAGE_PREFIX) {
        format!("{PACKAGE_FOLDER}/{}", escape(id))
    } else {
        let steps: Vec<_> = fixtures[0].split('/').map(escape_step).collect();
        steps.join("/")
    };
    if fixtures.len() > 1 {
        name += &format!("+{}", &digest(&fixtures[1..].join("\n"))[..8]);
    }
    if let Some(number) = number {
        name += &format!("#{number}");
    }
    format!("{name}.{EXTENSION}").into()
}

fn escape_step(step: &str) -> String {
    match step {
        ".." => ABOVE.into(),
        ABOVE | "" => format!("%{step}"),
        _ => escape(step),
    }
}

/// Escapes what some file system refuses, and what has a meaning here.
fn escape(name: &str) -> String {
    let mut escaped = String::new();
    for letter in name.chars() {
        if letter.is_ascii_control() || r#"/\:*?"<>|%#+@"#.contains(letter) {
            escaped += &format!("%{:02X}", u32::from(letter));
        } else {
            escaped.push(letter);
        }
    }
    if escaped.len() > LONGEST_NAME {
        escaped.truncate(escaped.floor_char_boundary(LONGEST_NAME));
        escaped += &digest(name);
    }
    escaped
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_stay_inside_the_folder_and_apart() {
        for (fixture, number, expected) in [
            ("fixtures/a.json", None, "fixtures/a.json.snap"),
            ("../a.json", None, "__/a.json.snap"),
            ("__/a.json", None, "%__/a.json.snap"),
            ("a.har", Some(2), "a.har#2.snap"),
            ("a.har#2", None, "a.har%232.snap"),
            ("package:../a", None, "@package/..%2Fa.snap"),
        ] {
            assert_eq!(file_for(&[fixture.into()], number), *expected);
        }
        let with = |second: &str| file_for(&["a.sse".into(), second.into()], None);
        assert_ne!(with("b.sse"), with("c.sse"));
    }
}
