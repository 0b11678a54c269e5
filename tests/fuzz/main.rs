//! Hands libFuzzer's inputs to the target that `FUZZ_TARGET` names.

#![no_main]

use std::sync::LazyLock;

static TARGET: LazyLock<String> = LazyLock::new(|| std::env::var("FUZZ_TARGET").expect("tests/fuzz/run sets it"));

libfuzzer_sys::fuzz_target!(|input: &[u8]| precfix::fuzzing::run(&TARGET, input));
