//! `tar`, whose first word may be options without a dash.

use super::Call;
use crate::engine::effects::arguments::Arguments;
use crate::engine::effects::lowering::{Lowering, Step};
use crate::engine::effects::verb::Verb;
use crate::engine::value::marks::{Marked, MarkedText};

impl Lowering<'_> {
    pub(super) fn tar(&mut self, call: Call) -> Step {
        let words = with_dashes(call);
        let parsed = Arguments::parse(&words, call.syntax());
        let (archive, folder) = (parsed.value("-f --file").unwrap_or("-"), call.moved(&parsed).cwd);
        for code in parsed.values("--to-command") {
            self.shell(code, &[], call.state)?;
        }
        if parsed.has("-x --extract --get") {
            let content = self.content(call.cwd(), archive, false)?;
            return match parsed.has("-O --to-stdout") {
                true => self.print(&content.scrambled()),
                // What the archive holds is not looked at, so only the folder counts.
                false => self.touch(Verb::Create, &folder, ".", true),
            };
        }
        if !parsed.has("-c --create -r --append -u --update") {
            return Ok(());
        }
        let mut packed = MarkedText::new();
        for member in parsed.texts() {
            packed += &self.content(&folder, member, true)?;
            if parsed.has("--remove-files") {
                self.touch(Verb::Move, &folder, member, true)?;
            }
        }
        match archive {
            "-" => self.print(&packed.scrambled()),
            path => self.store(Verb::Write, call.cwd(), path, &packed.scrambled()),
        }
    }
}

/// `czf a.tgz` becomes `-c -z -f a.tgz`: each letter that needs a value takes the next word.
fn with_dashes(call: Call) -> Vec<MarkedText> {
    let Some((letters, rest)) =
        call.words.split_first().filter(|(first, _)| !first.starts_with('-'))
    else {
        return call.words.to_vec();
    };
    let (mut words, mut rest) = (Vec::new(), rest.iter().cloned());
    for option in letters.chars().map(|letter| format!("-{letter}")) {
        let value = call.spec.valued.contains(&option).then(|| rest.next()).flatten();
        words.extend([option].into_iter().chain(value));
    }
    words.into_iter().chain(rest).collect()
}
