//! The analysers that a spec can name, and applying a spec in each reading of its options.

use serde::Deserialize;

use super::{Call, cost_of};
use crate::engine::effects::arguments::{Arguments, Reading, Syntax};
use crate::engine::effects::lowering::{Lowering, Step};
use crate::engine::value::marks::MarkedText;

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Analyser {
    Adb,
    Awk,
    Container,
    Copy,
    Curl,
    Cut,
    DropDatabase,
    Echo,
    Env,
    Fd,
    Find,
    Git,
    Grep,
    HomeAssistant,
    Httpie,
    Interpreter,
    Just,
    Kill,
    Kubectl,
    Link,
    List,
    Make,
    Move,
    Names,
    Package,
    Parallel,
    Plain,
    Processes,
    Query,
    Restore,
    Sed,
    Shell,
    Sync,
    Tar,
    Tee,
    Tmux,
    Wget,
    Xargs,
}

impl Analyser {
    /// Whether another reading of its spec's options could show more. The others have a grammar of
    /// their own, or take all their operands alike.
    fn follows_the_spec(self) -> bool {
        use Analyser::*;
        matches!(
            self,
            Adb | Awk
                | Copy
                | Env
                | Httpie
                | Kubectl
                | Link
                | Move
                | Package
                | Parallel
                | Sed
                | Sync
                | Xargs
        )
    }
}

impl Lowering<'_> {
    pub(super) fn apply(&mut self, call: Call) -> Step {
        let Some(analyser) = call.spec.analyser else { return self.forms(call) };
        if analyser.follows_the_spec() {
            for reading in self.other_readings(call)? {
                self.spend(cost_of(call.words))?;
                self.guess(|this| this.analyse(analyser, Call { reading, ..call }))?;
            }
        }
        self.analyse(analyser, call)
    }

    pub(super) fn other_readings(&mut self, call: Call) -> Step<Vec<Reading>> {
        if !self.guesses.wanted || call.reading != Reading::default() {
            return Ok(Vec::new());
        }
        self.spend(cost_of(call.words))?;
        Ok(call.syntax().other_readings(call.words))
    }

    /// Walks `body` with each reading of `words`. All but the likeliest are guesses.
    pub(super) fn each_reading(
        &mut self,
        words: &[MarkedText],
        syntax: Syntax,
        body: impl Fn(&mut Self, &Arguments) -> Step,
    ) -> Step {
        let readings = if self.guesses.wanted { syntax.other_readings(words) } else { Vec::new() };
        for reading in readings {
            self.spend(cost_of(words))?;
            self.guess(|this| body(this, &Arguments::parse(words, Syntax { reading, ..syntax })))?;
        }
        body(self, &Arguments::parse(words, syntax))
    }

    fn analyse(&mut self, analyser: Analyser, call: Call) -> Step {
        match analyser {
            Analyser::Adb => self.adb(call),
            Analyser::Awk => self.awk(call),
            Analyser::Container => self.container(call),
            Analyser::Copy => self.copy(call, false),
            Analyser::Curl => self.curl(call),
            Analyser::Cut => self.cut(call),
            Analyser::DropDatabase => self.drop_database(call),
            Analyser::Echo if call.name.ends_with("printf") => self.printf(call.words),
            Analyser::Echo => self.echo(call.words),
            Analyser::Env => self.env(call),
            Analyser::Fd => self.fd(call),
            Analyser::Find => self.find(call),
            Analyser::Git => self.git(call),
            Analyser::Grep => self.grep(call),
            Analyser::HomeAssistant => self.home_assistant(call),
            Analyser::Httpie => self.httpie(call),
            Analyser::Interpreter => self.interpreter(call),
            Analyser::Just => self.just(call),
            Analyser::Kill => self.kill(call),
            Analyser::Kubectl => self.kubectl_delete(call),
            Analyser::Link => self.link(call),
            Analyser::List => self.list(call),
            Analyser::Make => self.make(call),
            Analyser::Move => self.copy(call, true),
            Analyser::Names => self.names(call),
            Analyser::Package => self.package_scripts(call),
            Analyser::Parallel => self.parallel(call),
            Analyser::Plain => self.plain(call),
            Analyser::Processes => self.processes(call),
            Analyser::Query => self.query(call),
            Analyser::Restore => self.restore(call),
            Analyser::Sed => self.sed(call),
            Analyser::Shell => self.shell_program(call),
            Analyser::Sync => self.sync(call),
            Analyser::Tar => self.tar(call),
            Analyser::Tee => self.tee(call),
            Analyser::Tmux => self.tmux(call),
            Analyser::Wget => self.wget(call),
            Analyser::Xargs => self.xargs(call),
        }
    }
}
