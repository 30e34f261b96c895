//! Judges a report, one section at a time. Nothing here reads a file.

use std::ops::Range;

use anyhow::Result;

use super::claims::Judge;
use super::fields;
use super::markdown::{self, Block, Kind};
use super::read::{Claim, Reader, Sentence};
use super::review::{Finding, Judged, Review};
use super::section::{self, Section};
use super::settings::{Name, Settings};
use super::sources::Evidence;
use crate::text;

/// More reasons than this help nobody mend a section.
const MAX_FINDINGS: usize = 25;
const LONGEST_CLAIM: usize = 120;

/// Where in the report something is wrong, and what.
type Objection = (Range<usize>, String);

pub fn check<'a>(report: &'a str, evidence: &Evidence, settings: &Settings) -> Result<Review<'a>> {
    let blocks = markdown::blocks(report);
    let sections = section::split(report, &blocks, &settings.heading_pattern()?);
    let stands_alone = !sections.iter().any(|section| section.is_recommendation);
    let line_starts: Vec<_> =
        [0].into_iter().chain(report.match_indices('\n').map(|(at, _)| at + 1)).collect();
    let finding = |(span, message): Objection| {
        let line = line_starts.partition_point(|start| *start <= span.start);
        Finding { line, claim: text::one_line(&report[span.clone()], LONGEST_CLAIM), span, message }
    };
    let sections = sections.into_iter().map(|section| {
        let read = read(section.blocks, evidence);
        let judge = Judge::new(evidence, read.iter().flat_map(|(_, sentences)| sentences));
        let mut objections: Vec<_> = claims(&read, &judge, settings).take(MAX_FINDINGS).collect();
        if judge.cites_nothing && (section.is_recommendation || stands_alone) {
            objections.push((opening(&section), "cites no fact or run".into()));
        }
        objections.extend(form(&section, &judge, settings).into_iter().take(MAX_FINDINGS));
        objections.sort_by_key(|(span, _)| span.start);
        objections.dedup();
        Judged {
            is_framing: judge.cites_nothing && objections.is_empty(),
            findings: objections.into_iter().map(finding).collect(),
            text: &report[section.span],
            title: section.title,
        }
    });
    Ok(Review { sections: sections.collect() })
}

fn read<'a>(blocks: &'a [Block], evidence: &Evidence) -> Vec<(&'a Block, Vec<Sentence>)> {
    let mut reader = Reader::of_report(&evidence.runs);
    let sentences = |block: &'a Block| match block.kind {
        Kind::Header => (block, reader.header(&block.plain)),
        Kind::Row => (block, reader.row(&block.plain)),
        Kind::Heading(_) | Kind::Prose | Kind::Code => (block, reader.prose(&block.plain)),
    };
    blocks.iter().map(sentences).collect()
}

fn claims<'a>(
    read: &'a [(&Block, Vec<Sentence>)],
    judge: &'a Judge<'a>,
    settings: &'a Settings,
) -> impl Iterator<Item = Objection> {
    read.iter().flat_map(move |(block, sentences)| {
        let plain = &block.plain;
        let is_estimate = settings.estimate_fields.iter().any(|name| fields::opens(block, name));
        sentences.iter().flat_map(move |sentence| {
            let is_exempt = move |index: usize, is_cited: bool| {
                let Some(mention) = sentence.mentions.get(index) else { return false };
                let Claim::Number(_, quantity) = &mention.claim else { return false };
                // `--memory 512m` is a setting; `rss 512 MB` is output, and so a claim.
                let is_setting = plain.is_code(mention.span.start)
                    && !(is_cited && block.kind == Kind::Code)
                    && !plain.text[mention.span.clone()].contains([' ', '%']);
                is_setting || (is_estimate && !is_cited && quantity.is_estimate())
            };
            judge.objections(sentence, is_exempt).filter_map(|(index, message)| {
                Some((plain.source(&sentence.mentions.get(index)?.span), message))
            })
        })
    })
}

/// What the settings require of a recommendation's fields and verdict.
fn form(section: &Section, judge: &Judge, settings: &Settings) -> Vec<Objection> {
    let mut objections = Vec::new();
    let verdicts = fields::find(section.blocks, &settings.verdict_field);
    let allowed = settings.verdicts.iter().map(Name::first).collect::<Vec<_>>().join(", ");
    if section.is_recommendation {
        for name in settings
            .required_fields
            .iter()
            .filter(|name| fields::find(section.blocks, name).is_empty())
        {
            objections.push((opening(section), format!("lacks the field `{}:`", name.first())));
        }
        let is_allowed =
            |verdict: &fields::Field| settings.verdicts.iter().any(|name| verdict.says(name));
        if !settings.verdicts.is_empty() && !verdicts.iter().any(is_allowed) {
            objections.push(match verdicts.first() {
                Some(verdict) => {
                    (verdict.span.clone(), format!("is not a verdict; give one of: {allowed}"))
                }
                None => (
                    opening(section),
                    format!(
                        "lacks the field `{}:` with one of: {allowed}",
                        settings.verdict_field.first()
                    ),
                ),
            });
        }
    }
    let needs_run = |verdict: &&fields::Field| {
        settings.verdicts_needing_run.iter().any(|name| verdict.says(name))
    };
    if let Some(verdict) = verdicts.iter().find(needs_run) {
        objections.extend(missing_run(section, judge).map(|why| {
            (verdict.span.clone(), format!("needs a successful run of the candidate, and {why}"))
        }));
    }
    objections
}

fn missing_run(section: &Section, judge: &Judge) -> Option<String> {
    let text: String =
        section.blocks.iter().map(|block| block.plain.text.to_lowercase() + "\n").collect();
    let mut why = "the section cites none".to_owned();
    for (id, run) in judge.runs() {
        // The run's own id does not show that the section is about its candidate.
        let is_named = |candidate: &&String| {
            let text = text.replace(&id.to_lowercase(), "");
            let name = candidate.rsplit('/').next().unwrap_or(candidate).to_lowercase();
            name.split(|c: char| !c.is_alphanumeric())
                .next()
                .is_some_and(|word| text.contains(word))
        };
        why = match run.candidate.as_ref().filter(|candidate| !is_named(candidate)) {
            _ if !run.succeeded() => format!("run {id} has the status \"{}\"", run.status),
            Some(other) => format!("run {id} tested {other}"),
            None => return None,
        };
    }
    Some(text::one_line(&why, 2 * LONGEST_CLAIM))
}

/// The start of a section, for what is wrong with it as a whole.
fn opening(section: &Section) -> Range<usize> {
    let first = section.blocks.first().map(|block| &block.plain);
    first.map_or(0..0, |plain| plain.source(&(0..plain.text.len())))
}
