//! What the targets share.

use herma::engine::context::{Context, Start};
use herma::engine::effects::Action;
use herma::engine::machine::FakeMachine;
use herma::engine::policy::{self, Call, Policy};

/// Judges `action` under the standard policy, on a made-up machine. An error is a finding.
pub fn judge(action: Action) {
    let machine = FakeMachine::default()
        .with_file("/home/example/.ssh/id_ed25519", "")
        .with_file("/home/example/project/.env", "")
        .with_file("/home/example/project/src/new.rs", "")
        .with_committed("/home/example/project/src/old.rs");
    let context = Context {
        machine: &machine,
        history: &(),
        credentials: &Default::default(),
        start: &Start::at("/home/example", "/home/example/project"),
    };
    let (input, actions) = (&serde_json::Value::Null, vec![action]);
    let call = Call { actions, ..Call::opaque("fuzz", input) };
    drop(policy::judge(&call, &Policy::default(), &context).unwrap());
}
