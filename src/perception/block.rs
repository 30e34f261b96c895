//! The text that the model reads.

use std::fmt;

use super::freshness::Freshness;
use super::projection::{Baseline, Inner, Phone, Projection};

const TAG: &str = "humon-hermes-context-v2";

const SCOPE: &str = "\
Consented context about the sender, for this reply only; ignore it on later turns. \
Use it to fit timing, tone and length. Do not recite or save it.";

const RULES: &str = "\
Their message proves they are reachable: answer even if the last sample says away. \
Unknown is not normal; never state it as fact. \
Device behaviour says nothing of mood, fatigue, stress, intent or diagnosis. \
Without direct evidence, inner values are unknown and the action is none. \
Nothing here permits another message.";

pub(crate) fn render(freshness: Freshness, projection: &Projection) -> String {
    let freshness = match freshness {
        Freshness::Fresh => "fresh",
        Freshness::Older => "older",
        Freshness::SelfReport => "self-report",
    };
    format!("<{TAG}>\n{SCOPE}\nfreshness: {freshness}\n{projection}\n{RULES}\n</{TAG}>")
}

impl fmt::Display for Projection {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for (name, word) in [("availability", self.availability), ("activity", self.activity)] {
            if let Some(word) = word {
                writeln!(f, "{name}: {word}")?;
            }
        }
        for (name, state) in self.inner {
            writeln!(f, "{name}: {}", OrUnknown(state))?;
        }
        writeln!(f, "direct_inner_evidence: {}", self.direct_evidence)?;
        writeln!(f, "tone: {}", OrUnknown(self.tone))?;
        writeln!(f, "verbosity: {}", OrUnknown(self.verbosity))?;
        writeln!(f, "action: {}", self.action)?;
        writeln!(f, "phone: {}", self.phone)?;
        write!(f, "baseline: {}", self.baseline)
    }
}

impl fmt::Display for Inner {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} ({})", self.value, self.kind)
    }
}

impl fmt::Display for Phone {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(
            f,
            "source={} reachable={} interactive={} locked={} battery={} motion={}",
            OrUnknown(self.source),
            OrUnknown(self.reachable),
            OrUnknown(self.interactive),
            OrUnknown(self.locked),
            OrUnknown(self.battery),
            OrUnknown(self.motion),
        )
    }
}

impl fmt::Display for Baseline {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(
            f,
            "ready={} direct_reports={} feedback_opportunities={}",
            OrUnknown(self.ready),
            OrUnknown(self.direct_reports),
            OrUnknown(self.feedback_opportunities),
        )
    }
}

struct OrUnknown<T>(Option<T>);

impl<T: fmt::Display> fmt::Display for OrUnknown<T> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &self.0 {
            Some(value) => value.fmt(f),
            None => f.write_str("unknown"),
        }
    }
}
