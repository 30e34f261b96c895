//! The `[confine]` table of a policy. `docs/research.md` explains each key.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::containers::Caps;
use crate::engine::effects::Site;

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Confinement {
    /// The trees that may be read, besides the workspace.
    pub reads: Vec<String>,
    /// Each is a program's name and the words that must follow it.
    pub(super) programs: Vec<String>,
    /// The only options that a program, or one entry of `programs`, may have.
    pub options: BTreeMap<String, String>,
    /// The variables that may be set for one command.
    pub(super) variables: Vec<String>,
    /// Names that are not public, each with all below it.
    pub private_hosts: Vec<String>,
    pub(super) containers: Caps,
    /// The ids of the Proxmox guests that may be used.
    pub(super) guests: Vec<u32>,
}

impl Confinement {
    /// Lists grow; a cap of the owner's replaces the preset's.
    pub fn extend(&mut self, preset: Self) {
        self.reads.extend(preset.reads);
        self.programs.extend(preset.programs);
        for (program, options) in preset.options {
            self.options.entry(program).or_default().insert_str(0, &format!("{options} "));
        }
        self.variables.extend(preset.variables);
        self.private_hosts.extend(preset.private_hosts);
        self.containers.extend(preset.containers);
        self.guests.extend(preset.guests);
    }

    /// The placeholders of a rule's advice, and the lists that they stand for.
    pub(crate) fn allowances(&self) -> [(&'static str, Vec<String>); 5] {
        [
            ("{reads}", self.reads.clone()),
            ("{programs}", self.programs.clone()),
            ("{variables}", self.variables.clone()),
            ("{caps}", self.containers.as_options()),
            ("{guests}", self.guests.iter().map(u32::to_string).collect()),
        ]
    }

    /// What a key of `options` can be.
    pub fn keys(&self) -> impl Iterator<Item = &str> + Clone {
        self.programs.iter().flat_map(|entry| entry.split(' ').take(1).chain([entry.as_str()]))
    }

    pub(super) fn is_guest(&self, id: &str) -> bool {
        self.guests.iter().any(|guest| guest.to_string() == id)
    }

    /// Anything may run in these. The command that leads there is judged instead.
    pub(super) fn is_sandbox(&self, site: &Site) -> bool {
        match site {
            Site::Throwaway(_) => true,
            Site::Remote(name) => name.exact().is_some_and(|id| self.is_guest(id)),
            Site::Local | Site::Backend(_) => false,
        }
    }
}
