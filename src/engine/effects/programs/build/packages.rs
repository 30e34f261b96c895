//! The scripts of `package.json`, as npm, pnpm, Yarn, Bun and their helpers run them.

use serde_json::Value as Json;

use super::BuildFile;
use crate::engine::effects::arguments::Arguments;
use crate::engine::effects::bash::State;
use crate::engine::effects::lowering::{Lowering, Step};
use crate::engine::effects::programs::Call;
use crate::engine::effects::programs::subcommands::is_one_of;
use crate::engine::shell::escapes;
use crate::engine::text::spelling::respell;
use crate::engine::text::wildcard;
use crate::engine::value::marks::{FRESH, Marked, MarkedText};

/// The commands that run scripts of other names. Each of those has its `pre` and `post` too.
const LIFECYCLES: [(&str, &str); 8] = [
    ("install i ci clean-install", "install prepublish prepare"),
    ("it install-test cit", "install prepublish prepare test"),
    ("test t tst", "test"),
    ("start", "start"),
    ("stop", "stop"),
    ("restart", "restart stop start"),
    ("pack", "pack prepare"),
    ("publish", "prepublishOnly pack prepare publish"),
];
/// What the package manager sets for a script.
const PROVIDED: [&str; 3] = ["npm_package_name", "npm_package_version", "npm_lifecycle_event"];

pub(super) struct Package {
    pub file: BuildFile,
    pub json: Json,
}

/// The scripts that a command asks for.
#[derive(Default)]
struct Wanted<'c> {
    /// They may hold wildcards.
    names: Vec<&'c str>,
    /// They are added to the script's own words.
    arguments: Vec<&'c str>,
    /// The packages of the workspace to run them in, in place of the nearest.
    members: Vec<&'c str>,
}

fn wanted<'c>(call: Call<'c>, parsed: &Arguments<'c>) -> Wanted<'c> {
    let mut members = parsed.values("--filter -F --workspace");
    members.extend(parsed.values("-w").into_iter().filter(|_| call.name == "npm"));
    if members.is_empty() && parsed.has("-r --recursive --workspaces -ws") {
        members.push("*");
    }
    let operands = parsed.texts();
    let operands = match (call.name, operands.as_slice()) {
        ("npm-run-all" | "run-s" | "run-p", names) => {
            let names = names.iter().filter_map(|name| name.split(' ').next()).collect();
            return Wanted { names, ..Wanted::default() };
        }
        ("concurrently", commands) => {
            let script = |command: &&'c str| {
                let (manager, name) = command.split(' ').next()?.split_once(':')?;
                is_one_of("npm pnpm yarn bun", manager).then_some(name)
            };
            return Wanted {
                names: commands.iter().filter_map(script).collect(),
                ..Wanted::default()
            };
        }
        ("node", _) => return Wanted { names: parsed.values("--run"), ..Wanted::default() },
        ("turbo" | "lerna", ["run", names @ ..] | names) => {
            let members = if members.is_empty() { vec!["*"] } else { members };
            return Wanted { names: names.to_vec(), members, ..Wanted::default() };
        }
        ("yarn", ["workspace", member, rest @ ..]) => {
            members.push(member);
            rest
        }
        ("yarn", ["workspaces", "foreach", rest @ ..] | ["workspaces", rest @ ..]) => {
            members.push("*");
            rest
        }
        ("yarn", []) => &["install"],
        (_, operands) => operands,
    };
    let (names, rest) = match operands {
        ["run" | "run-script" | "rum" | "urn" | "task", name, rest @ ..] => (vec![*name], rest),
        // Installing a named package runs none of the project's own scripts.
        ["install" | "i", _, ..] => (Vec::new(), &[][..]),
        ["test", ..] if call.name == "bun" => (Vec::new(), &[][..]),
        [command, rest @ ..] => match LIFECYCLES.iter().find(|it| is_one_of(it.0, command)) {
            Some(_)
                if parsed.surely_has("--ignore-scripts")
                    && !is_one_of("test start stop", command) =>
            {
                (Vec::new(), rest)
            }
            Some((_, scripts)) => (scripts.split(' ').collect(), rest),
            None if call.name == "npm" && *command != "version" => (Vec::new(), rest),
            None => (vec![*command], rest),
        },
        [] => (Vec::new(), operands),
    };
    // npm keeps the options before `--` for itself, and the others pass on all that follows.
    let own_operands = parsed.operands.len() - rest.len();
    let after_name = own_operands.checked_sub(1).and_then(|last| parsed.operands.get(last));
    let arguments = match after_name.filter(|_| call.name != "npm") {
        Some(name) => {
            let words = call.words.iter().skip(name.index + 1).map(String::as_str);
            words.skip_while(|word| *word == "--").collect()
        }
        None => rest.to_vec(),
    };
    Wanted { arguments: if names.len() == 1 { arguments } else { Vec::new() }, names, members }
}

impl Lowering<'_> {
    pub(in crate::engine::effects::programs) fn package_scripts(&mut self, call: Call) -> Step {
        let parsed = call.parse();
        let wanted = wanted(call, &parsed);
        if wanted.names.is_empty() {
            return Ok(());
        }
        let state = call.moved(&parsed);
        self.guess(|this| {
            let packages = match wanted.members.is_empty() {
                true => this.nearest_package(&state.cwd)?.into_iter().collect(),
                false => this.members(&state.cwd, &wanted.members)?,
            };
            packages.iter().try_for_each(|package| this.run_scripts(package, &wanted, &state))
        })
    }

    pub(super) fn nearest_package(&mut self, folder: &str) -> Step<Option<Package>> {
        Ok(self.nearest_build_file(folder, &["package.json"])?.and_then(Package::of))
    }

    fn run_scripts(&mut self, package: &Package, wanted: &Wanted, state: &State) -> Step {
        let Some(scripts) = package.json.get("scripts").and_then(Json::as_object) else {
            return Ok(());
        };
        let mut inside = state.in_folder(package.file.folder().into());
        inside.export("INIT_CWD", state.cwd.clone());
        PROVIDED.iter().for_each(|name| inside.export(name, FRESH.into()));
        // These are not the agent's settings.
        inside.assigned = state.assigned.clone();
        let patterns: Vec<MarkedText> = wanted.names.iter().map(|name| name.unglobbed()).collect();
        self.spend(16 * patterns.len() * scripts.len())?;
        let is_wanted = |name: &str| patterns.iter().any(|pattern| wildcard(pattern, name));
        for (name, code) in scripts.iter().filter_map(|(name, code)| Some((name, code.as_str()?))) {
            // An escape in JSON must not spell a mark.
            let code = &*if package.file.text.is_exact() {
                respell(code).to_string()
            } else {
                code.into()
            };
            let around = name.strip_prefix("pre").or(name.strip_prefix("post"));
            let code = match is_wanted(name) {
                true => wanted
                    .arguments
                    .iter()
                    .fold(code.to_owned(), |code, argument| code + " " + &escapes::quote(argument)),
                false if around.is_some_and(is_wanted) => code.into(),
                false => continue,
            };
            self.in_build_file(&package.file, name, true, |this| this.shell(&code, &[], &inside))?;
        }
        Ok(())
    }
}

impl Package {
    /// No package manager runs anything from a file that does not parse.
    pub(super) fn of(file: BuildFile) -> Option<Self> {
        Some(Self { json: serde_json::from_str(&file.text).ok()?, file })
    }
}
