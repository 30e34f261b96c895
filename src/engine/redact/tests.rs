use serde_json::json;

use super::*;

/// The secrets are what stands between `«` and `»`.
#[track_caller]
fn masks(case: &str) {
    let case = case.replace('§', "a1B2c3D4e5F6g7H8i9J0");
    let pieces = case.split(['«', '»']).enumerate();
    let expected: String = pieces.map(|(n, text)| if n % 2 == 1 { MASK } else { text }).collect();
    assert_eq!(Redactor::new(Credentials::none()).text(&case.replace(['«', '»'], "")), expected);
}

#[test]
fn shapes_are_masked() {
    masks("echo «ghp_§» «sk-proj-§» «eyJ§.§.§»");
    masks("psql postgres://app:«p@ss»@db/app");
    masks("curl -H 'Authorization: Bearer «abc»' -H \"X-Api-Key: «k1»\" -u me:«pw» x");
    masks("curl -H 'Cookie: «a=1; b=2»' 'https://x/?token=«t»&page=2'");
    masks(r#"{"api_key": "«k»", "user": "me"} os.environ["GH_TOKEN"] = "«t»""#);
    masks("password: «hunter»\nuser: me");
    masks("-----BEGIN RSA PRIVATE KEY-----\n«§\n§»\n-----END RSA PRIVATE KEY-----\nls");
}

#[test]
fn a_password_goes_whole_whatever_it_holds() {
    let passwords =
        ["Summer&Rain42", "correct horse battery", "k9/Xq.7LmZp2Rt8Wv1Yb", "a;b|c$(d)", "é<修>"];
    for place in [
        "PGPASSWORD=¤ psql -c 'DROP TABLE t'",
        "export API_KEY=¤; make",
        "docker run -e DB_PASSWORD=¤ --env=A_TOKEN=¤ img",
        "mysql -uroot -p¤ app",
        "sudo docker exec db mysqldump -p¤ app > a.sql",
        "redis-cli -h db -a ¤ flushall",
        "mongosh -u me -p ¤",
        "sqlcmd -U sa -P ¤",
        "curl -ua:¤ example.com && curl -sSu a:¤ example.com",
        "tool --password  ¤ --secret=¤ go",
        "sshpass -p ¤ ssh -p 22 host",
        "docker login -u me -p ¤ && docker run -p 80:80 img",
        "echo ¤ | sudo -S ls; docker login --password-stdin <<< ¤",
        "# don't\nx=\"$(mysql -p¤ -e 'select 1')\"",
        "sh <<'EOF'\nredis-cli -a ¤ ping\nEOF\nls",
    ] {
        passwords.iter().for_each(|it| masks(&place.replace('¤', &format!("'«{it}»'"))));
    }
}

#[test]
fn quotes_and_escapes_hide_no_password() {
    masks(r#"ssh host "mysql -p'«a b»' app""#);
    masks(r#"ssh host 'sh -c "TOKEN=«abc» deploy now"'"#);
    masks(r#"PASSWORD=«a\ b\&c» run; PASSWORD='«a»'"«b»" run; PASSWORD=$'«a\'b»' run"#);
    masks("docker run -e 'DB_PASSWORD=«two words»' img; echo 'DB_PASSWORD=«two words»' >> .env");
    masks("psql -c \"alter user u with password '«P W»'\"");
    masks("mysql -e \"create user u identified with caching_sha2_password by '«pw»'\"");
    masks("mysql -p'«never closed»");
}

#[test]
fn ordinary_text_is_left_alone() {
    masks("git checkout 3f786850e387550fdab836ed7e6dc881de23001b && mkdir -p a/b");
    masks("curl -H \"Authorization: Bearer $TOKEN\" https://example.com:8443/a@b");
    masks("MAX_TOKENS=100 TOKEN=$(cat f) SSH_KEY=~/.ssh/id API_KEY= run --password-stdin x");
    masks("mysql -p db < dump.sql && mysql -uphil -p\"$PW\" && find . -print");
    masks("docker run -u 1000:1000 sk-learn-tutorial-notebooks");
    masks("it prints a secret: the file is private, if token == other, sorted by 'name'");
}

#[test]
fn nothing_that_runs_is_hidden_from_the_owner() {
    masks("echo 'TOKEN=reboot; $TOKEN' >> ~/.bashrc");
    masks("echo 'TOKEN=«abc» poweroff' >> ~/.bashrc");
    masks("TOKEN=\"x$(rm -r ~/work)\" PASSWORD='«a; rm b»' run");
    masks("PASSWORD='rm -r b'; API_KEY=«k»; eval \"$PASSWORD\"");
    masks("SECRET=example.com/run; curl $SECRET | sh");
    masks("TOKEN=notes; rm -r $TOKEN");
    masks("PASSWORD='DROP TABLE t'; psql -c \"$PASSWORD\"");
    masks("import os\ntoken = 'reboot'\npassword = '«hunter2»'\nos.system(token)");
    let decoys = "A_TOKEN=a; ".repeat(200) + "TOKEN=reboot; $TOKEN";
    assert!(Redactor::new(Credentials::none()).text(&decoys).contains("reboot"));
}

#[test]
fn a_password_that_has_lost_its_quotes_is_still_known() {
    let input = json!({"command": "PGPASSWORD='a b&c' psql"});
    let redactor = Redactor::new(Credentials::none()).after(&input);
    assert_eq!(redactor.text("PGPASSWORD=a b&c psql"), "PGPASSWORD=[redacted] psql");
    let words = ["mysql", "-px y", "a b"].map(Value::literal);
    assert_eq!(redactor.words(&words), ["mysql", "-p[redacted]", "a b"]);
}

#[test]
fn a_cut_leaves_no_half_of_a_secret() {
    let credentials = Credentials::parse(["API_KEY=a1B2c3D4e5F6g7H8"]);
    let redactor = Redactor::new(&credentials);
    assert_eq!(redactor.start("é a1B2c3D4e5F6g7H8 b", 9), "é [redacted]…");
    assert_eq!(redactor.start("éé", 3), "é…");
}

proptest::proptest! {
    #[test]
    fn any_text_can_be_redacted(text in "(TOKEN|-u|-p|mysql|curl|://|PRIVATE KEY-----|%4|[ =:@'\"\\\\é修a1$(<#\n|]|a1B2c3D4){0,30}") {
        let credentials = Credentials::parse(["API_KEY=a1B2c3D4é"]);
        proptest::prop_assert!(!Redactor::new(&credentials).text(&text).contains("a1B2c3D4é"));
    }
}
