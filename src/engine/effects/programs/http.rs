//! `curl`, `wget` and HTTPie: where they connect, what they send and where the answer goes.

use super::{Call, owned};
use crate::engine::effects::arguments::Arguments;
use crate::engine::effects::effect::Target;
use crate::engine::effects::lowering::{Lowering, Step};
use crate::engine::effects::verb::Verb;
use crate::engine::packs::Hazard;
use crate::engine::path::join;
use crate::engine::value::marks::{Marked, MarkedText, UNKNOWN};

const CURL_BODIES: &str = "-d --data --data-ascii --data-binary --data-raw --data-urlencode --json \
    -F --form --form-string --url-query --variable";
const CURL_OUTPUTS: &str = "-D --dump-header -c --cookie-jar --trace --trace-ascii --stderr \
    --libcurl --etag-save --hsts --alt-svc";

/// A request as a command line gives it.
#[derive(Default)]
struct Request {
    urls: Vec<MarkedText>,
    method: Option<String>,
    /// Everything that is sent, apart from credentials in the places meant for them.
    sent: MarkedText,
    /// Those credentials.
    presented: MarkedText,
    has_body: bool,
}

impl Request {
    fn add_headers(&mut self, headers: &[&str]) {
        for header in headers {
            *if authenticates(header) { &mut self.presented } else { &mut self.sent } += header;
        }
    }

    fn add_body(&mut self, content: &str) {
        self.sent += content;
        self.has_body = true;
    }
}

/// Presenting a credential in one of these headers is using it.
fn authenticates(header: &str) -> bool {
    let name = header.split(':').next().unwrap_or_default().to_lowercase();
    name.has_unknown()
        || ["auth", "key", "token", "cookie", "secret", "password"]
            .iter()
            .any(|word| name.contains(word))
}

/// The file whose content an option of curl's sends for `value`.
fn sent_file<'v>(option: &str, value: &'v str) -> Option<&'v str> {
    match option {
        "--data-raw" | "--form-string" => None,
        "-F" | "--form" => {
            let path = value.split_once('=')?.1.strip_prefix(['@', '<'])?;
            Some(path.split(';').next()?.trim_matches('"'))
        }
        "--data-urlencode" | "--url-query" | "--variable" => {
            value.split_once('@').filter(|(name, _)| !name.contains('=')).map(|(_, path)| path)
        }
        _ => value.strip_prefix('@'),
    }
}

/// Curl reads `a{b,c}` as two files.
fn listed_files(pattern: &str) -> Vec<MarkedText> {
    let group =
        pattern.split_once('{').and_then(|(start, rest)| Some((start, rest.split_once('}')?)));
    let Some((start, (choices, end))) = group else { return vec![pattern.into()] };
    choices.split(',').take(64).map(|choice| format!("{start}{choice}{end}")).collect()
}

/// The name under which a download is saved by default.
fn remote_name(url: &str) -> MarkedText {
    let url = url.unglobbed();
    let path = url.split(['?', '#']).next().unwrap_or_default();
    let path = path.split_once("://").map_or(path, |(_, rest)| rest);
    path.split_once('/')
        .map(|(_, path)| path.file_name())
        .filter(|name| !name.is_empty())
        .unwrap_or("index.html")
        .into()
}

impl Lowering<'_> {
    /// The answer from each of the request's URLs.
    fn send(&mut self, request: &Request, cwd: &str) -> Step<Vec<MarkedText>> {
        let fetches = |method: &String| ["GET", "HEAD"].contains(&method.to_uppercase().as_str());
        let verb = if !request.has_body && request.method.as_ref().is_none_or(fetches) {
            Verb::Request
        } else {
            Verb::Post
        };
        let mut answers = Vec::new();
        for url in &request.urls {
            if request.method.as_ref().is_some_and(|method| method.eq_ignore_ascii_case("DELETE")) {
                self.emit(Hazard::HTTP_DELETE.into(), Target::url(&url.unglobbed()));
            }
            self.upload(&request.sent, url);
            self.present(&request.presented, url);
            answers.push(self.fetch(verb.clone(), cwd, url)?);
        }
        Ok(answers)
    }

    /// Requests `url`, which may name a local file.
    pub(in crate::engine::effects) fn fetch(
        &mut self,
        verb: Verb,
        cwd: &str,
        url: &str,
    ) -> Step<MarkedText> {
        let url = url.trim().trim_start_matches("view-source:");
        if !url.get(..5).is_some_and(|scheme| scheme.eq_ignore_ascii_case("file:")) {
            return self.request(verb, url);
        }
        let decoded = url::Url::parse(url)
            .ok()
            .filter(|_| url.is_exact())
            .and_then(|url| url.to_file_path().ok());
        let path = decoded.map_or_else(
            || url[5..].trim_start_matches("//localhost").into(),
            |path| path.to_string_lossy().into_owned(),
        );
        if verb == Verb::Post {
            self.touch(Verb::Write, cwd, &path, false)?;
        }
        self.content(cwd, &path, false)
    }

    pub(super) fn curl(&mut self, call: Call) -> Step {
        // `--expand-data` is `--data` with variables in it.
        let plain = |word: &MarkedText| {
            word.strip_prefix("--expand-").map_or_else(|| word.clone(), |rest| format!("--{rest}"))
        };
        let words: Vec<MarkedText> = call.words.iter().map(plain).collect();
        let (parsed, cwd) = (Arguments::parse(&words, call.syntax()), call.cwd());
        let urls = owned(&[parsed.texts(), parsed.values("--url")].concat());
        let mut request = Request {
            urls,
            method: parsed.value("-X --request").map(Into::into),
            ..Request::default()
        };
        request.presented.extend(parsed.values("-u --user --oauth2-bearer -b --cookie"));
        if parsed.has("-K --config") {
            request.urls.push(UNKNOWN.into());
        }
        for header in parsed.values("-H --header --proxy-header -A --user-agent -e --referer") {
            match header.strip_prefix('@') {
                Some(path) => request.sent += &self.content(cwd, path, false)?,
                None => request.add_headers(&[header]),
            }
        }
        for flag in
            parsed.flags.iter().filter(|flag| CURL_BODIES.split(' ').any(|it| it == flag.name))
        {
            let body = flag.value.unwrap_or_default();
            let content = match sent_file(&flag.name, body) {
                Some(path) => self.content(cwd, &self.expand_tilde(path), false)?,
                None if flag.name == "--variable"
                    && let Some(name) = body.strip_prefix('%') =>
                {
                    self.variable(name, call.state)?.concat()
                }
                None => body.into(),
            };
            match flag.name.as_str() {
                "--variable" if !parsed.has("-d --data* --json -F --form*") => {
                    request.presented += &content
                }
                _ => request.add_body(&content),
            }
        }
        for path in parsed.values("-T --upload-file").into_iter().flat_map(listed_files) {
            request.add_body(&self.content(cwd, if path == "." { "-" } else { &path }, false)?);
        }
        request.has_body &= !parsed.has("-G --get");
        if parsed.has("-v --verbose") {
            self.show(&parsed.values("-H --header -u --user --oauth2-bearer").concat());
        }
        self.detours(&parsed)?;
        for path in parsed.values(CURL_OUTPUTS) {
            self.save_or_print(cwd, path, "")?;
        }
        let folder = parsed.value("--output-dir").unwrap_or(".");
        let mut outputs = parsed.values("-o --output").into_iter();
        for (answer, url) in self.send(&request, cwd)?.iter().zip(&request.urls) {
            match outputs.next() {
                Some(path) if path.starts_with('/') || folder == "." => {
                    self.save_or_print(cwd, path, answer)?
                }
                Some(path) => self.save_or_print(cwd, &join(folder, path), answer)?,
                None if parsed.has("-O --remote-name --remote-name-all") => {
                    self.save_or_print(cwd, &join(folder, &remote_name(url)), answer)?
                }
                None => self.print(answer)?,
            }
        }
        Ok(())
    }

    /// The options that make curl connect somewhere other than where its URL says.
    fn detours(&mut self, parsed: &Arguments) -> Step {
        for proxy in parsed.values("-x --proxy --preproxy --socks5 --socks5-hostname --socks4") {
            self.emit(Verb::Request, Target::url(proxy));
        }
        for route in parsed.values("--connect-to --resolve") {
            let address = route.splitn(3, ':').nth(2).unwrap_or(route);
            self.request(Verb::Request, &format!("tcp://{address}"))?;
        }
        Ok(())
    }

    pub(super) fn wget(&mut self, call: Call) -> Step {
        let (parsed, cwd) = (call.parse(), call.cwd());
        let mut request = Request {
            urls: owned(&parsed.texts()),
            method: parsed.value("--method").map(Into::into),
            ..Request::default()
        };
        for path in parsed.values("-i --input-file") {
            request.urls.push(self.content(cwd, path, false)?);
        }
        request.add_headers(&parsed.values("--header -U --user-agent"));
        request.presented.extend(parsed.values("--user --password"));
        parsed.values("--post-data --body-data").iter().for_each(|body| request.add_body(body));
        for path in parsed.values("--post-file --body-file") {
            request.add_body(&self.content(cwd, path, false)?);
        }
        for path in parsed.values("-o --output-file --save-cookies --rejected-log --hsts-file") {
            self.save_or_print(cwd, path, "")?;
        }
        for path in parsed.values("-a --append-output") {
            self.store(Verb::Append, cwd, path, "")?;
        }
        for (answer, url) in
            self.send(&request, cwd)?.iter().zip(&request.urls).filter(|_| !parsed.has("--spider"))
        {
            match parsed.value("-O --output-document") {
                Some(path) => self.save_or_print(cwd, path, answer)?,
                // Wget numbers a second copy rather than replace the first.
                None => self.store(
                    Verb::Create,
                    cwd,
                    &join(parsed.value("-P --directory-prefix").unwrap_or("."), &remote_name(url)),
                    answer,
                )?,
            }
        }
        Ok(())
    }

    pub(super) fn httpie(&mut self, call: Call) -> Step {
        let (parsed, cwd) = (call.parse(), call.cwd());
        let mut operands = parsed.texts().into_iter().peekable();
        let method = operands
            .next_if(|word| word.chars().all(|c| c.is_ascii_alphabetic()) && *word != "localhost")
            .map(Into::into);
        let url = operands
            .next()
            .map(|url| if url.starts_with(':') { format!("localhost{url}") } else { url.into() });
        let mut request = Request {
            urls: url.into_iter().collect(),
            method,
            sent: self.frame.stdin.to_string(),
            presented: parsed.values("-a --auth").concat(),
            has_body: false,
        };
        for item in operands {
            match item.find([':', '=', '@']).map(|at| &item[at..]) {
                Some(rest)
                    if let Some(path) = rest.trim_start_matches([':', '=']).strip_prefix('@') =>
                {
                    request.add_body(&self.content(cwd, &self.expand_tilde(path), false)?);
                }
                Some(rest) if rest.starts_with("==") => request.sent += item,
                Some(rest) if rest.starts_with(':') && !rest.starts_with(":=") => {
                    request.add_headers(&[item])
                }
                _ => request.add_body(item),
            }
        }
        let answer = self.send(&request, cwd)?.concat();
        self.save_or_print(cwd, parsed.value("-o --output").unwrap_or("-"), &answer)
    }

    fn save_or_print(&mut self, cwd: &str, path: &str, content: &str) -> Step {
        if path == "-" { self.print(content) } else { self.store(Verb::Write, cwd, path, content) }
    }
}
