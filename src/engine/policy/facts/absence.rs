//! Commands that run only where a file is absent, as in `[ -f .env ] || cp .env.example .env`.

use super::Facts;
use crate::engine::effects::{Effect, paths};
use crate::engine::shell::ast::{Chain, CommandKind, Connector, Pipeline, Script, Word};

/// A test of one file.
struct FileTest {
    file: String,
    succeeds_if_absent: bool,
}

impl Facts<'_> {
    /// Whether `effect` cannot happen while its target is there.
    pub(super) fn needs_target_absent(&self, effect: &Effect) -> bool {
        let Some((folder, target)) = effect.folder.exact().zip(effect.local_path()) else {
            return false;
        };
        let absent = absent_at(effect.span.start, &self.lowered.script());
        absent.iter().any(|file| self.real(&paths::absolute(folder, file)) == target)
    }
}

/// The files, as they are written, that are absent whenever the command at `offset` runs.
fn absent_at(offset: usize, script: &Script) -> Vec<String> {
    let holds = |pipeline: &Pipeline| {
        pipeline.commands.iter().any(|it| (it.span.start..it.span.end).contains(&offset))
    };
    let mut absent = Vec::new();
    for Chain { first, rest, .. } in &script.chains {
        if let Some((test, at)) = file_test(first).zip(rest.iter().position(|(_, it)| holds(it))) {
            let needed = if test.succeeds_if_absent { Connector::And } else { Connector::Or };
            absent.extend(rest.iter().take(at + 1).all(|it| it.0 == needed).then_some(test.file));
        }
        let pipelines = [first].into_iter().chain(rest.iter().map(|(_, it)| it));
        for command in pipelines.filter(|it| holds(it)).flat_map(|it| &it.commands) {
            let CommandKind::If { branches, otherwise } = &command.kind else { continue };
            let [(condition, then)] = &branches[..] else { continue };
            let [Chain { first, rest, .. }] = &condition.chains[..] else { continue };
            let Some(test) = file_test(first).filter(|_| rest.is_empty()) else { continue };
            let body = if test.succeeds_if_absent { Some(then) } else { otherwise.as_ref() };
            let mut chains = body.iter().flat_map(|body| &body.chains);
            absent.extend(chains.any(|chain| holds(&chain.first)).then_some(test.file));
        }
    }
    absent
}

fn file_test(pipeline: &Pipeline) -> Option<FileTest> {
    let [command] = &pipeline.commands[..] else { return None };
    let CommandKind::Simple(simple) = &command.kind else { return None };
    let words: Vec<_> = simple.words.iter().map(Word::literal).collect::<Option<_>>()?;
    let words: Vec<_> = words.iter().map(String::as_str).collect();
    let (["test", test @ ..] | ["[", test @ .., "]"]) = &words[..] else { return None };
    let (["!", "-e" | "-f" | "-s", file] | ["-e" | "-f" | "-s", file]) = test else { return None };
    Some(FileTest {
        file: (*file).into(),
        succeeds_if_absent: (test.len() == 3) != pipeline.negated,
    })
}
