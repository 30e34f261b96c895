//! Decoding an escape or a format neither adds a mark nor drops one.

use proptest::prelude::*;

use super::{Action, Effect, Specs, Target, Verb, lower};
use crate::engine::context::{Context, Start};
use crate::engine::machine::FakeMachine;
use crate::engine::secrets::Credentials;
use crate::engine::shell::escapes::decode;
use crate::engine::value::Value;

/// Whole and broken escapes and directives, among them each way to spell a mark.
const PIECES: &str = r"\c \x \u \U \0 \1 \\ \n % %- %5 %. %s %( )s {0 {: } a 7 \U00100006 \U00100100 \
    \xf4\x80\x84\x80 \364\200\200\206 \xf4 \x80";

fn noise() -> impl Strategy<Value = String> {
    let pieces = PIECES.split_whitespace().filter(|piece| *piece != "\\").chain(["\u{100100}"]);
    prop::collection::vec(prop::sample::select(Vec::from_iter(pieces)), 0..4)
        .prop_map(|it| it.concat())
}

fn effects(command: &str) -> Vec<Effect> {
    let (machine, start) = (&FakeMachine::default(), &Start::at("/h", "/h/p"));
    let context = Context { machine, history: &(), credentials: Credentials::none(), start };
    let action = Action::Shell { command: Value::literal(command), folder: None };
    lower(&[action], Specs::default(), &context).effects
}

proptest! {
    #[test]
    fn no_decoder_drops_a_mark(before in noise(), after in noise()) {
        for command in [
            format!("printf '{before}'\"$KEY\"'{after}' a"),
            format!("printf %b '{before}'\"$KEY\"'{after}'"),
            format!("echo -e '{before}'\"$KEY\"'{after}'"),
            format!("python3 -c 'print(\"{before}'\"$KEY\"'{after}\")'"),
            format!("python3 -c 'print(\"{before}'\"$KEY\"'{after}\" % (1, 2))'"),
            format!("python3 -c 'print(\"{before}'\"$KEY\"'{after}\".format(1))'"),
            format!("perl -e 'print \"{before}'\"$KEY\"'{after}\"'"),
        ] {
            let key = Target::Variable("KEY".into());
            let is_noticed = |it: &Effect| matches!(it.verb, Verb::Gap(_)) || it.verb == Verb::Show && it.target == key;
            prop_assert!(effects(&command).iter().any(is_noticed), "{command}");
        }
    }

    #[test]
    fn no_decoder_adds_a_mark(text in noise()) {
        for command in [
            format!("rm $'/a{text}z'"),
            format!("rm \"$(printf '/a{text}z')\""),
            format!("rm \"$(echo -e '/a{text}z')\""),
            format!("python3 -c 'import os; os.remove(\"/a{text}z\")'"),
        ] {
            // A line break makes a path unknown, as the output of a command may be any of its lines.
            prop_assume!(!decode(&text).contains('\n') && !text.contains(r"\0"));
            for effect in effects(&command).iter().filter(|effect| effect.verb == Verb::Delete) {
                prop_assert!(effect.local_path().is_some(), "{command}");
            }
        }
    }
}
