//! Headroom in front of the model, which hides the reason for a block unless the bridge prevents it.

use std::time::Duration;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use url::Url;

use super::Check;
use crate::home::Home;
use crate::install::Wiring;
use crate::install::hermes::settings::Settings;
use crate::sys;

const NAME: &str = "headroom";
const PATIENCE: Duration = Duration::from_secs(3);
/// With either of these on, Headroom puts no marker in place of a text.
const WITHOUT_MARKERS: [&str; 2] = ["no_ccr", "lossless"];

#[derive(Deserialize)]
struct Liveness {
    service: String,
}

#[derive(Deserialize)]
struct Schema {
    fields: Vec<Field>,
}

#[derive(Deserialize)]
struct Field {
    key: String,
    value: Value,
}

pub(super) fn check(home: &Home, wiring: Option<Wiring>) -> Option<Check> {
    let model = model_address(home).filter(|_| wiring == Some(Wiring::ShellHooks))?;
    get(&model, "/livez").filter(|it: &Liveness| it.service == "headroom-proxy")?;
    let place = model.origin().ascii_serialization();
    let harm = "puts a marker in place of the reason for a block";
    let fix = format!(
        "start it with `--no-ccr`, or change to the bridge with `{}`",
        home.command("install")
    );
    let mends = |field: &Field| WITHOUT_MARKERS.contains(&&*field.key) && field.value == true;
    Some(match get(&model, "/settings/schema") {
        Some(Schema { fields }) if fields.iter().any(mends) => {
            Check::ok(NAME, format!("Headroom at {place} leaves reasons whole"))
        }
        Some(_) => Check::fault(NAME, format!("Headroom at {place} {harm}"), fix),
        // It shows its settings only to its own machine.
        None => Check::note(NAME, format!("by default, Headroom at {place} {harm}")).fix(fix),
    })
}

/// Headroom serves plain HTTP, so a provider's own address is never asked.
fn model_address(home: &Home) -> Option<Url> {
    let settings = Settings::load(home).ok()?;
    let provider = settings.get("model", "provider").and_then(Value::as_str).unwrap_or_default();
    let named = settings.get("providers", provider.trim_start_matches("custom:"));
    let written = named.and_then(|it| it.get("base_url")).or(settings.get("model", "base_url"));
    Url::parse(written?.as_str()?).ok().filter(|url| url.scheme() == "http")
}

fn get<T: DeserializeOwned>(server: &Url, path: &str) -> Option<T> {
    let agent: ureq::Agent = sys::http::client(PATIENCE).proxy(None).build().into();
    let mut response = agent.get(server.join(path).ok()?.as_str()).call().ok()?;
    serde_json::from_slice(&response.body_mut().read_to_vec().ok()?).ok()
}
