//! A judgement as `herma explain` shows it: commands, effects, findings and the verdict.

use std::ops::Range;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use serde::Serialize;

use crate::engine::effects::{Effect, Verb};
use crate::engine::policy::{Finding, Judgement, Verdict};
use crate::engine::shell::ast::Span;
use crate::engine::text::{one_line, printable, spelling};
use crate::guard::Guard;

const MAX_SHOWN: usize = 200;

#[derive(Serialize)]
pub(crate) struct Explanation {
    verdict: Verdict,
    commands: Vec<Vec<String>>,
    effects: Vec<Described>,
    findings: Vec<Found>,
    /// What the model would be told.
    reason: String,
    #[serde(skip)]
    source: String,
}

#[derive(PartialEq, Serialize)]
struct Described {
    effect: String,
    target: String,
    recursive: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    script: Option<String>,
}

#[derive(Serialize)]
struct Found {
    rule: String,
    reason: String,
    instead: String,
    #[serde(flatten)]
    effect: Described,
    /// Byte offsets into the command.
    span: Range<usize>,
}

impl Explanation {
    pub(crate) fn of(guard: &Guard, judgement: Judgement) -> Self {
        let Judgement { verdict, findings, reason, lowered, credentials, .. } = judgement;
        let redactor = guard.redactor(&credentials).after(&lowered.source.to_string().into());
        let redact = |text: &str| redactor.text(text);
        let describe = |effect: &Effect| Described {
            effect: effect.verb.name().into(),
            target: redact(&effect.target.to_string()),
            recursive: effect.location().is_some_and(|at| at.tree),
            script: effect.script.as_ref().map(|script| spelling::shown(&script.path).into()),
        };
        let effects = &lowered.effects;
        let started = effects.iter().filter(|effect| effect.verb == Verb::Run);
        // Most words are "mentioned", which matters only where a rule says so.
        let mut described: Vec<_> = effects
            .iter()
            .filter(|effect| !matches!(effect.verb, Verb::Run | Verb::Mention))
            .map(describe)
            .collect();
        described.dedup();
        let offset = |end| lowered.source_at(Span { start: 0, end }).to_string().len();
        let found = |finding: &Finding| Found {
            rule: finding.rule.id.clone(),
            reason: finding.rule.reason.clone(),
            instead: guard.policy.fill_in(&finding.rule.instead),
            effect: describe(&finding.effect),
            span: offset(finding.effect.span.start)..offset(finding.effect.span.end),
        };
        Self {
            verdict,
            commands: started.map(|effect| redactor.words(&effect.command)).collect(),
            effects: described,
            findings: findings.iter().map(found).collect(),
            reason,
            source: lowered.source.to_string(),
        }
        .without_secrets(&redact)
    }

    /// Redacting would move the spans, so a command that holds a secret is not quoted.
    fn without_secrets(mut self, redact: &dyn Fn(&str) -> String) -> Self {
        if redact(&self.source) != self.source {
            self.source.clear();
        }
        self
    }

    /// Everything from the call is made printable, so this is safe for a terminal.
    pub(crate) fn render(&self) -> String {
        let section = |title: &str, lines: Vec<String>| match lines.is_empty() {
            true => String::new(),
            false => format!(
                "{title}\n{}\n",
                lines
                    .iter()
                    .map(|line| format!("  {}\n", one_line(line, MAX_SHOWN)))
                    .collect::<String>()
            ),
        };
        let commands =
            section("Commands", self.commands.iter().map(|words| words.join(" ")).collect());
        let effects = section("Effects", self.effects.iter().map(Described::line).collect());
        let renderer = Renderer::styled();
        let findings: String =
            self.findings.iter().map(|found| self.underline(found, &renderer) + "\n\n").collect();
        format!("{commands}{effects}{findings}Verdict: {}", self.verdict)
    }

    fn underline(&self, found: &Found, renderer: &Renderer) -> String {
        let source = printable(&self.source);
        let moved = |offset: usize| printable(self.source.get(..offset).unwrap_or_default()).len();
        let span = moved(found.span.start)..moved(found.span.end);
        let (label, name) = (one_line(&found.effect.line(), MAX_SHOWN), self.verdict.to_string());
        let level = if self.verdict == Verdict::Block { Level::ERROR } else { Level::WARNING };
        let title = level.with_name(name.as_str()).primary_title(&found.reason).id(&found.rule);
        let group = match span.is_empty() {
            true => title.element(Level::NOTE.message(&label)),
            false => title.element(
                Snippet::source(source.as_ref())
                    .annotation(AnnotationKind::Primary.span(span).label(&label)),
            ),
        };
        renderer.render(&[group.element(Level::HELP.with_name("instead").message(&found.instead))])
    }
}

impl Described {
    fn line(&self) -> String {
        let below = if self.recursive { ", and all below it" } else { "" };
        let script = self.script.as_ref().map(|path| format!(" (in {path})")).unwrap_or_default();
        format!("{} {}{below}{script}", self.effect, self.target)
    }
}
