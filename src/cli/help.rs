//! The first page of help, with the commands grouped by what the owner wants to do.

use clap::Command;
use clap::builder::StyledStr;

const GROUPS: [(&str, &str); 6] = [
    ("Set up", "install doctor config completions uninstall"),
    ("See what happened", "report undo log session"),
    ("Say yes or no", "approvals approve deny allow pause resume"),
    ("Try a policy", "replay explain rules test"),
    ("Check context and evidence", "recall perception evidence"),
    ("Other", "wrap"),
];

/// `herma`, with groups in the place of its one list of commands.
pub(super) fn grouped(herma: Command) -> Command {
    let (header, literal) = (herma.get_styles().get_header(), herma.get_styles().get_literal());
    let mut template = "{about-with-newline}\n{usage-heading} {usage}\n".to_owned();
    for (title, names) in GROUPS {
        template += &format!("\n{header}{title}:{header:#}\n");
        for command in names.split(' ').filter_map(|name| herma.find_subcommand(name)) {
            let about = command.get_about().map(StyledStr::to_string).unwrap_or_default();
            template += &format!("  {literal}{:<13}{literal:#}{about}\n", command.get_name());
        }
    }
    template += &format!("\n{header}Options:{header:#}\n{{options}}{{after-help}}");
    herma.help_template(template)
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::super::Herma;
    use super::*;

    fn shown() -> Vec<Command> {
        Herma::command().get_subcommands().filter(|it| !it.is_hide_set()).cloned().collect()
    }

    #[test]
    fn each_command_stands_in_one_group() {
        let help = grouped(Herma::command()).render_help().to_string();
        for command in shown() {
            let row = format!("\n  {} ", command.get_name());
            assert_eq!(help.matches(&row).count(), 1, "{row} in {help}");
        }
    }

    #[test]
    fn each_command_has_an_example() {
        for command in shown() {
            let help = command.get_after_help().map(StyledStr::to_string).unwrap_or_default();
            let name = command.get_name();
            assert!(help.contains(&format!("herma {name}")), "{name}");
        }
    }
}
