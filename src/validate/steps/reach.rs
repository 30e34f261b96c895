//! The ways in which a point in a script can be reached.

/// The options that are on along every path to some point.
#[derive(Clone, Copy)]
pub(crate) struct Options {
    pub pipefail: bool,
    pub errexit: bool,
}

/// Whether a point can be reached with a status of 0, and with another one.
#[derive(Clone, Copy, Default)]
pub(crate) struct Paths {
    pub ok: Option<Options>,
    pub failed: Option<Options>,
}

fn join(a: Option<Options>, b: Option<Options>) -> Option<Options> {
    let both = a.zip(b).map(|(a, b)| Options {
        pipefail: a.pipefail && b.pipefail,
        errexit: a.errexit && b.errexit,
    });
    both.or(a).or(b)
}

impl Paths {
    pub(crate) fn succeeding(ok: Option<Options>) -> Self {
        Self { ok, failed: None }
    }

    pub(crate) fn failing(failed: Option<Options>) -> Self {
        Self { ok: None, failed }
    }

    pub(crate) fn any(self) -> Option<Options> {
        join(self.ok, self.failed)
    }

    /// After a command that may succeed or fail.
    pub(crate) fn either(self) -> Self {
        Self { ok: self.any(), failed: self.any() }
    }

    pub(crate) fn or(self, other: Self) -> Self {
        Self { ok: join(self.ok, other.ok), failed: join(self.failed, other.failed) }
    }

    /// Under `set -e` a failure ends the script, unless something `tested` for it.
    pub(crate) fn surviving(self, tested: bool) -> Self {
        Self { failed: self.failed.filter(|options| tested || !options.errexit), ..self }
    }
}

/// `options` after `set` with these arguments.
pub(crate) fn set(mut options: Options, mut words: impl Iterator<Item = String>) -> Options {
    while let Some(flags) = words.next().filter(|word| word.starts_with(['-', '+']) && word != "--")
    {
        let on = flags.starts_with('-');
        let named =
            if flags.contains('o') { words.next().unwrap_or_default() } else { String::new() };
        if flags.contains('e') || named == "errexit" {
            options.errexit = on;
        }
        if named == "pipefail" {
            options.pipefail = on;
        }
    }
    options
}
