//! A short cut past the JSON Schema validator, which takes longer to build than a hook takes to run.
//!
//! It can only say yes. A keyword it does not know, or a value that does not fit, sends the call on
//! to the validator, which also words the complaint.

use serde_json::{Map, Value};

/// Keywords that assert nothing.
const ANNOTATIONS: [&str; 7] =
    ["description", "title", "default", "examples", "deprecated", "nullable", "$comment"];
/// Up to here a float holds every integer exactly.
const EXACT: f64 = 9e15;

/// Whether `value` certainly fits `schema`. Only the parts that the value reaches are consulted.
pub(crate) fn surely_fits(value: &Value, schema: &Value) -> bool {
    match schema {
        Value::Object(keywords) => keywords.iter().all(|(keyword, argument)| {
            ANNOTATIONS.contains(&keyword.as_str())
                || holds(value, keyword, argument, keywords) == Some(true)
        }),
        other => other == true,
    }
}

fn holds(value: &Value, keyword: &str, argument: &Value, all: &Map<String, Value>) -> Option<bool> {
    let exact = |number: &Value| number.as_f64().filter(|number| number.abs() < EXACT);
    let size = || usize::try_from(argument.as_u64()?).ok();
    Some(match (keyword, value) {
        ("type", _) => match argument {
            Value::Array(kinds) => kinds.iter().any(|kind| is_of_kind(value, kind)),
            kind => is_of_kind(value, kind),
        },
        ("enum", _) => argument.as_array()?.contains(value),
        ("anyOf", _) => argument.as_array()?.iter().any(|branch| surely_fits(value, branch)),
        ("minimum", _) => exact(value)? >= exact(argument)?,
        ("maximum", _) => exact(value)? <= exact(argument)?,
        ("minLength", Value::String(text)) => text.chars().count() >= size()?,
        ("maxLength", Value::String(text)) => text.chars().count() <= size()?,
        ("minItems", Value::Array(items)) => items.len() >= size()?,
        ("maxItems", Value::Array(items)) => items.len() <= size()?,
        ("items", Value::Array(items)) => items.iter().all(|item| surely_fits(item, argument)),
        ("required", Value::Object(members)) => {
            let is_there = |key: &Value| key.as_str().is_some_and(|key| members.contains_key(key));
            argument.as_array()?.iter().all(is_there)
        }
        ("properties", Value::Object(members)) => members.iter().all(|(key, member)| {
            argument.get(key).is_none_or(|schema| surely_fits(member, schema))
        }),
        ("additionalProperties", Value::Object(members)) => members.iter().all(|(key, member)| {
            all.get("properties").and_then(|listed| listed.get(key)).is_some()
                || surely_fits(member, argument)
        }),
        _ => return None,
    })
}

fn is_of_kind(value: &Value, kind: &Value) -> bool {
    match value {
        Value::Null => kind == "null",
        Value::Bool(_) => kind == "boolean",
        Value::Number(number) => kind == "number" || (kind == "integer" && !number.is_f64()),
        Value::String(_) => kind == "string",
        Value::Array(_) => kind == "array",
        Value::Object(_) => kind == "object",
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn it_never_accepts_what_the_validator_rejects() {
        let keywords = json!([
            {"type": "integer"}, {"type": ["string", "null"]}, {"type": "object"}, {"enum": [1, "a"]},
            {"minimum": 2}, {"maximum": 1.2}, {"minLength": 2}, {"maxLength": 1}, {"minItems": 1},
            {"maxItems": 1}, {"items": {"type": "string"}}, {"prefixItems": [{"type": "integer"}]},
            {"required": ["a"]}, {"properties": {"a": {"type": "integer"}}}, {"pattern": "^b"},
            {"additionalProperties": false}, {"patternProperties": {"a": false}}, {"not": {}},
            {"anyOf": [{"type": "boolean"}, {"minimum": 2}]}, {"description": "any"},
        ]);
        let values = json!([
            null, true, 1, 1.5, 2, "", "a", "修", "ab", [], ["a"], [1, 2], {}, {"a": 1}, {"a": "1"}, {"b": 1},
        ]);
        let keywords = keywords.as_array().unwrap().iter().map(|one| one.as_object().unwrap());
        let mut accepted = 0;
        for first in keywords.clone() {
            for second in keywords.clone() {
                let schema: Value = first.clone().into_iter().chain(second.clone()).collect();
                let validator = jsonschema::validator_for(&schema).unwrap();
                for value in values.as_array().unwrap().iter().filter(|v| surely_fits(v, &schema)) {
                    assert!(validator.is_valid(value), "{value} against {schema}");
                    accepted += 1;
                }
            }
        }
        assert!(accepted > 100, "the short cut was taken only {accepted} times");
    }
}
