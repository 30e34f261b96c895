//! Hermes's tools.
