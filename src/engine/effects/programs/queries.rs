//! `jq` and `yq`: telling the filter from the files.

use super::Call;
use crate::engine::effects::arguments::Arguments;
use crate::engine::effects::effect::Target;
use crate::engine::effects::files::Links;
use crate::engine::effects::flow::Origin;
use crate::engine::effects::lowering::{Lowering, Step};
use crate::engine::effects::verb::Verb;
use crate::engine::text::wildcard;
use crate::engine::value::marks::{KEYBOARD, Marked};

/// Each takes a name, and then a value.
const BINDING: &str = "--arg --argjson";
/// Each takes a name, and then a file.
const LOADING: &str = "--slurpfile --rawfile --argfile";

/// The filters that print the environment, or a secret of it.
const ENVIRONMENT: [&str; 5] = ["env", "$env", "env.*key*", "env.*token*", "env.*secret*"];

impl Lowering<'_> {
    pub(super) fn query(&mut self, call: Call) -> Step {
        let parsed = call.parse();
        let (mut files, loaded) = operands(&parsed);
        if matches!(files.first(), Some(&("e" | "eval" | "ea" | "eval-all"))) {
            files.remove(0);
        }
        let has_filter = !parsed.has("-f --from-file") && self.starts_with_filter(call, &files);
        let filter =
            if has_filter { files.remove(0).unglobbed().to_lowercase() } else { String::new() };
        if parsed.has("--args --jsonargs") {
            files.clear();
        }
        if parsed.has("-i --inplace --in-place") {
            return files.iter().try_for_each(|it| self.touch(Verb::Edit, call.cwd(), it, false));
        }
        let mut input = self.input(call.cwd(), &files)?;
        if ENVIRONMENT.iter().any(|pattern| wildcard(pattern, &filter)) {
            input = self.mark(Origin::Content(Target::token(&call.line())))?;
        }
        for path in loaded {
            input += &self.content(call.cwd(), path, false)?;
        }
        let output = self.output_of(call.spec.prints, Some(input))?;
        self.print(&output)
    }

    /// `yq FILE` needs no filter.
    fn starts_with_filter(&self, call: Call, operands: &[&str]) -> bool {
        let Some((first, others)) = operands.split_first() else { return false };
        let location = self.locate(call.cwd(), first, Links::Follow);
        let exists = location.local_path().is_some_and(|path| self.context.machine.exists(path));
        let is_path = first.starts_with(['/', '~']) || first.starts_with("./");
        let has_input = !others.is_empty() || !self.frame.stdin.contains(KEYBOARD);
        call.name != "yq" || !is_path && (has_input || first.starts_with('.') && !exists)
    }
}

/// The filter and the input files, and the files that options load.
fn operands<'c>(parsed: &Arguments<'c>) -> (Vec<&'c str>, Vec<&'c str>) {
    let is_second_value = |options: &str, index: usize| {
        let at = parsed.flags.binary_search_by_key(&index, |flag| flag.index + 2);
        let flag = at.ok().and_then(|at| parsed.flags.get(at));
        flag.is_some_and(|flag| options.split(' ').any(|name| name == flag.name))
    };
    let operands = parsed.operands.iter().filter(|it| !is_second_value(BINDING, it.index));
    let (loaded, others): (Vec<_>, Vec<_>) =
        operands.copied().partition(|it| is_second_value(LOADING, it.index));
    let [others, loaded] = [others, loaded].map(|all| all.iter().map(|it| it.text).collect());
    (others, loaded)
}
