//! Files of statements that no table can hold. Nothing is ever run.

use super::world::World;
use crate::support::reason;

#[test]
fn statements_are_found_however_their_file_is_saved() {
    let world = World::new();
    let utf16 = "\u{feff}DROP TABLE a\r\nGO\r\n".encode_utf16().flat_map(u16::to_le_bytes);
    world.write("project/utf16.sql", utf16.collect::<Vec<_>>());
    world.write("project/latin1.sql", b"-- caf\xe9\nDROP TABLE a;");
    world.write("project/dump.gz", b"\x1f\x8b\x08\0\0\0");
    assert_eq!(world.rule("sqlcmd -i utf16.sql"), "destroy-database");
    assert_eq!(world.rule("mysql shop < latin1.sql"), "destroy-database");
    assert_eq!(world.rule("zcat dump.gz | psql"), "unreadable-script");
}

#[test]
fn a_file_of_statements_past_the_limit_is_not_taken_for_harmless() {
    let world = World::new();
    world.write("project/large.sql", "SELECT 1;\n".repeat(500_000));
    let decision = world.send("guard", &world.terminal("psql -f large.sql"));
    assert!(reason(&decision).contains("larger than 4 MiB"));
}
