//! `--always`: turning an approval into entries of the guard's policy.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use jiff::Timestamp;
use toml_edit::{DocumentMut, InlineTable, Item, Value};

use super::{Call, Finding};
use crate::config::draft;
use crate::engine::policy::Policy;
use crate::engine::text;
use crate::home::Home;

/// Fails if a target cannot be written down so that the owner can read it and the guard match it.
pub(super) fn check(call: &Call) -> Result<()> {
    for (finding, scope) in call.findings.iter().zip(&call.scopes) {
        ensure!(
            finding.scope() == *scope && text::printable(&finding.target) == finding.target,
            "the target of {} holds a secret or hidden characters, so it does not belong in {}; \
             approve it once or with --for",
            finding.rule,
            call.policy.display()
        );
    }
    Ok(())
}

pub(super) fn append(call: &Call, code: &str, home: &Home, now: Timestamp) -> Result<()> {
    let note =
        format!("# Approved on {} with `herma approve {code} --always`.", now.strftime("%F"));
    amend_policy(&call.policy, home, |old| with_entries(old.into(), &call.findings, &note))
        .map(drop)
}

/// Changes a policy that is valid into another that is, and says whether they differ.
pub(crate) fn amend_policy(
    path: &Path,
    home: &Home,
    change: impl FnOnce(&str) -> Result<String>,
) -> Result<bool> {
    draft::amend(path, home, |old| {
        Policy::check(old, path).with_context(|| {
            format!("mend the policy first, with `{}`", home.command("config edit guard"))
        })?;
        let new = change(old)?;
        Policy::check(&new, path).context("the guard would not accept the new entry")?;
        Ok(new)
    })
}

fn with_entries(mut policy: String, findings: &[Finding], note: &str) -> Result<String> {
    for Finding { rule, target, .. } in findings {
        let mut document: DocumentMut = policy.parse()?;
        let allowed = document.get("allow");
        let entries = (0..).map_while(|index: usize| allowed?.get(index));
        let has =
            |entry: &Item, key, value: &str| entry.get(key).and_then(Item::as_str) == Some(value);
        if entries.into_iter().any(|entry| has(entry, "rule", rule) && has(entry, "target", target))
        {
            continue;
        }
        let exact = target.contains('*').then(|| ("exact", Value::from(true)));
        let fields = [("rule", Value::from(rule)), ("target", Value::from(target))];
        let fields = fields.into_iter().chain(exact);
        // TOML does not let `[[allow]]` extend a list that was written as `allow = [...]`.
        if let Some(list) = document.get_mut("allow").and_then(Item::as_array_mut) {
            let entry = Value::from(InlineTable::from_iter(fields));
            list.push_formatted(entry.decorated(format!("\n    {note}\n    "), ""));
            policy = document.to_string();
        } else {
            let gap = if policy.trim().is_empty() { "" } else { "\n\n" };
            let head = policy.trim_end();
            let lines: String = fields.map(|(key, value)| format!("{key} = {value}\n")).collect();
            policy = format!("{head}{gap}{note}\n[[allow]]\n{lines}");
        }
    }
    Ok(policy)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn add(policy: &str, target: &str) -> String {
        let finding = Finding { rule: "r".into(), target: target.into(), ..Finding::default() };
        with_entries(policy.into(), &[finding.clone(), finding], "# note").unwrap()
    }

    #[test]
    fn an_entry_is_added_once_below_what_is_there() {
        let policy = add("mode = 'shadow' # mine\n# last", "/t");
        assert_eq!(
            policy,
            "mode = 'shadow' # mine\n# last\n\n# note\n[[allow]]\nrule = \"r\"\ntarget = \"/t\"\n"
        );
        assert_eq!(add(&policy, "/t"), policy);
    }

    #[test]
    fn a_target_stays_one_value_in_either_form_of_the_list() {
        let target = "a\"\n[[allow]]\nrule = '''\\";
        for policy in ["", "allow = []"] {
            let policy: toml::Table = add(policy, target).parse().unwrap();
            assert_eq!(policy["allow"].as_array().unwrap().len(), 1);
            assert_eq!(policy["allow"][0]["target"].as_str(), Some(target));
        }
    }
}
