//! The conversations that are played to learn how a page behaves.

use crate::{
    fixture::Delivery,
    protocol::{
        self, Capture,
        chat::{MockCodec, MockResponses, MockTool, Opening},
    },
    target::page::{
        steps::{Purpose, Steps},
        user_steps::Timeline,
    },
    view::Fault,
};

/// A conversation whose course is known.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Sample {
    /// What it is, in a sentence.
    pub title: &'static str,
    stream: &'static str,
}

/// Three turns that go well, two that fail, and one with reasoning.
pub(super) const TEXT: Sample = Sample {
    title: "plain text",
    stream: include_str!("samples/text.sse"),
};
pub(super) const TOOL: Sample = Sample {
    title: "a tool call",
    stream: include_str!("samples/tool.sse"),
};
pub(super) const APPROVAL: Sample = Sample {
    title: "an approval",
    stream: include_str!("samples/approval.sse"),
};

/// A call with no result, and a second prompt.
pub(super) const BROWSER_TOOL: Sample = Sample {
    title: "a call of a tool that the browser runs",
    stream: include_str!("samples/browser-tool.sse"),
};

impl Sample {
    /// The sample's steps in the page's protocol, or in its own while that is not known.
    pub(super) fn steps(self, codec: Option<MockCodec>, tool: &MockTool) -> Result<Steps, Fault> {
        let capture =
            Capture::all_in(vec![protocol::decode("sample", self.stream.into())]).remove(0);
        let fixture = protocol::read_capture("sample", capture, None, &mut Vec::new());
        let applied = Delivery::of(&fixture, &mut Vec::new()).applied;
        let codec = codec
            .or(protocol::chat_codec(fixture.protocol).map(MockCodec::Agent))
            .expect("the samples are streams of a chat");
        let mut responses =
            MockResponses::new(&fixture, &applied, codec, tool, &|text| text.into());
        // Whether the page goes on by itself is what a sample is to show, so a prompt follows in any case.
        for opening in &mut responses.openings {
            if *opening == Opening::ByItself {
                *opening = Opening::Prompt(None);
            }
        }
        Steps::compile(
            responses,
            &[],
            &Timeline::of(&applied, &[]),
            Purpose::Calibration,
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::target::page::{log::Ending, steps::Action};

    #[test]
    fn each_sample_has_the_responses_that_are_learned_from() {
        for (sample, expected) in [
            (TEXT, "ok ok ok failed failed ok"),
            (TOOL, "ok ok"),
            (APPROVAL, "waits ok"),
            (BROWSER_TOOL, "waits ok"),
        ] {
            for codec in protocol::chat_codecs() {
                let steps = sample
                    .steps(Some(MockCodec::Agent(codec)), &MockTool::default())
                    .unwrap();
                let endings = steps.list.iter().filter_map(|step| match &step.action {
                    Action::End(Ending::Completed) => Some("ok"),
                    Action::End(Ending::Waiting) => Some("waits"),
                    Action::End(_) => Some("failed"),
                    _ => None,
                });
                assert_eq!(endings.collect::<Vec<_>>().join(" "), expected);
            }
        }
    }
}
