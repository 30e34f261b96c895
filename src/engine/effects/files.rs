//! Reading and changing files, wherever the command runs.

use super::effect::{Location, Site, Target};
use super::flow::Origin;
use super::lowering::{Lowering, Step};
use super::paths::{self, absolute, normalize};
use super::verb::Verb;
use crate::engine::path::{REMOTE_HOME, Reach, below, join, reach};
use crate::engine::value::marks::{Marked, MarkedText, UNKNOWN, is_unknown};

/// Whether an operation on a link acts on the link or on what it leads to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Links {
    Follow,
    Keep,
}

impl Lowering<'_> {
    /// The home folder of the machine on which the command runs.
    pub(super) fn home(&self) -> &str {
        if self.frame.site == Site::Local { &self.context.start.user_home } else { REMOTE_HOME }
    }

    /// `path` with a leading `~` or `~user` replaced, as the shell and many programs do.
    pub(super) fn expand_tilde(&self, path: &str) -> MarkedText {
        let Some(rest) = path.strip_prefix('~') else { return path.into() };
        let (user, rest) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
        match user {
            _ if user.is_empty() || user == self.home().file_name() => {
                format!("{}{rest}", self.home())
            }
            "root" => format!("/root{rest}"),
            _ if cfg!(target_os = "macos") => format!("/Users/{user}{rest}"),
            _ => format!("/home/{user}{rest}"),
        }
    }

    pub(super) fn locate(&self, cwd: &str, path: &str, links: Links) -> Location {
        // Several lines come from a substitution that could print any of them.
        let written = if path.contains('\n') {
            format!("{UNKNOWN}/{}", path.file_name())
        } else {
            absolute(cwd, path)
        };
        let spelt = normalize(&written);
        let site = self.frame.site.clone();
        if let Site::Throwaway(mounts) = &site {
            let mounted = mounts
                .iter()
                .filter_map(|mount| Some((mount, below(&spelt, mount.inside.marked())?)));
            if let Some((mount, rest)) =
                mounted.max_by_key(|(mount, _)| mount.inside.marked().len())
            {
                let spelt = normalize(&join(mount.outside.path.marked(), rest));
                return mount.outside.map(|_| spelt.clone());
            }
        }
        let last_too = links == Links::Follow || path.ends_with('/');
        let path = match site {
            Site::Local => paths::follow(self.context.machine, &self.links, &written, last_too),
            _ => spelt.clone(),
        };
        Location::new(&path, &spelt, site)
    }

    /// Reports `verb` on `path`, and on everything below it if `tree`.
    pub(super) fn touch(&mut self, verb: Verb, cwd: &str, path: &str, tree: bool) -> Step {
        if path.is_empty() {
            return Ok(());
        }
        let links =
            if matches!(verb, Verb::Delete | Verb::Move) { Links::Keep } else { Links::Follow };
        let location = Location { tree, ..self.locate(cwd, path, links) };
        if location.site == Site::Local
            && location.path.marked().has_wildcard()
            && path.ends_with('/')
        {
            // With a slash, a glob reaches through each link that it matches.
            for matched in paths::matching(self.context.machine, location.path.marked()) {
                let reached = self.locate(cwd, &matched, Links::Follow);
                if reached.path.marked() != matched {
                    self.touch_at(verb.clone(), Location { tree, ..reached })?;
                }
            }
        }
        self.touch_at(verb, location)
    }

    pub(super) fn touch_at(&mut self, verb: Verb, location: Location) -> Step {
        match verb {
            Verb::Write | Verb::Append => {
                return self.store_at(verb, location, &UNKNOWN.to_string());
            }
            Verb::Show | Verb::Copy | Verb::Upload => {
                let content = self.content_at(location)?;
                self.deliver(&content, |_| verb.clone(), None);
                return Ok(());
            }
            // Deleting what was moved is deleting what it was before.
            Verb::Delete if location.tree => {
                self.spend(self.moved.len())?;
                let is_taken =
                    |landed: &str| reach(location.path.marked(), landed) != Reach::default();
                let sources = self
                    .moved
                    .iter()
                    .filter(|(landed, _)| is_taken(landed))
                    .map(|(_, source)| source.clone());
                sources
                    .collect::<Vec<_>>()
                    .into_iter()
                    .try_for_each(|source| self.emit_on(Verb::Delete, source))?;
            }
            Verb::Create => drop(self.folders.insert(location.path.marked().into())),
            _ => {}
        }
        self.emit_on(verb, location)
    }

    /// A throwaway container's own files are of no interest, but the mounts below them are.
    pub(super) fn emit_on(&mut self, verb: Verb, location: Location) -> Step {
        self.spend(location.path.marked().len() / 4)?;
        let Site::Throwaway(mounts) = &location.site else {
            self.emit(verb, Target::Path(location));
            return Ok(());
        };
        for mount in mounts.iter().filter(|_| location.tree) {
            let reach = reach(location.path.marked(), mount.inside.marked());
            if reach.above || reach.itself || location.path.marked().starts_with(is_unknown) {
                self.emit(
                    verb.clone(),
                    Target::Path(Location { tree: true, ..mount.outside.clone() }),
                );
            }
        }
        Ok(())
    }

    /// Reads a file. `-` is stdin.
    pub(super) fn content(&mut self, cwd: &str, path: &str, tree: bool) -> Step<MarkedText> {
        if matches!(path, "-" | "/dev/stdin" | "/dev/fd/0" | "/proc/self/fd/0") {
            return Ok(self.frame.stdin.to_string());
        }
        self.content_at(Location { tree, ..self.locate(cwd, path, Links::Follow) })
    }

    pub(super) fn content_at(&mut self, location: Location) -> Step<MarkedText> {
        if location.path.marked() == "/dev/null" {
            return Ok(MarkedText::new());
        }
        if let Some(address) = socket(location.spelt.marked()) {
            return self.request(Verb::Post, &address);
        }
        self.emit_on(Verb::Read, location.clone())?;
        let content = self.known_content(location)?;
        self.spend(content.len())?;
        Ok(content)
    }

    /// What the call itself wrote there, or else a mark for what is on disk.
    fn known_content(&mut self, location: Location) -> Step<MarkedText> {
        match self.written.get(&(location.site.clone(), location.path.marked().to_owned())) {
            Some(content) => Ok(content.clone()),
            None if matches!(location.site, Site::Throwaway(_)) => Ok(UNKNOWN.into()),
            None => self.mark(Origin::Content(Target::Path(location))),
        }
    }

    /// Writes or appends `content` to a file.
    pub(super) fn store(&mut self, verb: Verb, cwd: &str, path: &str, content: &str) -> Step {
        if let Some(consumer) = self.consumers.get(path).cloned() {
            return self.feed(&consumer, cwd, content);
        }
        self.store_at(verb, self.locate(cwd, path, Links::Follow), content)
    }

    pub(super) fn store_at(&mut self, verb: Verb, location: Location, content: &str) -> Step {
        match location.path.marked() {
            "/dev/null" | "/dev/zero" => return Ok(()),
            "/dev/stdout" | "/dev/fd/1" => return self.print(content),
            path if ["/dev/std", "/dev/tty", "/dev/fd/", "/dev/pts/", "/proc/self/fd/"]
                .iter()
                .any(|own| path.starts_with(own)) =>
            {
                self.show(content);
                return Ok(());
            }
            _ => {}
        }
        if let Some(address) = socket(location.spelt.marked()) {
            self.upload(content, &address);
            return self.request(Verb::Post, &address).map(drop);
        }
        let stays = |source: &Target| match source {
            Target::Path(source) => source.site == location.site,
            _ => true,
        };
        let arrives_here = matches!(location.site, Site::Local | Site::Throwaway(_));
        let destination = location.to_string();
        self.deliver(
            content,
            |source| if arrives_here || stays(source) { Verb::Copy } else { Verb::Upload },
            Some(&destination),
        );
        self.spend(content.len())?;
        let key = (location.site.clone(), location.path.marked().to_owned());
        let before = match self.written.remove(&key) {
            _ if verb == Verb::Write => MarkedText::new(),
            Some(written) => written,
            None => self.known_content(location.clone())? + "\n",
        };
        self.written.insert(key, before + content);
        self.emit_on(verb, location)
    }

    pub(super) fn note_emptied(&mut self, location: Location) {
        self.emptied.insert((location.site, location.path));
    }

    pub(super) fn is_folder(&self, location: &Location) -> bool {
        let (path, inside) = (location.path.marked(), join(location.path.marked(), ""));
        self.folders.contains(path)
            || self.folders.range(inside.clone()..).next().is_some_and(|it| it.starts_with(&inside))
            || location.local_path().is_some_and(|path| self.context.machine.is_folder(path))
    }

    /// A new path in `folder` that no other file has.
    pub(super) fn made_up_path(&mut self, folder: &str) -> MarkedText {
        self.made_up += 1;
        join(folder, &format!("tmp.XXXXXXXX{}", self.made_up))
    }
}

/// Bash opens a connection for `/dev/tcp/HOST/PORT`.
fn socket(path: &str) -> Option<MarkedText> {
    let (host, port) = path
        .strip_prefix("/dev/tcp/")
        .or_else(|| path.strip_prefix("/dev/udp/"))?
        .split_once('/')?;
    Some(format!("tcp://{host}:{port}"))
}
