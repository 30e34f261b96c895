//! Labels that mean the same, in English and Chinese, and labels that exclude one another.
//!
//! The evidence supplies its own labels. This is only for a report that words one differently.

use std::collections::HashMap;
use std::sync::LazyLock;

use super::words::is_han;

pub(crate) const USE: &str = "use";
pub(crate) const FREE: &str = "free";
pub(crate) const SIZE: &str = "size";
pub(crate) const LIMIT: &str = "limit";
pub(crate) const DISK: &str = "disk";
pub(crate) const MEMORY: &str = "memory";

/// The first word of a line names it. A word may stand in two.
const MEASURED: [&str; 20] = [
    "memory mem ram rss 内存",
    "disk 磁盘 硬盘",
    "cpu 处理器",
    "latency 延迟 时延",
    "load 负载",
    "temperature temp 温度",
    "cost price 成本 价格 费用",
    "score scores scored 得分 评分",
    "use uses used using usage consumes occupies 已用 占用 使用 用量 用了",
    "free available 剩余 可用 空闲",
    "size total capacity 大小 容量 总",
    "limit capacity available cap capped 上限 限制 限额 容量",
    "p50 median 中位",
    "p90",
    "p95",
    "p99",
    "mean average avg averages averaged 平均",
    "peak peaks peaked peaking max maximum 峰值 最高 最大",
    "minimum 最低 最小",
    "idle idles idling 空闲",
];

const COUNTED: [&str; 10] = [
    "restart restarts restarted 重启",
    "error errors 错误",
    "failure failures failed crash crashes 失败",
    "request requests 请求",
    "query queries 查询",
    "site sites 站点 网站",
    "connection connections 连接",
    "user users 用户",
    "core cores 核",
    "star stars 星标",
];

const RESOURCES: &str = "memory disk cpu";

/// One value has at most one label of each line.
const EXCLUSIVE: [&str; 5] = [
    RESOURCES,
    "p50 p90 p95 p99 mean peak minimum idle",
    "use free limit",
    "size free",
    "restart error request site core",
];

static MEANINGS: LazyLock<HashMap<&str, Vec<&str>>> = LazyLock::new(|| {
    let mut meanings = HashMap::<_, Vec<_>>::new();
    for line in MEASURED.iter().chain(&COUNTED) {
        line.split(' ').for_each(|word| meanings.entry(word).or_default().push(name(line)));
    }
    meanings
});

fn name(line: &'static str) -> &'static str {
    line.split(' ').next().unwrap_or(line)
}

/// The labels that an English word in lower case stands for.
pub(super) fn labels(word: &str) -> &'static [&'static str] {
    MEANINGS.get(word).map_or(&[], Vec::as_slice)
}

/// The Chinese word that `text` starts with, and its labels.
pub(super) fn leading(text: &str) -> Option<(&str, &'static [&'static str])> {
    let ends = text.char_indices().take(3).take_while(|(_, c)| is_han(*c));
    let words = ends.map(|(at, c)| &text[..at + c.len_utf8()]);
    words.map(|word| (word, labels(word))).filter(|(_, labels)| !labels.is_empty()).last()
}

pub(super) fn is_counted(label: &str) -> bool {
    COUNTED.iter().any(|line| name(line) == label)
}

/// Whether a value with this label may be said to be used.
pub(crate) fn is_usable(label: &str) -> bool {
    label == SIZE || RESOURCES.split(' ').any(|resource| resource == label)
}

/// Whether no value can have both labels.
pub(crate) fn exclude(one: &str, other: &str) -> bool {
    let has = |line: &str, label| line.split(' ').any(|listed| listed == label);
    one != other && EXCLUSIVE.iter().any(|line| has(line, one) && has(line, other))
}
