//! `herma`, the owner's command line. Each subcommand is one thin file.

mod allow;
mod approvals;
mod approve;
mod config;
mod deny;
mod doctor;
mod evidence;
mod explain;
mod explanation;
mod help;
mod hosts;
mod install;
mod log;
mod output;
mod pause;
mod perception;
mod recall;
mod relay;
mod replay;
mod report;
mod resume;
mod rules;
mod session;
mod test;
mod undo;
mod uninstall;

use std::process::ExitCode;
use std::{env, io};

use anyhow::{Result, ensure};
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use crate::engine::text;
use crate::home::Home;
use crate::hook::wrap;

/// Make an AI agent safe to leave alone with a terminal
#[derive(Parser)]
#[command(
    name = "herma",
    version,
    after_help = "\
Examples:
  herma replay                     see what it would have stopped last month
  herma doctor                     check that the guard is wired and working
  herma report                     see what the agents did
  herma undo                       list what can be brought back
  herma explain 'rm -rf build'     see how a command is judged
  herma approve CODE               let one stopped call through
  herma pause 30m                  switch the hooks off for a while

`herma COMMAND --help` has more for each."
)]
struct Herma {
    /// Act on this Hermes profile instead of the one $HERMES_HOME names
    #[arg(long, short, global = true, value_name = "NAME", value_parser = profile_name, display_order = 900)]
    profile: Option<String>,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Install(install::Args),
    Uninstall(uninstall::Args),
    Doctor(doctor::Args),
    Report(report::Args),
    Undo(undo::Args),
    Approve(approve::Args),
    Deny(deny::Args),
    Approvals(approvals::Args),
    Allow(allow::Args),
    Pause(pause::Args),
    Resume(resume::Args),
    Config(config::Args),
    Explain(explain::Args),
    Replay(replay::Args),
    Rules(rules::Args),
    Test(test::Args),
    Log(log::Args),
    Session(session::Args),
    Evidence(evidence::Args),
    Perception(perception::Args),
    Recall(recall::Args),
    Wrap(wrap::Wrap),
    #[command(hide = true)]
    Relay(relay::Args),
    /// Print a completion script for your shell
    #[command(after_help = "Example:\n  herma completions zsh > ~/.zfunc/_herma")]
    Completions {
        shell: clap_complete::Shell,
    },
}

fn profile_name(name: &str) -> Result<String, &'static str> {
    let plain = name.chars().all(|c| c.is_ascii_alphanumeric() || c == '-' || c == '_');
    (plain && !name.is_empty()).then(|| name.into()).ok_or("use letters, digits, `-` and `_`")
}

pub fn main() -> ExitCode {
    // `wrap` is a hook: even a mistake in its arguments must end in a decision.
    if env::args_os().nth(1).is_some_and(|word| word == "wrap") {
        return wrap::main(env::args_os().skip(1));
    }
    let matches = help::grouped(Herma::command()).get_matches();
    let herma = Herma::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    run(herma).unwrap_or_else(|error| {
        if error
            .downcast_ref::<io::Error>()
            .is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
        {
            return ExitCode::SUCCESS;
        }
        output::warn(format_args!("{error:#}"));
        ExitCode::from(2)
    })
}

fn existing_profile(home: &Home, name: &str) -> Result<Home> {
    let profiles = home.profiles();
    let names = profiles.iter().map(Home::profile_name);
    let hint = || text::hint(name, names.clone()).unwrap_or_default();
    ensure!(names.clone().any(|known| known == name), "there is no profile `{name}`{}", hint());
    Ok(home.with_profile(name))
}

fn run(Herma { profile, command }: Herma) -> Result<ExitCode> {
    let home = Home::from_env()?;
    let home = &match profile {
        Some(name) if matches!(command, Command::Install(_) | Command::Wrap(_)) => {
            home.with_profile(&name)
        }
        Some(name) => existing_profile(&home, &name)?,
        None => home,
    };
    match command {
        Command::Install(args) => install::run(args, home),
        Command::Uninstall(args) => uninstall::run(args, home),
        Command::Doctor(args) => doctor::run(args, home),
        Command::Report(args) => report::run(args, home),
        Command::Undo(args) => undo::run(args, home),
        Command::Approve(args) => approve::run(args, home),
        Command::Deny(args) => deny::run(args, home),
        Command::Approvals(args) => approvals::run(args, home),
        Command::Allow(args) => allow::run(args, home),
        Command::Pause(args) => pause::run(args, home),
        Command::Resume(args) => resume::run(args, home),
        Command::Config(args) => config::run(args, home),
        Command::Explain(args) => explain::run(args, home),
        Command::Replay(args) => replay::run(args, home),
        Command::Rules(args) => rules::run(args, home),
        Command::Test(args) => test::run(args, home),
        Command::Log(args) => log::run(args, home),
        Command::Session(args) => session::run(args, home),
        Command::Evidence(args) => evidence::run(args, home),
        Command::Perception(args) => perception::run(args, home),
        Command::Recall(args) => recall::run(args, home),
        Command::Relay(args) => relay::run(args, home),
        Command::Wrap(_) => Ok(wrap::main(env::args_os().skip_while(|word| word != "wrap"))),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Herma::command(), "herma", &mut script);
            output::line(String::from_utf8_lossy(&script).trim_end())?;
            Ok(ExitCode::SUCCESS)
        }
    }
}
