//! What is measured on a page besides its words: places on the screen, and what reaches a screen reader.

use serde::{Deserialize, Serialize};

/// How far below the view an answer may end, in pixels. A row of buttons may take its place there.
const NEAR_THE_END: f64 = 150.0;
/// A prompt counts as pinned if it is this near the top, as a fraction of the view's height.
const NEAR_THE_TOP: f64 = 0.4;

/// Where the newest turn stands. Each place is in pixels below the top of the view.
#[derive(Clone, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Layout {
    pub view_height: f64,
    pub prompt: f64,
    /// Of the answer.
    pub end: f64,
    /// A point of the window that is over the conversation.
    pub middle: Point,
    /// A text that runs out of its box.
    pub too_wide: Option<String>,
}

/// A point of the window, in pixels.
#[derive(Clone, Copy, Deserialize, Serialize)]
pub(super) struct Point {
    pub x: f64,
    pub y: f64,
}

/// What the page offers to someone who uses a screen reader or the keyboard alone.
#[derive(Default, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Access {
    /// What a screen reader was given to say since the page was last asked.
    pub announced: Vec<String>,
    /// Some element has the focus.
    pub has_focus: bool,
    pub is_prompt_box_unnamed: bool,
    /// The button beside the prompt box.
    pub is_button_beside_unnamed: bool,
    pub unnamed_buttons: usize,
}

impl Layout {
    /// A page may follow the answer to its end, or hold the prompt at the top for the person to read on from there.
    pub(super) fn shows_the_answer(&self) -> bool {
        self.end < self.view_height + NEAR_THE_END
            || self.prompt.abs() < self.view_height * NEAR_THE_TOP
    }
}
