//! No text makes the parsers panic, and no text is left out of the review.

use std::fs;

use herma::evidence::{Evidence, Fetched, Settings, check};
use proptest::prelude::*;

use super::sample;

const PIECES: &str = "\n \n\n ###·REC·1 # --- ``` ` | |---|---| > - * _ \\ [ ] ( ) : . , ， 。 ； 【 】 \
    [F001] F001-F003 [run: caddy-01 run_id 0 7 119.1 1,204 ５ 2026 / ~ $ % MB s h x 万 次 十 两 百分之 第 \
    http:// https://a.io/ www. 10.0.0.1 /0 /32 :: fd00 .lan VM port Verdict adopt passed 通过 失败 \
    twice hundred <!-- --> &nbsp; <br> [a]: [a] é İ ² \u{200b} \t · ·";

fn text() -> impl Strategy<Value = String> {
    let pieces: Vec<_> = PIECES.split(' ').map(|piece| piece.replace('·', " ")).collect();
    let piece =
        prop_oneof![9 => prop::sample::select(pieces), 1 => any::<char>().prop_map(String::from)];
    prop::collection::vec(piece, 0..80).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(400))]

    #[test]
    fn any_report_is_judged_whole(facts in text(), report in text()) {
        let pack = tempfile::NamedTempFile::new().unwrap();
        // One fact, whose id no piece repeats: a pack with an id twice is refused.
        let fact = facts.replace('\n', " ").replace("[F001]", "F001");
        fs::write(&pack, format!("[F001] {fact}")).unwrap();
        let settings: Settings = toml::from_str("verdicts = ['adopt']\nverdicts_needing_run = ['adopt']").unwrap();
        let evidence = Evidence::load(pack.path(), Some(sample("runs").as_ref()), Fetched::default()).unwrap();
        let review = check(&report, &evidence, &settings).unwrap();
        let judged: String = review.sections.iter().map(|section| section.text).collect();
        prop_assert!(judged == report || review.sections.is_empty());
    }
}
