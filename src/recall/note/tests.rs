use std::path::Path;

use super::*;

fn parse(text: &str) -> Option<Note> {
    Note::parse(Path::new("/v/home/My note.md"), text)
}

fn references(text: &str, kind: Kind) -> Vec<String> {
    let all = parse(text).unwrap().passages.into_iter().flat_map(|passage| passage.references);
    all.filter(|it| it.kind == kind).map(|it| format!("{}={}", it.key, it.target)).collect()
}

fn keys(text: &str) -> Vec<String> {
    parse(text).unwrap().names.into_iter().map(|name| name.key).collect()
}

#[test]
fn every_kind_of_link_is_read() {
    for (text, expected) in [
        ("[[Big Box]]", "big box=/v/home/Big Box#"),
        ("a ![[lab/Big Box.md#Disks#Spare|the box]]", "big box=/v/home/lab/Big Box#Spare"),
        ("|a|\n|-|\n|[[Box\\|it]]|", "box=/v/home/Box#"),
        ("[it](../lab/Big%20Box.md#spare-disks)", "big box=/v/lab/Big Box#spare-disks"),
        ("[it][1]\n\n[1]: <Big Box.md>", "big box=/v/home/Big Box#"),
        ("## On [[Box]]\ntext", "box=/v/home/Box#"),
        ("---\nhost: \"[[Box]]\"\n---\ntext", "box=/v/home/Box#"),
    ] {
        assert_eq!(references(text, Kind::Link), [expected], "{text}");
    }
}

#[test]
fn code_addresses_and_numbers_are_neither_links_nor_tags() {
    let text =
        "`[[A]]` [x](https://example.com/b.md#c) [y](#top) [[#Top]] #12\n\n```\n[[B]] #c\n```\n";
    assert!(references(text, Kind::Link).is_empty() && references(text, Kind::Tag).is_empty());
    let tagged = "---\ntags:\n  - Lab\n---\nSee #net/dns.";
    assert_eq!(references(tagged, Kind::Tag), ["lab=", "net/dns="]);
}

#[test]
fn passages_follow_headings_and_lose_no_text() {
    let long = "One more sentence. ".repeat(200);
    let text =
        format!("# Lab\nintro\n## Disks\n```\n# no heading\n```\n### Spare\n{long}\n## Net\nend");
    let passages = parse(&text).unwrap().passages;
    let headings: Vec<_> = passages.iter().map(|passage| &*passage.heading).collect();
    let spare = "Disks > Spare";
    assert_eq!(headings, ["Lab", "Disks", spare, spare, spare, "Net"]);
    let cut: Vec<_> = passages[2..5].iter().map(|passage| &*passage.text).collect();
    assert_eq!(cut.join(" "), long.trim());
}

#[test]
fn a_broken_entry_of_the_front_matter_spoils_no_other() {
    let expected = ["box", "my note", "the nas", "vault", "vault home"];
    for front in [
        "title: Vault (home)\naliases: [Box, the NAS]\n---",
        "a: [b\ntitle: 'Vault (home)'\n\t:\naliases:\n- Box\n- the NAS\n---",
        "title: \"Vault (home)\nalias: Box, the NAS\n",
    ] {
        let text = format!("---\n{front}\nThe body.");
        assert_eq!(keys(&text), expected, "{front}");
        assert_eq!(parse(&text).unwrap().passages[0].text, "The body.");
    }
}

#[test]
fn a_private_mark_holds_however_it_is_written() {
    for front in [
        "private: true\n---",
        "a: [b\n  Private : \"Yes\" # mine\n---",
        "private: true\n",
        "visibility: private\n---",
        "recall: false\n---",
        "tags: [a, private]\n---",
        "tags: #private/health\n---",
        "tags:\n\t- private\n---",
        "---\n#private",
    ] {
        assert!(parse(&format!("---\n{front}\nText.")).is_none(), "{front}");
    }
    for text in ["a (#private)", "**#private**", "_#private_", "#a,#private", "病历，#private"] {
        assert!(parse(text).is_none(), "{text}");
    }
    assert!(parse("+++\nprivate = true\n+++\nText.").is_none());
    assert!(parse("+++\nprivate = false\n+++\nprivate = true").is_some());
    let links = "[a](#private) [[#private]] b.org/#private";
    for text in ["---\nprivate: false\n---\na", "private: true", "`#private` #privateer", links] {
        assert!(parse(text).is_some(), "{text}");
    }
}

proptest::proptest! {
    #[test]
    fn any_text_is_a_note(text in "(---\n|# |\n|\\[\\[|\\]\\]|\\]\\(|[\\[)|#`>*:!=\t é修aB-]|title:|```|    ){0,40}") {
        for passage in parse(&text).into_iter().flat_map(|note| note.passages) {
            if passage.heading == super::PROPERTIES {
                // The front matter is quoted without its title, aliases and tags.
                proptest::prop_assert!(passage.text.lines().all(|line| text.contains(line)));
            } else {
                proptest::prop_assert!(text.contains(&passage.text));
            }
        }
    }
}
