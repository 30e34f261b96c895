//! Perl, Ruby, PHP and R. Their names seldom clash, so they share one table.

use super::{Row, Tables};
use crate::engine::effects::code::operations::{
    Context, File, Io, Items, Network, Operation as Is, Path, Process, Reflect, Store, Text,
};

pub(crate) const TABLES: Tables = Tables { functions: FUNCTIONS, properties: PROPERTIES };

const HTTP: &str = "Net HTTP LWP HTTParty Faraday RestClient httr";

#[rustfmt::skip]
const PROPERTIES: &[Row] = &[
    (".", "ENV $ENV $_ENV $_SERVER", Is::Context(Context::Environment)),
    (".", "ARGV $ARGV", Is::Context(Context::Operands)),
    (".", "$argv", Is::Context(Context::Arguments)),
    (".", "STDIN $stdin ARGF", Is::Io(Io::Input)),
    (".", "STDOUT $stdout", Is::Io(Io::Output)),
    (".", "STDERR $stderr", Is::Io(Io::Errors)),
    (".", "__FILE__", Is::Path(Path::Script)),
    (".", "__DIR__ __dir__", Is::Path(Path::ScriptFolder)),
];

#[rustfmt::skip]
const FUNCTIONS: &[Row] = &[
    (".", "print say puts p pp echo printf print_r var_dump var_export cat", Is::Io(Io::Print)),
    (".", "warn die abort message", Is::Io(Io::Log)),
    (". File URI", "open fopen new", Is::Io(Io::Open)),
    (".", "fwrite fputs", Is::Io(Io::Write)),
    (".", "writeLines", Is::Io(Io::Dump)),

    ("File IO", "read readlines binread foreach", Is::File(File::Read)),
    ("*", "file_get_contents readfile read_file readLines read.csv read.table", Is::File(File::Read)),
    ("File IO", "write binwrite", Is::File(File::Write)),
    ("File IO", "truncate", Is::File(File::Truncate)),
    ("*", "file_put_contents write_file", Is::File(File::Write)),
    ("*", "truncate", Is::File(File::Truncate)),
    ("*", "write.csv write.table saveRDS", Is::File(File::Save)),
    ("*", "rmtree remove_tree rm_r rm_rf remove_dir remove_entry*", Is::File(File::RemoveTree)),
    ("File FileUtils", "delete rm rm_f remove remove_file safe_unlink", Is::File(File::Remove)),
    ("*", "unlink file.remove", Is::File(File::Remove)),
    (". File FileUtils file", "rename move mv file.rename", Is::File(File::Move)),
    (". File FileUtils file", "copy cp install file.copy", Is::File(File::Copy)),
    ("FileUtils", "cp_r", Is::File(File::CopyTree)),
    (". File FileUtils", "symlink ln_s ln_sf", Is::File(File::Link)),
    (". Dir FileUtils", "mkdir mkdir_p make_path mkpath touch", Is::File(File::Create)),
    (". File FileUtils", "chmod* chown*", Is::File(File::Chmod)),

    ("File file Pathname", "join file.path.marked() catfile catdir new Pathname", Is::Path(Path::Join)),
    (". File path", "expand_path realpath path.expand normalizePath", Is::Path(Path::Resolve)),
    (". File", "dirname", Is::Path(Path::Parent)),
    (". File", "basename", Is::Path(Path::Name)),
    ("Dir", "home", Is::Path(Path::Home)),
    (". Dir", "pwd getcwd cwd getwd", Is::Path(Path::Current)),
    (". Dir FileUtils", "chdir cd setwd", Is::Path(Path::Enter)),
    (". Dir", "tmpdir sys_get_temp_dir", Is::Path(Path::TempRoot)),
    (". Dir", "mktmpdir tempdir tempfile tempnam", Is::Path(Path::Temp)),
    (". Dir list", "entries children scandir list.files", Is::Path(Path::Names)),
    (". Dir Sys", "glob Sys.glob", Is::Path(Path::Glob)),

    (". Sys", "getenv Sys.getenv", Is::Context(Context::Variable)),

    (". Process PTY", "system system2 exec spawn passthru", Is::Process(Process::Run)),
    (". IO Open3", "readpipe shell_exec popen* proc_open capture2* capture3", Is::Process(Process::Capture)),

    (HTTP, "get get_response head post post_form put patch delete GET POST", Is::Network(Network::Request)),
    (".", "get curl_init", Is::Network(Network::Request)),
    (". LWP download", "getstore download.file", Is::Network(Network::Download)),
    ("TCPSocket IO Net fsockopen", "new open start fsockopen", Is::Network(Network::Connect)),

    ("*", "do dbExecute mysqli_query", Is::Store(Store::Sql)),
    (".", "eval instance_eval", Is::Reflect(Reflect::Evaluate)),
    (".", "source", Is::Reflect(Reflect::Import)),

    (". URI", "URI parse trim chomp", Is::Text(Text::Same)),
    ("*", "decode_base64 decode64 strict_decode64 base64_decode gzinflate str_rot13 pack", Is::Text(Text::Decoded)),
    ("*", "encode_base64 encode64 strict_encode64 base64_encode json_encode Dumper join implode paste fread fgets", Is::Text(Text::Derived)),
    (".", "paste0", Is::Text(Text::Concatenate)),
    (".", "sprintf", Is::Text(Text::Printf)),
    (". Time", "length strlen nchar time now", Is::Text(Text::Fresh)),

    (".", "c array", Is::Items(Items::Of)),
    (".", "sort", Is::Items(Items::List)),
    (".", "keys", Is::Items(Items::Keys)),
    (".", "values", Is::Items(Items::Values)),
    (".", "array_map", Is::Items(Items::Each)),
];
