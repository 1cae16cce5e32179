//! Tells a model's requests for the conversation from those for a title, suggestions or a summary.

use crate::{protocol::chat::AgentRequest, text::collapse_space};

/// The marks of a request that holds a prompt. Of two, the greater is likelier to be the conversation's.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Shape {
    pub is_streamed: bool,
    /// It offers tools, or its instructions say nothing of a title.
    is_not_for_a_title: bool,
    /// The prompt is a message of its own, and no part of a longer text.
    pub has_bare_prompt: bool,
}

impl Shape {
    /// What is taken for the conversation's until a page has shown what its requests are like.
    pub(super) const USUAL: Self = Self {
        is_streamed: true,
        is_not_for_a_title: true,
        has_bare_prompt: true,
    };

    /// `None` unless the last words of the user are or hold one of the `prompts`. A request that ends in an
    /// earlier prompt may have its history the wrong way round, and is the conversation's all the same.
    pub(super) fn of(request: &AgentRequest, prompts: &[String]) -> Option<Self> {
        let messages = &request.messages;
        let last = collapse_space(&messages.iter().rfind(|it| it.role == "user")?.text);
        let prompts: Vec<_> = prompts.iter().map(|it| collapse_space(it)).collect();
        let has_bare_prompt = prompts.contains(&last);
        let instructions = messages
            .iter()
            .filter(|it| matches!(&*it.role, "system" | "developer"));
        let mut instructions = instructions
            .map(|it| &it.text)
            .chain((!has_bare_prompt).then_some(&last));
        let names_a_title = instructions.any(|it| it.to_lowercase().contains("title"));
        prompts.iter().any(|it| last.contains(it)).then_some(Self {
            is_streamed: request.is_streamed(),
            is_not_for_a_title: !names_a_title || !request.tools.is_empty(),
            has_bare_prompt,
        })
    }

    /// Whether a request is the conversation's, on a page whose requests for that have this shape.
    pub(super) fn admits(self, other: Self) -> bool {
        self.is_streamed == other.is_streamed
            && other.is_not_for_a_title >= self.is_not_for_a_title
            && other.has_bare_prompt >= self.has_bare_prompt
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::protocol::read_request;

    fn shape(stream: &str, system: &str, last: &str) -> Option<Shape> {
        let messages =
            json!([{"role": "system", "content": system}, {"role": "user", "content": last}]);
        let body = json!({"stream": stream == "streamed", "messages": messages});
        let request = read_request("/v1/chat/completions", &body.to_string()).unwrap();
        Shape::of(&request, &["Zhello".into()])
    }

    #[test]
    fn a_request_for_a_title_or_suggestions_is_not_the_conversations() {
        let templated = shape("streamed", "", "Context: none. Question: Zhello").unwrap();
        let unstreamed = shape("whole", "", "Zhello").unwrap();
        for (usual, stream, system, last, is_admitted) in [
            (Shape::USUAL, "streamed", "Be brief.", " Zhello\n", true),
            (Shape::USUAL, "whole", "", "Zhello", false),
            (Shape::USUAL, "streamed", "Write a title.", "Zhello", false),
            (
                Shape::USUAL,
                "streamed",
                "",
                "Predict three replies to: Zhello",
                false,
            ),
            (Shape::USUAL, "streamed", "", "Sum it up", false),
            (
                templated,
                "streamed",
                "",
                "Context: more. Question: Zhello",
                true,
            ),
            (templated, "streamed", "", "Give a title to: Zhello", false),
            (unstreamed, "whole", "", "Zhello", true),
            (unstreamed, "whole", "", "Tags for: Zhello", false),
        ] {
            let shape = shape(stream, system, last);
            assert_eq!(
                shape.is_some_and(|it| usual.admits(it)),
                is_admitted,
                "{last}"
            );
        }
    }
}
