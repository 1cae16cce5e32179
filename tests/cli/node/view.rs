//! What a view may and may not change, on edited copies of the real UI package.

use super::{UI, lime};
use crate::harness::Output;

fn edited(file: &str, from: &str, to: &str, fixture: &str) -> Output {
    lime()
        .edit(&format!("{UI}/{file}"), from, to)
        .run(&format!("check fixtures/{fixture}.json"))
}

#[test]
#[ignore = "needs Node"]
fn a_view_that_throws_only_on_the_empty_state_fails() {
    let start = "const otherEvents =";
    let throwing = format!("state.timeline[0].title; {start}");
    edited("projectionView.js", start, &throwing, "text-basic")
        .exits(1)
        .says("render_failed")
        .says("before the first event");
}

#[test]
#[ignore = "needs Node"]
fn a_title_and_a_detail_may_change_order_but_not_roles() {
    let sound = r#"_jsx("strong", { children: entryTitle(entry) }), entry.detail ? _jsx("p", { children: entry.detail }) : null"#;
    let with = |first: &str, second: &str| {
        let code = format!(
            "_jsx('{first}', {{ children: entry.detail }}), _jsx('{second}', {{ children: entryTitle(entry) }})"
        );
        edited("processTimeline.js", sound, &code, "tool-failure")
    };
    with("strong", "p").exits(1).says("swapped");
    with("p", "h4").exits(0);
    with("div", "div").exits(0);
    with("strong", "strong").exits(0);
}

#[test]
#[ignore = "needs Node"]
fn a_subagents_card_may_have_more_buttons_if_one_opens_it() {
    let open =
        r#"onOpenThread ? (_jsx("button", { type: "button", onClick: () => onOpenThread(thread),"#;
    let with = |argument: &str| {
        let other = "_jsx('button', { children: 'More', onClick: (it) => it.target.append('!') })";
        let code = format!("{other}, {}", open.replace("(thread)", argument));
        edited("subagents.js", open, &code, "subagent-handoff")
    };
    with("(thread)").exits(0);
    with("(thread.threadId)").exits(1).says("callback_mismatch");
}
