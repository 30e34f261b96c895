//! Indexes the packs in `hooks/rules/`, so that a hook parses only the specs and rules it needs.

use std::collections::BTreeMap;
use std::error::Error;
use std::fmt::Write;
use std::path::Path;
use std::{env, fs};

use serde_json::Value;

type Index = BTreeMap<String, Vec<String>>;

/// The effects that have a variant of `Verb`, and so are no hazards.
const VERBS: &str = "run execute list read show show-names copy upload create write edit append delete \
    move chmod mention request post present may-delete unparsable past-limit unreadable-script";

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=hooks/rules");
    // `install.sh` hands it to the linker, which cargo cannot know.
    println!("cargo::rerun-if-changed=src/bin/link-order.ld");
    let mut paths: Vec<_> =
        fs::read_dir("hooks/rules")?.flatten().map(|entry| entry.path()).collect();
    // An editor's backup or a Finder's `._` file is no pack.
    paths.retain(|path| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        name.ends_with(".toml") && !name.starts_with('.')
    });
    paths.sort();
    let [mut programs, mut rules, mut ids, mut places] = <[Index; 4]>::default();
    let mut code = String::from("pub(crate) static SOURCES: &[(&str, &str)] = &[\n");
    for path in paths {
        let text = fs::read_to_string(&path)?;
        let pack: Value =
            toml::from_str(&text).map_err(|error| format!("{}: {error}", path.display()))?;
        writeln!(code, "({:?}, {text:?}),", path.file_stem().unwrap_or_default())?;
        let entries = |table| pack.get(table).and_then(Value::as_array).into_iter().flatten();
        for program in entries("program") {
            file_under(&mut programs, program.get("names"), &program.to_string());
        }
        for rule in entries("rule") {
            file_under(&mut ids, rule.get("id"), "");
            let mut lean = rule.as_object().cloned().unwrap_or_default();
            lean.retain(|key, _| key != "stops" && key != "passes");
            file_under(&mut rules, rule.get("effects"), &Value::Object(lean).to_string());
        }
        for (name, patterns) in pack.get("places").and_then(Value::as_object).into_iter().flatten()
        {
            let patterns = patterns.as_array().into_iter().flatten().filter_map(Value::as_str);
            places.entry(name.clone()).or_default().extend(patterns.map(str::to_ascii_lowercase));
        }
    }
    code += "];\n";
    let is_hazard = |name: &&String| !VERBS.split_whitespace().any(|verb| verb == *name);
    code += &constants("Hazard", rules.keys().filter(is_hazard));
    code += &constants("Place", places.keys());
    for (name, index) in
        [("PROGRAMS", programs), ("RULES", rules), ("RULE_IDS", ids), ("PLACES", places)]
    {
        writeln!(code, "static {name}: Index = &[")?;
        index.iter().try_for_each(|(key, values)| writeln!(code, "({key:?}, &{values:?}),"))?;
        code += "];\n";
    }
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("packs.rs"), code)?)
}

fn constants<'a>(kind: &str, names: impl Iterator<Item = &'a String>) -> String {
    let constant = |name: &String| {
        let identifier = name.to_uppercase().replace('-', "_");
        format!("pub const {identifier}: Self = Self(Cow::Borrowed({name:?}));\n")
    };
    format!("#[allow(dead_code)]\nimpl {kind} {{\n{}}}\n", names.map(constant).collect::<String>())
}

fn file_under(index: &mut Index, keys: Option<&Value>, json: &str) {
    for key in keys.and_then(Value::as_str).unwrap_or_default().split_whitespace() {
        index.entry(key.to_lowercase()).or_default().push(json.into());
    }
}
