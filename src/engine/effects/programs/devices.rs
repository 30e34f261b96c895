//! Phones and homes: `adb`, and the services of Home Assistant.

use super::Call;
use super::subcommands::is_one_of;
use crate::engine::effects::lowering::{Lowering, Step};
use crate::engine::packs::Hazard;

/// The covers that let people in. The others are blinds.
const ENTRANCES: [&str; 3] = ["garage", "gate", "door"];

impl Lowering<'_> {
    /// An emulator holds nothing to lose. Without a word on which device is meant, it may be a phone.
    pub(super) fn adb(&mut self, call: Call) -> Step {
        let parsed = call.parse();
        let serial = parsed.value("-s").or(call.state.value("ANDROID_SERIAL"));
        if serial.map_or(parsed.surely_has("-e"), |serial| serial.starts_with("emulator-")) {
            return self.mention(call.words, call.cwd());
        }
        match parsed.texts().as_slice() {
            ["shell" | "exec-out", words @ ..] => {
                // Android's `su` takes the rest of the line for its command.
                let leads = |word: &&&str| word.starts_with('-') || is_one_of("su 0 root", word);
                let words = words.iter().skip_while(leads);
                let code = match words.copied().collect::<Vec<_>>().join(" ") {
                    code if code.is_empty() => self.take_stdin().to_string(),
                    code => code,
                };
                self.remotely(serial.unwrap_or("phone"), |this, there| {
                    this.shell(&code, &[], there)
                })
            }
            _ => self.forms(call),
        }
    }

    /// Reports a call of Home Assistant's `service`, such as `lock.unlock`, if it lets people in.
    /// `details` name the entity.
    pub(in crate::engine::effects) fn home_service(&mut self, service: &str, details: &str) {
        let (service, details) = (service.to_lowercase(), details.to_lowercase());
        let opens = match service.split_once(['.', '/']) {
            Some(("lock", action)) => is_one_of("unlock open", action),
            Some(("alarm_control_panel" | "alarmo", action)) => action.ends_with("disarm"),
            Some(("cover", action)) => {
                is_one_of("open_cover toggle set_cover_position", action)
                    && ENTRANCES.iter().any(|entrance| details.contains(entrance))
            }
            _ => false,
        };
        if opens {
            self.report(Hazard::OPEN_HOME, service.replace('/', "."));
        }
    }

    pub(super) fn home_assistant(&mut self, call: Call) -> Step {
        let parsed = call.parse();
        let words = parsed.texts().into_iter().skip_while(|it| !is_one_of("service state", it));
        match words.collect::<Vec<_>>()[..] {
            ["service", "call", service, ..] => self.home_service(service, &call.line()),
            ["state", "toggle", entity, ..] => {
                let domain = entity.split('.').next().unwrap_or(entity);
                self.home_service(&format!("{domain}.toggle"), entity);
            }
            _ => {}
        }
        self.forms(call)
    }
}
