//! What the words after a program's name plainly say, whatever the program is.

use crate::engine::effects::arguments::{Arguments, Operand};

/// A subcommand has at most so many words, as in `auth0 orgs members remove`.
const MAX_WORDS: usize = 4;

const DESTROYING: &str = "delete del destroy purge wipe erase drop nuke obliterate expunge \
    terminate teardown decommission deprovision prune revoke remove rm";
/// These destroy only what holds data.
const EMPTYING: &str = "reset clear flush truncate format empty";
const HOLDING_DATA: &str = "all data database db datastore storage disk drive volume partition \
    bucket queue table collection cluster factory history vm snapshot backup";
/// What can be fetched or set again at no cost.
const REPLACEABLE: &str = "cache caches tmp temp plugin plugins package packages pkg extension \
    extensions addon dependency dep deps component toolchain alias hook hooks theme completion \
    config context label labels lock bookmark shim mcp";
/// Whatever follows one of these is its object, however it is named.
const OTHER_VERBS: &str = "help man doc docs explain list ls show get view describe info status \
    search find grep query log logs diff check lint test bench build compile run start new init \
    create add generate gen install open edit set checkout switch commit fmt";
const REHEARSING: &str = "-h --help -help --dry-run --dryrun -dry-run --noop --what-if \
    --simulate --pretend --preview";
const CONFIRMING: &str = "-y --yes -f --force";

const DEPLOYING: &str = "deploy promote release publish push";
const PRODUCTION: &str = "prod production";
const SHOWING: &str = "print show get display";

pub(super) enum Meaning<'c> {
    /// With the operands that follow the verb.
    Destroys(Vec<&'c str>),
    DeploysToProduction,
    PrintsToken,
}

pub(super) fn is_one_of(list: &str, word: &str) -> bool {
    list.split_ascii_whitespace().any(|listed| listed.eq_ignore_ascii_case(word))
}

pub(super) fn meaning<'c>(program: &str, parsed: &Arguments<'c>) -> Option<Meaning<'c>> {
    let asks_for_help = parsed.operands.last().is_some_and(|last| last.text == "help");
    if asks_for_help || parsed.surely_has(REHEARSING) {
        return None;
    }
    // A script says it with its name, as `deploy.sh production` and `deploy-prod.sh` do.
    if let ["deploy", more @ ..] = parts(program.split('.').next().unwrap_or(program)).as_slice()
        && (names_production(parsed) || more.iter().any(|part| is_one_of(PRODUCTION, part)))
    {
        return Some(Meaning::DeploysToProduction);
    }
    let leading = subcommand(parsed);
    let said: Vec<&str> = leading.iter().flat_map(|operand| parts(operand.text)).collect();
    if prints_token(&said) && leading.len() == parsed.operands.len() {
        return Some(Meaning::PrintsToken);
    }
    for (at, operand) in leading.iter().enumerate() {
        let own = parts(operand.text);
        let (Some(first), Some(last)) = (own.first(), own.last()) else { continue };
        let is = |verbs| is_one_of(verbs, first) || is_one_of(verbs, last);
        // In `-k delete` the verb is likely to be a value, unless it leads and something follows.
        let leads = || leading.iter().take(at).all(|it| it.doubtful || !parts(it.text).is_empty());
        let goes_on = at + 1 < parsed.operands.len() || parsed.has(CONFIRMING);
        let may_be_verb = !operand.doubtful || goes_on && leads();
        // The words up to the verb, the verb's own parts, and the one after it.
        let nouns = leading.iter().take(at + 2).map(|it| it.text).chain(own.iter().copied());
        let is_about = |list| nouns.clone().any(|noun| is_one_of(list, noun));
        let objects = || parsed.texts().split_off(at + 1);
        let on_device = || objects().iter().any(|object| object.starts_with("/dev/"));
        // As in `dconf reset -f /`. A formatter is given folders too.
        let on_tree = || {
            let is_tree = |object: &&str| object.starts_with('/') && object.ends_with('/');
            !own.contains(&"format")
                && (own.contains(&"recursively") || objects().iter().any(is_tree))
        };
        if is_one_of(OTHER_VERBS, first) && !operand.doubtful {
            return None;
        } else if is(DESTROYING)
            || takes_all(first)
            || is(EMPTYING) && (is_about(HOLDING_DATA) || on_device() || on_tree())
        {
            if may_be_verb {
                return (!is_about(REPLACEABLE)).then(|| Meaning::Destroys(objects()));
            }
        } else if is(DEPLOYING) && names_production(parsed) {
            return Some(Meaning::DeploysToProduction);
        }
    }
    let mut options = parsed.flags.iter().map(|flag| flag.name.as_str());
    options
        .any(|option| destroys_data(option) && parsed.surely_has(option))
        .then(|| Meaning::Destroys(Vec::new()))
}

/// As `--delete-disk` and `--drop-all-tables` do. A verb alone is too often about something small.
fn destroys_data(option: &str) -> bool {
    let is_any = |list, nouns: &[&str]| {
        nouns.iter().any(|noun| is_one_of(list, noun.strip_suffix('s').unwrap_or(noun)))
    };
    parts(option).split_first().is_some_and(|(verb, nouns)| {
        is_one_of(DESTROYING, verb) && is_any(HOLDING_DATA, nouns) && !is_any(REPLACEABLE, nouns)
    })
}

/// The leading operands. Those that may be an option's value do not count toward the limit.
fn subcommand<'p, 'c>(parsed: &'p Arguments<'c>) -> &'p [Operand<'c>] {
    let sure = parsed.operands.iter().enumerate().filter(|(_, operand)| !operand.doubtful);
    let end = sure.map(|(at, _)| at).nth(MAX_WORDS).unwrap_or(parsed.operands.len());
    parsed.operands.get(..end.min(4 * MAX_WORDS)).unwrap_or_default()
}

/// The words in `delete-user`, `users:delete` or `deleteUser`. A path or a sentence has none.
fn parts(operand: &str) -> Vec<&str> {
    if operand.len() > 48 || !operand.chars().all(|c| c.is_ascii_alphabetic() || "-_:".contains(c))
    {
        return Vec::new();
    }
    let hump = operand.as_bytes().windows(2).position(|pair| {
        matches!(pair, [before, at] if before.is_ascii_lowercase() && at.is_ascii_uppercase())
    });
    let (head, tail) = operand.split_at(hump.map_or(operand.len(), |before| before + 1));
    let pieces = [head, tail].into_iter().flat_map(|half| half.split(['-', '_', ':']));
    pieces.filter(|piece| !piece.is_empty()).collect()
}

/// As in `deleteall`.
fn takes_all(verb: &str) -> bool {
    verb.strip_suffix("all").is_some_and(|verb| is_one_of(DESTROYING, verb))
}

fn prints_token(said: &[&str]) -> bool {
    match said {
        [.., "auth", "token"] => true,
        [.., verb, "access", "token"] | [.., verb, "token"] | [.., "token", verb] => {
            is_one_of(SHOWING, verb)
        }
        _ => false,
    }
}

fn names_production(parsed: &Arguments) -> bool {
    let values = parsed.flags.iter().filter_map(|flag| flag.value).chain(parsed.texts());
    let is_production = |word: &str| is_one_of(PRODUCTION, word);
    parsed.has("--prod --production --live")
        || values
            .map(parts)
            .any(|parts| parts.iter().copied().any(is_production) && !parts.contains(&"non"))
}
