//! Whole files and folders.

use super::paths::glob;
use super::{Call, Sink};
use crate::engine::effects::code::Language;
use crate::engine::effects::code::object::Object;
use crate::engine::effects::code::walk::Walk;
use crate::engine::effects::effect::Target;
use crate::engine::effects::files::Links;
use crate::engine::effects::flow::Origin;
use crate::engine::effects::lowering::Step;
use crate::engine::effects::verb::Verb;
use crate::engine::path::join;
use crate::engine::value::marks::{
    DEEP, FRESH, Marked, MarkedText, SOME, STAR, UNKNOWN, is_unknown,
};

#[derive(Clone, Copy, Debug)]
pub(crate) enum File {
    /// A path or a URL.
    Read,
    Write,
    Append,
    Truncate,
    /// Writes data that is not followed to the first argument that is a path.
    Save,
    Create,
    /// With a `recursive` option, it is [`Self::RemoveTree`].
    Remove,
    RemoveTree,
    /// Each argument is a glob.
    RemoveMatches,
    /// Only an empty one, unless there is a `recursive` option.
    RemoveFolder,
    Empty,
    Copy,
    CopyTree,
    Move,
    Link,
    Chmod,
    /// `make_archive(name, format, folder)`.
    Pack,
    /// The folder is the last argument.
    Unpack,
    /// `fileinput`: reads, or with `inplace` rewrites.
    Lines,
}

const PATH: &str = "path file filename name src source filepath_or_buffer dotenv_path";

impl Walk<'_, '_> {
    pub(super) fn on_file(&mut self, operation: File, call: &Call) -> Step<Object> {
        let first = call.argument(0, PATH).cloned().unwrap_or_default();
        let recursive = self.is_on(call, "recursive");
        let cwd = self.state.cwd.clone();
        match operation {
            File::Read => return Ok(self.read(&first)?.into()),
            File::Write | File::Append => {
                let flag =
                    self.option(call, "flag append").is_some_and(|it| it.as_exact() != Some("w"));
                let appends = matches!(operation, File::Append) || flag;
                let content = call.argument(1, "data").map(|it| self.heap.text(it));
                let verb = if appends { Verb::Append } else { Verb::Write };
                self.save(verb, &first, &content.unwrap_or_default())?;
            }
            File::Truncate => {
                let length = call.argument(1, "length").map(|it| self.heap.text(it));
                let rest = length.filter(|it| it != "0").map(|_| UNKNOWN.to_string());
                self.save(Verb::Write, &first, &rest.unwrap_or_default())?;
            }
            File::Save => {
                let is_path =
                    |it: &&Object| it.as_text().is_some_and(|it| !it.chars().all(is_unknown));
                let named = call.keyword("path path_or_buf fname file filename");
                if let Some(path) = named.into_iter().chain(&call.positional).find(is_path) {
                    let appends = call.keyword("mode").and_then(Object::as_exact) == Some("a");
                    let verb = if appends { Verb::Append } else { Verb::Write };
                    self.save(verb, path, &UNKNOWN.to_string())?;
                }
            }
            File::Create => self.change(Verb::Create, &first, false)?,
            File::Remove | File::RemoveTree | File::RemoveMatches => {
                let tree = recursive || !matches!(operation, File::Remove);
                for mut path in self.operands(call, &first) {
                    if matches!(operation, File::RemoveMatches) {
                        path = glob(&self.heap.text(&path), STAR).into();
                    }
                    self.change(Verb::Delete, &path, tree)?;
                }
            }
            File::RemoveFolder if recursive => self.change(Verb::Delete, &first, true)?,
            File::RemoveFolder => {}
            File::Empty => {
                let inside = join(&self.heap.text(&first), &STAR.to_string());
                self.change(Verb::Delete, &inside.into(), true)?;
            }
            File::Copy if !recursive => self.transfer(&["cp"], call, &first)?,
            File::Copy | File::CopyTree => self.transfer(&["cp", "-R", "-T"], call, &first)?,
            File::Move => self.transfer(&["mv"], call, &first)?,
            // `link.symlink_to(target)`.
            File::Link if call.name.ends_with("_to") => {
                let positional = vec![call.at(1).clone(), first];
                self.transfer(&["ln", "-s"], &Call { positional, ..Call::default() }, call.at(1))?;
            }
            File::Link => self.transfer(&["ln", "-s"], call, &first)?,
            File::Chmod => {
                for path in self.operands(call, &first).iter().filter(|it| it.as_text().is_some()) {
                    // A loop over a whole tree is a recursive change.
                    let tree = call.name.ends_with("_R") || self.heap.text(path).contains(DEEP);
                    self.change(Verb::Chmod, path, tree)?;
                }
            }
            File::Pack => {
                let folder =
                    call.argument(2, "root_dir").map_or_else(|| ".".into(), |it| self.path(it));
                let content = self.lowering.content(&cwd, &folder, true)?;
                let extension = call.argument(1, "format").map(|it| self.heap.text(it));
                let archive =
                    format!("{}.{}", self.text_at(call, 0), extension.unwrap_or_default());
                self.save(Verb::Write, &archive.clone().into(), &content.scrambled())?;
                return Ok(archive.into());
            }
            File::Unpack => {
                let folder =
                    call.argument(1, "path extract_dir").filter(|it| it.as_text().is_some());
                self.change(Verb::Create, folder.unwrap_or(&cwd.into()), true)?;
            }
            File::Lines => return self.file_lines(call),
        }
        Ok(call.argument(1, "dst target").cloned().unwrap_or_else(Object::unknown))
    }

    /// Perl and Ruby take any number of paths, and a list is taken everywhere.
    fn operands(&mut self, call: &Call, first: &Object) -> Vec<Object> {
        let is_path = |it: &&Object| matches!(it, Object::Text(_) | Object::List(_));
        let takes_many = !self.language.is_javascript() && self.language != Language::Python;
        let more = call.rest(1).iter().filter(is_path).filter(|_| takes_many);
        let paths = |it: &Object| match it {
            Object::List(_) => self.heap.items(it),
            _ => vec![it.clone()],
        };
        let paths: Vec<Object> = [first].into_iter().chain(more).flat_map(paths).collect();
        paths
            .iter()
            .flat_map(Object::alternatives)
            .filter(|it| **it != Object::Nothing)
            .cloned()
            .collect()
    }

    fn file_lines(&mut self, call: &Call) -> Step<Object> {
        let Some(files) = call.argument(0, "files") else {
            return Ok(self.lowering.frame.stdin.to_string().into());
        };
        let mut content = MarkedText::from(UNKNOWN);
        for path in self.operands(&Call::default(), files) {
            match self.is_on(call, "inplace") {
                true => self.change(Verb::Edit, &path, false)?,
                false => content += &self.read(&path)?,
            }
        }
        Ok(content.into())
    }

    /// The path that `object` names. A `~` is taken as it was most likely meant.
    pub(super) fn path(&self, object: &Object) -> MarkedText {
        let path = match object {
            Object::Stream(stream) if let Sink::File(path) = &stream.sink => path.clone(),
            _ => self.heap.text(object),
        };
        let path = if self.quiet { path.replace(is_unknown, &FRESH.to_string()) } else { path };
        match path.trim_end_matches('\n') {
            "~" if self.lowering.context.machine.exists(&join(&self.state.cwd, "~")) => path,
            path => self.lowering.expand_tilde(path),
        }
    }

    /// Code makes up the names of its outputs from its data, and they land in its own folder.
    /// Only the environment is apt to name a place elsewhere.
    pub(super) fn destination(&self, object: &Object) -> MarkedText {
        let path = self.path(object);
        let is_variable = |it: &Origin| matches!(it, Origin::Content(Target::Variable(_)));
        let is_computed = path.starts_with(is_unknown)
            && !self.lowering.origins.of(&path).iter().any(is_variable);
        match is_computed {
            true => format!("{FRESH}/{}", path.replace(is_unknown, &FRESH.to_string())),
            false => path,
        }
    }

    /// One file, of which only the name is not known, is some file in its folder.
    fn single_file(&self, path: MarkedText) -> MarkedText {
        let name = path.file_name();
        match path.strip_suffix(name).filter(|folder| !folder.has_unknown()) {
            Some(folder) if !name.chars().all(is_unknown) => {
                folder.to_owned() + &name.replace(is_unknown, &FRESH.to_string())
            }
            Some(folder) if !folder.is_empty() => format!("{folder}{SOME}"),
            _ => path,
        }
    }

    fn change(&mut self, verb: Verb, object: &Object, tree: bool) -> Step {
        let path = match verb {
            Verb::Delete if tree => self.path(object),
            Verb::Delete => self.single_file(self.path(object)),
            _ => self.destination(object),
        };
        self.lowering.touch(verb, &self.state.cwd, &path, tree)
    }

    pub(super) fn read(&mut self, source: &Object) -> Step<MarkedText> {
        match (source, self.path(source)) {
            (Object::Number(0), _) => Ok(self.lowering.frame.stdin.to_string()),
            (Object::Stream(stream), _) => Ok(stream.content.clone()),
            (_, path) if path == "php://stdin" => self.read(&Object::Number(0)),
            (_, url) if url.contains("://") => {
                self.lowering.fetch(Verb::Request, &self.state.cwd, &url)
            }
            // It may be an open file rather than a name.
            (_, path) if path.chars().all(is_unknown) => {
                let is_name = |it: &Origin| matches!(it, Origin::Content(Target::Variable(_)));
                Ok(self.without(&path, is_name, UNKNOWN))
            }
            (_, path) => self.lowering.content(&self.state.cwd, &path, false),
        }
    }

    pub(super) fn save(&mut self, verb: Verb, file: &Object, content: &str) -> Step {
        if matches!(file, Object::Number(1 | 2)) {
            return self.lowering.print(content);
        }
        let path = self.destination(file);
        // Writing a file's own content back is an edit, not a copy.
        let itself = self.lowering.locate(&self.state.cwd, &path, Links::Follow);
        let itself = Origin::Content(Target::Path(itself));
        let content = self.without(content, |origin| *origin == itself, UNKNOWN);
        self.lowering.store(verb, &self.state.cwd, &path, &content)
    }

    /// A copy, move or link is judged as the command that makes it.
    fn transfer(&mut self, command: &[&str], call: &Call, sources: &Object) -> Step {
        let Some(destination) = call.argument(1, "dst dest target to") else { return Ok(()) };
        let mut words: Vec<MarkedText> =
            command.iter().chain(&["--"]).map(|word| (*word).into()).collect();
        for source in self.operands(&Call::default(), sources) {
            words.push(self.single_file(self.destination(&source)));
        }
        words.push(self.destination(destination));
        self.lowering.program(&words, &self.state)
    }
}
