//! Node, Deno, Bun, the browser's globals, and the packages that scripts most often use.

use super::{Row, Tables};
use crate::engine::effects::code::operations::{
    Context, File, Io, Items, Network, Operation as Is, Path, Process, Reflect, Store, Text,
};

pub(crate) const TABLES: Tables = Tables { functions: FUNCTIONS, properties: PROPERTIES };

const FS: &str = "fs fs-extra graceful-fs Deno";
const HTTP: &str = "http https axios got ky undici node-fetch superagent needle request";

#[rustfmt::skip]
const PROPERTIES: &[Row] = &[
    ("process Deno Bun import", "env", Is::Context(Context::Environment)),
    ("process Bun", "argv", Is::Context(Context::Arguments)),
    ("Deno", "args", Is::Context(Context::Operands)),
    ("process", "execPath", Is::Context(Context::Constant("node"))),
    ("path", "sep", Is::Context(Context::Constant("/"))),
    ("process Deno Bun", "stdin", Is::Io(Io::Input)),
    ("process Deno Bun", "stdout", Is::Io(Io::Output)),
    ("process Deno Bun", "stderr", Is::Io(Io::Errors)),
    (". import", "__filename filename url", Is::Path(Path::Script)),
    (". import", "__dirname dirname dir", Is::Path(Path::ScriptFolder)),
];

#[rustfmt::skip]
const FUNCTIONS: &[Row] = &[
    ("console", "log info debug dir table", Is::Io(Io::Print)),
    ("console", "error warn trace", Is::Io(Io::Log)),
    (FS, "open openSync", Is::Io(Io::Open)),
    (FS, "createWriteStream", Is::Io(Io::OpenForWriting)),
    (FS, "write writeSync", Is::Io(Io::Write)),
    ("stream", "pipeline", Is::Io(Io::Dump)),

    (FS, "readFile* readTextFile* readJson* readJSON* createReadStream", Is::File(File::Read)),
    ("Bun", "file", Is::File(File::Read)),
    (FS, "writeFile* writeTextFile* writeJson* writeJSON* outputFile* outputJson*", Is::File(File::Write)),
    (FS, "truncate*", Is::File(File::Truncate)),
    ("Bun", "write", Is::File(File::Write)),
    (FS, "appendFile*", Is::File(File::Append)),
    (FS, "mkdir* ensureDir* ensureFile*", Is::File(File::Create)),
    ("fs-extra", "remove removeSync", Is::File(File::RemoveTree)),
    (FS, "rm rmSync unlink unlinkSync remove removeSync", Is::File(File::Remove)),
    (FS, "rmdir rmdirSync", Is::File(File::RemoveFolder)),
    (FS, "emptyDir*", Is::File(File::Empty)),
    ("rimraf del trash", "rimraf* sync native* del delete* trash", Is::File(File::RemoveMatches)),
    (FS, "copyFile* cp cpSync", Is::File(File::Copy)),
    (FS, "copy copySync", Is::File(File::CopyTree)),
    (FS, "rename renameSync move moveSync", Is::File(File::Move)),
    (FS, "symlink* link linkSync", Is::File(File::Link)),
    (FS, "chmod* chown* lchown*", Is::File(File::Chmod)),

    ("path", "join normalize", Is::Path(Path::Join)),
    ("path fs", "resolve realpath*", Is::Path(Path::Resolve)),
    ("path", "dirname", Is::Path(Path::Parent)),
    ("path", "basename", Is::Path(Path::Name)),
    ("path", "extname", Is::Path(Path::Extension)),
    ("url", "fileURLToPath", Is::Path(Path::FromUrl)),
    ("os", "homedir", Is::Path(Path::Home)),
    ("os", "tmpdir", Is::Path(Path::TempRoot)),
    (FS, "mkdtemp* makeTemp*", Is::Path(Path::Temp)),
    ("process Deno", "cwd", Is::Path(Path::Current)),
    ("process Deno zx", "chdir cd", Is::Path(Path::Enter)),
    (FS, "readdir* readDir*", Is::Path(Path::Names)),
    ("fs glob fast-glob globby", "glob* sync fast-glob", Is::Path(Path::Glob)),

    ("dotenv", "config", Is::Context(Context::Dotenv)),

    ("child_process execa shelljs Bun Deno zx bun .", "$ exec execSync execFile* spawn* execa* Command", Is::Process(Process::Capture)),
    ("Deno", "run", Is::Process(Process::Run)),
    ("shelljs", "rm mv cp cat chmod ln", Is::Process(Process::Named)),
    ("simple-git", "reset push checkout branch stash", Is::Process(Process::Subcommand("git"))),
    ("process Deno", "kill", Is::Process(Process::Kill)),

    (". navigator", "fetch sendBeacon", Is::Network(Network::Request)),
    (HTTP, "get head post put patch delete request fetch axios got ky node-fetch", Is::Network(Network::Request)),
    ("XMLHttpRequest", "open", Is::Network(Network::Request)),
    (HTTP, "create extend", Is::Network(Network::Client)),
    ("net tls http2 Deno ws .", "connect createConnection WebSocket EventSource ws", Is::Network(Network::Connect)),
    ("net dgram nodemailer", "write end send sendMail", Is::Network(Network::Send)),
    (". url", "URL", Is::Network(Network::Url)),

    ("sqlite sqlite3 better-sqlite3 bun:sqlite", "Database DatabaseSync better-sqlite3", Is::Store(Store::Open)),

    (". module process", "require import createRequire() getBuiltinModule", Is::Reflect(Reflect::Import)),
    (". vm", "eval Function runIn* Script", Is::Reflect(Reflect::Evaluate)),
    ("child_process", "fork", Is::Reflect(Reflect::RunFile)),
    (". process", "setTimeout setInterval setImmediate queueMicrotask nextTick", Is::Reflect(Reflect::Defer)),
    (".", "Promise", Is::Reflect(Reflect::Promise)),

    (". util Buffer Promise Object", "String promisify from resolve all allSettled freeze", Is::Text(Text::Same)),
    (". String zlib", "atob fromCharCode gunzipSync inflateSync", Is::Text(Text::Decoded)),
    ("util", "format", Is::Text(Text::Printf)),
    ("JSON util Buffer dotenv yaml js-yaml querystring readline", "*", Is::Text(Text::Derived)),
    (".", "btoa encodeURI* URLSearchParams Blob", Is::Text(Text::Derived)),
    ("Date Math crypto Number parseInt parseFloat", "*", Is::Text(Text::Fresh)),
    (FS, "stat* lstat*", Is::Text(Text::Fresh)),
    (". fs", "Boolean exists* access*", Is::Text(Text::Fact)),

    (". Array form-data", "Set from FormData form-data", Is::Items(Items::List)),
    (". Object", "Map assign fromEntries", Is::Items(Items::Map)),
    ("Object", "keys", Is::Items(Items::Keys)),
    ("Object", "values", Is::Items(Items::Values)),
    ("Object", "entries", Is::Items(Items::Entries)),
];
