//! What `docs/page.md` has a reader write works.

use super::Chat;
use crate::harness::{blocks, read};

#[test]
#[ignore = "needs Chromium"]
fn the_spec_in_the_manual_catches_a_refused_call_that_says_it_is_done() {
    let manual = read("docs/page.md");
    let mut examples = blocks(&manual).into_iter();
    let (_, spec) = examples.find(|(kind, _)| *kind == "aui page").unwrap();
    let check = "check specs/page/wording.aui";

    let chat = Chat::new().file("specs/page/wording.aui", spec);
    chat.run(check).exits(0);
    chat.edit("chat.js", r#""Denied""#, r#""Done (stopped)""#)
        .run(check)
        .exits(1)
        .says("a refused call must not say that it is done");
}
