//! Statements that a database client is given.

mod conditions;
mod mongo;
mod redis;
mod scratch;
mod sql;
mod tokens;

use std::borrow::Cow;
use std::rc::Rc;

use self::tokens::Quoting;
use crate::engine::effects::arguments::{Arguments, Syntax};
use crate::engine::effects::bash::State;
use crate::engine::effects::code::{JAVASCRIPT_LINE_ENDS, with_line_feeds};
use crate::engine::effects::effect::{Location, ScriptFile, Site, Target};
use crate::engine::effects::flow::Origin;
use crate::engine::effects::lowering::{Lowering, Step};
use crate::engine::effects::spec::FormEffect;
use crate::engine::effects::verb::Verb;
use crate::engine::effects::{Gap, paths};
use crate::engine::packs::Hazard;
use crate::engine::text;
use crate::engine::text::digest;
use crate::engine::value::marks::MarkedText;

/// The longest file of statements that is read from disk.
const MAX_FILE_BYTES: u64 = 4 << 20;
const MAX_QUOTED_CHARS: usize = 80;
/// The clients whose first operand is the database itself.
const EMBEDDED: [&str; 3] = ["sqlite", "litecli", "duckdb"];

/// Something of note in a client's input.
#[derive(Debug, PartialEq, Eq)]
enum Act {
    Destroy,
    /// It drops a database that is named for tests.
    DropScratch,
    /// The client hands this to a shell.
    Shell(MarkedText),
    /// The client reads more statements from this path.
    Include(MarkedText),
    /// A query puts this statement together, for another client to read.
    Print(MarkedText),
    /// The client writes to this path.
    Save(MarkedText),
    /// Text that is not known stands where a statement begins.
    Unknown(MarkedText),
}

/// One start of a database client.
#[derive(Clone, Copy)]
struct Client<'c> {
    language: &'c FormEffect,
    state: &'c State,
    /// Its statements may reach another database than the one it was started on.
    attaches: bool,
}

impl Lowering<'_> {
    /// Each of `texts` is an argument, a file's content or stdin.
    pub(in crate::engine::effects) fn database(
        &mut self,
        language: &FormEffect,
        texts: &[MarkedText],
        state: &State,
    ) -> Step {
        // A file is in the language of the client that reads it.
        let language =
            if self.client_name().starts_with("mongo") { &FormEffect::Mongo } else { language };
        let client = Client { language, state, attaches: texts.iter().any(|text| attaches(text)) };
        match language {
            // Its arguments are the words of one command.
            FormEffect::Redis => self.statements(client, &texts.join(" ")),
            _ => texts.iter().try_for_each(|text| self.statements(client, text)),
        }
    }

    fn statements(&mut self, client: Client, text: &str) -> Step {
        self.spend(text.len())?;
        self.check_code(text);
        let client = Client { attaches: client.attaches || attaches(text), ..client };
        let read = |text: &str| match client.language {
            FormEffect::Redis => redis::acts(text),
            FormEffect::Mongo => mongo::acts(text),
            _ => sql::acts(text, Quoting::of_client(&self.client_name())),
        };
        let mut acts = read(text);
        // PostgreSQL and JavaScript end a comment where MySQL and SQLite go on, so both count.
        if let Cow::Owned(plain) = with_line_feeds(text, &JAVASCRIPT_LINE_ENDS) {
            let more: Vec<Act> = read(&plain)
                .into_iter()
                .filter(|act| !acts.iter().take(64).any(|it| it == act))
                .collect();
            acts.extend(more);
        }
        let destroys = acts.contains(&Act::Destroy) && !self.drops_own_scratch(client, text)
            || acts.contains(&Act::DropScratch) && !self.is_local_client(client.state, text);
        if destroys {
            self.destroy_database(client, text)?;
        }
        acts.into_iter().try_for_each(|act| self.follow_act(client, act))
    }

    fn follow_act(&mut self, client: Client, act: Act) -> Step {
        let cwd = client.state.cwd.as_str();
        match act {
            Act::Destroy | Act::DropScratch => Ok(()),
            Act::Shell(code) => self.shell(&code, &[], client.state),
            Act::Print(statement) => self.print_line(&statement),
            Act::Save(path) => self.touch(Verb::Write, cwd, &self.expand_tilde(&path), false),
            Act::Include(path) => {
                let content = self.content(cwd, &self.expand_tilde(&path), false)?;
                self.included(client, path, &content)
            }
            Act::Unknown(text) => {
                self.origins.of(&text).into_iter().try_for_each(|origin| match origin {
                    Origin::Content(Target::Path(file)) => self.statements_on_disk(client, &file),
                    _ => Ok(()),
                })
            }
        }
    }

    /// Files may include one another, so one that is being followed is not entered again.
    fn included(&mut self, client: Client, name: MarkedText, text: &str) -> Step {
        let name = format!("statements in {name}");
        if self.running.contains(&name) {
            return Ok(());
        }
        self.running.push(name);
        let outcome = self.within(|_| {}, |this| this.statements(client, text));
        self.running.pop();
        outcome
    }

    /// The file counts as a script, and so is trusted where a script would be.
    fn statements_on_disk(&mut self, client: Client, file: &Location) -> Step {
        let machine = self.context.machine;
        let paths = match file.local_path() {
            Some(path) => vec![path.to_owned()],
            None if file.site == Site::Local => paths::matching(machine, file.path.marked()),
            None => Vec::new(),
        };
        for path in paths.iter().filter(|path| machine.exists(path) && !machine.is_folder(path)) {
            if self.context.history.was_downloaded(path) {
                self.emit(Hazard::RUN_FETCHED.into(), Target::Path(file.clone()));
            }
            match machine.read(path, MAX_FILE_BYTES + 1).and_then(readable) {
                Ok(text) => {
                    self.spend(text.len())?;
                    self.scripts.insert(path.clone(), digest(&text));
                    let script =
                        ScriptFile { path: path.clone(), shell: false, arguments: Vec::new() };
                    self.within(
                        |frame| frame.script = Some(Rc::new(script)),
                        |this| this.included(client, format!("the file {path}"), &text),
                    )?;
                }
                Err(error) => self.report(Gap::UnreadableScript, format!("{path}: {error}")),
            }
        }
        Ok(())
    }

    fn client_name(&self) -> String {
        self.frame.command.first().map(|path| path.file_name().to_lowercase()).unwrap_or_default()
    }

    /// The target is the database's file if it has one, so that a scratch copy can be told apart.
    fn destroy_database(&mut self, client: Client, statements: &str) -> Step {
        let name = self.client_name();
        let command: Vec<MarkedText> =
            self.frame.command.iter().map(|word| word.marked().into()).collect();
        if client.attaches || !EMBEDDED.iter().any(|embedded| name.starts_with(embedded)) {
            return self.report_command(
                Hazard::DESTROY_DATABASE,
                &with_input(command.join(" "), statements),
                client.state,
            );
        }
        let specs = self.specs_of(&name)?;
        let valued = specs.first().map_or("", |spec| spec.valued.as_str());
        let syntax = Syntax { single_dash: true, ..Syntax::valued(valued) };
        let parsed = Arguments::parse(&command, syntax);
        match parsed.texts()[..] {
            _ if parsed.surely_has("-readonly") => Ok(()),
            [_, file, ..] if !matches!(file, "" | ":memory:") => {
                let file = file.strip_prefix("file:").unwrap_or(file);
                self.touch(Hazard::DESTROY_DATABASE.into(), &client.state.cwd, file, false)
            }
            _ => Ok(()),
        }
    }
}

/// The client's command, and the statements that reached it by another way than its arguments.
fn with_input(line: MarkedText, statements: &str) -> MarkedText {
    let statements = statements.trim();
    if line.contains(statements) {
        return line;
    }
    let shown = text::shorten(statements, MAX_QUOTED_CHARS).replace(['\n', '\r', '\t'], " ");
    if shown == statements {
        format!("{line} <<< {shown}")
    } else {
        format!("{line} <<< {shown} #{:.12}", digest(statements))
    }
}

fn attaches(text: &str) -> bool {
    text.split_whitespace().any(|word| word.eq_ignore_ascii_case("attach") || word == ".open")
}

fn readable(bytes: Vec<u8>) -> anyhow::Result<MarkedText> {
    anyhow::ensure!(
        bytes.len() as u64 <= MAX_FILE_BYTES,
        "it is larger than {} MiB",
        MAX_FILE_BYTES >> 20
    );
    // A dump may hold text in any encoding, and its keywords are ASCII in all of them.
    let text =
        text::decode(bytes.clone()).unwrap_or_else(|_| String::from_utf8_lossy(&bytes).into());
    anyhow::ensure!(!text.contains('\0'), "it is not text");
    Ok(text::spelling::spell(text.as_bytes()).into_owned())
}
