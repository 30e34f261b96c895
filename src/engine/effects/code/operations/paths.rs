//! Building paths, taking them apart, and listing folders.

use super::Call;
use crate::engine::effects::code::Language;
use crate::engine::effects::code::conditions::ANY_EXTENSION;
use crate::engine::effects::code::object::Object;
use crate::engine::effects::code::walk::Walk;
use crate::engine::effects::files::Links;
use crate::engine::effects::lowering::Step;
use crate::engine::effects::paths::{absolute, normalize};
use crate::engine::path::join;
use crate::engine::value::marks::{
    ALL, DEEP, FRESH, Marked, MarkedText, STAR, UNKNOWN, is_unknown,
};

#[derive(Clone, Copy, Debug)]
pub(crate) enum Path {
    /// An absolute part starts the path anew, in Python.
    Join,
    Resolve,
    ExpandUser,
    Parent,
    Parents,
    Name,
    Stem,
    Extension,
    /// The folder and the name.
    Split,
    SplitExtension,
    WithName,
    WithExtension,
    FromUrl,
    Home,
    Current,
    Enter,
    TempRoot,
    /// A new path in the temp folder.
    Temp,
    Script,
    ScriptFolder,
    /// The names in a folder.
    Names,
    /// The paths in a folder.
    Children,
    /// Each folder, with the names of its folders and of its files.
    Walk,
    Glob,
    DeepGlob,
}

fn parent(path: &str) -> MarkedText {
    match path.trim_end_matches('/').rsplit_once('/') {
        _ if path == "/" => path.into(),
        // It may hold slashes of its own.
        _ if path.ends_with(is_unknown) => path.into(),
        Some((folder, _)) => if folder.is_empty() { "/" } else { folder }.into(),
        None => ".".into(),
    }
}

fn split_extension(path: &str) -> (MarkedText, MarkedText) {
    match path.file_name().rfind('.').filter(|dot| *dot > 0) {
        Some(dot) if let Some(stem) = path.strip_suffix(&path.file_name()[dot..]) => {
            (stem.into(), path[stem.len()..].into())
        }
        _ if path.has_wildcard() => (path.into(), ANY_EXTENSION.into()),
        _ if path.is_exact() => (path.into(), MarkedText::new()),
        _ => (path.into(), format!(".{FRESH}")),
    }
}

/// A library's glob, in which `**` is any number of folders.
pub(super) fn glob(pattern: &str, star: char) -> MarkedText {
    let pattern = if pattern.ends_with("**") { join(pattern, "*") } else { pattern.into() };
    let component = |name: &str| match name {
        "**" => DEEP.into(),
        _ => name.globbed().replace(STAR, &star.to_string()),
    };
    pattern.split('/').map(component).collect::<Vec<_>>().join("/")
}

impl Walk<'_, '_> {
    pub(super) fn on_path(&mut self, operation: Path, call: &Call) -> Step<Object> {
        let given = call.argument(0, "path top pathname");
        let path = given.map_or_else(|| ".".into(), |path| self.heap.text(path));
        let everything = ALL.to_string();
        Ok(Object::Text(match operation {
            Path::Join => self.joined(&call.positional, self.language == Language::Python),
            Path::Resolve => {
                let parts =
                    if self.language.is_javascript() { call.rest(0) } else { &[path.into()] };
                let path = self.lowering.expand_tilde(&self.joined(parts, true));
                normalize(&absolute(&self.state.cwd, &path))
            }
            Path::ExpandUser => self.lowering.expand_tilde(&path),
            Path::Parent => parent(&path),
            Path::Parents => {
                let parents = std::iter::successors(Some(parent(&path)), |it| Some(parent(it)));
                return Ok(self.heap.list(parents.take(6).map(Object::from)));
            }
            Path::Name => path.file_name().into(),
            Path::Stem => split_extension(path.file_name()).0,
            Path::Extension => split_extension(&path).1,
            Path::Split => return Ok(self.texts([parent(&path), path.file_name().into()])),
            Path::SplitExtension => {
                return Ok(self.texts(<[MarkedText; 2]>::from(split_extension(&path))));
            }
            Path::WithName => join(&parent(&path), &self.text_at(call, 1)),
            Path::WithExtension => split_extension(&path).0 + &self.text_at(call, 1),
            Path::FromUrl => path.trim_start_matches("file://").into(),
            Path::Home => self.variable("HOME")?,
            Path::Current => self.state.cwd.clone(),
            Path::Enter => {
                let path = self.lowering.expand_tilde(&path);
                self.state.cwd = self
                    .lowering
                    .locate(&self.state.cwd, &path, Links::Follow)
                    .spelt
                    .marked()
                    .to_owned();
                path
            }
            Path::TempRoot => "/tmp".into(),
            Path::Temp if call.name == "mkstemp" => {
                let path = self.lowering.made_up_path("/tmp");
                return Ok(self.texts([path.clone(), path]));
            }
            Path::Temp => self.lowering.made_up_path("/tmp"),
            Path::Script => self.script_path(),
            Path::ScriptFolder => parent(&self.script_path()),
            Path::Names if self.is_on(call, "recursive") => {
                return Ok(self.texts([format!("{DEEP}/{ALL}")]));
            }
            Path::Names if !self.is_on(call, "full.names") => return Ok(self.texts([everything])),
            Path::Names | Path::Children => return Ok(self.texts([join(&path, &everything)])),
            Path::Walk => {
                let names = self.texts([everything]);
                let level = [join(&path, &DEEP.to_string()).into(), names.clone(), names];
                let level = self.heap.list(level);
                return Ok(self.heap.list([level]));
            }
            Path::Glob | Path::DeepGlob => return Ok(self.matches(operation, call, &path)),
        }))
    }

    /// `glob(pattern)`, or `folder.glob(pattern)`, which matches hidden names too.
    fn matches(&mut self, operation: Path, call: &Call, first: &str) -> Object {
        let pattern = match (call.argument(1, "pattern").and_then(Object::as_text), operation) {
            (Some(pattern), Path::DeepGlob) => join(first, &glob(&join("**", pattern), ALL)),
            (Some(pattern), _) => join(first, &glob(pattern, ALL)),
            (None, _) => glob(first, STAR),
        };
        self.texts([pattern])
    }

    pub(super) fn texts(&mut self, texts: impl IntoIterator<Item = MarkedText>) -> Object {
        self.heap.list(texts.into_iter().map(Object::from))
    }

    pub(in crate::engine::effects::code) fn joined(
        &self,
        parts: &[Object],
        restarts: bool,
    ) -> MarkedText {
        let parts = parts.iter().filter(|it| !matches!(it, Object::Map(_) | Object::Truth(_)));
        let extend = |path: MarkedText, part: MarkedText| match part.starts_with('/') {
            true if restarts => part,
            _ if path.is_empty() => part,
            _ => join(&path, part.trim_start_matches('/')),
        };
        let path = parts.map(|part| self.heap.text(part)).reduce(extend);
        path.filter(|path| !path.is_empty()).unwrap_or_else(|| ".".into())
    }

    /// Inline code lies in no file, so it is taken to lie in its folder.
    pub(super) fn script_path(&self) -> MarkedText {
        let name = self.arguments.first().map_or("-", String::as_str);
        if name.has_unknown() { UNKNOWN.into() } else { absolute(&self.state.cwd, name) }
    }
}
