//! Any text, as code in the language that its first byte picks, is judged. Nothing is run.
#![no_main]

use herma::engine::effects::{Action, Language};
use herma::engine::value::Value;

const LANGUAGES: [Language; 6] = [
    Language::Python,
    Language::JavaScript,
    Language::Perl,
    Language::Ruby,
    Language::Php,
    Language::R,
];

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Some((pick, source)) = bytes.split_first() {
        let language = LANGUAGES[usize::from(*pick) % LANGUAGES.len()];
        let source = Value::literal(&String::from_utf8_lossy(source));
        herma_fuzz::judge(Action::Code { language, source });
    }
});
