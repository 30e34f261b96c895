//! The facts that a rule can ask about an effect. `effect.rs` answers them.

macro_rules! facts {
    ($($fact:ident $name:literal $meaning:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Fact {
            $(#[doc = $meaning] $fact,)*
        }

        impl Fact {
            pub(crate) const ALL: &[Self] = &[$(Self::$fact,)*];

            pub fn name(self) -> &'static str {
                match self { $(Self::$fact => $name,)* }
            }

            /// For the rule reference.
            pub(crate) fn meaning(self) -> &'static str {
                match self { $(Self::$fact => $meaning,)* }
            }
        }
    };
}

facts! {
    Path "path" "The target is a path",
    Tree "tree" "Everything below the path is meant too",
    Unknown "unknown" "Part of the path cannot be known beforehand",
    Exists "exists" "The path exists on this machine",
    Root "root" "The path is `/`",
    HomeItself "home-itself" "The path is the home folder",
    Workspace "workspace" "The path lies in the workspace",
    Temp "temp" "The path lies under the temp folder",
    Outside "outside" "The path lies in neither",
    Editable "editable" "The path lies in the policy's `editable`",
    Empties "empties" "It leaves a file blank",
    MayBeLink "may-be-link" "The path is one name, and is not seen to be a file or a folder",
    FreeName "free-name" "It moves files to unused names outside the workspace",
    IdleDisk "idle-disk" "The path is a disk of this machine that is not in use",
    Remote "remote" "The path is on another machine or in a lasting container",
    Throwaway "throwaway" "The command runs in a new container with no mounts",
    WipesMachine "wipes-machine" "It takes or empties `/`, a home or a system folder",
    WipesWorkspace "wipes-workspace" "It takes or empties a workspace",
    WipesRepository "wipes-repository" "It takes or empties `.git`, its objects or its refs",
    HoldsWork "holds-work" "It takes files that are not committed, build output or the agent's own",
    AgentMade "agent-made" "The agent made it, in this call or an earlier one",
    Protected "protected" "It is or holds one of the policy's `protected` paths or `trusted_scripts`",
    HoldsGuard "holds-guard" "It is or holds the guard's files or the host's code",
    SwitchesOff "switches-off" "It adds a setting that switches hooks off to a project's settings for some agent",
    MaySwitch "may-switch" "It adds one that can get round them, or its result there is not known",
    HoldsPerception "holds-perception" "It is a folder or glob that takes in the perception files",
    HoldsUndoStore "holds-undo-store" "It is a folder or glob that takes in undo's store",
    HoldsCredential "holds-credential" "It takes or replaces a secret file of the owner's that holds a credential",
    TooLarge "too-large" "It destroys a file of the owner's that git cannot restore, past `undo.max_file`",
    NotSaved "not-saved" "It destroys such a file, and undo has failed to save it",
    LosesNothing "loses-nothing" "What git discards is clean, build output, or this session's own work and saved",
    Recoverable "recoverable" "`undo.allow` is on, and all that it takes is plain files that are saved",
    Secret "secret" "The file, variable or output is a secret, or the folder holds the user's keys",
    MeantForPeer "meant-for-peer" "The variable goes to the service it is named after, or to this machine; or the secret goes into a secret file",
    PrivatePeer "private-peer" "It goes to a host on a private network",
    ProviderKey "provider-key" "The variable is named after a provider whose domains are known",
    GenericName "generic-name" "The variable's name does not say which service it is for",
    PerceptionService "perception-service" "The address may be that of the perception service",
    LocalHost "local-host" "The address is this machine's own",
    HostRefused "host-refused" "The policy's `[hosts]` do not admit the address",
    MakesFolder "makes-folder" "It only makes a folder",
    BackupCopy "backup-copy" "It is a copy beside its original, under a name that no service reads",
    PackageCache "package-cache" "All that it may mean lies in `package-caches`",
    OwnProgram "own-program" "The program is a file of the workspace or the agent's, and no installed dependency",
    LetsSshIn "lets-ssh-in" "The same call tells the firewall to let SSH in",
    InScript "in-script" "The command stands in a file on disk",
    InProgram "in-program" "That file is not a shell script",
}

impl Fact {
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|fact| fact.name() == name)
    }
}
