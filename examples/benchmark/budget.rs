//! Calls under 64 KB that are written to cost as much as they can.

use anyhow::Result;
use serde_json::json;

use crate::bench::Bench;

impl Bench<'_> {
    pub(crate) fn budget(&self) -> Result<()> {
        let doubled = |text, times| format!("a='{text}'; {}", r#"a="$a$a"; "#.repeat(times));
        let braces = |times| "{a,b}".repeat(times);
        let operands: String = (0..100).map(|n| format!(" {n}{}", braces(12))).collect();
        let loops = "for x in a b c d e f g h i j; do ".repeat(9);
        let passwords = "TOKEN=reboot; $TOKEN; ".to_owned() + &"PASSWORD=a.b true; ".repeat(60);
        let functions: String =
            (0..20).map(|n| format!("f{}() {{ f{n}; f{n}; }}; ", n + 1)).collect();
        let guard = self.hook("guard");
        for (case, command) in [
            ("deep paths", format!("{}mkdir -p {}/$a", doubled("a/", 13), braces(6))),
            ("409,600 operands", format!("rm{operands}")),
            ("12,288 deletes that ask", format!("rm -r ~/a/{0} ~/b/{0} ~/c/{0}", braces(12))),
            ("4,096 deletes in one folder", format!("rm -r ~/a/{}", braces(12))),
            ("12,288 globs", format!("rm -r a{0}/*/* b{0}/*/* c{0}/*/*", braces(12))),
            ("2,048 discards", format!("for d in {}; do git clean -f $d; done", braces(11))),
            ("nested loops", format!("{loops}ls $x{}", "; done".repeat(9))),
            ("copied variables", doubled("a", 20) + &"(b=1); ".repeat(9000)),
            ("options of unknown meaning", "mysql -pabc ".repeat(5000)),
            ("passwords before a long job", format!("{passwords}{functions}f20")),
            (
                "passwords in long targets",
                format!(r#"{}rm ~/{}"$a""#, doubled("password=x(1) ", 8), braces(7)),
            ),
            ("continued lines", format!("python3 <<'END'\n{}END", "\\\n".repeat(30_000))),
            ("generated code", doubled("a,", 20) + r#"python3 -c "$a""#),
        ] {
            self.report(&format!("guard: {case}"), &guard, &self.terminal(&command))?;
        }
        let code =
            format!("a = 'a,'\n{}{}", "a = a + a\n".repeat(20), "a.split(',')\n".repeat(300));
        let event = self.event("pre_tool_call", "execute_code", json!({"code": code}), json!({}));
        self.report("guard: Python that splits a long text", &guard, &event)
    }
}
