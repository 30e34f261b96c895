//! A database on this machine that is named for tests holds nothing to lose.

use super::Client;
use crate::engine::effects::arguments::{Arguments, Syntax};
use crate::engine::effects::bash::State;
use crate::engine::effects::effect::Site;
use crate::engine::effects::lowering::{Lowering, Step};
use crate::engine::effects::programs::Call;
use crate::engine::effects::programs::subcommands::is_one_of;
use crate::engine::effects::spec::FormEffect;
use crate::engine::effects::verb::Verb;
use crate::engine::net::Address;
use crate::engine::value::marks::{Marked, MarkedText};

/// The clients that talk to this machine unless they are told otherwise.
const LOCAL_BY_DEFAULT: &str =
    "psql pgcli dropdb mysql mariadb mycli mysqladmin mariadb-admin mongosh mongo";
const HOST_VARIABLES: [&str; 4] = ["PGHOST", "PGHOSTADDR", "PGSERVICE", "MYSQL_HOST"];
/// Arguments and commands that may name a host in some other way.
const INDIRECT: [&str; 5] = ["host=", "hostaddr=", "service=", "\\c", "\\r"];
const CONTAINER_TOOLS: &str = "docker podman docker-compose";

pub(super) fn is_scratch_name(name: &str) -> bool {
    name.is_exact() && name.to_lowercase().ends_with("_test")
}

fn is_local(host: &str) -> bool {
    host.is_exact() && (host.starts_with('/') || Address::of_marked(host).is_loopback())
}

impl Lowering<'_> {
    /// `dropdb NAME` and `mysqladmin drop NAME`.
    pub(in crate::engine::effects::programs) fn drop_database(&mut self, call: Call) -> Step {
        let is_scratch =
            matches!(call.parse().texts()[..], [name] | ["drop", name] if is_scratch_name(name));
        if is_scratch && self.is_local_client(call.state, "") { Ok(()) } else { self.forms(call) }
    }

    /// `mongosh NAME --eval 'db.dropDatabase()'`.
    pub(super) fn drops_own_scratch(&self, client: Client, text: &str) -> bool {
        let name = self.frame.command.get(1).map(|word| word.marked().file_name());
        *client.language == FormEffect::Mongo
            && text.trim().trim_end_matches(';') == "db.dropDatabase()"
            && name.is_some_and(is_scratch_name)
            && self.is_local_client(client.state, text)
    }

    pub(super) fn is_local_client(&self, state: &State, statements: &str) -> bool {
        let words: Vec<MarkedText> =
            self.frame.command.iter().skip(1).map(|it| it.marked().into()).collect();
        let parsed = Arguments::parse(
            &words,
            Syntax::valued("-h --host --hostname -d --dbname -U -u --password"),
        );
        let is_set =
            |name| state.assigned.contains(name) || self.context.machine.has_variable(name);
        let stays = |text: &str| {
            !INDIRECT.iter().any(|way| text.contains(way))
                && (!text.contains("://") || is_local(text))
        };
        let places = [parsed.texts(), parsed.values("-d --dbname")].concat();
        is_one_of(LOCAL_BY_DEFAULT, &self.client_name())
            && self.runs_on_this_machine()
            && parsed.values("-h --host --hostname").into_iter().all(is_local)
            && places.into_iter().all(|word| {
                !word.has_unknown()
                    && stays(word)
                    && (word.contains("://") || !word.contains('/') || is_local(word))
            })
            && !parsed.has("--defaults* --login-path --ho --hos")
            && stays(statements)
            && HOST_VARIABLES
                .into_iter()
                .all(|name| state.value(name).map_or(!is_set(name), is_local))
    }

    /// Or in one of its containers.
    fn runs_on_this_machine(&self) -> bool {
        let Site::Remote(container) = &self.frame.site else {
            return self.frame.site == Site::Local;
        };
        let effects = if self.frame.guessed { &self.guesses.effects } else { &self.effects };
        let mut starts = effects.iter().rev().take(64).filter(|it| it.verb == Verb::Run);
        starts.find(|run| run.site != self.frame.site).is_some_and(|run| {
            run.site == Site::Local
                && run.program().is_some_and(|name| is_one_of(CONTAINER_TOOLS, &name))
                && run.command.get(1).is_some_and(|word| !word.marked().starts_with('-'))
                && run.command.contains(container)
        })
    }
}
