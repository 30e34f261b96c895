//! `herma install`, `uninstall` and `doctor`, run on throwaway homes.

mod doctor;
mod installing;
mod saved_settings;
mod script;
use std::fs;

use yaml_rust2::{Yaml, YamlLoader};

use crate::support::Sandbox;

const CONFIG: &str = ".hermes/config.yaml";
const CONSENT: &str = ".hermes/shell-hooks-allowlist.json";
const BRIDGE: &[&str] = &["install"];
const SHELL_HOOKS: &[&str] = &["install", "--shell-hooks"];

impl Sandbox {
    pub(crate) fn read(&self, path: &str) -> String {
        fs::read_to_string(self.home.join(path)).unwrap()
    }

    fn settings(&self) -> Yaml {
        let text = self.read(CONFIG);
        let documents = YamlLoader::load_from_str(text.trim_start_matches('\u{feff}'));
        documents.unwrap_or_else(|error| panic!("{error}:\n{text}")).pop().unwrap_or(Yaml::Null)
    }

    /// What a successful `herma` prints.
    #[track_caller]
    pub(crate) fn say(&self, arguments: &[&str]) -> String {
        String::from_utf8(self.herma(arguments).success().get_output().stdout.clone()).unwrap()
    }
}

/// The strings in a list, or the commands in a list of hooks.
fn listed(list: &Yaml) -> Vec<&str> {
    let items = list.as_vec().into_iter().flatten();
    items.map(|item| item.as_str().or(item["command"].as_str()).unwrap()).collect()
}
