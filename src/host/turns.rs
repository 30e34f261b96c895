//! Hermes's turn, model and subagent events, and the results of its tools.
