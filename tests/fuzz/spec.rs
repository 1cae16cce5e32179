#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| auic::fuzz::spec(text));
