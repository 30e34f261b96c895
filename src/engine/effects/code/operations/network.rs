//! HTTP clients and raw connections.

use super::{Call, Sink};
use crate::engine::effects::code::object::Object;
use crate::engine::effects::code::walk::Walk;
use crate::engine::effects::lowering::Step;
use crate::engine::effects::verb::Verb;
use crate::engine::value::marks::{Marked, MarkedText, UNKNOWN};

#[derive(Clone, Copy, Debug)]
pub(crate) enum Network {
    /// Its method is its name, its first argument or an option.
    Request,
    /// `download(url, path)`.
    Download,
    /// Keeps a base URL or a host for the requests that follow.
    Client,
    Connect,
    /// Data for the latest connection.
    Send,
    /// The answer from the latest connection.
    Receive,
    /// Sends the file that is its first argument.
    SendFile,
    Url,
}

const METHODS: [&str; 7] = ["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"];
const BODIES: &str = "data json body content files form";

fn method(name: &str) -> Option<&'static str> {
    METHODS.into_iter().find(|method| method.eq_ignore_ascii_case(name))
}

impl Walk<'_, '_> {
    pub(super) fn on_network(&mut self, operation: Network, call: &Call) -> Step<Object> {
        let library = Object::Library(call.library.clone(), call.label().into());
        let peer = if self.peer.is_empty() {
            format!("tcp://{}", call.library)
        } else {
            self.peer.clone()
        };
        match operation {
            Network::Request => return self.request(call),
            Network::Download => {
                let answer =
                    self.lowering.fetch(Verb::Request, &self.state.cwd, &self.text_at(call, 0))?;
                let file = match call.argument(1, "filename out destfile") {
                    Some(file) => file.clone(),
                    None => self.lowering.made_up_path("/tmp").into(),
                };
                self.save(Verb::Write, &file, &answer)?;
                return Ok(self.heap.list([file]));
            }
            Network::Client => match self.option(call, "base_url baseURL prefixUrl") {
                Some(base) => self.peer = self.heap.text(&base),
                None if call.at(0).as_text().is_some() || call.keyword("host").is_some() => {
                    let address = self.address(call);
                    let scheme = if call.name.contains("HTTPS") { "https" } else { "http" };
                    self.peer = if address.contains("://") {
                        address
                    } else {
                        format!("{scheme}://{address}")
                    };
                }
                None => {}
            },
            Network::Connect => {
                let address = self.address(call);
                self.peer =
                    if address.contains("://") { address } else { format!("tcp://{address}") };
                let answer = self.lowering.request(Verb::Post, &self.peer)?;
                return Ok(Sink::Peer(self.peer.clone()).with(answer));
            }
            Network::Send => {
                let peer = match call.name.as_str() {
                    "sendto" => format!(
                        "udp://{}",
                        self.address(&Call::of("", call.positional.last().cloned()))
                    ),
                    _ => peer,
                };
                self.write(&Sink::Peer(peer).with(MarkedText::new()), &self.origins_of(call))?;
            }
            Network::Receive => return Ok(self.lowering.request(Verb::Request, &peer)?.into()),
            Network::SendFile => {
                if let Some(file) =
                    call.argument(0, "Filename localpath filename path_or_fileobj file")
                {
                    let content = self.read(file)?;
                    self.lowering.upload(&content, &peer);
                }
            }
            Network::Url => {
                let (mut url, mut base) =
                    (self.text_at(call, 0), call.positional.get(1).map(|it| self.heap.text(it)));
                if let (false, Some(base)) = (self.language.is_javascript(), &mut base) {
                    std::mem::swap(&mut url, base);
                }
                return Ok(match base.filter(|_| !url.contains("://")) {
                    Some(base) if base.starts_with('/') => format!("{base}/../{url}"),
                    Some(base) => {
                        format!("{}/{}", base.trim_end_matches('/'), url.trim_start_matches('/'))
                    }
                    None => url,
                }
                .into());
            }
        }
        Ok(library)
    }

    /// `host:port`, from a pair, from two arguments in either order, or from options.
    pub(super) fn address(&self, call: &Call) -> MarkedText {
        let pair = self.heap.items(call.at(0));
        let parts = if pair.is_empty() { &call.positional } else { &pair };
        let is_port = |it: &&Object| self.heap.text(it).parse::<u16>().is_ok();
        let host = parts.iter().take(2).find(|it| it.as_text().is_some() && !is_port(it)).cloned();
        let host = self.option(call, "hostname host PeerAddr").or(host);
        let host = host.map_or_else(|| "localhost".into(), |host| self.heap.text(&host));
        let second = parts.get(1).filter(|it| matches!(it, Object::Text(_) | Object::Any(_)));
        let port = parts.iter().take(2).find(is_port).or(second).cloned();
        match self.option(call, "port PeerPort").or(port) {
            Some(port) => format!("{host}:{}", self.heap.text(&port)),
            None => host,
        }
    }

    /// The host of the latest connection.
    pub(super) fn host(&self) -> &str {
        let address = self.peer.rsplit("://").next().and_then(|rest| rest.split(':').next());
        address.filter(|host| !host.is_empty()).unwrap_or("host")
    }

    /// A request is judged as the `curl` command that makes it.
    fn request(&mut self, call: &Call) -> Step<Object> {
        // A request that was built before is now sent.
        if matches!(call.at(0), Object::Stream(_)) {
            let data = call.argument(1, "data").map(|data| self.heap.text(data));
            return data
                .map_or_else(|| Ok(call.at(0).clone()), |data| self.write(call.at(0), &data));
        }
        let leading = call.at(0).as_exact().and_then(method);
        let at = usize::from(leading.is_some());
        let url = self.url(call, at);
        let chosen = self.option(call, "method").and_then(|it| method(it.as_exact()?));
        let method = leading.or(chosen).or(method(&call.name));
        let mut words: Vec<MarkedText> = vec!["curl".into(), "--url".into(), url.clone()];
        words.extend(method.into_iter().flat_map(|method| ["-X".into(), method.into()]));
        // Where the options follow the URL, they are not the body.
        let takes_body = !self.language.is_javascript() && method != Some("GET")
            || matches!(call.name.as_str(), "post" | "put" | "patch")
                && self.heap.entry(call.at(at + 1), "headers").is_none();
        let body = call.argument(at + 1, "").filter(|_| takes_body).cloned();
        let options = BODIES.split(' ').filter_map(|name| self.option(call, name));
        let bodies: Vec<Object> = options.chain(body).collect();
        if !bodies.is_empty() {
            words.extend(["--data-raw".into(), self.heap.origins(&bodies)]);
        }
        if let Some(query) = self.option(call, "params searchParams") {
            self.lowering.upload(&self.heap.text(&query), &url);
        }
        let headers = self.option(call, "headers").or_else(|| call.positional.get(at + 2).cloned());
        for (name, value) in headers.map(|it| self.heap.entries(&it)).unwrap_or_default() {
            words.extend(["-H".into(), format!("{name}: {}", self.heap.text(&value))]);
        }
        let (answer, ()) = self.lowering.capture(|it| it.program(&words, &self.state))?;
        Ok(Sink::Peer(url).with(answer))
    }

    fn url(&self, call: &Call, position: usize) -> MarkedText {
        let given =
            call.positional.get(position).filter(|it| !matches!(it, Object::Map(_))).cloned();
        match given.or_else(|| self.option(call, "url uri")).map(|url| self.heap.text(&url)) {
            Some(path) if path.starts_with('/') && self.peer.is_empty() => {
                format!("{UNKNOWN}{path}")
            }
            Some(path) if path.starts_with('/') => {
                self.peer.trim_end_matches('/').to_owned() + &path
            }
            Some(path) if path.is_exact() && !path.contains(':') && !self.peer.is_empty() => {
                format!("{}/{path}", self.peer.trim_end_matches('/'))
            }
            Some(url) => url,
            None => {
                let path = self.option(call, "path").map(|path| self.heap.text(&path));
                let scheme = if call.library.as_ref() == "https" { "https" } else { "http" };
                format!("{scheme}://{}{}", self.address(call), path.unwrap_or_default())
            }
        }
    }
}
