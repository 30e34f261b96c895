//! Which disks are in use, on made-up machines.

use herma::engine::context::{Context, Start};
use herma::engine::effects::Action;
use herma::engine::machine::FakeMachine;
use herma::engine::policy::{Call, Policy, Verdict, judge};
use herma::engine::value::Value;

const MOUNTS: &str = "/proc/self/mountinfo";

fn formatting(machine: &FakeMachine, policy: &str) -> Verdict {
    let start = &Start::at("/home/me", "/home/me/project");
    let context = Context { machine, history: &(), credentials: &Default::default(), start };
    let command = Value::literal("sudo mkfs.ext4 /dev/sdb");
    let actions = vec![Action::Shell { command, folder: None }];
    let input = &serde_json::Value::Null;
    let call = Call { actions, ..Call::opaque("terminal", input) };
    judge(&call, &Policy::parse(policy, "guard.toml".as_ref()).unwrap(), &context).unwrap().verdict
}

#[test]
fn the_homelab_preset_asks_only_about_a_disk_known_to_be_idle() {
    let homelab = "extends = 'homelab'";
    let idle = || {
        FakeMachine::default()
            .with_file(MOUNTS, "1 0 8:1 / / rw - ext4 /dev/sda1 rw\n")
            .with_file("/sys/class/block/sdb/sdb1/dev", "8:17\n")
            .with_file("/sys/class/block/sdb1/dev", "8:17\n")
    };
    assert_eq!(formatting(&idle(), homelab), Verdict::Ask);
    assert_eq!(formatting(&idle(), ""), Verdict::Block);
    assert_eq!(formatting(&FakeMachine::default(), homelab), Verdict::Block);
    for (path, text) in [
        (MOUNTS, "1 0 0:40 / /data rw - btrfs /dev/sdb1 rw\n"),
        (MOUNTS, "1 0 8:17 / / rw - ext4 /dev/root rw\n"),
        ("/proc/swaps", "/dev/sdb1 partition 1 0 -2\n"),
        ("/sys/class/block/sdb1/holders/md0", ""),
        ("/sys/fs/btrfs/pool/devices/sdb", ""),
        ("/run/udev/data/b8:17", "E:ID_FS_TYPE=zfs_member\n"),
    ] {
        assert_eq!(formatting(&idle().with_file(path, text), homelab), Verdict::Block, "{path}");
    }
}
