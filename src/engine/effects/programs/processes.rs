//! Listing and killing processes: which of them a name or a pipeline picks.

use super::Call;
use super::subcommands::is_one_of;
use crate::engine::effects::arguments::Arguments;
use crate::engine::effects::effect::Target;
use crate::engine::effects::flow::Origin;
use crate::engine::effects::lowering::{Lowering, Step};
use crate::engine::packs::Hazard;
use crate::engine::value::marks::{FRESH, Marked, MarkedText, UNKNOWN};

/// What runs many unrelated programs under its own name.
const RUNTIMES: &str = "python pypy node nodejs bun deno java ruby perl php dotnet electron beam.smp \
    bash zsh sh fish";
/// The options of `pgrep` and `pkill` that keep to one family of processes.
const NARROWING: &str = "-P --parent -g --pgroup -s --session -t --terminal -F --pidfile --cgroup";
/// The same for `ps`.
const PICKING: &str = "-p --pid --ppid -q --quick-pid -g -s --sid -t --tty";

impl Lowering<'_> {
    /// In `kill -1 -1` the first is a signal and the second is every process.
    pub(super) fn kill(&mut self, call: Call) -> Step {
        let processes = match call.words {
            [option, ..] if matches!(option.as_str(), "-0" | "-l" | "-L") => &[],
            [option, _, rest @ ..] if matches!(option.as_str(), "-s" | "-n" | "--signal") => rest,
            [signal, rest @ ..] if signal.starts_with('-') => rest,
            all => all,
        };
        // These signals ask the first process to reload, which is routine in a container.
        let reloads = call
            .words
            .iter()
            .take(2)
            .any(|word| ["HUP", "USR1", "USR2"].iter().any(|signal| word.ends_with(signal)));
        if processes.iter().any(|process| process == "-1" || process == "1" && !reloads) {
            self.report_command(Hazard::KILL_EVERYTHING, &call.line(), call.state)?;
        } else if processes.iter().any(|it| self.origins.of(it).contains(&Origin::Processes)) {
            self.report_command(Hazard::KILL_RUNTIME, &call.line(), call.state)?;
        } else if processes.iter().any(|it| self.origins.of(it).iter().any(is_gateways_id)) {
            self.report_command(Hazard::STOP_AGENT, &call.line(), call.state)?;
        }
        Ok(())
    }

    /// `pkill` and `killall`, and the programs that print the ids for `kill`.
    pub(super) fn processes(&mut self, call: Call) -> Step {
        let parsed = call.parse();
        if call.name == "ps" {
            return self.ps(call, &parsed);
        }
        let is_narrowed = call.name != "killall" && !parsed.values(NARROWING).is_empty();
        let names = [parsed.texts(), parsed.values("-c")].concat();
        let is_broad = !is_narrowed && names.iter().any(|name| self.picks_a_runtime(name));
        match call.name {
            "pkill" | "killall" if is_broad && !call.is_harmless(&parsed) => {
                self.report_command(Hazard::KILL_RUNTIME, &call.line(), call.state)
            }
            "pkill" | "killall" => Ok(()),
            _ => {
                let ids = if is_broad { self.mark(Origin::Processes)? } else { FRESH.into() };
                self.print_line(&ids)
            }
        }
    }

    fn ps(&mut self, call: Call, parsed: &Arguments) -> Step {
        let names = parsed.values("-C");
        let lists_many = match names.is_empty() {
            true => !parsed.has(PICKING),
            false => names.iter().any(|name| self.picks_a_runtime(&name.replace(',', "|"))),
        };
        let output = match lists_many {
            _ if shows_environments(parsed) => {
                self.mark(Origin::Content(Target::token(&call.line())))?.scrambled()
            }
            true => self.mark(Origin::Processes)?,
            false => UNKNOWN.into(),
        };
        self.print_line(&output)
    }

    /// What is left of `input` after a search: a list of processes may now be a short one.
    pub(super) fn matching_processes(
        &mut self,
        input: MarkedText,
        patterns: &[&str],
    ) -> Step<MarkedText> {
        let is_narrowed = self.origins.of(&input).contains(&Origin::Processes)
            && !patterns.is_empty()
            && !patterns.iter().any(|pattern| self.picks_a_runtime(pattern));
        match is_narrowed {
            true => self.map_origins(&input, |it| Some(it).filter(|it| *it != Origin::Processes)),
            false => Ok(input),
        }
    }

    /// Whether a regular expression asks for no more than a runtime's name, or the host's.
    fn picks_a_runtime(&self, pattern: &str) -> bool {
        let is_broad = |word: &str| {
            let name = word.file_name().trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
            let starts_runtime = || RUNTIMES.split_whitespace().any(|it| it.starts_with(name));
            let host = self.context.start.host.processes;
            is_one_of(RUNTIMES, name)
                || name.len() >= 2 && starts_runtime()
                || name.len() >= 3 && host.iter().any(|line| line.contains(name))
        };
        let plain = pattern.unglobbed().to_lowercase().replace("\\b", "").replace(".*", " ");
        let plain = plain.replace(['\\', '^', '$', '[', ']', '(', ')', '?', '*', '+'], "");
        plain.split('|').any(|choice| {
            let mut words = choice.split_whitespace().filter(|word| !word.starts_with('-'));
            words.next().is_some_and(is_broad) && words.all(is_broad)
        })
    }
}

fn is_gateways_id(origin: &Origin) -> bool {
    matches!(origin, Origin::Content(Target::Path(file)) if file.path.has_name("gateway.pid"))
}

/// With macOS's `-E`, or with an `e` among BSD's options, which have no dash.
fn shows_environments(parsed: &Arguments) -> bool {
    let takes_value = |c: char| "oOkptUq".contains(c);
    let mut is_value = false;
    let has_e = parsed.operands.iter().any(|operand| {
        let letters = operand.text.split(takes_value).next().unwrap_or_default();
        let are_options = !is_value && letters.chars().all(|c| c.is_ascii_alphabetic());
        is_value = are_options && operand.text.ends_with(takes_value);
        are_options && letters.contains('e')
    });
    has_e || parsed.has("-E -o=*environ* --format=*environ*")
}
