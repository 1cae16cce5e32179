//! What the protocols of chat pages share: their requests, and a fixture as the responses to them.

mod answer;
mod arrange;
mod codec;
mod frame;
mod ids;
mod model;
mod plan;
mod recorded;
mod request;
mod responses;
mod waits;

pub(crate) use self::{
    answer::{Answer, AnswerTo},
    codec::{ChatCodec, MockCodec},
    model::{LAST_WORD_AFTER_STOP, ModelCodec, WORD_AFTER_STOP, model_list},
    plan::Opening,
    request::{
        AgentRequest, Confidence, Headers, JSON, SentMessage, copilotkit_info, items, new_id,
    },
    responses::{Chunk, MockResponses, MockTool},
};
pub(super) use self::{
    arrange::add_empty_message,
    ids::{IdRewriter, StartedIds},
    model::{MODEL_CODECS, read_request as read_model_request},
    request::{append, messages_in, referred, tool_names},
};
