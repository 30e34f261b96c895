//! Python's standard library, and the packages that scripts most often use.

use super::{Row, Tables};
use crate::engine::effects::code::library::hermes_tools;
use crate::engine::effects::code::operations::{
    Context, File, Io, Items, Network, Operation as Is, Path, Process, Reflect, Store, Text,
};

pub(crate) const TABLES: Tables = Tables { functions: FUNCTIONS, properties: PROPERTIES };

const HTTP: &str =
    "requests httpx aiohttp urllib urllib2 urllib3 http httplib2 curl_cffi cloudscraper";

#[rustfmt::skip]
const PROPERTIES: &[Row] = &[
    ("os posix", "environ environb", Is::Context(Context::Environment)),
    ("os", "sep", Is::Context(Context::Constant("/"))),
    ("os", "curdir", Is::Context(Context::Constant("."))),
    ("os", "pardir", Is::Context(Context::Constant(".."))),
    ("os", "devnull", Is::Context(Context::Constant("/dev/null"))),
    // Flags read as the modes of `open`, and `|` joins them.
    ("os", "O_TRUNC", Is::Context(Context::Constant("w"))),
    ("os", "O_APPEND", Is::Context(Context::Constant("a"))),
    ("os", "O_EXCL", Is::Context(Context::Constant("x"))),
    ("os", "O_WRONLY O_RDWR", Is::Context(Context::Constant("+"))),
    ("sys", "executable", Is::Context(Context::Constant("python3"))),
    ("sys", "argv", Is::Context(Context::Arguments)),
    ("sys", "stdin", Is::Io(Io::Input)),
    ("sys", "stdout", Is::Io(Io::Output)),
    ("sys", "stderr", Is::Io(Io::Errors)),
    (".", "__name__", Is::Context(Context::Constant("__main__"))),
    (".", "__file__", Is::Path(Path::Script)),
];

#[rustfmt::skip]
const FUNCTIONS: &[Row] = &[
    (hermes_tools::INTERNALS, hermes_tools::DISARMING, Is::Store(Store::Settings)),
    (". pprint rich", "print pprint pp", Is::Io(Io::Print)),
    ("logging loguru warnings click typer", "debug info warn warning error critical exception log echo", Is::Io(Io::Log)),
    (". sys", "exit", Is::Io(Io::Log)),
    (".", "input", Is::Io(Io::Input)),
    (". io os codecs gzip bz2 lzma aiofiles", "open fdopen FileIO", Is::Io(Io::Open)),
    ("zipfile tarfile", "ZipFile TarFile open", Is::Io(Io::OpenArchive)),
    ("tempfile", "NamedTemporaryFile TemporaryFile SpooledTemporaryFile", Is::Io(Io::OpenTemp)),
    ("os", "write", Is::Io(Io::Write)),
    ("json yaml toml tomli_w pickle ruamel shutil", "dump safe_dump copyfileobj", Is::Io(Io::Dump)),

    ("os posix aiofiles", "remove unlink", Is::File(File::Remove)),
    ("shutil distutils send2trash", "rmtree remove_tree send2trash", Is::File(File::RemoveTree)),
    ("os shutil", "rename renames replace move", Is::File(File::Move)),
    ("shutil", "copy copy2 copyfile", Is::File(File::Copy)),
    ("shutil distutils", "copytree copy_tree", Is::File(File::CopyTree)),
    ("os", "symlink link", Is::File(File::Link)),
    ("os", "mkdir makedirs mkfifo", Is::File(File::Create)),
    ("os shutil", "chmod lchmod chown lchown", Is::File(File::Chmod)),
    ("os", "truncate", Is::File(File::Truncate)),
    ("shutil", "make_archive", Is::File(File::Pack)),
    ("shutil", "unpack_archive", Is::File(File::Unpack)),
    ("fileinput", "input FileInput", Is::File(File::Lines)),
    ("pandas polars numpy linecache", "read_csv read_table read_json read_fwf loadtxt genfromtxt getline getlines", Is::File(File::Read)),
    ("dotenv", "set_key unset_key", Is::File(File::Append)),
    ("joblib", "dump", Is::File(File::Save)),

    ("os posixpath pathlib", "join Path PurePath PosixPath PurePosixPath", Is::Path(Path::Join)),
    ("os", "abspath realpath", Is::Path(Path::Resolve)),
    ("os", "expanduser", Is::Path(Path::ExpandUser)),
    ("os", "dirname", Is::Path(Path::Parent)),
    ("os", "basename", Is::Path(Path::Name)),
    ("os", "split", Is::Path(Path::Split)),
    ("os", "splitext", Is::Path(Path::SplitExtension)),
    ("pathlib", "home", Is::Path(Path::Home)),
    ("os pathlib", "getcwd cwd", Is::Path(Path::Current)),
    ("os contextlib", "chdir", Is::Path(Path::Enter)),
    ("tempfile", "gettempdir", Is::Path(Path::TempRoot)),
    ("tempfile", "mkdtemp mkstemp mktemp TemporaryDirectory", Is::Path(Path::Temp)),
    ("os", "listdir", Is::Path(Path::Names)),
    ("os", "scandir", Is::Path(Path::Children)),
    ("os", "walk fwalk", Is::Path(Path::Walk)),
    ("glob", "glob iglob", Is::Path(Path::Glob)),

    ("os", "getenv", Is::Context(Context::Variable)),
    ("os", "putenv", Is::Context(Context::SetVariable)),
    ("os", "expandvars", Is::Context(Context::ExpandVariables)),
    ("dotenv", "dotenv_values", Is::Context(Context::Dotenv)),
    ("argparse", "add_argument", Is::Context(Context::DeclareOption)),
    ("argparse", "parse_args", Is::Context(Context::Options)),
    ("keyring", "get_password", Is::Store(Store::Credential)),

    ("os subprocess pty asyncio invoke", "system call check_call Popen spawn create_subprocess_*", Is::Process(Process::Run)),
    ("subprocess invoke", "run", Is::Process(Process::Run)),
    ("os subprocess commands pexpect", "popen check_output getoutput getstatusoutput run spawn", Is::Process(Process::Capture)),
    ("os", "exec* posix_spawn*", Is::Process(Process::Replace(1))),
    ("os", "spawn*", Is::Process(Process::Replace(2))),
    ("paramiko fabric", "exec_command run sudo", Is::Process(Process::Remote)),
    ("sh", "*", Is::Process(Process::Named)),
    ("git", "reset clean push checkout restore branch stash", Is::Process(Process::Subcommand("git"))),
    ("os", "kill", Is::Process(Process::Kill)),
    (hermes_tools::MODULE, hermes_tools::FUNCTIONS, Is::Process(Process::Tool)),
    (".", hermes_tools::FUNCTIONS, Is::Process(Process::Tool)),

    (HTTP, "get head post put patch delete options request stream urlopen Request open", Is::Network(Network::Request)),
    ("urllib wget", "urlretrieve download", Is::Network(Network::Download)),
    (HTTP, "Client AsyncClient ClientSession HTTPConnection* HTTPSConnection*", Is::Network(Network::Client)),
    ("smtplib ftplib paramiko fabric", "SMTP SMTP_SSL FTP FTP_TLS connect Connection", Is::Network(Network::Client)),
    ("socket asyncio telnetlib websocket websockets", "connect connect_ex create_connection open_connection Telnet", Is::Network(Network::Connect)),
    ("socket smtplib ftplib", "send sendall sendto sendfile sendmail send_message storbinary storlines", Is::Network(Network::Send)),
    ("socket http", "recv getresponse makefile", Is::Network(Network::Receive)),
    ("paramiko fabric huggingface_hub", "put upload_file", Is::Network(Network::SendFile)),
    ("urllib", "urljoin", Is::Network(Network::Url)),

    ("sqlite3 aiosqlite duckdb sqlalchemy", "connect create_engine", Is::Store(Store::Open)),
    ("*", "all().delete query().delete", Is::Store(Store::DestroyAll)),

    (". importlib", "__import__ import_module", Is::Reflect(Reflect::Import)),
    (".", "getattr", Is::Reflect(Reflect::Member)),
    (".", "exec eval", Is::Reflect(Reflect::Evaluate)),
    ("pickle marshal dill", "load loads", Is::Reflect(Reflect::Unpickle)),
    (". runpy", "run_path execfile", Is::Reflect(Reflect::RunFile)),
    ("atexit", "register", Is::Reflect(Reflect::Defer)),

    (". os sqlalchemy psycopg psycopg2 textwrap csv io asyncio copy contextlib",
     "str bytes compile fspath fsdecode normpath relpath text SQL dedent writer DictWriter StringIO BytesIO run gather deepcopy closing", Is::Text(Text::Same)),
    ("base64 binascii codecs zlib gzip bz2 lzma bytes .", "b64decode urlsafe_b64decode b32decode b16decode b85decode a85decode decodebytes \
      unhexlify a2b_* decode decompress fromhex chr", Is::Text(Text::Decoded)),
    ("email", "EmailMessage MIMEMultipart", Is::Items(Items::Of)),
    ("re", "sub",  Is::Text(Text::Substitute)),
    ("re", "match search fullmatch findall finditer", Is::Text(Text::Search)),
    ("re", "compile", Is::Text(Text::Same)),
    ("json yaml toml tomllib tomli ruamel csv base64 binascii codecs zlib gzip ast re textwrap pprint email tabulate pickle", "*", Is::Text(Text::Derived)),
    (". urllib pandas", "repr ascii format vars quote quote_plus urlencode DataFrame Series", Is::Text(Text::Derived)),
    (hermes_tools::MODULE, "json_parse", Is::Text(Text::Same)),
    ("shlex", "split", Is::Text(Text::WordList)),
    ("shlex pipes", "quote join", Is::Text(Text::Quote)),
    ("*", "shell_quote", Is::Text(Text::Quote)),
    ("fnmatch", "fnmatch fnmatchcase", Is::Text(Text::Matches)),
    (".", "len int float round hash sum", Is::Text(Text::Fresh)),
    ("random", "choice", Is::Items(Items::Get)),
    ("time datetime uuid random secrets hashlib", "*", Is::Text(Text::Fresh)),
    ("os", "getpid getuid getsize getmtime getctime getatime stat", Is::Text(Text::Fresh)),
    (". os", "bool type isinstance hasattr all exists isfile isdir islink access", Is::Text(Text::Fact)),

    (". tqdm itertools", "list tuple set frozenset sorted reversed iter tqdm islice", Is::Items(Items::List)),
    (". collections configparser", "dict OrderedDict ConfigParser RawConfigParser", Is::Items(Items::Map)),
    (".", "next", Is::Items(Items::Get)),
    (".", "enumerate", Is::Items(Items::Enumerate)),
    (".", "zip", Is::Items(Items::Zip)),
    (".", "range", Is::Items(Items::Range)),
    (". concurrent multiprocessing", "map imap imap_unordered", Is::Items(Items::Each)),
    (".", "filter", Is::Items(Items::Filter)),
    (".", "any", Is::Items(Items::AnyHolds)),
];
