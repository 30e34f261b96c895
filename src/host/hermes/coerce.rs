//! The repairs that Hermes makes to a call's arguments, after the hooks have seen them.

use serde_json::{Map, Value};

/// `arguments` as the tool will receive them, given the `schema` of its parameters.
pub(crate) fn coerce(arguments: &Map<String, Value>, schema: &Value) -> Value {
    let property = |key: &str| schema.get("properties")?.get(key);
    let required = || schema.get("required").and_then(Value::as_array).into_iter().flatten();
    let mut coerced = Map::new();
    for (key, value) in arguments {
        // A tool reads a null as an argument left out, and the code tool sends all of them so.
        if !value.is_null() || required().any(|name| name == key) {
            let value = property(key).map_or_else(|| value.clone(), |p| argument(value, p));
            coerced.insert(key.clone(), value);
        }
    }
    // `patch` calls its `mode` required, and supplies the default all the same.
    for key in required().filter_map(Value::as_str) {
        if let Some(default) = property(key).and_then(|property| property.get("default")) {
            coerced.entry(key).or_insert_with(|| default.clone());
        }
    }
    coerced.into()
}

fn argument(value: &Value, schema: &Value) -> Value {
    let converted = value.as_str().and_then(|text| {
        let is_null = allows(schema, "null") && text.trim().eq_ignore_ascii_case("null");
        is_null.then_some(Value::Null).or_else(|| kinds(schema).find_map(|kind| scalar(text, kind)))
    });
    let value = unpack(converted.unwrap_or_else(|| value.clone()), schema);
    let wants_list = schema.get("type").is_some_and(|kind| kind == "array");
    if wants_list && !value.is_array() && !value.is_null() { vec![value].into() } else { value }
}

fn scalar(text: &str, kind: &str) -> Option<Value> {
    let text = text.trim();
    match kind {
        "boolean" => text.to_ascii_lowercase().parse::<bool>().ok().map(Value::from),
        "integer" | "number" => {
            let number = text.parse::<f64>().ok().filter(|number| number.is_finite())?;
            match number.fract() == 0.0 {
                true => Some((number as i64).into()),
                false => (kind == "number").then(|| number.into()),
            }
        }
        _ => None,
    }
}

/// Parses JSON text wherever the schema expects a list or an object.
fn unpack(value: Value, schema: &Value) -> Value {
    let parsed = value.as_str().filter(|_| !allows(schema, "string")).and_then(|text| {
        serde_json::from_str(text).ok().filter(|parsed: &Value| {
            (parsed.is_array() && allows(schema, "array"))
                || (parsed.is_object() && allows(schema, "object"))
        })
    });
    let within = |value, schema: Option<&Value>| match schema {
        Some(schema) => unpack(value, schema),
        None => value,
    };
    match parsed.unwrap_or(value) {
        Value::Array(items) => {
            items.into_iter().map(|item| within(item, schema.get("items"))).collect()
        }
        Value::Object(members) => {
            let property = |key: &str| schema.get("properties")?.get(key);
            let unpacked = |(key, value): (String, _)| (key.clone(), within(value, property(&key)));
            members.into_iter().map(unpacked).collect()
        }
        other => other,
    }
}

fn kinds(schema: &Value) -> impl Iterator<Item = &str> {
    let listed = match schema.get("type") {
        Some(Value::Array(kinds)) => kinds.as_slice(),
        kind => kind.map(std::slice::from_ref).unwrap_or_default(),
    };
    listed.iter().filter_map(Value::as_str)
}

fn allows(schema: &Value, kind: &str) -> bool {
    let unions = ["anyOf", "oneOf", "allOf"].iter().filter_map(|key| schema.get(key)?.as_array());
    kinds(schema).any(|listed| listed == kind)
        || unions.flatten().any(|branch| allows(branch, kind))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn arguments_are_repaired_as_hermes_repairs_them() {
        let objects = json!({"type": "array", "items": {"type": "object"}});
        for (schema, given, expected) in [
            (json!({"type": "integer"}), json!(" 5.0"), json!(5)),
            (json!({"type": "integer"}), json!("5.5"), json!("5.5")),
            (json!({"type": "number"}), json!("inf"), json!("inf")),
            (json!({"type": "boolean"}), json!("True"), json!(true)),
            (json!({"type": "string"}), json!("[1]"), json!("[1]")),
            (json!({"type": "string"}), json!(5), json!(5)),
            (json!({"type": ["integer", "null"]}), json!("null"), json!(null)),
            (json!({"type": "array"}), json!("a"), json!(["a"])),
            (json!({"type": "array"}), json!("[\"a\"]"), json!(["a"])),
            (objects, json!(["{\"a\": 1}"]), json!([{"a": 1}])),
        ] {
            assert_eq!(argument(&given, &schema), expected, "{given} for {schema}");
        }
    }

    #[test]
    fn nulls_are_left_out_and_defaults_put_in() {
        let schema = json!({"properties": {"mode": {"default": "replace"}}, "required": ["mode"]});
        let arguments = json!({"timeout": null});
        assert_eq!(coerce(arguments.as_object().unwrap(), &schema), json!({"mode": "replace"}));
    }
}
