#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| invariants::yaml(text));
