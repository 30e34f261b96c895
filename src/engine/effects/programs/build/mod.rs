//! The commands that build tools run for a script's or a target's name. All are guesses.

mod just;
mod make;
mod makefile;
mod packages;
mod workspaces;

use std::rc::Rc;

use crate::engine::effects::effect::{ScriptFile, Site, Target};
use crate::engine::effects::files::Links;
use crate::engine::effects::flow::Origin;
use crate::engine::effects::lowering::{Lowering, Step};
use crate::engine::effects::verb::Gap;
use crate::engine::machine::Kind;
use crate::engine::path::{ancestors, join};
use crate::engine::text::{digest, spelling};
use crate::engine::value::marks::{Marked, MarkedText, is_unknown};

const MAX_FILE_BYTES: u64 = 1 << 20;

/// A `package.json`, Makefile or justfile.
#[derive(Clone)]
struct BuildFile {
    path: String,
    text: MarkedText,
    /// The call itself writes it, so it is not what the disk has.
    is_new: bool,
}

impl BuildFile {
    fn folder(&self) -> &str {
        ancestors(&self.path).nth(1).unwrap_or("/")
    }
}

impl Lowering<'_> {
    /// The first of `names` in `folder`.
    fn build_file(&mut self, folder: &str, names: &[&str]) -> Step<Option<BuildFile>> {
        for name in names {
            let location = self.locate(folder, name, Links::Follow);
            let Some(path) = location.local_path() else { continue };
            let written = self.written.get(&(Site::Local, path.to_owned())).cloned();
            let is_new = written.is_some();
            let text = match written {
                // What is appended follows a mark for the earlier content.
                Some(text) if self.origins.of(&text).iter().any(is_content) => {
                    let rest = text.trim_start_matches(is_unknown);
                    Some(self.text_on_disk(path).unwrap_or_default() + rest)
                }
                written => written.or_else(|| self.text_on_disk(path)),
            };
            if let Some(text) = text {
                self.spend(4 * text.len())?;
                let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
                return Ok(Some(BuildFile { path: path.into(), text, is_new }));
            }
        }
        Ok(None)
    }

    /// The same, in `folder` or the nearest one above it.
    fn nearest_build_file(&mut self, folder: &str, names: &[&str]) -> Step<Option<BuildFile>> {
        let has_one = |folder: &&str| {
            let mut paths = names.iter().map(|name| join(folder, name));
            paths.any(|path| {
                self.context.machine.exists(&path)
                    || self.written.contains_key(&(Site::Local, path))
            })
        };
        match ancestors(folder).filter(|_| folder.is_exact()).find(has_one) {
            Some(folder) => self.build_file(folder, names),
            None => Ok(None),
        }
    }

    fn text_on_disk(&mut self, path: &str) -> Option<MarkedText> {
        let machine = self.context.machine;
        machine.entry(path).filter(|entry| entry.kind == Kind::File)?;
        let problem = match machine.read(path, MAX_FILE_BYTES + 1) {
            Ok(bytes) if bytes.len() as u64 <= MAX_FILE_BYTES => {
                return Some(spelling::spell(&bytes).into());
            }
            // Only a generator writes one so long.
            Ok(_) => return None,
            Err(error) => error,
        };
        self.report(Gap::UnreadableScript, format!("{path}: {problem}"));
        None
    }

    /// Walks `body` as the part of `file` that is called `name`. Unless it is a `shell` script,
    /// values that are not known pass in it.
    fn in_build_file(
        &mut self,
        file: &BuildFile,
        name: &str,
        shell: bool,
        body: impl FnOnce(&mut Self) -> Step,
    ) -> Step {
        let path = format!("{}{}", file.path, if file.is_new { ", as rewritten" } else { "" });
        if !self.scripts.contains_key(&path) {
            self.scripts.insert(path.clone(), digest(&file.text));
        }
        let running = format!("{path} {name}");
        let script = Rc::new(ScriptFile { path, shell, arguments: Vec::new() });
        self.within(
            |frame| frame.script = Some(script),
            |this| Ok(this.contained(|this| this.unless_recursing(&running, body))),
        )
        .map(drop)
    }
}

fn is_content(origin: &Origin) -> bool {
    matches!(origin, Origin::Content(Target::Path(_)))
}
