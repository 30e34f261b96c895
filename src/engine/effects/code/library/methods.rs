//! The methods of strings, paths, collections and streams, and those that mean the same in any library.

use super::Row;
use crate::engine::effects::code::operations::{
    File, Io, Items, Network, Operation as Is, Path, Reflect, Store, Text,
};

#[rustfmt::skip]
pub(crate) const PROPERTIES: &[Row] = &[
    ("text list", "length size byteLength", Is::Text(Text::Fresh)),
    ("stream", "returncode exit_code exitCode status status_code statusCode ok pid", Is::Text(Text::Fresh)),
    ("stream", "stderr error", Is::Text(Text::Fact)),
    ("path", "parent parentPath", Is::Path(Path::Parent)),
    ("path", "parents", Is::Path(Path::Parents)),
    ("path", "name", Is::Path(Path::Name)),
    ("path", "stem", Is::Path(Path::Stem)),
    ("path", "suffix", Is::Path(Path::Extension)),
    ("path", "path pathname href", Is::Text(Text::Same)),
];

#[rustfmt::skip]
pub(crate) const METHODS: &[Row] = &[
    ("stream", "write writelines writerow writerows writestr add end send sendall sendline communicate puts print", Is::Io(Io::Write)),
    ("text", "pipe", Is::Io(Io::Dump)),
    ("*", "then on once addEventListener", Is::Reflect(Reflect::Then)),

    ("text", "unlink", Is::File(File::Remove)),
    ("text", "rmtree", Is::File(File::RemoveTree)),
    ("text", "read_text read_bytes", Is::File(File::Read)),
    ("text", "write_text write_bytes", Is::File(File::Write)),
    ("text", "mkdir touch mkpath", Is::File(File::Create)),
    ("text", "chmod lchmod", Is::File(File::Chmod)),
    ("text", "symlink_to hardlink_to", Is::File(File::Link)),
    ("text", "extractall", Is::File(File::Unpack)),
    ("path", "rename move move_into", Is::File(File::Move)),
    ("path", "copy copy_into", Is::File(File::CopyTree)),
    ("path", "open", Is::Io(Io::Open)),
    ("text", "joinpath", Is::Path(Path::Join)),
    ("text", "resolve absolute", Is::Path(Path::Resolve)),
    ("text", "expanduser", Is::Path(Path::ExpandUser)),
    ("text", "with_name", Is::Path(Path::WithName)),
    ("text", "with_suffix", Is::Path(Path::WithExtension)),
    ("text", "iterdir", Is::Path(Path::Children)),
    ("path", "walk", Is::Path(Path::Walk)),
    ("text", "glob", Is::Path(Path::Glob)),
    ("text", "rglob", Is::Path(Path::DeepGlob)),

    ("text", "read readline getline recv decode encode toString as_posix text json result to_s __str__ catch finally", Is::Text(Text::Same)),
    ("text", "strip lstrip rstrip trim trimEnd trimStart chomp", Is::Text(Text::Trim)),
    ("text", "lower upper toLowerCase toUpperCase downcase upcase", Is::Text(Text::Case)),
    ("text", "replace replaceAll gsub", Is::Text(Text::Replace)),
    ("text", "split rsplit partition", Is::Text(Text::Split)),
    ("text", "splitlines readlines lines", Is::Text(Text::Lines)),
    ("text list", "join", Is::Text(Text::Join)),
    ("text", "concat", Is::Text(Text::Concatenate)),
    ("text", "format", Is::Text(Text::Format)),
    ("text", "reverse", Is::Text(Text::Decoded)),
    ("text", "startswith startsWith start_with?", Is::Text(Text::StartsWith)),
    ("text", "endswith endsWith end_with?", Is::Text(Text::EndsWith)),
    ("*", "includes include? has", Is::Text(Text::Contains)),
    ("text", "match test search findall matchAll", Is::Text(Text::Search)),
    ("*", "count index indexOf stat hexdigest digest wait poll size length", Is::Text(Text::Fresh)),
    ("*", "exists is_* isdigit isalnum isspace isFile isDirectory hasOwnProperty close empty? nil?", Is::Text(Text::Fact)),

    ("list", "append push add insert unshift set attach set_content add_attachment", Is::Items(Items::Append)),
    ("list", "extend update", Is::Items(Items::Extend)),
    ("list", "copy sort reverse toSorted flat concat values to_a uniq", Is::Items(Items::List)),
    ("map", "copy update toObject to_h", Is::Items(Items::Map)),
    ("map", "read read_file", Is::Items(Items::Load)),
    ("map", "set setdefault", Is::Items(Items::Set)),
    ("*", "get pop shift at fetch first last", Is::Items(Items::Get)),
    ("*", "slice substring substr", Is::Items(Items::Slice)),
    ("*", "keys sections",  Is::Items(Items::Keys)),
    ("*", "values", Is::Items(Items::Values)),
    ("*", "items entries", Is::Items(Items::Entries)),
    ("*", "forEach map flatMap each each_line", Is::Items(Items::Each)),
    ("*", "filter select", Is::Items(Items::Filter)),
    ("list", "some any?", Is::Items(Items::AnyHolds)),
];

const CLOUDS: &str = "boto3 botocore aioboto3 aws-sdk @aws-sdk google @google-cloud azure @azure kubernetes \
                      @kubernetes minio digitalocean pydo hcloud linode_api4 proxmoxer cloudflare openstack";

#[rustfmt::skip]
pub(crate) const OF_ANY_LIBRARY: &[Row] = &[
    (CLOUDS, "delete_message* deleteMessage* DeleteMessage* delete_tags delete_item DeleteItem* delete_namespaced_pod", Is::Text(Text::Fact)),
    (CLOUDS, "delete* Delete* terminate* Terminate* begin_delete* batch_delete* remove_bucket purge* destroy", Is::Store(Store::DestroyCloud)),
    (CLOUDS, "upload_file upload_from_filename upload_fileobj upload", Is::Network(Network::SendFile)),
    (CLOUDS, "get_secret_value access_secret_version get_secret", Is::Store(Store::Credential)),
    ("docker podman", "prune_volumes remove_volume", Is::Store(Store::DestroyCloud)),
    ("huggingface_hub", "delete_repo", Is::Store(Store::DestroyCloud)),
    ("pymongo motor mongodb mongoose", "drop", Is::Store(Store::Destroy)),
    ("*", "drop_all drop_database dropDatabase drop_collection dropCollection drop_tables dropAllTables dropSchema \
           flushall flushdb flushAll flushDb delete_collection", Is::Store(Store::Destroy)),
    ("*", "delete_many deleteMany delete_all destroy_all", Is::Store(Store::DestroyAll)),
    ("*", "sync", Is::Store(Store::Sync)),
    ("*", "execute_command", Is::Store(Store::Redis)),
    ("*", "execute executescript executemany exec_driver_sql exec query raw sql prepare run unsafe $executeRaw* $queryRaw*", Is::Store(Store::Sql)),
    ("*", "to_csv to_json to_parquet to_excel to_pickle to_feather to_hdf write_csv write_parquet savefig save savez* savetxt \
           imwrite write_html write_image toFile", Is::File(File::Save)),
    ("*", "submit run_in_executor to_thread", Is::Reflect(Reflect::Defer)),
    ("*", "strftime isoformat timestamp getTime toISOString", Is::Text(Text::Fresh)),
];
