//! The ways in which this owner can answer a request.

use super::{Owner, Settings};
use crate::home::Home;

/// What the owner can do about `code`, the handiest first, to follow "Ask them to".
pub(super) fn to_approve(code: &str, home: &Home) -> String {
    let mut platforms: Vec<_> = Owner::all(home).into_iter().map(|it| it.platform).collect();
    platforms.dedup();
    // Only the bridge plugin hears `/herma`.
    let chats = !platforms.is_empty() && home.profile.join("plugins/herma").is_dir();
    let in_chat = chats.then(|| {
        format!("send /herma approve {code} in their direct chat on {}", platforms.join(" or "))
    });
    let has_discord = Settings::load(home).is_ok_and(|settings| settings.discord.is_some());
    let on_discord =
        has_discord.then(|| format!("react with ✅ to request {code} in Herma's Discord channel"));
    let in_terminal = format!("run herma approve {code} in their own terminal");
    Vec::from_iter(in_chat.into_iter().chain(on_discord).chain([in_terminal])).join(", or ")
}
