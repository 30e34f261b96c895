//! A turn and a first index, as the notes grow in number.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::time::Duration;

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use crate::bench::Bench;

const CONFIG: &str = "notes = ['~/notes']\nallow = [{ platform = 'cli' }]\n";
const VOCABULARY: f64 = 50_000.0;
const SYLLABLES: [&str; 16] = [
    "ba", "do", "fi", "gu", "ka", "lo", "mi", "nu", "pa", "ro", "si", "tu", "va", "wo", "xi", "zu",
];

fn word(number: usize) -> String {
    (0..5).filter_map(|digit| SYLLABLES.get(number >> (4 * digit) & 15).copied()).collect()
}

fn title(note: usize) -> String {
    format!("Q{}", word(note))
}

/// A number below 1 that looks random, and is the same in every run.
fn chance(note: usize, place: usize) -> f64 {
    let mut hasher = std::hash::DefaultHasher::new();
    std::hash::Hash::hash(&(note, place), &mut hasher);
    std::hash::Hasher::finish(&hasher) as f64 / u64::MAX as f64
}

/// Words as uneven in frequency as a language's.
fn prose(note: usize, places: std::ops::Range<usize>) -> String {
    let words = places.map(|place| word(VOCABULARY.powf(chance(note, place)) as usize));
    Vec::from_iter(words).join(" ")
}

/// Two sections of 60 words, with three links to earlier notes and a tag.
fn text(note: usize) -> String {
    let [one, two, three] =
        [0, 1, 2].map(|n| title((chance(note, 200 + n) * note as f64) as usize));
    let (first, second, tag) = (prose(note, 0..60), prose(note, 60..120), word(note % 300));
    format!("{first}. [[{one}]] [[{two}]]\n\n## More\n\n{second}. [[{three}]] #{tag}\n")
}

fn turn(message: &str) -> Value {
    json!({"hook_event_name": "pre_llm_call", "extra": {"platform": "cli", "user_message": message}})
}

impl Bench<'_> {
    pub(crate) fn recall(&self) -> Result<()> {
        let config = self.write(".hermes/herma/recall.toml", CONFIG)?;
        fs::set_permissions(config, fs::Permissions::from_mode(0o600))?;
        let (hook, cat) = (self.hook("recall"), ["cat".to_owned()]);
        let index = [self.hook("herma"), vec!["recall".into(), "--index".into()]].concat();
        let question = turn(&format!("What is the {} of {}?", prose(500, 0..6), title(500)));
        let mut written = 0;
        for notes in [1000, 10_000, 100_000] {
            for note in written..notes {
                self.write(&format!("notes/{}/{}.md", note / 100, title(note)), &text(note))?;
            }
            written = notes;
            let _ = fs::remove_dir_all(self.home.path().join(".hermes/herma/state/recall"));
            let (took, census) = self.time(&index, b"")?;
            ensure!(census.starts_with(&format!("{notes} notes")), "{census}");
            let (seconds, each) = (took.as_secs_f64(), took.as_secs_f64() * 1000.0 / notes as f64);
            println!(
                "| recall: indexing {notes} notes | {seconds:.2} s | | {each:.2} ms a note | |"
            );
            ensure!(
                self.send("recall", &question)?.contains("linked from"),
                "no link was followed"
            );
            for (case, event) in [("a question", &question), ("small talk", &turn("good morning"))]
            {
                self.compare(&format!("recall: {case}, {notes} notes"), &hook, &cat, || {
                    self.wait_for_update().map(|()| event.clone())
                })?;
            }
            self.wait_for_update()?;
        }
        Ok(())
    }

    /// After a turn, a second process looks through a large folder. Turns are never so close
    /// together that it would still be running.
    fn wait_for_update(&self) -> Result<()> {
        std::thread::sleep(Duration::from_millis(15));
        let lock = self.home.path().join(".hermes/herma/state/recall/update.lock");
        Ok(fs::File::open(lock).map_or(Ok(()), |file| file.lock())?)
    }
}
