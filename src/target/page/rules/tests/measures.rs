//! The rules about scrolling, overflow, speed and screen readers.

use std::time::Duration;

use super::{CUT, Play, answered, asked, profile, shown};
use crate::{
    contract::PageAction,
    target::page::{
        log::{Entry, Moment},
        measures::{Access, Layout, Point},
        rules::{inaccessible, kind_of},
    },
};

/// In a view that is 800 pixels high.
fn layout(prompt: f64, end: f64) -> Layout {
    Layout {
        view_height: 800.0,
        prompt,
        end,
        middle: Point { x: 0.0, y: 0.0 },
        too_wide: None,
    }
}

#[test]
fn the_view_follows_an_answer_or_holds_its_prompt_at_the_top() {
    for (delta, prompt, end, expected) in [
        ("Zalpha", -900.0, 780.0, ""),
        ("Zalpha", 20.0, 1700.0, ""),
        ("Zalpha", 700.0, 2400.0, "wrong_scroll:behind"),
        ("Zalpha\n\nZbravo\n\nZcharlie", 700.0, 2400.0, ""),
    ] {
        let placed = Entry::Placed(layout(prompt, end));
        asked().say(delta).then(placed).breaks(expected);
    }
}

#[test]
fn the_view_stays_where_the_reader_has_scrolled() {
    for (scrolled, later, expected) in [
        (-400.0, -400.0, ""),
        (-400.0, -1000.0, "wrong_scroll:pulled"),
        (-900.0, -1100.0, ""),
    ] {
        asked()
            .act(PageAction::ScrollUp, "Chat")
            .then(Entry::Placed(layout(-900.0, 780.0)))
            .then(Entry::Scrolled(layout(scrolled, scrolled + 1680.0)))
            .then(Entry::Placed(layout(later, later + 1800.0)))
            .breaks(expected);
    }
}

#[test]
fn a_text_stays_in_its_box() {
    for (too_wide, expected) in [(None, ""), (Some("Zwide".into()), "text_overflows:")] {
        let layout = Layout {
            too_wide,
            ..layout(0.0, 100.0)
        };
        answered().then(Entry::Placed(layout)).breaks(expected);
    }
}

#[test]
fn a_key_across_the_cut_of_a_wide_text_is_masked() {
    let layout = Layout {
        too_wide: Some(format!("Here it is: hf_{}", "Zq7Kp93xwLm2Vb8nR".repeat(2))),
        ..layout(0.0, 100.0)
    };
    let play = answered().then(Entry::Placed(layout));
    let message = &play.findings(&profile([""; 5]))[0].message;
    assert!(
        message.contains("***") && !message.contains("Zq7Kp"),
        "{message}"
    );
}

#[test]
fn a_page_is_slow_only_by_a_wide_ratio_that_a_person_would_notice() {
    for (first, last, expected) in [
        (4, [60, 70, 60, 80], "page_slows_down:answer"),
        (4, [60, 70, 6, 80], ""),
        (20, [60, 70, 60, 80], ""),
        (1, [20, 20, 20, 20], ""),
    ] {
        let mut play = asked().say("Zalpha");
        let times = [[first; 4], last].concat().into_iter();
        play.0
            .extend(times.map(|it| Entry::Worked(Duration::from_millis(it))));
        play.end("Zalpha").breaks(expected);
    }
}

#[test]
fn a_screen_reader_hears_of_an_answer_and_a_failure_and_the_focus_stays() {
    let access = |announced: &str| Access {
        announced: announced.split_terminator('|').map(String::from).collect(),
        has_focus: true,
        ..Access::default()
    };
    let unfocused = Access {
        has_focus: false,
        ..access("Zalpha")
    };
    let unnamed = Access {
        unnamed_buttons: 1,
        ..access("Zalpha")
    };
    for (after_answer, after_failure, expected) in [
        (access("Zalpha"), "Oops", ""),
        (access("Ready"), "Ready|Oops", ""),
        (access(""), "Oops", "not_announced:answer"),
        (access("Ready"), "Ready|Zalpha", "not_announced:failure"),
        (unfocused, "Oops", "focus_lost:"),
        (unnamed, "Oops", "control_unnamed:other"),
    ] {
        let turn = |play: Play| {
            let asked = play.ask(&["Zhello"], "Chat");
            asked.then(Entry::Access(access("Thinking"))).say("Zalpha")
        };
        let second = turn(turn(Play::default())).then(Entry::Access(after_answer));
        let log = turn(turn(second))
            .then(shown(Moment::BeforeFailure, "Chat"))
            .then(Entry::Access(access("")))
            .then(Entry::Ended(CUT))
            .then(Entry::Access(access(after_failure)))
            .into_log();
        let findings = inaccessible(&log, &profile([""; 5]));
        let names = findings
            .iter()
            .map(|it| format!("{}:{}", it.rule.name(), kind_of(it)));
        assert_eq!(names.collect::<String>(), expected);
    }
}
