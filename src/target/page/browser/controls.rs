//! Finding the page's controls, typing in them and clicking them.

use std::time::{Duration, Instant};

use serde::Deserialize;
use serde_json::json;

use super::{
    cdp::{Command, Interception},
    script::{self, Scope},
    tab::Tab,
    traffic::Expected,
};
use crate::{
    contract::Keystroke,
    target::page::{
        measures::Point,
        snapshot::{Button, Control, Usability},
    },
    view::{Dom, Fault, NodeId, Selector},
};

/// How many of the elements that a selector matches are looked at.
const MAX_MATCHES: usize = 50;

/// How long a spinner or an animation may cover a control before the click misses it.
const LONGEST_COVER: Duration = Duration::from_secs(5);

/// Where to click a control with the mouse.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum Aim {
    InReach(Point),
    /// A click at this point misses it, as a person's would.
    Covered(Point),
    /// The page's script has clicked it, or it is gone.
    Done,
}

/// Whether a control can be used, and what it holds.
#[derive(Deserialize)]
pub(crate) struct ControlState {
    pub usability: Usability,
    pub text: String,
}

impl Tab {
    /// The most usable box that the selector matches, or without one the likeliest.
    pub(crate) fn prompt_box(
        &mut self,
        selector: Option<&Selector>,
    ) -> Result<Option<(Control, Usability)>, Fault> {
        let boxes = match selector {
            Some(selector) => self.matching(selector)?,
            None => Vec::from_iter(self.act::<Option<Control>>("guessPromptBox", &json!([]))?),
        };
        let mut best = None;
        for control in boxes {
            let usability = self.state_of(control)?.usability;
            if best.is_none_or(|(_, so_far)| usability > so_far) {
                best = Some((control, usability));
            }
        }
        if let (Some(_), Some((control, _))) = (selector, best) {
            self.act::<()>("namePromptBox", &json!([control]))?;
        }
        Ok(best)
    }

    /// The controls that the selector matches, and that a person could use.
    pub(crate) fn usable(&mut self, selector: &Selector) -> Result<Vec<Control>, Fault> {
        let mut usable = Vec::new();
        for control in self.matching(selector)? {
            if self.state_of(control)?.usability == Usability::Ready {
                usable.push(control);
            }
        }
        Ok(usable)
    }

    /// The control for an element of the newest [`Self::dom`].
    pub(crate) fn control(&mut self, dom: &Dom, element: NodeId) -> Result<Option<Control>, Fault> {
        let index = dom.elements().position(|it| it.id == element);
        self.act("numberOfListed", &json!([index]))
    }

    pub(crate) fn button_beside(&mut self, control: Control) -> Result<Option<Control>, Fault> {
        self.act("buttonBeside", &json!([control]))
    }

    /// The text of each element around a control, from the nearest outwards.
    pub(crate) fn texts_around(&mut self, control: Control) -> Result<Vec<String>, Fault> {
        self.act("textsAround", &json!([control]))
    }

    pub(crate) fn state_of(&mut self, control: Control) -> Result<ControlState, Fault> {
        self.act("stateOf", &json!([control]))
    }

    /// The buttons and links that can be seen: the nearest to a control first, or else the last first.
    pub(crate) fn controls_near(&mut self, near: Option<Control>) -> Result<Vec<Button>, Fault> {
        self.act("controlsNear", &json!([near]))
    }

    /// The buttons and links between the first of these prompts that is shown and the last.
    pub(crate) fn controls_of_earlier_turns(
        &mut self,
        prompts: &[String],
    ) -> Result<Vec<Control>, Fault> {
        self.act("controlsOfEarlierTurns", &json!([prompts]))
    }

    /// The last element outside a text box that shows this text.
    pub(crate) fn element_with_text(&mut self, text: &str) -> Result<Option<Control>, Fault> {
        self.act("elementWithText", &json!([text]))
    }

    pub(crate) fn field_with_text(&mut self, text: &str) -> Result<Option<Control>, Fault> {
        self.act("fieldWithText", &json!([text]))
    }

    pub(crate) fn has_focus_in_a_field(&mut self) -> Result<bool, Fault> {
        self.act("hasFocusInAField", &json!([]))
    }

    /// Keeps what follows from the back end. It must come before each thing that is typed or pressed.
    pub(crate) fn guard_input(&mut self, text: &str) -> Result<(), Fault> {
        if !self.traffic().guard.is_on() && !self.is_behind_a_server() {
            // Even the address of an image can hold a prompt.
            self.intercept(vec![Interception::UrlPattern("*")])?;
        }
        self.traffic().guard.before_typing(text);
        if !text.is_empty() {
            for (session, scope) in self.state().attached_sessions.clone() {
                let command = script::keep_prompts(scope, &self.traffic().guard);
                self.connection.send(Some(session), command);
            }
            let command = script::keep_prompts(Scope::Window, &self.traffic().guard);
            let identifier = self.connection.call_for(command, "identifier")?;
            self.scripts_of_the_play.push(identifier);
        }
        self.act("beforeTyping", &json!([]))
    }

    /// Puts a prompt in the place of all that the box holds.
    pub(crate) fn type_into(&mut self, control: Control, prompt: &str) -> Result<(), Fault> {
        self.guard_input(prompt)?;
        self.traffic().expect_prompt(prompt);
        let tag = self.traffic().inbox.as_ref().map(|it| it.tag.clone());
        if !self.act::<bool>("focusOn", &json!([control]))? {
            // A dialog, such as one with release notes, keeps the focus to itself.
            self.press(&Keystroke::escape())?;
            self.settle()?;
            self.act::<bool>("focusOn", &json!([control]))?;
        }
        self.insert_text(&format!("{prompt}{}", tag.unwrap_or_default()))
    }

    /// Writes as an input method does, and ends the composition with Enter.
    pub(crate) fn compose_in(&mut self, control: Control, text: &str) -> Result<(), Fault> {
        /// The key code that browsers give every key which an input method takes.
        const TAKEN: u8 = 229;
        self.guard_input(text)?;
        self.expect_any_request();
        self.act::<bool>("focusOn", &json!([control]))?;
        let end = text.encode_utf16().count();
        self.connection.call(Command::Compose {
            text: text.into(),
            selection_start: end,
            selection_end: end,
        })?;
        self.settle()?;
        self.press(&Keystroke {
            windows_virtual_key_code: TAKEN,
            text: String::new(),
            ..Keystroke::enter()
        })?;
        self.insert_text(text)
    }

    pub(crate) fn insert_text(&mut self, text: &str) -> Result<(), Fault> {
        self.connection
            .call(Command::InsertText { text: text.into() })?;
        Ok(())
    }

    pub(crate) fn press(&mut self, keystroke: &Keystroke) -> Result<(), Fault> {
        for r#type in ["keyDown", "keyUp"] {
            let Keystroke {
                key,
                code,
                windows_virtual_key_code,
                text,
                modifiers,
            } = keystroke.clone();
            self.connection.call(Command::Key {
                r#type,
                key,
                code,
                windows_virtual_key_code,
                text,
                modifiers,
            })?;
        }
        Ok(())
    }

    pub(crate) fn hover(&mut self, control: Control) -> Result<(), Fault> {
        if let Some(Point { x, y }) = self.act("centreOf", &json!([control]))? {
            let (r#type, button, click_count) = ("mouseMoved", "none", 0);
            self.connection.call(Command::Mouse {
                r#type,
                x,
                y,
                button,
                click_count,
            })?;
        }
        self.settle().map(drop)
    }

    pub(crate) fn move_mouse_away(&mut self) -> Result<(), Fault> {
        let (r#type, button) = ("mouseMoved", "none");
        self.connection.call(Command::Mouse {
            r#type,
            x: 0.0,
            y: 0.0,
            button,
            click_count: 0,
        })?;
        self.settle().map(drop)
    }

    pub(crate) fn click(&mut self, control: Control) -> Result<(), Fault> {
        let started = Instant::now();
        let Point { x, y } = loop {
            match self.act("aimAt", &json!([control]))? {
                Aim::Covered(_) if started.elapsed() < LONGEST_COVER => {
                    self.pause(Duration::from_millis(50))?;
                }
                Aim::InReach(point) | Aim::Covered(point) => break point,
                Aim::Done => return Ok(()),
            }
        };
        // The mouse then leaves, since what shows only under it does not say how things stand.
        for (r#type, x, y, button) in [
            ("mousePressed", x, y, "left"),
            ("mouseReleased", x, y, "left"),
            ("mouseMoved", 0.0, 0.0, "none"),
        ] {
            let click_count = u8::from(button != "none");
            self.connection.call(Command::Mouse {
                r#type,
                x,
                y,
                button,
                click_count,
            })?;
        }
        Ok(())
    }

    /// Turns the mouse wheel back.
    pub(crate) fn scroll_up(&mut self, Point { x, y }: Point, pixels: i32) -> Result<(), Fault> {
        self.connection.call(Command::Wheel {
            r#type: "mouseWheel",
            x,
            y,
            delta_x: 0,
            delta_y: -pixels,
        })?;
        self.move_mouse_away()
    }

    /// The page gets a made-up file when it next asks the person to choose one.
    pub(crate) fn offer_file(&mut self, name: &str) -> Result<(), Fault> {
        self.act("offerFile", &json!([name]))
    }

    /// Puts that file in a file input, unless the page has asked for it. Gives whether the page has it.
    pub(crate) fn deliver_file(&mut self) -> Result<bool, Fault> {
        self.act("deliverFile", &json!([]))
    }

    /// How many elements may stand for a file with this name.
    pub(crate) fn count_previews(&mut self, name: &str) -> Result<usize, Fault> {
        self.act("countPreviews", &json!([name]))
    }

    /// Takes every agent request from now on for one of the conversation.
    pub(crate) fn expect_any_request(&mut self) {
        self.traffic().expected = Expected::Anything;
        if let Some(inbox) = &self.traffic().inbox {
            inbox.take_untagged_requests();
        }
    }

    pub(crate) fn matching(&mut self, selector: &Selector) -> Result<Vec<Control>, Fault> {
        let dom = self.dom()?;
        let mut controls = Vec::new();
        for element in selector.select(&dom).iter().take(MAX_MATCHES) {
            controls.extend(self.control(&dom, element.id)?);
        }
        Ok(controls)
    }
}
