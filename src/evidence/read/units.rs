//! The units that a number may carry.

use std::collections::HashMap;
use std::sync::LazyLock;

use Dimension::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Dimension {
    Count,
    Multiple,
    Percent,
    Bytes,
    Bits,
    Time,
    Frequency,
    Power,
    Energy,
    Voltage,
    Celsius,
    Fahrenheit,
    Decibels,
    Money(char),
}

/// What a spelling can mean, each as a multiple of its dimension's base: `M` is a megabyte, a
/// mebibyte or a million. It is empty for a number with no unit.
pub(crate) type Unit = &'static [(Dimension, f64)];

pub(crate) const COUNT: Unit = &[(Count, 1.0)];
pub(crate) const MULTIPLE: Unit = &[(Multiple, 1.0)];
pub(crate) const PERCENT: Unit = &[(Percent, 1.0)];
pub(crate) const SECONDS: Unit = &[(Time, 1.0)];
pub(crate) const FRACTION: Unit = &[(Count, 1.0), (Percent, 100.0)];
pub(crate) const COUNT_OR_SECONDS: Unit = &[(Count, 1.0), (Time, 1.0)];

const KI: f64 = 1024.0;
const DAY: f64 = 86_400.0;

const UNITS: &[(&str, Dimension, f64)] = &[
    ("times 个 個 次 台 条 條 项 項 核 颗 张 块 份 位 人 名 行 星 路 例 笔 封 组 种", Count, 1.0),
    ("k K thousand 千", Count, 1e3),
    ("万 萬", Count, 1e4),
    ("M million 百万", Count, 1e6),
    ("亿 億", Count, 1e8),
    ("billion bn", Count, 1e9),
    ("x X × fold 倍", Multiple, 1.0),
    ("% percent pct pp 个百分点", Percent, 1.0),
    ("成", Percent, 10.0),
    ("B byte bytes 字节", Bytes, 1.0),
    ("K kb kilobyte kilobytes 千字节", Bytes, 1e3),
    ("M mb meg megs megabyte megabytes 兆 兆字节", Bytes, 1e6),
    ("G gb gig gigs gigabyte gigabytes", Bytes, 1e9),
    ("T tb terabyte terabytes", Bytes, 1e12),
    ("pb petabyte petabytes", Bytes, 1e15),
    ("K Ki kib kibibytes", Bytes, KI),
    ("M Mi mib mebibytes", Bytes, KI * KI),
    ("G Gi gib gibibytes", Bytes, KI * KI * KI),
    ("T Ti tib tebibytes", Bytes, KI * KI * KI * KI),
    ("Kb kbit kbits kilobits", Bits, 1e3),
    ("Mb mbit mbits megabit megabits", Bits, 1e6),
    ("Gb gbit gbits gigabit gigabits", Bits, 1e9),
    ("ns nanosecond nanoseconds 纳秒", Time, 1e-9),
    ("µs microsecond microseconds 微秒", Time, 1e-6),
    ("ms msec millis millisecond milliseconds 毫秒", Time, 1e-3),
    ("s sec secs second seconds 秒 秒钟", Time, 1.0),
    ("m min mins minute minutes 分 分钟 分鐘", Time, 60.0),
    ("h hr hrs hour hours 小时 小時 个小时", Time, 3600.0),
    ("d day days 天", Time, DAY),
    ("wk week weeks 周 週 星期 个星期", Time, 7.0 * DAY),
    ("mo month months 个月 個月", Time, 30.0 * DAY),
    ("yr yrs year years 年", Time, 365.0 * DAY),
    ("hz", Frequency, 1.0),
    ("khz", Frequency, 1e3),
    ("mhz", Frequency, 1e6),
    ("ghz", Frequency, 1e9),
    ("W watt watts 瓦", Power, 1.0),
    ("kw kilowatts 千瓦", Power, 1e3),
    ("wh 瓦时", Energy, 1.0),
    ("kwh 千瓦时 度电", Energy, 1e3),
    ("V volt volts 伏", Voltage, 1.0),
    ("°c ℃ C ° celsius degrees 度 摄氏度", Celsius, 1.0),
    ("°f ℉ fahrenheit", Fahrenheit, 1.0),
    ("dB dBA dBm decibels 分贝", Decibels, 1.0),
    ("$ usd dollar dollars 美元 美金", Money('$'), 1.0),
    ("¢ cent cents 美分", Money('$'), 0.01),
    ("€ eur euro euros 欧元", Money('€'), 1.0),
    ("£ gbp 英镑", Money('£'), 1.0),
    ("¥ cny rmb yuan 元 块钱 人民币", Money('¥'), 1.0),
];

/// Spellings that hold "per second", each with its unit.
const RATES: [(&str, &str); 10] = [
    ("kbps", "kbit"),
    ("mbps", "mbit"),
    ("gbps", "gbit"),
    ("MBps", "mb"),
    ("GBps", "gb"),
    ("rps", "times"),
    ("qps", "times"),
    ("tps", "times"),
    ("fps", "times"),
    ("iops", "times"),
];

static BY_SPELLING: LazyLock<HashMap<&str, Vec<(Dimension, f64)>>> = LazyLock::new(|| {
    let mut units = HashMap::<_, Vec<_>>::new();
    for &(spellings, dimension, scale) in UNITS {
        for spelling in spellings.split(' ') {
            units.entry(spelling).or_default().push((dimension, scale));
        }
    }
    units
});

/// Case matters only where it tells units apart: `Mb` and `MB`, `m` and `M`.
pub(crate) fn named(spelling: &str) -> Option<Unit> {
    let folded = || (spelling.len() > 1).then(|| BY_SPELLING.get(&*spelling.to_lowercase()))?;
    BY_SPELLING.get(spelling).or_else(folded).map(Vec::as_slice)
}

/// A spelling that [`named`] reads as `unit`.
pub(crate) fn spelling(unit: Unit) -> Option<&'static str> {
    let mut spellings = UNITS.iter().flat_map(|(spellings, ..)| spellings.split(' '));
    spellings.find(|spelling| named(spelling) == Some(unit))
}

/// The unit of a spelling such as `Mbps`.
pub(crate) fn per_second(spelling: &str) -> Option<Unit> {
    let exact = RATES.iter().find(|(rate, _)| *rate == spelling);
    let folded = || RATES.iter().find(|(rate, _)| rate.eq_ignore_ascii_case(spelling));
    named(exact.or_else(folded)?.1)
}

/// The length of a unit of time, in seconds.
pub(crate) fn period(spelling: &str) -> Option<f64> {
    let spelling = match spelling {
        "hourly" => "h",
        "daily" | "日" => "d",
        "weekly" => "wk",
        "monthly" | "月" => "mo",
        "yearly" | "annually" => "yr",
        other => other,
    };
    scale(named(spelling)?, Time)
}

pub(crate) fn scale(unit: Unit, dimension: Dimension) -> Option<f64> {
    unit.iter().find(|(known, _)| *known == dimension).map(|(_, scale)| *scale)
}

/// The unit and the period in the name of a field, such as `peak_rss_mb` or `requests_per_sec`.
pub(crate) fn of_key(key: &str) -> Option<(Unit, Option<f64>)> {
    let key = key.to_lowercase();
    let (key, per) = key
        .split_once("_per_")
        .map_or((&*key, None), |(key, per)| (key, per.split('_').next().and_then(period)));
    let parts: Vec<_> = key.split('_').collect();
    let unit = |pair: &[&str]| match *pair {
        // `errors_7_days` counts errors.
        [before, _] if before.parse::<u32>().is_ok() => None,
        [_, "c"] => named("C").map(|unit| (unit, None)),
        [_, "w"] => named("W").map(|unit| (unit, None)),
        [_, "us"] => named("µs").map(|unit| (unit, None)),
        [_, "db" | "m" | "x" | "k" | "times"] => None,
        [_, part] => {
            named(part).map(|unit| (unit, per)).or(per_second(part).map(|unit| (unit, Some(1.0))))
        }
        _ => None,
    };
    // In `latency_ms_min`, `min` is the minimum.
    let sure = parts.windows(2).filter(|pair| pair.last() != Some(&"min")).rev().find_map(unit);
    sure.or_else(|| parts.windows(2).next_back().and_then(unit)).or(per.map(|_| (COUNT, per)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_names_its_unit() {
        let unit = |key| of_key(key).map(|(unit, per)| (unit[0], per));
        assert_eq!(unit("peak_rss_mb"), Some(((Bytes, 1e6), None)));
        assert_eq!(unit("latency_ms_min"), Some(((Time, 1e-3), None)));
        assert_eq!(unit("requests_per_sec"), Some(((Count, 1.0), Some(1.0))));
        assert_eq!(unit("errors_7_days"), None);
    }
}
