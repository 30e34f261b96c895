//! The text that a file tool would leave in a file, where that is certain.

/// What a call does to the file at `path`, which is as the call spells it.
#[derive(Debug)]
pub struct Edit<'a> {
    pub path: &'a str,
    pub(crate) steps: Vec<Step>,
}

#[derive(Debug)]
pub(crate) enum Step {
    Set(String),
    Append(String),
    Replace { old: String, new: String, everywhere: bool },
}

impl Edit<'_> {
    pub(crate) fn needs_old_text(&self) -> bool {
        !matches!(self.steps.first(), Some(Step::Set(_)))
    }

    /// `None` unless every replacement matches exactly: a host would go on to guess at a place.
    pub fn apply(&self, text: String) -> Option<String> {
        self.steps.iter().try_fold(text, |text, step| match step {
            Step::Set(new) => Some(new.clone()),
            Step::Append(new) => Some(format!("{}\n{new}\n", text.trim_end_matches('\n'))),
            Step::Replace { old, new, everywhere } => {
                let old = old.replace("\r\n", "\n");
                let matches = text.matches(&old).count();
                let is_exact = !old.is_empty() && (matches == 1 || (*everywhere && matches > 1));
                // Beside a real tab, Hermes takes `\t` for another one.
                let is_literal = !(old.contains('\t') && new.contains("\\t"));
                (is_exact && is_literal).then(|| text.replace(&old, new))
            }
        })
    }
}
