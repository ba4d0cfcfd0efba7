#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| invariants::filter(text));
