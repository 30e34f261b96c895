//! What git's forms cannot say: its global options, pushes, checkouts and the paths it prints.

use super::subcommands::is_one_of;
use super::{Call, owned};
use crate::engine::effects::arguments::{Arguments, Syntax};
use crate::engine::effects::effect::{Site, Target};
use crate::engine::effects::files::Links;
use crate::engine::effects::lowering::{Lowering, Step};
use crate::engine::effects::verb::Verb;
use crate::engine::machine::work_tree::{self, WorkTree};
use crate::engine::packs::Hazard;
use crate::engine::path::join;
use crate::engine::value::Value;
use crate::engine::value::marks::{
    DEEP, FRESH, Marked, MarkedText, SOME, STAR, UNKNOWN, is_unknown,
};

const GLOBAL_VALUED: &str = "-C -c --git-dir --work-tree --namespace --exec-path --config-env";
const GLOBAL_SWITCHES: &str = "-p -P --paginate --no-pager --bare --no-optional-locks";
const SHARED_BRANCHES: [&str; 4] = ["main", "master", "trunk", "production"];
/// Git ignores an alias that has the name of one of its own commands.
const OWN_COMMANDS: &str = "add branch checkout commit diff fetch log merge pull push show status";
/// The commands that can stop on a conflict.
const MERGING: [&str; 7] = ["merge", "rebase", "pull", "cherry-pick", "revert", "stash", "am"];
const PUSH_SWITCHES: &str = "-d -f -n -q -u -v --all --branches --delete --dry-run --force --mirror \
    --prune --tags --set-upstream";
const CHECKOUT_SWITCHES: &str =
    "-d -f -m -p -q -t --detach --force --merge --ours --patch --theirs";
/// With these, `checkout` and `restore` put one side of a conflict in place, or the conflict itself.
const SIDES: &str = "--ours --theirs -2 -3 -m --merge --conflict";

impl Lowering<'_> {
    pub(super) fn git(&mut self, call: Call) -> Step {
        let syntax = Syntax { switches: [GLOBAL_SWITCHES, ""], ..Syntax::valued(GLOBAL_VALUED) };
        self.each_reading(call.words, syntax.options_first(), |this, global| {
            this.git_command(call, global)
        })
    }

    /// `global` holds git's own options. Its operands are the command and all that follows.
    fn git_command(&mut self, call: Call, global: &Arguments) -> Step {
        let folders = global
            .values("-C")
            .into_iter()
            .chain(global.value("--work-tree").or(call.state.value("GIT_WORK_TREE")));
        let state =
            call.state.in_folder(folders.fold(call.cwd().into(), |cwd: MarkedText, folder| {
                self.locate(&cwd, folder, Links::Follow).spelt.marked().to_owned()
            }));
        let words = owned(&global.texts());
        let Some((command, arguments)) = words.split_first() else { return Ok(()) };
        for (key, value) in global.values("-c").iter().filter_map(|setting| setting.split_once('='))
        {
            if key.strip_prefix("alias.") == Some(command) && !is_one_of(OWN_COMMANDS, command) {
                let code =
                    value.strip_prefix('!').map_or_else(|| format!("git {value}"), Into::into);
                self.shell(&format!("{code} \"$@\""), &words, &state)?;
            } else if ["pager", "editor", "command", "fsmonitor"]
                .iter()
                .any(|ending| key.to_lowercase().ends_with(ending))
            {
                self.shell(value, &[], &state)?;
            }
        }
        let call = Call { words: &words, state: &state, ..call };
        let parse_with = |valued, switches| {
            let syntax = Syntax { switches: [switches, ""], ..Syntax::valued(valued) };
            Arguments::parse(arguments, Syntax { abbreviates: true, ..syntax })
        };
        let parse = |valued| parse_with(valued, "");
        match command.as_str() {
            "push" => {
                let valued = "-o --push-option --repo --receive-pack --exec";
                self.git_push(call, &parse_with(valued, PUSH_SWITCHES))?
            }
            "checkout" => self
                .git_checkout(call, &parse_with("-b -B --orphan --conflict", CHECKOUT_SWITCHES))?,
            "restore" if parse("").has(SIDES) && self.may_have_conflicts(call) => return Ok(()),
            "stash" => self.git_stash(call, &parse("-m --message"))?,
            "clone" => self.git_clone(
                call,
                &parse(
                    "-b --branch -o --origin -c --config --depth --reference --filter -j --jobs",
                ),
            )?,
            // An empty helper switches off those that hold the user's credentials.
            "credential" if global.values("-c").contains(&"credential.helper=") => return Ok(()),
            "show" | "cat-file" => {
                for (_, path) in
                    parse("").texts().iter().filter_map(|object| object.split_once(':'))
                {
                    let content = self.content(call.cwd(), path, false)?;
                    self.print(&content.scrambled())?;
                }
            }
            _ => {}
        }
        if let Some(output) = self.git_output(call, command, &parse("")) {
            return self.print_line(&output);
        }
        self.forms(call)
    }

    /// The output of the commands whose output is a path or a name.
    fn git_output(&self, call: Call, command: &str, parsed: &Arguments) -> Option<MarkedText> {
        let some_files = || join(".", &format!("{DEEP}/{SOME}"));
        Some(match command {
            "rev-parse" if parsed.has("--show-toplevel") => {
                self.git_top(call).map_or_else(|| UNKNOWN.into(), Into::into)
            }
            "rev-parse" if parsed.has("--git-dir --absolute-git-dir") => {
                join(self.git_top(call)?, ".git")
            }
            "rev-parse" if !parsed.has("--show* --git*") => FRESH.into(),
            "describe" | "rev-list" | "merge-base" => FRESH.into(),
            "branch" if parsed.has("--show-current") => FRESH.into(),
            "ls-files" => match parsed.texts()[..] {
                [glob] if glob.starts_with(['*', STAR]) => format!("./{DEEP}/{}", glob.globbed()),
                _ => some_files(),
            },
            "diff" | "grep" if parsed.has("--name-only -l") => some_files(),
            _ => return None,
        })
    }

    fn git_top<'c>(&self, call: Call<'c>) -> Option<&'c str> {
        work_tree::enclosing(self.context.machine, call.cwd())
            .filter(|_| self.frame.site == Site::Local && call.cwd().is_exact())
    }

    fn git_push(&mut self, call: Call, parsed: &Arguments) -> Step {
        if parsed.surely_has("-n --dry-run") || parsed.surely_has("-h --help") {
            return Ok(());
        }
        let operands = parsed.texts();
        let refspecs = operands.get(1..).unwrap_or_default();
        let forces = parsed.has("-f --force --mirror")
            || refspecs.iter().any(|refspec| refspec.starts_with('+'));
        if forces || parsed.has("--force-w*") && self.pushes_shared_branch(call, parsed, refspecs) {
            self.report_command(Hazard::REWRITE_SHARED_HISTORY, &call.line(), call.state)?;
        }
        if parsed.has("-d --delete --prune")
            || refspecs.iter().any(|refspec| refspec.starts_with(':'))
        {
            self.report_command(Hazard::DELETE_REMOTE_REF, &call.line(), call.state)?;
        }
        Ok(())
    }

    fn pushes_shared_branch(&self, call: Call, parsed: &Arguments, refspecs: &[&str]) -> bool {
        let repository = self.git_top(call).map(|top| WorkTree::open(self.context.machine, top));
        let default = repository.as_ref().and_then(WorkTree::default_branch);
        let current = || self.checked_out.clone().or_else(|| repository.as_ref()?.branch());
        let is_shared = |refspec: &&str| {
            let branch = match refspec
                .rsplit(':')
                .next()
                .unwrap_or(refspec)
                .trim_start_matches("refs/heads/")
            {
                name if matches!(name, "HEAD" | "@") || name == FRESH.to_string() => current(),
                name => Some(name.to_owned()).filter(|name| !name.starts_with(is_unknown)),
            };
            branch.is_none_or(|branch| {
                SHARED_BRANCHES.contains(&branch.as_str()) || Some(branch) == default
            })
        };
        parsed.has("--all --branches")
            || if refspecs.is_empty() { is_shared(&"HEAD") } else { refspecs.iter().any(is_shared) }
    }

    fn git_checkout(&mut self, call: Call, parsed: &Arguments) -> Step {
        if parsed.surely_has("-h --help") {
            return Ok(());
        }
        let operands = parsed.texts();
        let branches = parsed.value("-b -B --orphan");
        let names_paths = match operands[..] {
            _ if parsed
                .separator
                .is_some_and(|at| parsed.operands.iter().any(|operand| operand.index > at)) =>
            {
                true
            }
            _ if branches.is_some() || parsed.surely_has("-d --detach -t --track") => false,
            [only] => self.looks_like_path(call.cwd(), only),
            ref others => others.len() > 1,
        };
        let resolves = || parsed.has(SIDES) && self.may_have_conflicts(call);
        if parsed.has("-f --force -p --patch --pathspec-from-file") || names_paths && !resolves() {
            return self.report_in(Hazard::DISCARD_WORK, call.cwd());
        }
        if let Some(branch) = branches.or(operands.first().copied()) {
            self.checked_out = Some(branch.into());
        }
        Ok(())
    }

    /// Taking a side is how a conflict is resolved. Without one, it is a plain discard.
    fn may_have_conflicts(&self, call: Call) -> bool {
        let mut earlier = self.effects.iter().filter(|effect| effect.verb == Verb::Run);
        let merges = |words: &[Value]| words.iter().any(|word| MERGING.contains(&word.marked()));
        let unmerged = |top| self.context.machine.ask_git(top, &["ls-files", "--unmerged"], "");
        self.frame.site != Site::Local
            || earlier.any(|run| run.program().as_deref() == Some("git") && merges(&run.command))
            || self.git_top(call).and_then(unmerged).is_some_and(|files| !files.is_empty())
    }

    /// Untracked files leave the whole work tree, wherever in it the command runs.
    fn git_stash(&mut self, call: Call, parsed: &Arguments) -> Step {
        let operands = parsed.texts();
        let paths = match operands[..] {
            _ if !parsed.has("-u --include-untracked -a --all") => return Ok(()),
            ["show" | "list", ..] => return Ok(()),
            [] | ["push"] | ["save", ..] => &[self.git_top(call).unwrap_or(".")][..],
            ["push", ref paths @ ..] | ref paths => paths,
        };
        paths
            .iter()
            .try_for_each(|path| self.touch(Hazard::RESET_FILES.into(), call.cwd(), path, true))
    }

    fn looks_like_path(&self, cwd: &str, word: &str) -> bool {
        let extension = word.file_name().rsplit_once('.').map(|(_, extension)| extension);
        let location = self.locate(cwd, word, Links::Keep);
        word.starts_with(['.', ':'])
            || word.ends_with('/')
            || word.has_wildcard()
            || word.contains('*')
            || extension.is_some_and(|ending| {
                (2..=4).contains(&ending.len()) && ending.chars().all(|c| c.is_ascii_lowercase())
            })
            || location.local_path().is_some_and(|path| self.context.machine.exists(path))
    }

    fn git_clone(&mut self, call: Call, parsed: &Arguments) -> Step {
        let operands = parsed.texts();
        let Some(url) = operands.first() else { return Ok(()) };
        if url.contains("://") {
            self.emit(Verb::Mention, Target::url(&url.unglobbed()));
        }
        let folder =
            operands.get(1).copied().unwrap_or_else(|| url.file_name().trim_end_matches(".git"));
        self.touch(Verb::Create, call.cwd(), folder, false)
    }
}
