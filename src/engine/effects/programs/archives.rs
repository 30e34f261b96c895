//! `tar`, whose first word may be options without a dash, and restoring from a backup.

use super::Call;
use crate::engine::effects::arguments::Arguments;
use crate::engine::effects::lowering::{Lowering, Step};
use crate::engine::effects::verb::Verb;
use crate::engine::value::marks::{Marked, MarkedText};

impl Lowering<'_> {
    pub(super) fn tar(&mut self, call: Call) -> Step {
        self.each_reading(&with_dashes(call), call.syntax(), |this, parsed| {
            this.archive(call, parsed)
        })
    }

    /// `restore --target FOLDER` writes the paths that it includes below that folder.
    pub(super) fn restore(&mut self, call: Call) -> Step {
        let parsed = call.parse();
        let restores = parsed.texts().contains(&"restore") && !call.is_harmless(&parsed);
        let Some(target) = parsed.value("-t --target").filter(|_| restores) else { return Ok(()) };
        let included = parsed.values("-i --include --iinclude");
        // A pattern that is not anchored may match anywhere.
        if included.is_empty() || !included.iter().all(|path| path.starts_with('/')) {
            return self.touch(Verb::Write, call.cwd(), target, true);
        }
        // Files that go back to where they came from replace what is there now.
        let verb = if target == "/" { Verb::Edit } else { Verb::Write };
        included.iter().try_for_each(|path| {
            self.touch(verb.clone(), call.cwd(), &format!("{target}/{}", path.globbed()), true)
        })
    }

    fn archive(&mut self, call: Call, parsed: &Arguments) -> Step {
        let (archive, folder) = (parsed.value("-f --file").unwrap_or("-"), call.moved(parsed).cwd);
        for code in parsed.values("--to-command") {
            self.shell(code, &[], call.state)?;
        }
        let actions = parsed.values("--checkpoint-action").into_iter();
        let mut helpers =
            parsed.values("-I --use-compress-program -F --info-script --new-volume-script");
        helpers.extend(actions.filter_map(|action| action.strip_prefix("exec=")));
        self.guess(|this| helpers.iter().try_for_each(|code| this.shell(code, &[], call.state)))?;
        if parsed.has("--delete -A --catenate --concatenate") {
            return self.touch(Verb::Edit, call.cwd(), archive, false);
        }
        if parsed.has("-x --extract --get") {
            let content = self.content(call.cwd(), archive, false)?;
            return match parsed.has("-O --to-stdout") {
                true => self.print(&content.scrambled()),
                // What the archive holds is not looked at, so only the folder counts.
                false => self.touch(
                    Verb::Create,
                    &folder,
                    parsed.value("--one-top-level").unwrap_or("."),
                    true,
                ),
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
