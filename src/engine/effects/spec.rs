//! Program specs: data that says what a program's arguments do. `docs/rules.md` has the format.

use std::cell::RefCell;
use std::collections::btree_map::{BTreeMap, Entry};
use std::rc::Rc;

use serde::Deserialize;

use super::arguments::Syntax;
use super::programs::Analyser;
use super::verb::Verb;
use crate::engine::value::marks::Marked;
use crate::engine::{packs, text};

/// A list written as one string, with spaces between its items.
#[derive(Clone, Debug, Default, Deserialize)]
pub struct WordList(String);

impl WordList {
    pub fn iter(&self) -> impl Iterator<Item = &str> + Clone {
        self.0.split_ascii_whitespace()
    }

    pub fn contains(&self, word: &str) -> bool {
        self.iter().any(|listed| listed == word)
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Program {
    pub names: WordList,
    /// The options that take a value.
    #[serde(default)]
    pub valued: WordList,
    /// The options that are known to take none. Any other is read both ways.
    #[serde(default)]
    pub switches: WordList,
    /// Its long options may be cut short.
    #[serde(default)]
    pub abbreviates: bool,
    /// Options with which it changes nothing, such as `--dry-run`.
    #[serde(default)]
    pub harmless: WordList,
    /// Its long options start with one dash, so `-abc` is not a cluster.
    #[serde(default)]
    pub single_dash: bool,
    /// Its own options end at the first operand.
    #[serde(default)]
    pub options_first: bool,
    /// The options that name the folder it works in.
    #[serde(default)]
    pub chdir: WordList,
    /// Where it takes a password, which is then kept out of the log.
    #[serde(default)]
    pub passwords: WordList,
    #[serde(default)]
    pub prints: Prints,
    pub analyser: Option<Analyser>,
    #[serde(default)]
    pub does: Vec<Form>,
}

impl Program {
    fn tells_effects(&self) -> bool {
        self.passwords.as_str().is_empty()
            || !self.does.is_empty()
            || self.analyser.is_some()
            || self.prints != Prints::Unknown
    }

    pub(super) fn syntax(&self) -> Syntax<'_> {
        let Self { abbreviates, single_dash, options_first, .. } = *self;
        let switches = [self.switches.as_str(), self.harmless.as_str()];
        let valued = Syntax::valued(self.valued.as_str());
        Syntax { switches, abbreviates, single_dash, options_first, ..valued }
    }
}

/// What a program writes to stdout. `Input`, `Selection` and `Rewrite` speak of its
/// stdin, or of the files that a `print` form selects.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Prints {
    /// Anything, and its other arguments are not understood.
    #[default]
    Unknown,
    /// Facts about files or the system, but no content.
    Facts,
    Nothing,
    /// A number, date or id.
    Name,
    Input,
    /// Some of the lines.
    Selection,
    /// Something computed from the content.
    Rewrite,
}

/// One way of calling a program, and its effect. What needs one more key is an analyser.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Form {
    /// The leading operands. `a|b` is either, `*` a wildcard, and `**` any number of operands.
    #[serde(default)]
    pub words: WordList,
    /// Each must be among the arguments. `-a|--all` is either; `--mode=x*` tests a value.
    #[serde(default)]
    pub with: WordList,
    /// None may be among the arguments.
    #[serde(default)]
    pub without: WordList,
    /// Whether there must be operands after `words`, or must not.
    pub operands: Option<bool>,
    /// One of these variables must have been set by the agent.
    #[serde(default)]
    pub env: WordList,
    /// More options that take a value, in this form only.
    #[serde(default)]
    pub valued: WordList,
    pub effect: FormEffect,
    /// Which arguments the effect is on.
    #[serde(default)]
    pub on: Selectors,
    /// What it is on if `on` selects nothing.
    pub default: Option<String>,
    /// The options that make it recursive, or `always`.
    #[serde(default)]
    pub tree: WordList,
    /// It acts on files of its own choosing below the selected folders.
    #[serde(default)]
    pub picks: bool,
    /// How many operands stand between `words` and a wrapped command.
    #[serde(default)]
    pub skip: usize,
    /// The wrapped command runs on another machine or in a lasting container.
    #[serde(default)]
    pub remote: bool,
}

/// One item of a form's `on`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Selector {
    Operands,
    First,
    Second,
    Rest,
    Last,
    AllButLast,
    Stdin,
    /// For a wrapper: the command starts after `--`.
    Separator,
    /// The value of this option.
    Option(String),
    /// What follows this at the start of an operand or of an option's value, as in `of=`.
    Prefix(String),
    Path(String),
}

const SELECTORS: [(&str, Selector); 8] = [
    ("operands", Selector::Operands),
    ("first", Selector::First),
    ("second", Selector::Second),
    ("rest", Selector::Rest),
    ("last", Selector::Last),
    ("all-but-last", Selector::AllButLast),
    ("stdin", Selector::Stdin),
    ("--", Selector::Separator),
];

#[derive(Debug, Default, Deserialize)]
#[serde(try_from = "WordList")]
pub struct Selectors(pub Vec<Selector>);

impl TryFrom<WordList> for Selectors {
    type Error = String;

    fn try_from(words: WordList) -> Result<Self, String> {
        let select = |word: &str| match SELECTORS.iter().find(|(name, _)| *name == word) {
            Some((_, selector)) => Ok(selector.clone()),
            None if word.starts_with('-') => Ok(Selector::Option(word.into())),
            None if word.ends_with(['=', ':']) || word.ends_with("://") => {
                Ok(Selector::Prefix(word.into()))
            }
            None if word.starts_with(['.', '/', '~']) => {
                Ok(Selector::Path(text::spelling::spell(word.as_bytes()).into()))
            }
            None => {
                let hint = text::hint(word, SELECTORS.iter().map(|(name, _)| *name));
                let hint = hint.unwrap_or_else(|| format!("; for a file, write ./{word}"));
                Err(format!("`on` cannot select `{word}`{hint}"))
            }
        };
        words.iter().map(select).collect::<Result<_, _>>().map(Self)
    }
}

#[derive(Debug, PartialEq, Eq, Deserialize)]
#[serde(from = "String")]
pub enum FormEffect {
    /// The remaining arguments are a command.
    Wrap,
    /// The text is shell code. Without `on`: the remaining arguments, or else stdin.
    Shell,
    /// The files' content is the program's input.
    Print,
    /// Its output is a credential.
    PrintToken,
    /// Its output is the answer from these URLs.
    Fetch,
    /// Its output is the answer from the host and port in its operands, where stdin goes.
    Connect,
    /// The selected text itself is published.
    Send,
    /// The files get what it would otherwise print.
    Save,
    Sql,
    SqlFile,
    Redis,
    Mongo,
    Verb(Verb),
}

// An untagged variant would word an error for each verb, which is a quarter of an ordinary call.
impl From<String> for FormEffect {
    fn from(name: String) -> Self {
        match name.as_str() {
            "wrap" => Self::Wrap,
            "shell" => Self::Shell,
            "print" => Self::Print,
            "print-token" => Self::PrintToken,
            "fetch" => Self::Fetch,
            "connect" => Self::Connect,
            "send" => Self::Send,
            "save" => Self::Save,
            "sql" => Self::Sql,
            "sql-file" => Self::SqlFile,
            "redis" => Self::Redis,
            "mongo" => Self::Mongo,
            _ => Self::Verb(name.into()),
        }
    }
}

/// Parsed once, though judging and redacting both ask for it.
fn built_in(json: &'static str) -> Result<Rc<Program>, serde_json::Error> {
    thread_local! {
        static PARSED: RefCell<BTreeMap<*const u8, Rc<Program>>> = const { RefCell::new(BTreeMap::new()) };
    }
    PARSED.with_borrow_mut(|parsed| match parsed.entry(json.as_ptr()) {
        Entry::Occupied(known) => Ok(known.get().clone()),
        Entry::Vacant(new) => Ok(new.insert(serde_json::from_str(json)?).clone()),
    })
}

/// The built-in specs, and the owner's.
#[derive(Clone, Copy, Default)]
pub struct Specs<'a> {
    pub own: &'a [Rc<Program>],
}

impl Specs<'_> {
    /// The specs of the program at `path`. `python3.12`, `mkfs.ext4` and `prisma@6` fall back to their stems.
    pub fn of(self, path: &str) -> Result<Vec<Rc<Program>>, serde_json::Error> {
        self.select(path, Program::tells_effects)
    }

    /// Like [`Self::of`], with the specs that only say where a password goes.
    pub(crate) fn all_of(self, path: &str) -> Result<Vec<Rc<Program>>, serde_json::Error> {
        self.select(path, |_| true)
    }

    fn select(
        self,
        path: &str,
        wanted: fn(&Program) -> bool,
    ) -> Result<Vec<Rc<Program>>, serde_json::Error> {
        // On macOS, `RM` finds `rm`.
        let name = path.file_name().to_lowercase();
        let package = name.split('@').next().unwrap_or_default();
        let versioned = package
            .strip_suffix(".exe")
            .unwrap_or(package)
            .trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
        let family =
            package.split_once('.').map(|(stem, _)| format!("{stem}.*")).unwrap_or_default();
        for name in [package, versioned.trim_end_matches('-'), &family] {
            let built_in = packs::programs(name).map(built_in);
            let own = self
                .own
                .iter()
                .filter(|spec| spec.names.iter().any(|own| own.eq_ignore_ascii_case(name)));
            let mut specs = built_in.chain(own.cloned().map(Ok)).collect::<Result<Vec<_>, _>>()?;
            specs.retain(|spec| wanted(spec));
            if !specs.is_empty() {
                return Ok(specs);
            }
        }
        Ok(Vec::new())
    }
}
