//! The rules about the words of an answer.

use super::*;

#[test]
fn an_answer_is_shown_whole_once_and_in_order() {
    for (text, expected) in [
        ("The night train.|Any berths?|Four lower berths remain.", ""),
        ("The night train.|Four **lower berths** remain.", ""),
        ("The night train.|Four", "answer_not_shown:words"),
        (
            "The night train.|Four lowerberths remain.",
            "answer_not_shown:spaces",
        ),
        ("Four lower berths remain.", "answer_not_shown:words"),
        (
            "Four lower berths remain.|The night train.",
            "answer_not_shown:order",
        ),
        (
            "The night train.|Four lower berths remain. remain.",
            "answer_repeated:",
        ),
        (
            "The night train.|undefinedFour lower berths remain.",
            "stray_text:",
        ),
        (
            "The night train.|Four lower berths remain.[object Object]",
            "stray_text:",
        ),
        (
            "The night train.|Four lower berths remain.|undefined tokens",
            "",
        ),
    ] {
        let first = asked().say("The night train.").end("The night train.");
        let second = first.ask(
            &["Zhello", "The night train.", "Any berths?"],
            "The night train.",
        );
        second
            .say("Four **lower berths** remain.")
            .end(text)
            .breaks(expected);
    }
}

#[test]
fn a_stray_word_is_excused_only_where_the_agent_said_that_word() {
    for (said, expected) in [
        ("Under maintenance", "stray_text:"),
        ("It gives NaN here", ""),
    ] {
        asked()
            .say(said)
            .end(&format!("{said}NaN"))
            .breaks(expected);
    }
}

#[test]
fn an_answer_that_repeats_itself_and_is_cut_short_lacks_words() {
    let said = || asked().say("Zalpha\n\nZbravo\n\nZalpha\n\nZcharlie");
    said().end("Zalpha|Zbravo").breaks("answer_not_shown:words");
    said()
        .end("Zalpha|Zalpha|Zbravo|Zcharlie")
        .breaks("answer_not_shown:order");
}

#[test]
fn plain_text_stays_as_it_was_written() {
    asked()
        .say("Rename my__var")
        .end("Rename my_var")
        .breaks("text_altered:");
    asked()
        .say("Rename my__var")
        .end("Rename my__var")
        .breaks("");
}

#[test]
fn text_that_is_wrong_only_while_it_streams_or_later_is_reported_once() {
    let streaming = |text| asked().say("Zalpha").then(shown(Moment::Streaming, text));
    streaming("Zalpha Zalpha")
        .end("Zalpha")
        .breaks("answer_repeated:streaming");
    streaming("Zalpha Zalpha")
        .end("Zalpha Zalpha")
        .breaks("answer_repeated:");
    streaming("Zal").end("Zalpha").breaks("");
    answered()
        .then(shown(Moment::Later, "Chat"))
        .breaks("answer_not_shown:later");
    answered()
        .then(shown(Moment::Later, "Zalpha Zbravo|Saved"))
        .breaks("");
}

#[test]
fn only_code_from_the_stream_is_live_markup() {
    let said = || asked().say("Zalpha\n\n<style>b{}</style>");
    said()
        .end("Zalpha|<style>b{}</style>")
        .breaks("markup_runs:");
    said().end("Zalpha|<style>i{}</style>").breaks("");
}
