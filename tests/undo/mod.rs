//! Saving, `herma undo` and `herma report`. Calls really run here, on canaries in a throwaway home.

mod accidents;
mod adversity;
mod caps;
mod command;
mod discards;
mod project;
mod property;
mod report;
mod saving;
mod verdicts;
