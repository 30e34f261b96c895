//! `herma rules`.

use std::process::ExitCode;

use anyhow::{Result, bail};

use crate::home::Home;

/// Not built yet
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: Args, _home: &Home) -> Result<ExitCode> {
    bail!("not built yet")
}
