//! Judges a report, one section at a time. Nothing here reads a file.

use anyhow::Result;

use super::claims::Judge;
use super::markdown::{self, Block, Kind};
use super::read::{self, Mention, Role, Sentence, SentenceReader};
use super::review::{Finding, Judged, Objection, Review};
use super::settings::Settings;
use super::sources::Evidence;
use super::{exhibits, fields, form, section};
use crate::engine::text;

/// More reasons than this help nobody mend a section.
const MAX_FINDINGS: usize = 25;
const LONGEST_CLAIM: usize = 120;
const UNCITED: &str = "cites no fact or run; put the id of one that it rests on, as in [F001]";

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
        let sentences: Vec<_> = read.iter().flat_map(|(_, sentences)| sentences).collect();
        let judge = Judge::new(evidence, &sentences);
        let mut objections: Vec<_> = claims(&read, &judge, settings).take(MAX_FINDINGS).collect();
        let verdicts = fields::find(section.blocks, &settings.verdict_field);
        let advises = || {
            section.is_recommendation
                || form::saying(&verdicts, &settings.verdicts).is_some()
                || section.blocks.iter().any(gives_advice)
        };
        if judge.cites_nothing && (stands_alone || advises()) {
            objections.push((section.opening(), UNCITED.into()));
        }
        objections.extend(form::objections(&section, &verdicts, &judge, settings));
        objections.sort_by_key(|(span, _)| span.start);
        objections.dedup();
        Judged {
            is_framing: judge.cites_nothing && objections.is_empty(),
            findings: objections.into_iter().map(finding).collect(),
            evidence: exhibits::lines(evidence, &judge.numbers.cited, &proposals(&read)),
            text: &report[section.span],
            title: section.title,
        }
    });
    Ok(Review { sections: sections.collect() })
}

/// The numbers that are marked `[proposed]`.
fn proposals<'a>(read: &[(&'a Block, Vec<Sentence>)]) -> Vec<&'a str> {
    let mut proposals = Vec::new();
    for (block, sentences) in read {
        let mentions = sentences.iter().flat_map(|sentence| &sentence.mentions);
        let marked = mentions.filter(|it| it.number().is_some_and(|it| it.role == Role::Proposed));
        proposals.extend(marked.map(|mention| &block.plain.text[mention.span.clone()]));
    }
    proposals
}

fn gives_advice(block: &Block) -> bool {
    matches!(block.kind, Kind::Prose | Kind::Row) && read::advises(&block.plain.text)
}

fn read<'a>(blocks: &'a [Block], evidence: &Evidence) -> Vec<(&'a Block, Vec<Sentence>)> {
    let mut reader = SentenceReader::of_report(&evidence.runs, &evidence.subjects.vocabulary);
    let sentences = |block: &'a Block| match block.kind {
        Kind::Header => (block, reader.header(&block.plain)),
        Kind::Row => (block, reader.row(&block.plain)),
        Kind::Heading(_) => (block, reader.heading(&block.plain)),
        Kind::Prose | Kind::Code => (block, reader.prose(&block.plain)),
    };
    blocks.iter().map(sentences).collect()
}

fn claims<'a>(
    read: &'a [(&Block, Vec<Sentence>)],
    judge: &'a Judge<'a>,
    settings: &'a Settings,
) -> impl Iterator<Item = Objection> {
    read.iter().flat_map(move |(block, sentences)| {
        let in_estimate = settings.estimate_fields.iter().any(|name| fields::opens(block, name));
        let is_exempt = move |mention: &Mention, is_cited: bool| {
            let is_estimate = mention.number().is_some_and(|number| number.is_estimate);
            (in_estimate && !is_cited && is_estimate) || is_setting(block, mention, is_cited)
        };
        let objections =
            sentences.iter().flat_map(move |sentence| judge.objections(sentence, is_exempt));
        objections.map(|(mention, message)| (block.plain.source(&mention.span), message))
    })
}

/// In code, `--memory 512m` is a setting. `rss 512 MB` is output, and so a claim.
fn is_setting(block: &Block, number: &Mention, is_cited: bool) -> bool {
    block.plain.is_code(number.span.start)
        && !(is_cited && block.kind == Kind::Code)
        && !block.plain.text[number.span.clone()].contains([' ', '%'])
}
