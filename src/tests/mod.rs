//! Tests that span several modules and need their insides.

mod ag_ui_client;
mod causes;
mod contract_stage;
mod docs;
mod encoders;
pub(crate) mod generator;
mod keys;
mod masking;
mod mock_properties;
mod mock_responses;
mod properties;
#[path = "../../tests/support/shorthand.rs"]
mod shorthand;
mod shrinking;
mod streams;
mod taking_back;

pub(crate) use streams::{
    check_decoding, conversation_of, fixture_of, lime_stream, read_text, summaries,
};

/// Property tests try the same cases on every run.
pub(crate) fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(2026);
    proptest::test_runner::Config {
        cases,
        rng_seed,
        failure_persistence: None,
        ..Default::default()
    }
}
