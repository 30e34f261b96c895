//! The words that hold a sentence together, in English and Chinese. What is measured is not listed
//! here: the evidence names that.

use std::collections::HashSet;
use std::sync::OnceLock;

pub(crate) fn is_han(c: char) -> bool {
    matches!(c, '\u{3040}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{323af}')
}

/// English is matched by whole words in any case. Chinese has no spaces, so it is matched by parts.
pub(crate) struct Words {
    english: &'static str,
    chinese: &'static str,
    index: OnceLock<HashSet<&'static str>>,
}

impl Words {
    const fn new(english: &'static str, chinese: &'static str) -> Self {
        Self { english, chinese, index: OnceLock::new() }
    }

    pub(crate) fn has(&self, text: &str) -> bool {
        self.matches(text, |word| text.contains(word))
    }

    pub(crate) fn starts(&self, text: &str) -> bool {
        self.matches(text, |word| text.starts_with(word))
    }

    pub(crate) fn ends(&self, text: &str) -> bool {
        self.matches(text, |word| text.ends_with(word))
    }

    /// Where the last Chinese word of the list starts in `text`.
    pub(crate) fn last_in(&self, text: &str) -> Option<usize> {
        self.chinese.split_whitespace().filter_map(|word| text.rfind(word)).max()
    }

    fn matches(&self, text: &str, is_part: impl Fn(&str) -> bool) -> bool {
        if text.starts_with(is_han) {
            return self.chinese.split_whitespace().any(is_part);
        }
        let index = self.index.get_or_init(|| self.english.split_whitespace().collect());
        index.contains(&*text.to_ascii_lowercase())
    }
}

/// A number after one of these names something.
pub(crate) static LABELS: Words = Words::new(
    "version versions ver v release build revision rev port ports tcp udp http https tls ssl \
     status rfc cve iso ieee pr issue ticket bug step steps phase stage tier option \
     rec recs recommendation section chapter table figure fig item line page note rank priority \
     no id pid uid gid vlan subnet channel gen generation level layer raid mode chmod umask \
     latest upgrade signal date licence license model sku since # § \
     jan january feb february mar march apr april may jun june jul july aug august sep sept \
     september oct october nov november dec december",
    "版本 版本号 版本为 版本是 端口 端口号 端口为 端口是 第 步骤 阶段 方案 选项 建议 推荐 编号 序号 \
     优先级 状态码 型号 日期 许可证 排名",
);

pub(crate) static GUESTS: Words = Words::new(
    "vm vms vmid vmids ct cts ctid lxc lxcs guest guests qemu kvm container",
    "虚拟机 虚机 虛擬機 容器 客户机 来宾",
);

/// What a report counts about itself and its plan.
pub(crate) static PARTS: Words = Words::new(
    "recommendation recommendations rec recs candidate candidates option options alternative \
     alternatives step steps phase phases stage stages reason reasons change changes item items \
     proposal proposals finding findings section sections thing things way ways factor caveats \
     risks facts sources suggestion suggestions",
    "建议 推荐 候选 方案 选项 步 阶段 原因 理由 变更 改动 发现 风险",
);

/// Words after which a number is not part of a name, and which a number cannot count.
pub(crate) static LINKS: Words = Words::new(
    "a an the is are was were be been has have had of to at by from in on for with without and or \
     but nor than as over under after before about around per into across between within during \
     its it this that these those our their all only just now still also not so if when while \
     which then vs versus plus uses use used using needs need takes take took shows show saw sees \
     hit hits reached reaches serves serve handles handle runs run ran holds hold held hosts \
     reports logs saves save frees adds drops fixes brings ships supports requires offers \
     includes provides introduces makes gives gets got does keeps works comes remains removes \
     replaces lacks improves reduces cuts means costs lists records sits equals exceeds other \
     today currently both another expect add remove drop reduce cut keep",
    "",
);

pub(crate) static DETERMINERS: Words =
    Words::new("a an the all its our your their this these those", "");

pub(crate) static COMPARISONS: Words = Words::new("more less as the worse", "");

pub(crate) static HEDGES: Words = Words::new(
    "about around roughly approximately approx nearly almost some circa over under above below \
     than least most sub- ~ ≈ < > ≤ ≥",
    "约 大概 近 超过 不到 低于 高于 不足 至少 最多 逾",
);

/// Between the ends of a range, which share the second one's unit.
pub(crate) static RANGES: Words = Words::new("- ~ / — → to", "到 至");

pub(crate) static LISTS: Words = Words::new(", 、 / - & → and or to", "和 与 及 或 到 至");

pub(crate) static CLAUSES: Words =
    Words::new(", ; | — and but while whereas where versus vs against", "而 但 相比");

/// A clause that opens with one of these is an instruction.
pub(crate) static ORDERS: Words = Words::new(
    "run test trial keep leave let give soak schedule allow deploy move migrate send route shift \
     start begin set watch monitor observe wait review revisit try pilot import split roll pick \
     recheck re-check re-evaluate reevaluate reassess",
    "先迁 先切 先把 先将 先并行 并行运行 灰度 建议 试用 试运行 观察 复查 复审 再评估 重新评估 再看 保留",
);

/// What may stand before an instruction.
pub(crate) static LEAD_INS: Words = Words::new("then first next finally also we you should", "");

/// With one of these a clause states or compares, whatever it opens with.
pub(crate) static STATEMENTS: Words = Words::new(
    "is are was were has had took takes ran rose fell uses needs serves handles gets less lower \
     more higher than",
    "了",
);

pub(crate) static ADVICE: Words = Words::new(
    "recommend recommends recommended recommending advise advises suggest propose proposes",
    "我们建议 我们推荐 我建议 建议采用 建议使用 建议用 建议改 建议换 建议将 建议把 建议立即 建议尽快 \
     建议迁移 建议升级 建议替换 推荐采用 推荐使用 应采用 应该采用 应当采用 应立即",
);

/// Advice when they open a sentence or follow "should".
pub(crate) static CHANGES: Words =
    Words::new("adopt adopted switch replace replaced migrate upgrade deploy move", "");

pub(crate) static ADOPTS: Words = Words::new("adopt adopting", "采用 採用");

/// What a change leads to: "switch to", "replace it with".
pub(crate) static TOWARDS: Words =
    Words::new("to with", "迁移到 迁移至 切换到 切换至 换成 替换为 改用");

/// With one of these, a sentence that speaks of adopting does not advise it yet.
pub(crate) static RESERVATIONS: Words = Words::new(
    "not never t no cannot avoid against if unless until once when whether before after only later first \
     trial test sandbox",
    "不 勿 暂缓 如果 若 一旦 除非 是否 之前 之后 后再 再 先 试",
);

pub(crate) static ABBREVIATIONS: Words =
    Words::new("e.g i.e vs approx ca cf no fig ver incl avg", "");

/// Words that only start like a unit.
pub(crate) static NOT_UNITS: Words =
    Words::new("", "成功 成本 成为 成员 分别 分支 分区 分析 行为 位于 名为 路由 周期 元数据 组件");

pub(crate) static SUCCESSES: Words = Words::new(
    "pass passes passed succeed succeeds succeeded success successful successfully completed \
     complete worked ok ✅ ✓",
    "成功 通过 通過 跑通 顺利 正常运行 运行正常 稳定运行 运行稳定",
);

pub(crate) static FAILURES: Words = Words::new(
    "fail fails failed failure unsuccessful crash crashed errored aborted killed timed timeout ❌",
    "失败 失敗 崩溃 超时",
);

pub(crate) static NEGATIONS: Words = Words::new(
    "not no never without cannot didn doesn wasn hasn couldn isn neither nor nothing none zero",
    "未 没 没有 不 未能 没能 无 无法 零 并非",
);

/// What follows has not happened.
pub(crate) static CONDITIONS: Words = Words::new(
    "if unless until once when whether should would will could might may must needs need pending",
    "如果 若 一旦 除非 直到 是否 需要 待 必须",
);

pub(crate) static RUNS: Words = Words::new("run runs run_id sandbox", "运行 沙箱 沙盒");

pub(crate) static TESTS: Words =
    Words::new("run sandbox test trial benchmark result", "测试 沙箱 沙盒 试运行 结果");

pub(crate) static BOTH: Words = Words::new("both", "均 都");

pub(crate) static ALL: Words = Words::new("all each every", "所有");

/// What follows is not the subject of its clause.
pub(crate) static RELATIONS: Words = Words::new(
    "for to than unlike like replace replaces replacing instead behind with over from",
    "替代 替换 取代 代替 不同",
);

pub(crate) static PRONOUNS: Words = Words::new("it its", "它 其");

pub(crate) static FETCHES: Words = Words::new(
    "fetch fetched open opened load loaded reach reached access accessed read retrieve retrieved",
    "获取 抓取 访问 打开 加载",
);

/// How a fetch ends badly.
pub(crate) static UNFETCHED: Words = Words::new(
    "error failed out unreachable unavailable inaccessible",
    "错误 报错 失败 超时 打不开",
);
