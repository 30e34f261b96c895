//! Judging the calls in the hosts' own histories. Nothing is run or recorded.
//!
//! [`history`] reads each host's sessions as a stream of calls. Each is judged as the guard would
//! have judged it, in the session that [`memory`] has followed so far, on a [`snapshot`] of today's
//! files. Only a [`Tally`] is kept.

pub(crate) mod history;
mod memory;
mod recent;
mod snapshot;
mod suggest;
mod tally;

use std::path::Path;

use anyhow::{Error, Result};
use history::{PastCall, Sink, Source};
use jiff::Timestamp;
use memory::Memory;
use snapshot::Snapshot;
pub(crate) use tally::{Change, Example, Group, Read, Tally};
use tally::{Counter, Ruling};

use crate::engine::budget;
use crate::engine::context::Context;
use crate::engine::policy::{Call, Facts, Judgement, Verdict, judge};
use crate::engine::text;
use crate::event::ToolCall;
use crate::guard::{self, Guard};
use crate::hook::Setup;
use crate::host;

/// The most of a call, or of its target, that an example shows.
const MAX_SHOWN_BYTES: usize = 400;

pub(crate) struct Options<'a> {
    pub sources: &'a [&'a Source],
    pub since: Timestamp,
    /// How many to keep for each rule.
    pub examples: usize,
    /// With the policy to judge by.
    pub setup: &'a Setup,
    /// With the policy to compare that one to.
    pub baseline: Option<&'a Setup>,
}

/// How far the reading of one host's history has come.
pub(crate) struct Progress<'a> {
    pub read: &'a Read,
    pub done: u64,
    pub total: u64,
}

pub(crate) fn replay(options: &Options, progress: &mut dyn FnMut(Progress)) -> Result<Tally> {
    let (machine, mut counter) = (Snapshot::new(), Counter::new(options.examples));
    let (home, mut reads) = (&options.setup.home, Vec::new());
    for source in options.sources {
        let host = host::named(source.name)?;
        let load = |setup: &Setup| Guard::load(&Setup { host, ..setup.clone() });
        let path = (source.path)(&host.folder(home), home);
        let mut replay = Replay {
            guard: load(options.setup)?,
            baseline: options.baseline.map(load).transpose()?,
            machine: &machine,
            memory: Memory::new(),
            since: options.since,
            read: Read::of(source.name, &path),
            counter: &mut counter,
            progress,
        };
        if replay.read.found {
            let read = (source.read)(&path, home, options.since, &mut replay);
            read.unwrap_or_else(|error| replay.failed(&path, error));
        }
        reads.push(replay.read);
    }
    Ok(counter.into_tally(options.since, reads, options.baseline.is_some()))
}

/// The replay of one host's history.
struct Replay<'a> {
    guard: Guard,
    baseline: Option<Guard>,
    machine: &'a Snapshot,
    memory: Memory,
    since: Timestamp,
    read: Read,
    counter: &'a mut Counter,
    progress: &'a mut dyn FnMut(Progress),
}

impl Replay<'_> {
    fn judge(&mut self, mut past: PastCall) -> Result<()> {
        let (guard, machine) = (&self.guard, self.machine);
        let credentials = &guard.credentials;
        let tool_call = guard.setup.host.call(past.tool.clone(), past.input.take());
        // A draft is no file that the guard depends on, wherever it lies.
        let installed = self.baseline.as_ref().unwrap_or(guard);
        let start = &self.memory.start_of(&past, installed, machine)?;
        let context = Context { machine, history: &self.memory, credentials, start };
        let judged = judged_by(guard, &tool_call, &context);
        let ruling_of =
            |judged: &Result<(Call, Judgement)>| Ruling::of(judged.as_ref().map(|it| &it.1));
        let ruling = ruling_of(&judged);
        let before =
            self.baseline.as_ref().map(|it| ruling_of(&judged_by(it, &tool_call, &context)));
        let redactor = guard.redactor(judged.as_ref().map_or(credentials, |it| &it.1.credentials));
        let example = |ruling: &Ruling| Example {
            time: past.time,
            host: self.read.host,
            session: past.session.clone(),
            folder: judged
                .as_ref()
                .map_or(start.started_in.clone(), |it| it.1.lowered.folder.to_string()),
            call: match &judged {
                Ok((call, _)) => guard::summary(call, &redactor),
                Err(_) => text::shorten(
                    &format!("{} {}", past.tool, redactor.json(&tool_call.input)),
                    MAX_SHOWN_BYTES,
                )
                .into(),
            },
            matched: redactor.after(&tool_call.input).start(&ruling.matched, MAX_SHOWN_BYTES),
            times: 1,
        };
        self.counter.count(&ruling, before.as_ref(), example);
        let Ok((call, judgement)) = &judged else { return Ok(()) };
        if let Some(stop) = judgement.findings.first().filter(|it| it.verdict == Verdict::Ask) {
            let context = Context { credentials: &judgement.credentials, ..context };
            let facts = Facts::new(call, &judgement.lowered, &guard.policy, &context);
            self.counter.suggest(budget::within(0, || suggest::sparing(&facts, stop)));
        }
        // Whatever the verdict, the call did run.
        self.memory.learn(&past, &tool_call, &call.actions, &judgement.lowered, &context);
        Ok(())
    }
}

fn judged_by<'a>(
    guard: &Guard,
    call: &'a ToolCall,
    context: &Context,
) -> Result<(Call<'a>, Judgement)> {
    let call = guard.call(call)?;
    let judgement = judge(&call, &guard.policy, context)?;
    Ok((call, judgement))
}

impl Sink for Replay<'_> {
    fn call(&mut self, call: PastCall) {
        if call.time >= self.since {
            match self.judge(call) {
                Ok(()) => self.read.calls += 1,
                Err(_) => self.unreadable(),
            }
        }
    }

    fn unreadable(&mut self) {
        self.read.unreadable += 1;
    }

    fn failed(&mut self, path: &Path, error: Error) {
        self.read.fail(format!("{}: {error:#}", path.display()));
    }

    fn progress(&mut self, done: u64, total: u64) {
        (self.progress)(Progress { read: &self.read, done, total });
    }
}
