//! Open files, connections and pipes: what is read from them, and where what is written lands.

use std::rc::Rc;

use super::Call;
use super::processes::Launch;
use crate::engine::effects::code::Language;
use crate::engine::effects::code::object::Object;
use crate::engine::effects::code::walk::Walk;
use crate::engine::effects::lowering::Step;
use crate::engine::effects::paths::absolute;
use crate::engine::effects::verb::Verb;
use crate::engine::value::marks::{Marked, MarkedText, UNKNOWN};

#[derive(Debug, PartialEq)]
pub(crate) struct Stream {
    /// What reading it gives.
    pub content: MarkedText,
    pub sink: Sink,
}

#[derive(Debug, PartialEq)]
pub(crate) enum Sink {
    Output,
    Errors,
    File(MarkedText),
    /// What is written to it is the name of a file to add.
    Archive(MarkedText),
    Peer(MarkedText),
    Program(Launch),
    /// A tool's answer, which takes no input.
    Closed,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Io {
    /// By its mode.
    Open,
    OpenArchive,
    OpenForWriting,
    OpenTemp,
    Input,
    Output,
    Errors,
    Print,
    /// To stderr or a log, which no pipe takes.
    Log,
    /// `stream.write(data)`.
    Write,
    /// `dump(data, stream)`, and `source.pipe(stream)`.
    Dump,
}

impl Sink {
    pub(crate) fn with(self, content: MarkedText) -> Object {
        Object::Stream(Rc::new(Stream { content, sink: self }))
    }
}

impl Walk<'_, '_> {
    pub(super) fn on_stream(&mut self, operation: Io, call: &Call) -> Step<Object> {
        Ok(match operation {
            Io::Open | Io::OpenArchive | Io::OpenForWriting => self.open(operation, call)?,
            Io::OpenTemp => Sink::File(self.lowering.made_up_path("/tmp")).with(UNKNOWN.into()),
            Io::Input => self.lowering.frame.stdin.to_string().into(),
            Io::Output => Sink::Output.with(UNKNOWN.into()),
            Io::Errors => Sink::Errors.with(UNKNOWN.into()),
            Io::Print | Io::Log => {
                let texts: Vec<MarkedText> =
                    call.positional.iter().map(|it| self.heap.text(it)).collect();
                let own = if matches!(operation, Io::Log) { Sink::Errors } else { Sink::Output };
                let own = own.with(MarkedText::new());
                let stream = match call.positional.as_slice() {
                    // Perl names its handle first.
                    [handle @ Object::Stream(open), _, ..]
                        if self.language == Language::Perl
                            && !matches!(open.sink, Sink::Program(_)) =>
                    {
                        handle
                    }
                    _ => call.keyword("file").unwrap_or(&own),
                };
                let stream = match stream {
                    Object::Text(path) if self.language == Language::R => {
                        &Sink::File(path.clone()).with(MarkedText::new())
                    }
                    stream => stream,
                };
                self.write(stream, &(texts.join(" ") + "\n"))?;
                Object::Nothing
            }
            Io::Write => {
                let Some(data) = call.argument(1, "input data name filename") else {
                    return Ok(call.at(0).clone());
                };
                let is_name = matches!(call.name.as_str(), "write" | "add");
                let text = match call.at(0) {
                    Object::Stream(it) if is_name && matches!(it.sink, Sink::Archive(_)) => {
                        self.lowering.content(&self.state.cwd, &self.path(data), true)?
                    }
                    _ if call
                        .rest(2)
                        .iter()
                        .any(|it| it.as_text().is_some_and(Marked::has_unknown)) =>
                    {
                        self.heap.origins(call.rest(1))
                    }
                    _ => self.heap.text(data),
                };
                self.write(call.at(0), &text)?
            }
            Io::Dump => match call.argument(1, "fp stream file") {
                Some(stream) => self.write(stream, &self.text_at(call, 0))?,
                None => self.origins_of(call).into(),
            },
        })
    }

    /// Writes to `stream`, and returns it as it is afterwards.
    pub(super) fn write(&mut self, stream: &Object, text: &str) -> Step<Object> {
        let Object::Stream(open) = stream else { return Ok(text.scrambled().into()) };
        match &open.sink {
            Sink::Output => self.lowering.print(text)?,
            Sink::Errors => self.lowering.show(text),
            Sink::File(path) | Sink::Archive(path) => {
                self.save(Verb::Append, &path.clone().into(), text)?
            }
            Sink::Peer(url) => {
                self.lowering.upload(text, url);
                self.lowering.fetch(Verb::Post, &self.state.cwd, url)?;
            }
            Sink::Program(launch) => return self.launch(launch.clone(), text),
            Sink::Closed => {}
        }
        Ok(stream.clone())
    }

    fn open(&mut self, operation: Io, call: &Call) -> Step<Object> {
        let file = call.argument(0, "file name filename path").cloned().unwrap_or_default();
        let mode = call.argument(1, "mode").filter(|it| !matches!(it, Object::Map(_))).cloned();
        let mode = match mode.or_else(|| self.option(call, "flags")) {
            Some(mode) => self.heap.text(&mode),
            None if matches!(operation, Io::OpenForWriting) => "w".into(),
            None => "r".into(),
        };
        // `r:xz` names a compression.
        let mode = mode.split([':', '|']).next().unwrap_or_default();
        let verb = match mode {
            _ if matches!(file, Object::Stream(_)) => return Ok(file),
            _ if mode.contains('a') || mode == ">>" => Verb::Append,
            _ if mode.contains('x') => Verb::Create,
            _ if mode.contains(['w', '>']) => Verb::Write,
            _ if mode.contains('+') => Verb::Edit,
            _ => return Ok(self.read(&file)?.into()),
        };
        let content = if mode.contains('+') { self.read(&file)? } else { UNKNOWN.into() };
        self.save(verb, &file, "")?;
        let path = absolute(&self.state.cwd, &self.destination(&file));
        let sink = if matches!(operation, Io::OpenArchive) { Sink::Archive } else { Sink::File };
        Ok(sink(path).with(content))
    }
}
