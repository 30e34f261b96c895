//! What library calls do, in terms that belong to no language.

mod collections;
mod environment;
mod files;
mod network;
mod paths;
mod processes;
mod reflection;
mod stores;
mod streams;
mod text;

use std::rc::Rc;

pub(crate) use collections::Items;
pub(crate) use environment::Context;
pub(crate) use files::File;
pub(crate) use network::Network;
pub(crate) use paths::Path;
pub(crate) use processes::Process;
pub(crate) use reflection::Reflect;
pub(crate) use stores::Store;
pub(crate) use streams::{Io, Sink, Stream};
pub(crate) use text::Text;

use super::object::Object;
use super::walk::Walk;
use crate::engine::effects::effect::Target;
use crate::engine::effects::flow::Origin;
use crate::engine::effects::lowering::Step;
use crate::engine::effects::verb::Verb;
use crate::engine::value::marks::{Marked, MarkedText, is_unknown};

#[derive(Clone, Copy, Debug)]
pub(crate) enum Operation {
    Context(Context),
    File(File),
    Io(Io),
    Items(Items),
    Network(Network),
    Path(Path),
    Process(Process),
    Reflect(Reflect),
    Store(Store),
    Text(Text),
}

/// A method's receiver is its first argument, so `p.unlink()` is `unlink(p)`.
#[derive(Clone, Default)]
pub(crate) struct Call {
    pub library: Rc<str>,
    pub name: String,
    pub positional: Vec<Object>,
    pub named: Vec<(String, Object)>,
}

impl Call {
    pub(crate) fn of(name: &str, receiver: Option<Object>) -> Self {
        Self { name: name.into(), positional: receiver.into_iter().collect(), ..Self::default() }
    }

    pub(crate) fn all(&self) -> impl Iterator<Item = &Object> {
        self.positional.iter().chain(self.named.iter().map(|(_, value)| value))
    }

    pub(crate) fn at(&self, position: usize) -> &Object {
        self.positional.get(position).unwrap_or(&Object::Nothing)
    }

    pub(crate) fn rest(&self, from: usize) -> &[Object] {
        self.positional.get(from..).unwrap_or_default()
    }

    /// The argument with one of `names`, which are separated by spaces.
    pub(crate) fn keyword(&self, names: &str) -> Option<&Object> {
        let is_named = |(name, _): &&(String, Object)| names.split(' ').any(|it| it == name);
        self.named.iter().find(is_named).map(|(_, value)| value)
    }

    fn argument(&self, position: usize, names: &str) -> Option<&Object> {
        let given = self.keyword(names).or(self.positional.get(position));
        given.filter(|it| !matches!(it, Object::Nothing | Object::Function(_)))
    }

    fn label(&self) -> String {
        format!("{}()", self.name)
    }
}

impl Walk<'_, '_> {
    pub(super) fn operate(&mut self, operation: Operation, call: &Call) -> Step<Object> {
        let arguments: Vec<Object> = call.all().cloned().collect();
        // A collection takes alternatives as they are, and must be changed only once.
        if let Operation::Items(operation) = operation {
            return self.on_items(operation, call);
        }
        self.for_each_way(&arguments, |this, way| {
            let (positional, values) = way.split_at(call.positional.len());
            let names = call.named.iter().map(|(name, _)| name.clone());
            let named = names.zip(values.iter().cloned()).collect();
            let (library, name) = (call.library.clone(), call.name.clone());
            this.operate_once(
                operation,
                &Call { library, name, positional: positional.into(), named },
            )
        })
    }

    fn operate_once(&mut self, operation: Operation, call: &Call) -> Step<Object> {
        let result = match operation {
            Operation::Context(operation) => return self.on_context(operation, call),
            Operation::Items(operation) => return self.on_items(operation, call),
            Operation::Reflect(operation) => return self.reflect(operation, call),
            Operation::Text(operation) => return self.on_text(operation, call),
            Operation::File(operation) => self.on_file(operation, call)?,
            Operation::Io(operation) => self.on_stream(operation, call)?,
            Operation::Network(operation) => self.on_network(operation, call)?,
            Operation::Path(operation) => self.on_path(operation, call)?,
            Operation::Process(operation) => self.start(operation, call)?,
            Operation::Store(operation) => self.on_store(operation, call)?,
        };
        self.call_back(call, &result)?;
        Ok(result)
    }

    /// A call that is not in the tables. Like a program without a spec, it may use the paths and
    /// addresses it is given, and may pass a download on.
    pub(super) fn foreign(&mut self, call: &Call) -> Step<Object> {
        let is_place = |text: &&str| text.starts_with(['/', '~']) || text.contains("://");
        let texts = call.all().flat_map(Object::alternatives).filter_map(Object::as_text);
        let places: Vec<MarkedText> = texts.filter(is_place).map(Into::into).collect();
        self.lowering.mention(&places, &self.state.cwd)?;
        if self.option(call, "port").is_some() {
            let address = self.address(call);
            self.lowering.emit(Verb::Mention, Target::url(&format!("tcp://{address}")));
        }
        self.call_back(call, &Object::unknown())?;
        if let Some(target) = call.keyword("target") {
            let arguments = call.keyword("args").map(|it| self.items_of(it)).unwrap_or_default();
            self.call_with(target, arguments)?;
        }
        let texts: Vec<Object> =
            call.positional.iter().filter(|it| it.as_text().is_some()).cloned().collect();
        let fetched = |origin| Some(origin).filter(|it| matches!(it, Origin::Fetched(_)));
        let passed = self.lowering.map_origins(&self.heap.origins(&texts), fetched)?;
        Ok(match passed.chars().count() {
            1 => Object::Library(call.library.clone(), call.label().into()),
            _ => passed.into(),
        })
    }

    /// A keyword argument, or the same in an object of options.
    fn option(&self, call: &Call, names: &str) -> Option<Object> {
        let in_options = |options| names.split(' ').find_map(|name| self.heap.entry(options, name));
        let given =
            call.keyword(names).cloned().or_else(|| call.positional.iter().find_map(in_options));
        given.filter(|it| *it != Object::Nothing)
    }

    fn is_on(&self, call: &Call, names: &str) -> bool {
        self.option(call, names).is_some_and(|it| it.truth() != Some(false))
    }

    fn text_at(&self, call: &Call, position: usize) -> MarkedText {
        self.heap.text(call.at(position))
    }

    fn origins_of(&self, call: &Call) -> MarkedText {
        self.heap.origins(&call.all().cloned().collect::<Vec<_>>())
    }

    /// `text` without the marks of the origins that `unwanted` picks.
    fn without(&self, text: &str, unwanted: impl Fn(&Origin) -> bool, instead: char) -> MarkedText {
        if text.is_exact() {
            return text.into();
        }
        let goes = |mark: char| self.lowering.origins.of(&mark.to_string()).iter().any(&unwanted);
        text.chars().map(|c| if is_unknown(c) && goes(c) { instead } else { c }).collect()
    }
}
