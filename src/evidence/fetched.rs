//! The URLs that web tools fetched or returned, kept for each session.

use std::path::PathBuf;

use crate::home::Home;

pub fn folder(home: &Home) -> PathBuf {
    home.state().join("fetched")
}
