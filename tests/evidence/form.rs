//! Fields and verdicts, under the research preset and the owner's own settings.

use super::{judge, reasons};
use crate::support::Sandbox;

#[track_caller]
fn assert_reasons(config: &str, cases: &[(&str, &str)]) {
    let sandbox = Sandbox::new();
    sandbox.configure("validate", config);
    for (body, expected) in cases {
        let outcome =
            judge(&sandbox, format!("### REC 1: Caddy\nEdge is the proxy [F001].\n\n{body}\n"));
        let reasons = reasons(&outcome).join("\n");
        assert!(
            reasons.contains(expected) && reasons.is_empty() == expected.is_empty(),
            "{body}: {reasons}"
        );
    }
}

#[test]
fn a_verdict_is_found_however_it_is_laid_out() {
    let layouts = [
        "Verdict: trial",
        "* **VERDICT**: Trial, for a week",
        "• __Verdict:__ ✅ `TRIAL`",
        "Risk: low | Verdict: trial",
        "#### Verdict\nTrial.",
        "**Verdict:**\n- trial",
        "| Verdict | trial |\n|---|---|\n| Risk | low |",
        "| Risk | Verdict |\n|---|---|\n| low | trial |",
        "**结论：**试用。",
    ];
    assert_reasons("extends = 'research'", &layouts.map(|layout| (layout, "")));
}

#[test]
fn adopting_takes_a_successful_run_of_the_candidate() {
    let cases = [
        ("Verdict: adopt [run:caddy-01]", ""),
        (
            "Verdict: ADOPT",
            "line 4: \"ADOPT\" needs a successful run of the candidate, and the section cites none",
        ),
        ("结论：采用", "the section cites none"),
        ("结论：不采用", ""),
        ("Verdict: adopt [run:traefik-02]", "run traefik-02 has the status \"failed\""),
        (
            "Verdict: trial\n### REC 2: HAProxy\nVerdict: adopt [run:caddy-01]",
            "run caddy-01 tested caddy:2.8",
        ),
        (
            "Verdict: trial\n### REC 2: Traefik\nVerdict: adopt\n\nCaddy passed [run:caddy-01].",
            "run caddy-01 tested caddy:2.8",
        ),
        (
            "Verdict: trial\n### REC 2: Replace Traefik with Caddy\nVerdict: adopt [run:caddy-01]",
            "",
        ),
        ("Verdict: trial\n### REC 2: Caddy over Traefik\nVerdict: adopt [run:caddy-01]", ""),
        (
            "Verdict: trial\n\nWe should adopt Traefik now.",
            "\"Traefik\" is recommended for adoption",
        ),
        ("Verdict: trial\n## Summary\nAdopt HAProxy [F001].", "has no successful run"),
        ("Verdict: trial\n## 摘要\n建议采用Traefik[F001]。", "has no successful run"),
        ("Verdict: trial\n## Summary\nWe recommend adopting Caddy [F001].", ""),
        ("Verdict: trial\n\nDo not adopt Traefik. Adopt HAProxy only after a test.", ""),
        ("结论：试用\n\n建议采用Docker部署。", ""),
        ("Verdict: trial\n\nWe should move all sites over to Traefik.", "has no successful run"),
        ("结论：试用\n\n建议下周全部迁移到 Traefik。", "has no successful run"),
        ("Verdict: trial\n\nSwitch to Caddy. Move to Debian 13.", ""),
        ("Verdict: maybe", "\"maybe\" is not a verdict; give one of: adopt, trial"),
        ("The verdict is still open.", "lacks the field `Verdict:`"),
        ("Verdict: trial\n## Also HAProxy\nVerdict: trial", "cites no fact or run"),
    ];
    assert_reasons("extends = 'research'", &cases);
}

#[test]
fn the_owner_chooses_fields_and_headings() {
    let config = "[evidence]\nrequired_fields = ['Risk|风险']\nheading = '^(REC|Idea)'";
    let cases = [
        ("- **Risk:** low", ""),
        ("风险：低", ""),
        ("- Risk:\n- Effort: low", "lacks the field `Risk:`"),
        (
            "Risk: low\n### Idea: HAProxy\nIt is fine [F001].",
            "\"Idea: HAProxy\" lacks the field `Risk:`",
        ),
    ];
    assert_reasons(config, &cases);
}

#[test]
fn a_misspelt_setting_is_an_error() {
    let sandbox = Sandbox::new();
    sandbox.configure("validate", "[evidence]\nverdict = []");
    let complaint =
        predicates::str::contains("line 2: unknown field `verdict`; did you mean `verdicts`?");
    sandbox.herma(&["evidence", "report.md"]).code(2).stderr(complaint);
}

#[test]
fn advice_needs_a_citation_wherever_it_stands() {
    let sandbox = Sandbox::new();
    let valid = "### REC 1: Caddy\nEdge is the proxy [F001].\n";
    for (before, after, withheld) in [
        ("## Summary\nWe recommend adopting Traefik at once.", "", 1),
        ("## Summary\nAll is well. Switch to Traefik.", "", 1),
        ("## 摘要\n建议立即采用Traefik。", "", 1),
        ("## Summary\nWe recommend replacing edge [F001].", "", 0),
        ("# Recommended changes\nThis review has one recommendation.\n## Recommendations", "", 0),
        ("", "### Recommendation: Traefik\nIt is nice.", 1),
        ("", "### 建议：Traefik\n很好。", 1),
        ("", "## Conclusion\nEdge should be replaced.", 1),
        ("", "#### Recommendation\nTry it.", 0),
    ] {
        let outcome = judge(&sandbox, format!("{before}\n\n{valid}\n{after}\n"));
        let reasons = reasons(&outcome);
        assert_eq!(reasons.len(), withheld, "{before}{after}: {reasons:?}");
        assert!(reasons.iter().all(|reason| reason.contains("cites no fact or run")));
    }
}
