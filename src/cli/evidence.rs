//! `herma evidence`.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use anyhow::{Context, Result, ensure};

use super::output;
use crate::engine::text;
use crate::evidence::{self, Evidence, Finding, Review};
use crate::home::Home;
use crate::sys::fs::Durability;
use crate::{sys, validate};

/// How many characters of a line are shown on each side of a finding.
const MARGIN: usize = 60;

/// Check a report's numbers, ids and sources against measured facts
///
/// Exits 0 when something is publishable, 1 when nothing is, and 2 on an error.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  herma evidence report.md --facts facts.md
  herma evidence report.md --facts facts.md --runs runs --out checked")]
pub(crate) struct Args {
    /// The report, in Markdown
    report: PathBuf,
    /// The fact pack [default: the one in validate.toml]
    #[arg(long, value_name = "FILE")]
    facts: Option<PathBuf>,
    /// A folder of JSON run records [default: the one in validate.toml]
    #[arg(long, value_name = "DIR")]
    runs: Option<PathBuf>,
    /// Count the URLs that this session fetched
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    /// Write report.md, with what passed, and quarantine.md into this folder
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Print what passed and what was withheld as JSON
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(args: Args, home: &Home) -> Result<ExitCode> {
    let settings = validate::evidence_settings(home)?.unwrap_or_default();
    let report = sys::fs::read_text(&args.report, evidence::MAX_BYTES)?
        .with_context(|| format!("the report {} does not exist", args.report.display()))?;
    let fetched = args
        .session
        .map(|session| validate::evidence::fetched::load(home, &session))
        .transpose()?;
    let evidence = Evidence::load(
        &args.facts.unwrap_or_else(|| settings.facts_path(home)),
        args.runs.or_else(|| settings.existing_runs(home)).as_deref(),
        fetched.unwrap_or_default(),
    )?;
    let review = evidence::check(&report, &evidence, &settings)?;

    if let Some(folder) = &args.out {
        save(&review, folder, &args.report)?;
    }
    let printed = if args.json {
        output::json(&review.outcome())
    } else {
        show(&review, &report, &args.report)
    };
    // A reader that has seen enough must not turn "nothing is publishable" into success.
    if let Err(error) = printed
        && error.kind() != std::io::ErrorKind::BrokenPipe
    {
        return Err(error.into());
    }
    Ok(ExitCode::from(u8::from(review.passed().next().is_none())))
}

/// Both files are always replaced, so that nothing from an earlier run can pass for this one's.
fn save(review: &Review, folder: &Path, original: &Path) -> Result<()> {
    fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display()))?;
    let outputs = [("quarantine.md", review.quarantine()), ("report.md", review.publishable())];
    for (name, _) in &outputs {
        ensure!(
            folder.join(name).canonicalize().ok() != Some(original.canonicalize()?),
            "--out would overwrite {}; name another folder",
            original.display()
        );
    }
    outputs.iter().try_for_each(|(name, text)| {
        sys::fs::replace(&folder.join(name), text.as_bytes(), sys::fs::PRIVATE, Durability::Synced)
    })
}

fn show(review: &Review, report: &str, path: &Path) -> std::io::Result<()> {
    let renderer = Renderer::styled();
    let path = text::one_line(&path.to_string_lossy(), usize::MAX);
    for finding in review.withheld().flat_map(|section| &section.findings) {
        output::styled(render(finding, report, &path, &renderer) + "\n")?;
    }
    for (verdict, sections) in [
        ("passed  ", review.passed().collect::<Vec<_>>()),
        ("withheld", review.withheld().collect()),
    ] {
        for section in sections {
            output::line(format_args!("{verdict}  {}", section.title))?;
        }
    }
    output::line(review.tally())
}

fn render(finding: &Finding, report: &str, path: &str, renderer: &Renderer) -> String {
    let in_line = |c: &char| *c != '\n';
    let before: Vec<_> =
        report[..finding.span.start].chars().rev().take(MARGIN).take_while(in_line).collect();
    let before = text::one_line(&before.into_iter().rev().collect::<String>(), MARGIN);
    let after: String =
        report[finding.span.end..].chars().take(MARGIN).take_while(in_line).collect();
    let source = format!("{before}{}{}", finding.claim, text::one_line(&after, MARGIN));
    let claim = AnnotationKind::Primary.span(before.len()..before.len() + finding.claim.len());
    let snippet = Snippet::source(source).path(path).line_start(finding.line).annotation(claim);
    let title = format!("\"{}\" {}", finding.claim, finding.message);
    renderer.render(&[Level::ERROR.with_name("withheld").primary_title(title).element(snippet)])
}
