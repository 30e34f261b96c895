//! `grep` and its kin: which files they read, and which lines they let through.

use super::masking::{harmless_lines, plain_settings, stops_at_equals};
use super::{Call, owned};
use crate::engine::effects::effect::Target;
use crate::engine::effects::files::Links;
use crate::engine::effects::flow::Origin;
use crate::engine::effects::lowering::{Lowering, Step};
use crate::engine::effects::spec::Prints;
use crate::engine::effects::verb::Verb;
use crate::engine::path::join;
use crate::engine::value::marks::{ALL, DEEP, KEYBOARD, Marked, MarkedText, SOME, STAR};

const MAX_SETTINGS_BYTES: u64 = 64 << 10;

impl Lowering<'_> {
    /// What a search below `path` reads. `filters` are globs for the names of the files.
    pub(in crate::engine::effects) fn searched(
        &mut self,
        cwd: &str,
        path: &str,
        hidden_too: bool,
        filters: &[&str],
    ) -> Step<MarkedText> {
        let location = self.locate(cwd, path, Links::Follow);
        if !self.is_folder(&location) {
            return self.content(cwd, path, true);
        }
        let filters: Vec<_> = filters
            .iter()
            .filter(|glob| {
                !glob.starts_with('!') && !glob.trim_matches(['*', STAR, '/']).is_empty()
            })
            .collect();
        if filters.is_empty() {
            return self.content(
                cwd,
                &if hidden_too { path.into() } else { join(path, &STAR.to_string()) },
                true,
            );
        }
        let named = |glob: &str| {
            join(
                path,
                &format!("{DEEP}/{}", glob.file_name().globbed().replace(STAR, &ALL.to_string())),
            )
        };
        filters.iter().map(|glob| self.content(cwd, &named(glob), false)).collect()
    }

    pub(super) fn grep(&mut self, call: Call) -> Step {
        let parsed = call.parse();
        let (mut patterns, mut files) = (parsed.values("-e --regexp"), parsed.texts());
        if !parsed.has("-e --regexp -f --file --files") && !files.is_empty() {
            patterns.push(files.remove(0));
        }
        let is_grep = call.name.contains("grep");
        let recursive =
            !is_grep || parsed.has("-r -R --recursive --dereference-recursive -d=recurse");
        if files.is_empty() && recursive && (is_grep || self.frame.stdin.contains(KEYBOARD)) {
            files.push(".");
        }
        if parsed.has("-l --files-with-matches --files-without-match --files")
            || is_grep && parsed.has("-L")
        {
            return files.iter().try_for_each(|path| {
                let is_folder = self.is_folder(&self.locate(call.cwd(), path, Links::Follow))
                    || recursive && !path.contains('.');
                self.touch(Verb::Read, call.cwd(), path, false)?;
                self.print_line(&if is_folder {
                    join(path, &format!("{DEEP}/{SOME}"))
                } else {
                    (*path).into()
                })
            });
        }
        let hidden_too =
            (is_grep || parsed.has("--hidden -. -u")) && !parsed.has("--exclude-dir=.*");
        let filters = parsed.values("--include -g --glob --iglob");
        let mut input = match recursive && !files.is_empty() {
            true => files
                .iter()
                .map(|path| self.searched(call.cwd(), path, hidden_too, &filters))
                .collect::<Step<_>>()?,
            false => self.input(call.cwd(), &files)?,
        };
        if !parsed.has("-v --invert-match -A -B -C --*context -f --file -z --null-data --passthru")
            && !parsed.flags.iter().any(|flag| flag.name.ends_with(|c: char| c.is_ascii_digit()))
        {
            input = self.matching_lines(input, &patterns)?;
        }
        let modes = [
            ("-q --quiet --silent", Prints::Nothing),
            ("-c --count", Prints::Name),
            ("-o --only-matching", Prints::Rewrite),
        ];
        let prints = modes
            .into_iter()
            .find(|(options, _)| parsed.has(options))
            .map_or(Prints::Selection, |(_, prints)| prints);
        self.filter(
            prints,
            input,
            prints == Prints::Rewrite && patterns.iter().all(|pattern| stops_at_equals(pattern)),
        )
    }

    /// What is left of the environment, or of a file of settings, after a search for `patterns`.
    pub(super) fn matching_lines(
        &mut self,
        input: MarkedText,
        patterns: &[&str],
    ) -> Step<MarkedText> {
        let everything = Origin::Content(Target::environment(""));
        let origins = self.origins.of(&input);
        if origins.contains(&everything) {
            let found = Origin::Content(Target::environment(&patterns.join("|").unglobbed()));
            return self.map_origins(&input, |origin| {
                Some(if origin == everything { found.clone() } else { origin })
            });
        }
        let input = self.matching_processes(input, patterns)?;
        let is_env_file = |origin: &Origin| matches!(origin, Origin::Content(Target::Path(file)) if file.path.marked().file_name().contains(".env"));
        if origins.is_empty() || !origins.iter().all(is_env_file) {
            return Ok(input);
        }
        let by_name: Option<Vec<_>> = patterns.iter().map(|it| plain_settings(it)).collect();
        let by_name = by_name.map(|names| owned(&names.concat()));
        let by_content = || {
            let found = origins.iter().map(|file| self.settings_found(file, patterns));
            Some(found.collect::<Option<Vec<_>>>()?.concat()).filter(|names| !names.is_empty())
        };
        let Some(settings) = by_name.or_else(by_content) else { return Ok(input) };
        settings.iter().map(|name| self.mark(Origin::Content(Target::variable(name)))).collect()
    }

    /// The settings that a search finds in a file as it is now, if none of them is a secret.
    fn settings_found(&self, file: &Origin, patterns: &[&str]) -> Option<Vec<MarkedText>> {
        let Origin::Content(Target::Path(file)) = file else { return None };
        let bytes = self.context.machine.read(file.local_path()?, MAX_SETTINGS_BYTES + 1).ok()?;
        let is_changed =
            self.effects.iter().any(|it| it.changes().is_some_and(|it| it.path == file.path));
        let text =
            String::from_utf8(bytes).ok().filter(|it| it.len() as u64 <= MAX_SETTINGS_BYTES)?;
        harmless_lines(&text, patterns).filter(|_| !is_changed)
    }
}
