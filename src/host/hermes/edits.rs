//! The edits that Hermes's file tools make.

use serde_json::Value;

use crate::engine::edit::{Edit, Step};
use crate::event::ToolCall;
use crate::host::v4a;

/// `None` for a call that is no file tool's, or whose result depends on more than its own text.
pub(crate) fn of(call: &ToolCall) -> Option<Vec<Edit<'_>>> {
    let text = |name| call.input.get(name).and_then(Value::as_str);
    let step = match (call.name.as_str(), text("mode").unwrap_or("replace")) {
        ("write_file", _) => Step::Set(text("content")?.into()),
        ("patch", "replace") => Step::Replace {
            old: text("old_string")?.into(),
            new: text("new_string")?.into(),
            everywhere: call
                .input
                .get("replace_all")
                .is_some_and(|all| all == true || all == "true"),
        },
        ("patch", "patch") => return v4a::edits(text("patch")?),
        _ => return None,
    };
    Some(vec![Edit { path: text("path")?, steps: vec![step] }])
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn patched(input: Value) -> Option<String> {
        of(&super::super::tools::call("patch".into(), input))?.first()?.apply("a\nb\nb\n".into())
    }

    #[test]
    fn a_replacement_must_match_exactly_once() {
        let replace = |old, all| {
            patched(json!({"path": "r", "old_string": old, "new_string": "c", "replace_all": all}))
        };
        assert_eq!(replace("a", false).unwrap(), "c\nb\nb\n");
        assert_eq!(replace("b", true).unwrap(), "a\nc\nc\n");
        assert_eq!(
            [replace("b", false), replace(" a", false), replace("", true)],
            [None, None, None]
        );
    }

    #[test]
    fn hunks_apply_as_in_hermes() {
        let v4a = |patch| patched(json!({"mode": "patch", "patch": patch}));
        assert_eq!(v4a("*** Update File: r\n@@\n a\n-b\n+c\n@@\n+d").unwrap(), "a\nc\nb\nd\n");
        assert_eq!(v4a("*** Begin Patch\n*** Add File: r\n+x\ny\n*** End Patch\n+z").unwrap(), "x");
        assert_eq!(v4a("*** Update File: r\n@@ a @@\n+d"), None);
        assert_eq!(v4a("*** Add File: r\n+x\n*** Move File: d -> r"), None);
    }
}
