//! `cp`, `mv`, `ln`, `install`, `rsync` and `scp`: which file lands where.

use super::Call;
use crate::engine::effects::arguments::Arguments;
use crate::engine::effects::effect::{Location, Site};
use crate::engine::effects::files::Links;
use crate::engine::effects::lowering::{Lowering, Step};
use crate::engine::effects::paths::{self, absolute, normalize};
use crate::engine::effects::verb::Verb;
use crate::engine::machine::Kind;
use crate::engine::path::{PathPattern, REMOTE_HOME, ancestors, join};
use crate::engine::value::Value;
use crate::engine::value::marks::{ALL, Marked, MarkedText, SOME};

/// How one command carries its files.
#[derive(Clone, Copy)]
pub(super) struct Carrying {
    pub tree: bool,

    pub keeps_existing: bool,
    /// The destination is a folder to put them in, not their new name.
    pub into_folder: bool,
}

/// The sources and the destination, which is the last operand or the value of `-t`.
fn ends<'c>(parsed: &Arguments<'c>) -> Option<(Vec<&'c str>, &'c str)> {
    let mut sources = parsed.texts();
    let destination = parsed.value("-t --target-directory").or_else(|| sources.pop())?;
    Some((sources, destination))
}

/// Of `-n`, `-f` and `-i`, the last counts.
fn keeps_existing(parsed: &Arguments) -> bool {
    const KEEP: &str = "-n --no-clobber --update=none*";
    let last = parsed.last_of("-n --no-clobber --update -f --force -i --interactive");
    parsed.surely_has(KEEP) && matches!(last, Some("-n" | "--no-clobber" | "--update"))
}

impl Lowering<'_> {
    pub(super) fn copy(&mut self, call: Call, moves: bool) -> Step {
        let (parsed, cwd) = (call.parse(), call.cwd());
        if call.name.ends_with("install") && parsed.has("-d --directory") {
            return parsed
                .texts()
                .iter()
                .try_for_each(|path| self.touch(Verb::Create, cwd, path, false));
        }
        if call.name.ends_with("cp") && parsed.has("-s --symbolic-link -l --link") {
            self.link(call)?;
        }
        let Some((sources, destination)) = ends(&parsed) else { return Ok(()) };
        let to = self.locate(cwd, destination, Links::Follow);
        // `ditto` merges a folder into its destination.
        let is_file = |source: &&str| {
            !self.is_folder(&self.locate(cwd, source, Links::Follow))
                && source.file_name().contains('.')
        };
        let merges = call.name == "ditto" && !sources.iter().all(is_file);
        let carrying = Carrying {
            tree: moves || merges || parsed.has("-r -R -a --recursive --archive"),
            keeps_existing: keeps_existing(&parsed),
            into_folder: !merges && self.goes_into(&parsed, &sources, destination, &to),
        };
        for source in sources {
            if moves {
                self.touch(
                    if to.path.marked() == "/dev/null" { Verb::Delete } else { Verb::Move },
                    cwd,
                    source,
                    true,
                )?;
                let landed = if carrying.into_folder {
                    join(to.path.marked(), source.file_name())
                } else {
                    to.path.marked().to_owned()
                };
                self.moved.push((
                    landed,
                    Location { tree: true, ..self.locate(cwd, source, Links::Keep) },
                ));
            }
            let contents = source.ends_with("/.") || source == ".";
            let from = self.locate(
                cwd,
                &if contents { join(source, &ALL.to_string()) } else { source.into() },
                Links::Follow,
            );
            self.carry(
                from,
                &to,
                Carrying { into_folder: carrying.into_folder || contents, ..carrying },
            )?;
        }
        Ok(())
    }

    fn goes_into(
        &self,
        parsed: &Arguments,
        sources: &[&str],
        destination: &str,
        to: &Location,
    ) -> bool {
        !parsed.has("-T --no-target-directory")
            && (parsed.has("-t --target-directory")
                || sources.len() > 1
                || destination.ends_with('/')
                || self.is_folder(to))
    }

    pub(super) fn carry(&mut self, from: Location, to: &Location, carrying: Carrying) -> Step {
        let from = Location { tree: carrying.tree, ..from };
        // `folder/.` carries the same files as `folder`, so its content counts the same.
        let whole = |path: &str| normalize(path.strip_suffix(ALL).unwrap_or(path));
        let content = self.content_at(from.map(whole))?;
        let mut names = vec![from.spelt.marked().file_name().to_owned()];
        if from.site == Site::Local && from.path.marked().has_wildcard() {
            let matches = paths::matching(self.context.machine, from.path.marked());
            if !matches.is_empty() {
                names = matches.iter().map(|path| path.file_name().into()).collect();
            }
        }
        if !carrying.into_folder {
            names = vec![MarkedText::new()];
        }
        for name in names {
            let mut target = Location {
                tree: carrying.tree,
                ..to.map(|folder| normalize(&join(folder, &name)))
            };
            if target.site == Site::Local {
                let real =
                    paths::follow(self.context.machine, &self.links, target.path.marked(), true);
                target.path = PathPattern::from_marked(&real);
            }
            if self.is_folder(&from) {
                self.folders.insert(target.path.marked().to_owned());
            }
            self.store_at(
                if carrying.keeps_existing { Verb::Create } else { Verb::Write },
                target,
                &content,
            )?;
        }
        Ok(())
    }

    pub(super) fn link(&mut self, call: Call) -> Step {
        let (parsed, cwd) = (call.parse(), call.cwd());
        let Some((mut sources, mut destination)) = ends(&parsed) else { return Ok(()) };
        if sources.is_empty() {
            (sources, destination) = (vec![destination], ".");
        }
        let replaces_link = parsed.has("-n -h --no-dereference");
        let to =
            self.locate(cwd, destination, if replaces_link { Links::Keep } else { Links::Follow });
        let into_folder = self.goes_into(&parsed, &sources, destination, &to);
        for source in sources {
            let path = if into_folder {
                join(destination, source.file_name())
            } else {
                destination.into()
            };
            let link = self.locate(cwd, &path, Links::Keep);
            if parsed.has("-s --symbolic --symbolic-link") {
                let folder = ancestors(link.path.marked()).nth(1).unwrap_or("/");
                self.links.insert(
                    link.path.marked().to_owned(),
                    absolute(if parsed.has("-r --relative") { cwd } else { folder }, source),
                );
            } else {
                // A hard link is a second way to read and change the file, and no path shows it.
                self.touch(Verb::Copy, cwd, source, false)?;
                self.touch(Verb::Chmod, cwd, source, false)?;
            }
            if source == "/dev/null" {
                self.note_emptied(link.clone());
            }
            self.emit_on(if parsed.has("-f --force") { Verb::Write } else { Verb::Create }, link)?;
        }
        Ok(())
    }

    pub(super) fn sync(&mut self, call: Call) -> Step {
        let (parsed, cwd) = (call.parse(), call.cwd());
        let shells = parsed.values("-e --rsh");
        self.guess(|this| shells.iter().try_for_each(|code| this.shell(code, &[], call.state)))?;
        let mut sources = parsed.texts();
        let Some(destination) = sources.pop().filter(|_| !call.is_harmless(&parsed)) else {
            return Ok(());
        };
        let to = self.locate_anywhere(cwd, destination);
        let tree = parsed.has("-r -a --recursive --archive");
        let is_file = |source| {
            let entry = self
                .locate_anywhere(cwd, source)
                .local_path()
                .and_then(|path| self.context.machine.entry(path));
            entry.is_some_and(|entry| entry.kind == Kind::File)
        };
        let into_folder = sources.len() > 1
            || destination.ends_with(['/', ':', '~'])
            || self.is_folder(&to)
            || tree && call.name == "rsync" && !sources.iter().all(|source| is_file(source));
        for source in sources {
            let mut from = self.locate_anywhere(cwd, source);
            let mut mirror = join(to.path.marked(), from.spelt.marked().file_name());
            if call.name == "rsync" && (source.ends_with('/') || source.file_name() == ".") {
                from = from.map(|folder| join(folder, &ALL.to_string()));
                mirror = to.path.marked().to_owned();
            }
            if parsed.has("--del --delete*") {
                let path = join(&mirror, &SOME.to_string());
                self.touch_at(
                    Verb::Delete,
                    Location { tree: true, ..Location::as_written(&path, to.site.clone()) },
                )?;
            }
            if parsed.has("--remove-source-files --remove-sent-files") {
                self.touch_at(Verb::Move, Location { tree, ..from.clone() })?;
            }
            self.carry(
                from,
                &to,
                Carrying { tree, keeps_existing: parsed.has("--ignore-existing"), into_folder },
            )?;
        }
        Ok(())
    }

    /// A path that may be written `machine:path`.
    pub(super) fn locate_anywhere(&self, cwd: &str, path: &str) -> Location {
        let Some((machine, there)) =
            path.split_once(':').filter(|(machine, _)| !machine.contains('/'))
        else {
            return self.locate(cwd, path, Links::Follow);
        };
        let path = normalize(&absolute(
            REMOTE_HOME,
            there.strip_prefix('~').map_or(there, |rest| rest.trim_start_matches('/')),
        ));
        Location::as_written(&path, Site::Remote(Value::from_marked(machine)))
    }
}
