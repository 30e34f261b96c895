//! `herma undo`.

mod list;
mod preview;

use std::path::{self, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, bail, ensure};
use jiff::Timestamp;

use super::log::moment;
use super::output;
use crate::approvals;
use crate::audit::{self, Entry, Kind};
use crate::engine::effects::paths;
use crate::engine::path::{ancestors, file_name, join};
use crate::engine::policy::Facts;
use crate::engine::text;
use crate::engine::text::spelling::{self, spell_path};
use crate::guard::{Guard, HOOK};
use crate::home::Home;
use crate::undo::{self, Plan, Save, Selection, UndoStore};

/// Bring back files that an agent changed or deleted
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  herma undo                       what can be brought back
  herma undo k7m2qx9p              the files of one call
  herma undo notes/plan.md --diff  the last saved version of a file or folder
  herma undo --session ID          everything, as it was before that session
  herma undo --since 12h           everything, as it was 12 hours ago")]
pub(crate) struct Args {
    /// An id from the list, or a file or folder
    #[arg(value_name = "ID|PATH", conflicts_with_all = ["session", "since"])]
    what: Option<PathBuf>,
    /// Bring each file back to how it was before this session
    #[arg(long, value_name = "ID", conflicts_with = "since")]
    session: Option<String>,
    /// The same for this long ago (12h), this date in UTC or this RFC 3339 time
    #[arg(long, value_name = "WHEN", value_parser = moment)]
    since: Option<Timestamp>,
    /// Do not ask for confirmation
    #[arg(long, short)]
    yes: bool,
    /// Show what would be restored, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Show how each file would change
    #[arg(long, conflicts_with = "json")]
    diff: bool,
    /// Also replace files that were changed after the agent's last call, or cannot be saved first
    #[arg(long)]
    force: bool,
    /// List every save, not only the latest
    #[arg(long, conflicts_with_all = ["what", "session", "since"])]
    all: bool,
    /// Print JSON; to restore, it needs --yes
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(args: Args, home: &Home) -> Result<ExitCode> {
    approvals::ensure_owner()?;
    let store = UndoStore::new(home);
    let (saves, damage) = store.all();
    damage.iter().for_each(|error| output::warn(format_args!("{error:#}")));
    Guard::load_or_standard(&HOOK.setup(home)).with_facts(|facts| {
        let plan = |selection: &Selection| Plan::of(selection, &store, facts, args.force);
        let (label, plan) = match (&args.what, &args.session, args.since) {
            (Some(what), ..) => match saves
                .iter()
                .find(|save| what.as_os_str().eq_ignore_ascii_case(&save.id))
            {
                Some(save) => (save.id.clone(), plan(&Selection::one(save, None, &saves, &store))),
                None => (what.display().to_string(), of_path(what, &saves, &store, facts, &plan)?),
            },
            (_, Some(id), _) => {
                let selection = Selection::session(id, &saves, &store);
                let hint = || {
                    text::hint(id, saves.iter().map(|it| it.session.as_str())).unwrap_or_default()
                };
                ensure!(!selection.is_empty(), "nothing was saved in a session `{id}`{}", hint());
                (format!("--session {id}"), plan(&selection))
            }
            (.., Some(time)) => {
                (format!("--since {time:.0}"), plan(&Selection::since(time, &saves, &store)))
            }
            _ => return list::run(&args, &saves, &store, home),
        };
        carry_out(&args, &plan, format!("herma undo {label}"), &store, facts, home)
    })
}

/// The plan of the newest save in which something at or below `path` differs from what is there.
fn of_path(
    path: &path::Path,
    saves: &[Save],
    store: &UndoStore,
    facts: &Facts,
    plan: &dyn Fn(&Selection) -> Plan,
) -> Result<Plan> {
    let spelt = paths::normalize(&spell_path(path::absolute(path)?));
    let folder = ancestors(&spelt).nth(1).unwrap_or("/");
    // A link that was saved is meant itself; through any other, what it leads to is.
    let spellings = [join(&facts.real(folder), file_name(&spelt)), facts.real(&spelt)];
    let mut is_known = false;
    for save in saves.iter().rev() {
        for path in spellings.iter().filter(|path| save.may_hold(path)) {
            let plan = plan(&Selection::one(save, Some(path), saves, store));
            if !plan.is_empty() || !plan.changed_since.is_empty() || !plan.unsaved.is_empty() {
                return Ok(plan);
            }
            is_known = true;
        }
    }
    if !is_known || !spelling::path(&spelt).exists() {
        bail!(
            "`{}` is no id, and no version of such a file was saved; `herma undo` lists what was",
            path.display()
        );
    }
    Ok(Plan::default())
}

fn carry_out(
    args: &Args,
    plan: &Plan,
    label: String,
    store: &UndoStore,
    facts: &Facts,
    home: &Home,
) -> Result<ExitCode> {
    plan.warnings.iter().for_each(output::warn);
    if !args.json {
        preview::show(plan, args.diff.then_some(store), facts, home)?;
    }
    let mut restored = None;
    if !plan.is_empty() && !args.dry_run {
        let needs_yes = "nothing was restored; a script needs --yes";
        ensure!(args.yes || !args.json, needs_yes);
        if !args.yes && !output::confirm("Restore these?")?.context(needs_yes)? {
            output::line("Nothing was restored.")?;
            return Ok(ExitCode::FAILURE);
        }
        let done = undo::restore(plan, store, facts, label.clone(), args.force)?;
        let count = (plan.steps.len() + plan.refs.len()).saturating_sub(done.failures.len());
        let entry = Entry::new("herma", Kind::Undo)
            .code(&done.id)
            .reason(format!("{label}: {count} restored"));
        audit::record(home, entry);
        restored = Some(done);
    }
    match (&restored, args.json) {
        (_, true) => output::json(&preview::json(plan, restored.as_ref()))?,
        (Some(restored), false) => preview::show_outcome(restored, home)?,
        (None, false) if plan.is_empty() => output::line("There is nothing to restore.")?,
        (None, false) => output::line("This was a dry run: nothing was changed.")?,
    }
    let failed = restored.is_some_and(|it| !it.failures.is_empty()) || !plan.warnings.is_empty();
    Ok(if failed { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}
