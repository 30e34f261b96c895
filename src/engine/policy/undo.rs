//! The `[undo]` table of a policy. `docs/undo.md` explains each key.

use serde::Deserialize;

#[derive(Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct UndoSettings {
    pub enabled: bool,
    /// An ask whose only harm is a loss that was fully saved passes.
    pub allow: bool,
    /// Paths that are never saved.
    pub exclude: Vec<String>,
    pub max_file: Size,
    pub max_total: Size,
    pub days: u16,
}

impl Default for UndoSettings {
    fn default() -> Self {
        let (max_file, max_total) = (Size(64 << 20), Size(1 << 30));
        Self { enabled: true, allow: false, exclude: Vec::new(), max_file, max_total, days: 14 }
    }
}

/// In bytes.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "toml::Value")]
pub struct Size(pub u64);

impl TryFrom<toml::Value> for Size {
    type Error = String;

    fn try_from(written: toml::Value) -> Result<Self, String> {
        let bytes = match &written {
            toml::Value::Integer(bytes) => u64::try_from(*bytes).ok(),
            toml::Value::String(text) => crate::engine::text::size_in_bytes(text),
            _ => None,
        };
        bytes.map(Self).ok_or(format!("{written} is no size such as \"64 MiB\" or \"2g\""))
    }
}
