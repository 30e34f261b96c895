//! `docker run` and `docker cp`, and the same in Podman and nerdctl.

use super::transfer::Carrying;
use super::{Call, owned};
use crate::engine::effects::arguments::{Arguments, Syntax};
use crate::engine::effects::bash::State;
use crate::engine::effects::effect::{Location, Mount, Site};
use crate::engine::effects::files::Links;
use crate::engine::effects::flow::Origin;
use crate::engine::effects::lowering::{Lowering, Step};
use crate::engine::effects::paths::normalize;
use crate::engine::effects::verb::Verb;
use crate::engine::packs::Hazard;
use crate::engine::path::PathPattern;
use crate::engine::value::Value;
use crate::engine::value::marks::{Marked, MarkedText, is_unknown};

/// The options of `run` that take a value.
pub(crate) const RUN_VALUED: &str = "\
    -a --attach --add-host --annotation --blkio-weight --cap-add --cap-drop --cgroup-parent \
    --cgroupns --cidfile --cpu-period --cpu-quota -c --cpu-shares --cpus --cpuset-cpus \
    --cpuset-mems --detach-keys --device --device-cgroup-rule --device-read-bps --device-write-bps \
    --dns --dns-option --dns-search --domainname --entrypoint -e --env --env-file --expose --gpus \
    --group-add --health-cmd --health-interval --health-retries --health-start-period \
    --health-timeout -h --hostname --ip --ip6 --ipc --isolation -l --label --label-file --link \
    --log-driver --log-opt --mac-address -m --memory --memory-reservation --memory-swap \
    --memory-swappiness --mount --name --net --network --network-alias --oom-score-adj --pid \
    --pids-limit --platform --pod -p --publish --pull --restart --runtime --secret --security-opt \
    --shm-size --stop-signal --stop-timeout --storage-opt --sysctl --tmpfs --ulimit -u --user \
    --userns --uts -v --volume --volume-driver --volumes-from -w --workdir --blkio-weight-device \
    --cpu-count --cpu-percent --cpu-rt-period --cpu-rt-runtime --device-read-iops \
    --device-write-iops --health-start-interval --io-maxbandwidth --io-maxiops --kernel-memory \
    --link-local-ip --dns-opt --net-alias";

const RUN_SWITCHES: &str = "-d --detach -i --interactive -t --tty --rm --init --privileged -P \
    --publish-all -q --quiet --read-only --no-healthcheck --oom-kill-disable --sig-proxy --replace";

impl Lowering<'_> {
    pub(super) fn container(&mut self, call: Call) -> Step {
        let syntax = call.syntax().options_first();
        self.each_reading(call.words, syntax, |this, global| {
            let words = owned(&global.texts());
            match words.strip_prefix(&["container".to_owned()]).unwrap_or(&words) {
                [command, words @ ..] if command == "run" || command == "create" => {
                    let syntax =
                        Syntax { switches: [RUN_SWITCHES, ""], ..Syntax::valued(RUN_VALUED) };
                    this.each_reading(words, syntax.options_first(), |this, parsed| {
                        this.container_run(call, parsed)
                    })
                }
                [command, words @ ..] if command == "cp" => this.container_copy(call, words),
                [command, words @ ..] if lists_all(command, words) => {
                    let ids = this.mark(Origin::Processes)?;
                    this.print_line(&ids)
                }
                [command, words @ ..] if command == "rm" && this.forces_all(words) => {
                    this.report_command(Hazard::REMOVE_CONTAINERS, &call.line(), call.state)?;
                    this.forms(call)
                }
                _ => this.forms(call),
            }
        })
    }

    fn forces_all(&self, words: &[MarkedText]) -> bool {
        Arguments::parse(words, Syntax::default()).has("-f --force")
            && words.iter().any(|word| self.origins.of(word).contains(&Origin::Processes))
    }

    fn container_run(&mut self, call: Call, parsed: &Arguments) -> Step {
        let operands = parsed.texts();
        let Some((image, command)) = operands.split_first() else { return Ok(()) };
        let mut mounts = Vec::new();
        for (source, inside) in mounted(parsed) {
            let outside = match source.starts_with(['/', '.', '~'])
                || source.starts_with(is_unknown)
            {
                true => self.locate(call.cwd(), &self.expand_tilde(source), Links::Follow),
                // A named volume outlives the container.
                false => Location::as_written("/volume", Site::Remote(Value::from_marked(source))),
            };
            self.touch_at(Verb::Mention, outside.clone())?;
            mounts.push(Mount { inside: PathPattern::from_marked(&normalize(inside)), outside });
        }
        for path in parsed.values("--env-file") {
            self.touch(Verb::Read, call.cwd(), path, false)?;
        }
        let mut state = State::at(parsed.value("-w --workdir").unwrap_or("/"));
        for setting in parsed.values("-e --env") {
            match setting.split_once('=') {
                Some((name, value)) => state.export(name, value.into()),
                None => state.export(setting, self.variable(setting, call.state)?.concat()),
            }
        }
        // An image that is named after a program mostly has it as its entry point.
        let named_after =
            image.file_name().split([':', '@']).next().unwrap_or_default().trim_end_matches("-cli");
        let starts_program = match command.first() {
            Some(first) => {
                !self.specs_of(first)?.is_empty() || self.specs_of(named_after)?.is_empty()
            }
            None => false,
        };
        let entry = parsed.value("--entrypoint").or((!starts_program).then_some(named_after));
        let words = owned(&entry.into_iter().chain(command.iter().copied()).collect::<Vec<_>>());
        self.within(
            |frame| frame.site = Site::Throwaway(mounts.into()),
            |this| this.program(&words, &state),
        )
    }

    fn container_copy(&mut self, call: Call, words: &[MarkedText]) -> Step {
        let [source, destination] = Arguments::parse(words, Syntax::default()).texts()[..] else {
            return Ok(());
        };
        let (from, to) = (
            self.locate_anywhere(call.cwd(), source),
            self.locate_anywhere(call.cwd(), destination),
        );
        if destination == "-" {
            return self.touch_at(Verb::Show, from);
        }
        let into_folder = destination.ends_with('/') || self.is_folder(&to);
        self.carry(from, &to, Carrying { tree: true, keeps_existing: false, into_folder })
    }
}

/// `docker ps -q`, with no filter.
fn lists_all(command: &str, words: &[MarkedText]) -> bool {
    let parsed = Arguments::parse(words, Syntax::default());
    matches!(command, "ps" | "ls")
        && parsed.has("-q --quiet")
        && !parsed.has("-f --filter -l --latest -n --last")
}

/// The source and the place inside the container of each volume and mount.
fn mounted<'c>(parsed: &Arguments<'c>) -> Vec<(&'c str, &'c str)> {
    let volume = |volume: &'c str| {
        let mut fields = volume.split(':');
        fields.next().zip(fields.next())
    };
    let mount = |mount: &'c str| {
        let field = |names: &[&str]| {
            mount
                .split(',')
                .filter_map(|field| field.split_once('='))
                .find(|(name, _)| names.contains(name))
                .map(|(_, value)| value)
        };
        field(&["source", "src"]).zip(field(&["target", "destination", "dst"]))
    };
    parsed
        .values("-v --volume")
        .into_iter()
        .filter_map(volume)
        .chain(parsed.values("--mount").into_iter().filter_map(mount))
        .collect()
}
