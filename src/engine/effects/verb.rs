//! What is done to a target. Rules are indexed by it.

use serde::Deserialize;

use crate::engine::packs::Hazard;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Deserialize)]
#[serde(from = "String")]
pub enum Verb {
    /// A program is started. Every command that is found has one.
    Run,
    /// A script file is run.
    Execute,
    /// The names in a folder, or facts about a file, reach the model.
    List,
    /// A file is opened, whatever becomes of its content.
    Read,
    /// Content reaches the model.
    Show,
    /// Only what stands before the `=` of each line reaches the model.
    ShowNames,
    /// Content is stored in another file on the same machine.
    Copy,
    /// Content is sent to another machine.
    Upload,
    /// A file or folder is made, and one that exists is left alone.
    Create,
    /// A file is made or replaced.
    Write,
    /// An existing file is changed in place.
    Edit,
    Append,
    Delete,
    /// A file is taken from where it is.
    Move,
    /// A mode, owner or attribute is changed.
    Chmod,
    /// A path is handed to a program or tool whose use of it is not known.
    Mention,
    /// A request that only fetches.
    Request,
    /// A request that sends data or changes something, or a raw connection.
    Post,
    /// Content is sent where a credential belongs, as in an auth header.
    Present,
    /// A program that is not known gets arguments that read like a recursive delete.
    MayDelete,
    /// The analysis stopped here, so the list of effects is not complete.
    Gap(Gap),
    Hazard(Hazard),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Gap {
    Unparsable,
    PastLimit,
    UnreadableScript,
}

static VERBS: [(&str, Verb); 23] = [
    ("run", Verb::Run),
    ("execute", Verb::Execute),
    ("list", Verb::List),
    ("read", Verb::Read),
    ("show", Verb::Show),
    ("show-names", Verb::ShowNames),
    ("copy", Verb::Copy),
    ("upload", Verb::Upload),
    ("create", Verb::Create),
    ("write", Verb::Write),
    ("edit", Verb::Edit),
    ("append", Verb::Append),
    ("delete", Verb::Delete),
    ("move", Verb::Move),
    ("chmod", Verb::Chmod),
    ("mention", Verb::Mention),
    ("request", Verb::Request),
    ("post", Verb::Post),
    ("present", Verb::Present),
    ("may-delete", Verb::MayDelete),
    ("unparsable", Verb::Gap(Gap::Unparsable)),
    ("past-limit", Verb::Gap(Gap::PastLimit)),
    ("unreadable-script", Verb::Gap(Gap::UnreadableScript)),
];

impl Verb {
    pub fn name(&self) -> &str {
        match self {
            Self::Hazard(hazard) => &hazard.0,
            _ => VERBS.iter().find(|(_, verb)| verb == self).map_or("", |(name, _)| name),
        }
    }

    /// The names of all but the hazards.
    pub fn names<'a>() -> impl Iterator<Item = &'a str> + Clone {
        VERBS.iter().map(|(name, _)| *name)
    }

    /// Whether it is more than a plain act on a file or an address.
    pub fn is_special(&self) -> bool {
        matches!(self, Self::Present | Self::MayDelete | Self::Gap(_) | Self::Hazard(_))
    }

    /// Whether the target gets new content.
    pub fn writes(&self) -> bool {
        matches!(self, Self::Write | Self::Edit | Self::Append)
    }
}

impl From<String> for Verb {
    fn from(name: String) -> Self {
        let known = VERBS.iter().find(|(known, _)| *known == name);
        known.map_or(Self::Hazard(Hazard(name.into())), |(_, verb)| verb.clone())
    }
}

impl From<Hazard> for Verb {
    fn from(hazard: Hazard) -> Self {
        Self::Hazard(hazard)
    }
}

impl From<Gap> for Verb {
    fn from(gap: Gap) -> Self {
        Self::Gap(gap)
    }
}
