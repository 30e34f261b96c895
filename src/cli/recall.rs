//! `herma recall`.

use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;
use std::time::{Duration, Instant};

use anstyle::Style;
use anyhow::{Context, Result};

use super::output;
use crate::engine::text;
use crate::home::Home;
use crate::recall::{Hit, Library};

const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();
const EXCERPT_CHARACTERS: usize = 240;

/// Search your notes as the hook does, and see why each was found
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  herma recall 'who looks after the backups?'
  herma recall --gate 'good morning'     see whether the hook would speak
  herma recall --index                   build the index ahead of the first turn")]
pub(crate) struct Args {
    /// What to search for
    #[arg(required_unless_present = "index")]
    query: Vec<String>,
    /// Print one line of JSON for each note, best first
    #[arg(long)]
    json: bool,
    /// Find nothing where the hook would stay silent
    #[arg(long)]
    gate: bool,
    /// Only bring the index up to date, and list the notes that were skipped
    #[arg(long, conflicts_with_all = ["query", "gate", "json"])]
    index: bool,
}

pub(crate) fn run(args: Args, home: &Home) -> Result<ExitCode> {
    let library = Library::of_owner(home)?.with_context(|| {
        let (edit, file) = (home.command("config edit recall"), home.config("recall"));
        format!("recall is off; `{edit}` opens {}, which needs `notes` and `allow`", file.display())
    })?;
    if let Some((problem, fix)) = library.obstacle() {
        output::warn(format_args!("the hook adds nothing, because {problem}; {fix}"));
    }
    if args.index { index(&library) } else { search(&library, &args) }.map(|()| ExitCode::SUCCESS)
}

fn index(library: &Library) -> Result<()> {
    let (census, trouble) = library.index(&mut progress_bar())?;
    trouble.iter().for_each(|error| output::warn(format_args!("{error:#}")));
    for (path, problem) in &census.skipped {
        output::line(format_args!("Skipped {}: {problem}", text::one_line(path, usize::MAX)))?;
    }
    Ok(output::line(format_args!("{census}."))?)
}

fn search(library: &Library, args: &Args) -> Result<()> {
    let found = library.ask(&args.query.join(" "), args.gate, &mut progress_bar())?;
    for error in found.troubles.iter().chain(&library.missing_folders()) {
        output::warn(format_args!("{error:#}"));
    }
    if args.json {
        return Ok(found.hits.iter().try_for_each(output::json)?);
    }
    if found.hits.is_empty() {
        output::warn(if args.gate { "the hook would stay silent" } else { "no note matches" });
    }
    Ok(found.hits.iter().try_for_each(show)?)
}

fn show(hit: &Hit) -> io::Result<()> {
    let line = |text: &str| text::one_line(text, usize::MAX);
    let (path, heading) = (line(&hit.path), line(&hit.heading));
    let mark = if heading.is_empty() { "" } else { " § " };
    let why = line(&Vec::from_iter(hit.link.iter().chain(&hit.why).map(String::as_str)).join("; "));
    let words = Vec::from_iter(hit.text.split_whitespace()).join(" ");
    let excerpt = text::one_line(&words, EXCERPT_CHARACTERS);
    output::styled(format_args!(
        "{:.2}  {BOLD}{path}{BOLD:#}{mark}{heading}\n      {DIM}{why}{DIM:#}\n      {excerpt}",
        hit.score
    ))
}

/// Draws on stderr, if that is a terminal. The line is wiped when a stage is done.
fn progress_bar() -> impl FnMut(&str, usize, usize) {
    const WIDTH: usize = 30;
    let (is_seen, mut next) = (io::stderr().is_terminal(), Instant::now());
    move |stage, done, all| {
        let mut line = String::new();
        if is_seen && Instant::now() >= next {
            next = Instant::now() + Duration::from_millis(100);
            line =
                format!("\r{stage:<9} [{:<WIDTH$}] {done}/{all}", "#".repeat(WIDTH * done / all));
        }
        if is_seen && done == all {
            line += "\r\x1b[K";
        }
        // A bar that cannot be drawn is no reason to stop.
        let _ = io::stderr().write_all(line.as_bytes());
    }
}
