//! `--host`, for the commands that wire and unwire.

use clap::builder::PossibleValuesParser;

use crate::host::coding::{CODING_AGENTS, CodingAgent};
use crate::host::{self, Host};

pub(super) const EVERY: &str = "all";

#[derive(clap::Args)]
pub(super) struct Hosts {
    /// Act on these agents instead of on Hermes alone
    #[arg(long = "host", value_name = "NAME", value_delimiter = ',', value_parser = known())]
    names: Vec<String>,
}

pub(super) fn known() -> PossibleValuesParser {
    PossibleValuesParser::new(host::ALL.map(Host::name).into_iter().chain([EVERY]))
}

impl Hosts {
    pub(super) fn are_all(&self) -> bool {
        self.has(EVERY)
    }

    /// Whether the default host was named, or none was.
    pub(super) fn have_default(&self) -> bool {
        self.names.is_empty() || self.has(host::DEFAULT.name())
    }

    pub(super) fn coding_agents(&self) -> impl Iterator<Item = &'static CodingAgent> {
        CODING_AGENTS.into_iter().filter(|agent| self.are_all() || self.has(agent.name))
    }

    pub(super) fn has(&self, name: &str) -> bool {
        self.names.iter().any(|it| it == name)
    }
}
