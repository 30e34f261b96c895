//! Text that is only partly known.
//!
//! What is not known is written into the text as a *mark*: one character from Unicode's last
//! private plane. Outside text is [spelt](crate::engine::text::spelling) on its way in, which
//! leaves no character of that plane, so nothing can pass for a mark.
//!
//! Above `effects` no mark is named: a value or a path pattern answers only named questions.

pub(in crate::engine) mod marks;

use std::fmt;
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use self::marks::{FRESH, Marked, SOME, UNKNOWN};
use crate::engine::text::spelling;

/// `Display` shows it to people. It is serialised with its marks, for Herma's own records only.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Value(Rc<str>);

impl Value {
    /// The only way in for outside text.
    pub fn literal(text: &str) -> Self {
        Self(spelling::spell(text.as_bytes()).into())
    }

    /// Text that is spelt already, as a path from a `Machine` or from [`Self::exact`] is.
    pub(crate) fn spelt(text: &str) -> Self {
        Self(spelling::respell(text).into())
    }

    pub(crate) fn unknown() -> Self {
        Self::from_marked(&UNKNOWN.to_string())
    }

    /// The only way out: the spelt text, if all of it is known.
    pub fn exact(&self) -> Option<&str> {
        self.0.is_exact().then_some(&self.0)
    }

    pub fn has_unknown(&self) -> bool {
        self.0.has_unknown()
    }

    /// Whether it stands for some existing names, picked by a test that is not followed.
    pub(crate) fn is_selection(&self) -> bool {
        self.0.contains(SOME)
    }

    /// Whether part of it is a number, date or id that is made up when the call runs.
    pub(crate) fn has_made_up_part(&self) -> bool {
        self.0.contains(FRESH)
    }

    /// Its size in bytes.
    pub(crate) fn size(&self) -> usize {
        self.0.len()
    }

    pub(crate) fn followed_by(&self, more: &Self) -> Self {
        Self(format!("{}{}", self.0, more.0).into())
    }

    /// The last component of a path, as people would read it.
    pub(crate) fn file_name(&self) -> String {
        self.0.file_name().shown()
    }

    pub(in crate::engine) fn from_marked(text: &str) -> Self {
        Self(text.into())
    }

    pub(in crate::engine) fn marked(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.shown())
    }
}

/// Words with spaces between them, as people would read them.
pub fn line(words: &[Value]) -> String {
    words.iter().map(Value::to_string).collect::<Vec<_>>().join(" ")
}
