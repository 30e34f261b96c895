//! SQL, judged by statement. Strings and comments are data, unless a statement runs them.

use super::Act;
use super::conditions::takes_every_row;
use super::scratch::is_scratch_name;
use super::tokens::Token::{self, Quoted, Symbol, Word};
use super::tokens::{Piece, Quoting, pieces};
use crate::engine::value::marks::{FRESH, Marked, is_unknown};

/// Statements that name the destructive verbs without doing them.
const ONLY_NAMING: &str = "grant revoke deny show help comment pragma vacuum merge describe";
/// The words after which a statement begins inside another.
const OPENERS: &str = "begin then else loop analyze analyse verbose batch";
/// What `ALTER … DROP` can take away without losing data.
const NOT_DATA: &str = "constraint default not index key primary foreign check identity expression";
/// How deep statements in strings are followed.
const MAX_NESTING: usize = 4;
/// A statement with more verbs than this is not worth telling from a destructive one.
const MAX_VERBS: usize = 64;

pub(crate) fn acts(text: &str, quoting: Quoting) -> Vec<Act> {
    let mut reader = StatementReader { quoting, temporary: Vec::new(), acts: Vec::new() };
    reader.read(text, 0);
    reader.acts.dedup();
    reader.acts
}

struct StatementReader<'a> {
    quoting: Quoting,
    /// The temporary tables made so far.
    temporary: Vec<Token<'a>>,
    acts: Vec<Act>,
}

impl<'a> StatementReader<'a> {
    fn read(&mut self, text: &'a str, nesting: usize) {
        let mut pieces = pieces(text, self.quoting).into_iter().peekable();
        while let Some(piece) = pieces.next() {
            match piece {
                Piece::Command(line) => self.acts.extend(client_command(line)),
                Piece::Statement(tokens) => {
                    self.statement(&tokens);
                    let generates = matches!(pieces.peek(), Some(Piece::Command("\\gexec")));
                    if nesting < MAX_NESTING {
                        code_in(&tokens, generates).for_each(|code| self.read(code, nesting + 1));
                    }
                }
            }
        }
    }

    fn statement(&mut self, tokens: &[Token<'a>]) {
        let unknown = tokens.iter().map_while(|token| match token {
            Word(word) if word.starts_with(is_unknown) => Some(Act::Unknown(word.scrambled())),
            _ => None,
        });
        let before = self.acts.len();
        self.acts.extend(unknown);
        match tokens.get(self.acts.len() - before..).unwrap_or_default() {
            [create, kind, _, name, ..] if create.is("create") && kind.is("temp temporary") => {
                self.temporary.push(*name)
            }
            [_, .., name] if tokens.len() <= 5 && self.is_only_about(name, tokens) => {}
            known if drops_scratch(known) => self.acts.push(Act::DropScratch),
            known if destroys(known) => self.acts.push(Act::Destroy),
            [select, rest @ ..] if select.is("select") => self.acts.extend(put_together(rest)),
            _ => {}
        }
    }

    /// Whether `name` is a temporary table, and the statement names no other.
    fn is_only_about(&self, name: &Token, tokens: &[Token]) -> bool {
        let is_keyword = |token: &Token| token.is("drop truncate delete from table if exists");
        tokens.iter().all(|token| token == name || is_keyword(token))
            && self.temporary.iter().rev().take(MAX_VERBS).any(|table| table == name)
    }
}

/// The strings of a statement that runs them: a `DO` block, dynamic SQL, or a query before `\gexec`.
fn code_in<'t, 'a>(tokens: &'t [Token<'a>], generates: bool) -> impl Iterator<Item = &'a str> + 't {
    let starts_with = |keywords| tokens.first().is_some_and(|first| first.is(keywords));
    let runs = generates
        || starts_with("do prepare")
        || !starts_with("create") && tokens.iter().any(|token| token.is("execute exec"));
    tokens.iter().filter_map(move |token| match token {
        Quoted(code) if runs => Some(*code),
        _ => None,
    })
}

/// The destructive statement that a query's columns spell, as in `SELECT CONCAT('DROP TABLE ', name)`.
fn put_together(columns: &[Token]) -> Option<Act> {
    let start = match columns {
        [Quoted(start), Symbol('|' | '+'), ..] => start,
        [concat, Symbol('('), Quoted(start), ..] if concat.is("concat format") => start,
        _ => return None,
    };
    let statement = format!("{start} {FRESH};");
    let is_destructive =
        |piece: &Piece| matches!(piece, Piece::Statement(tokens) if destroys(tokens));
    let destructive = pieces(&statement, Quoting::Standard).iter().any(is_destructive);
    destructive.then_some(Act::Print(statement))
}

fn drops_scratch(tokens: &[Token]) -> bool {
    let [verb, object, rest @ ..] = tokens else { return false };
    let mut names =
        rest.iter().filter(|it| !it.is("if exists with force") && !matches!(it, Symbol('(' | ')')));
    let is_scratch =
        |name: &Token| matches!(name, Word(name) | Quoted(name) if is_scratch_name(name));
    verb.is("drop")
        && object.is("database")
        && names.next().is_some_and(is_scratch)
        && names.next().is_none()
}

fn destroys(tokens: &[Token]) -> bool {
    let has = |keywords| tokens.iter().any(|token| token.is(keywords));
    match tokens {
        [] => false,
        [first, ..] if first.is(ONLY_NAMING) => false,
        [first, ..] if first.is("explain") && !has("analyze analyse") => false,
        [create, _, replace, kind, ..] if create.is("create") && replace.is("replace") => {
            kind.is("database schema")
        }
        [first, ..] if first.is("create") => false,
        [reset, log, ..] if reset.is("reset purge") => log.is("master binary"),
        // Cypher: a pattern with no label, property or condition matches every node.
        [first, ..] if first.is("match") => {
            has("delete") && !has("where") && !tokens.contains(&Symbol(':'))
        }
        [first, ..] => {
            let is_verb = |(_, token): &(usize, &Token)| token.is("drop truncate delete update");
            let mut verbs = tokens.iter().enumerate().filter(is_verb).enumerate();
            verbs.any(|(count, (at, _))| {
                count > MAX_VERBS || verb_destroys(tokens.split_at(at), first.is("alter"))
            })
        }
    }
}

/// The second half starts with a verb.
fn verb_destroys((before, from): (&[Token], &[Token]), alters: bool) -> bool {
    let begins =
        before.last().is_none_or(|last| matches!(last, Symbol('(' | ')')) || last.is(OPENERS));
    match from {
        [verb, object @ (Word(_) | Quoted(_)), ..] if verb.is("drop") => match alters {
            true => !object.is(NOT_DATA),
            false => {
                (begins || object.is("table database schema")) && !object.is("temporary prepare")
            }
        },
        [verb, object, ..] if verb.is("truncate") => {
            begins && *object != Symbol('(') || object.is("table partition")
        }
        [verb, rest @ ..] if verb.is("delete") => {
            let is_statement =
                before.is_empty() || rest.first().is_some_and(|next| next.is("from where"));
            is_statement && !rest.is_empty() && takes_every_row(rest)
        }
        [verb, rest @ ..] if verb.is("update") => {
            begins && rest.iter().any(|token| token.is("set")) && takes_every_row(rest)
        }
        _ => false,
    }
}

/// What a line for the client itself does.
fn client_command(line: &str) -> Option<Act> {
    if let Some(code) = line.strip_prefix("\\!").or_else(|| line.strip_prefix("!!")) {
        return Some(Act::Shell(code.into()));
    }
    let (name, argument) = line.split_once(char::is_whitespace)?;
    let argument = argument.trim().trim_end_matches(';');
    let path = argument.trim_matches(['\'', '"']);
    match (name.to_lowercase().as_str(), path.strip_prefix('|')) {
        (".shell" | ".system" | "system" | "!system", _) => Some(Act::Shell(argument.into())),
        (".read" | ".once" | ".output" | "\\o" | "\\g", Some(code)) => {
            Some(Act::Shell(code.into()))
        }
        (".read" | "\\i" | "\\ir" | "\\include" | "\\." | "source" | "!source", _) => {
            Some(Act::Include(path.into()))
        }
        (".once" | ".output" | ".backup" | ".save" | "\\o" | "\\out", _) => {
            Some(Act::Save(path.into()))
        }
        (".restore", _) => Some(Act::Destroy),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(quoting: Quoting, expected: &[Act], texts: &[&str]) {
        for text in texts {
            assert_eq!(acts(text, quoting), expected, "{text}");
        }
    }

    #[test]
    fn statements_that_destroy_data() {
        let texts = [
            "drop/**/table a",
            "BEGIN;\nDROP SCHEMA public CASCADE;\nCOMMIT;",
            "TRUNCATE a, b RESTART IDENTITY",
            "ALTER TABLE a DROP CONSTRAINT c, DROP b",
            "DELETE FROM a -- WHERE id = 1",
            "DELETE FROM a; SELECT 1 WHERE b",
            "DELETE FROM a WHERE 1=1 RETURNING id",
            "DELETE FROM a WHERE b = 2 OR ('x' = 'x' AND true)",
            "DELETE FROM a WHERE id > 0",
            "UPDATE a SET b = (SELECT c FROM d WHERE e = 1)",
            "UPDATE a SET b = 'where'",
            "WITH gone AS (DELETE FROM a RETURNING *) SELECT * FROM gone WHERE b",
            "EXPLAIN ANALYZE DELETE FROM a",
            "SELECT 'C:\\'; DROP TABLE a",
            "DO $x$ BEGIN FOR r IN SELECT 1 LOOP EXECUTE 'DROP TABLE ' || r.name; END LOOP; END $x$",
            "\\c shop\nDROP TABLE a",
            "CREATE TABLE b (c int)\nGO\nIF OBJECT_ID('a') IS NOT NULL DROP TABLE a",
            "CREATE TEMP TABLE t (a int); DROP TABLE a, t",
            "COPY a FROM stdin;\nit's\n\\.\nDROP TABLE a;",
            "MATCH (n) DETACH DELETE n",
        ];
        check(Quoting::Standard, &[Act::Destroy], &texts);
        let texts = [
            "/*!40000 DROP DATABASE a*/;",
            "use a; SELECT 1\\G truncate b",
            "# it's\nDELETE FROM a",
        ];
        check(Quoting::Mysql, &[Act::Destroy], &texts);
    }

    #[test]
    fn statements_that_do_not() {
        let texts = [
            "SELECT 'a; DROP TABLE b', $$; TRUNCATE c$$, E'\\'; DROP TABLE d' /* DELETE FROM e */",
            "SELECT truncate(a, 2), drop FROM b FOR UPDATE",
            "DELETE FROM a WHERE 1=1 AND b = 2",
            "DELETE FROM a WHERE id = 0 OR 1 = 0",
            "DELETE FROM a WHERE (b = 1) AND (c IN (SELECT 1))",
            "UPDATE a SET b = 1 WHERE id = 1",
            "INSERT INTO a VALUES (1) ON CONFLICT (b) DO UPDATE SET c = 1",
            "ALTER TABLE a ALTER b DROP NOT NULL, ADD FOREIGN KEY (c) REFERENCES d (e) ON DELETE CASCADE",
            "CREATE TRIGGER t AFTER DELETE ON a EXECUTE FUNCTION f('DROP TABLE a')",
            "SELECT count(delete), CASE WHEN a THEN update ELSE delete END FROM b",
            "GRANT DELETE, TRUNCATE, DROP ON a TO b",
            "EXPLAIN DELETE FROM a",
            "PRAGMA wal_checkpoint(TRUNCATE)",
            "CREATE TEMP TABLE t AS SELECT 1; DROP TABLE IF EXISTS t",
            "MATCH (n:Draft) DELETE n",
            "\\h DROP TABLE",
            "SELECT 'never closed",
        ];
        check(Quoting::Standard, &[], &texts);
        check(Quoting::Mysql, &[], &["SELECT 'it\\'s; DROP TABLE a'"]);
    }

    #[test]
    fn commands_for_the_client() {
        check(
            Quoting::Standard,
            &[Act::Shell("ls".into())],
            &["\\!ls", ".shell ls", ".once '|ls'"],
        );
        check(Quoting::Standard, &[Act::Include("a".into())], &["\\i a", ".read 'a'", "source a;"]);
        check(Quoting::Standard, &[Act::Save("a".into())], &[".headers on\n.output a\nSELECT 1"]);
    }
}
