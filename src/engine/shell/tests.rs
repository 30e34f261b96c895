use proptest::prelude::*;

use super::ast::{CommandKind, Word};
use super::*;

fn words(source: &str) -> Vec<Word> {
    match &parse(source).unwrap().chains[0].first.commands[0].kind {
        CommandKind::Simple(simple) => simple.words.clone(),
        other => panic!("{other:?}"),
    }
}

#[test]
fn quoting_is_removed() {
    let found: Vec<_> =
        words(r#"g\it 'a b'"c\"\d" $'\x72\155\0x' a#b"#).iter().flat_map(Word::literal).collect();
    assert_eq!(found, ["git", r#"a bc"\d"#, "rm", "a#b"]);
}

#[test]
fn valid_bash_parses() {
    for source in [
        "",
        "a &\\\n& b",
        "if a; then b; elif c; then d; else e; fi >f",
        "for x do a; done; for ((;;)) { a; }",
        "case $x in (a|b) c;& *) ;; esac",
        "f() (a); function g { a; }; function h() [[ a ]]",
        "[[ ! ( -f a || $b =~ ^(c| d)$ ) && e < f ]]",
        "a[1 + 2]=b c+=(d [e]=f) declare -a g=(h)",
        "echo $(cat <<E\n)\nE) ${a:-'}'} $((1 + (2))) $((a); b) @(a|b c)",
        "{ { a; } }; coproc X { a; }; time; ! a",
    ] {
        assert!(parse(source).is_ok(), "{source}: {:?}", parse(source));
    }
}

#[test]
fn errors_carry_their_position() {
    for (source, offset) in [
        ("echo 'a", 5),
        ("a; fi", 3),
        ("a | | b", 4),
        ("(a", 2),
        ("a (b)", 2),
        ("a >", 3),
        ("{ }", 2),
        ("a;;", 1),
    ] {
        assert_eq!(parse(source).unwrap_err().offset, offset, "{source}");
    }
}

#[test]
fn a_here_document_ends_where_bash_ends_it() {
    let body = |source| {
        parse(source).unwrap().chains[0].first.commands[0].redirects[0].operand().literal().unwrap()
    };
    assert_eq!(body("a <<E\nx\nE\\\n\nb"), "x\n");
    assert_eq!(body("a <<'E'\nx\\\nE\nb"), "x\\\n");
    assert_eq!(body("a <<-E\n\tx\n\tE\nb"), "x\n");
    assert_eq!(body("a <<E $(b\n)\nx\nE"), "x\n");
}

#[test]
fn braces_expand_in_order() {
    let expand = |source| -> Vec<String> {
        let expanded = braces::expand(&words(source)[0]).unwrap();
        expanded.into_iter().flat_map(|parts| Word { parts, ..Word::default() }.literal()).collect()
    };
    assert_eq!(expand("a{b,{c,'d,'}}{,e}"), ["ab", "abe", "ac", "ace", "ad,", "ad,e"]);
    assert_eq!(expand("{a}{09..11..2}{b..a}"), ["{a}09b", "{a}09a", "{a}11b", "{a}11a"]);
    assert!(braces::expand(&words(&"a{b,c}".repeat(20))[0]).is_none());
}

#[test]
fn hostile_nesting_meets_a_limit() {
    for opener in ["(", "$(", "$((", "${a:-", "{ ", "\"$(", "coproc ", "[[ ( ", "$[", "a[$("] {
        let source = format!("{}a{}", opener.repeat(5000), ") ".repeat(5000));
        assert!(parse(&source).is_err(), "{opener}");
    }
    assert!(parse(&format!("{}a{}", "$((".repeat(25), ") )".repeat(25))).unwrap_err().past_limit);
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(2000))]

    #[test]
    fn errors_point_into_the_source(source in r#"([ \n;&|()<>{}\[\]$`'"\\#=aé!-]|<<|if|for|case|in|\[\[){0,24}"#) {
        if let Err(error) = parse(&source) {
            prop_assert!(error.offset <= source.len());
        }
    }
}
