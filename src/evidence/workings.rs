//! Holds a working against the evidence: its operands must be in it, and its arithmetic must hold.

use std::collections::BTreeMap;

use super::arithmetic::{self, Fault, Input};
use super::binding::{Match, quote};
use super::numbers::Numbers;
use super::read::{
    Expression, Number, Operand, Operator, Quantity, Role, Sentence, Working, units,
};

/// What is wrong with each number that a working settles, if anything, by where it starts.
pub(crate) type Verdicts = BTreeMap<usize, Option<String>>;

const NOT_CITED: &str = "is in a working, but in nothing that its sentence cites; copy it from a \
                         fact or run and cite that, or mark it as in `1 GiB [proposed]`";

pub(crate) fn judge(numbers: &Numbers, sentence: &Sentence) -> Verdicts {
    let mut verdicts = Verdicts::new();
    for working in &sentence.workings {
        let own = Worked::new(numbers, sentence, working).verdicts();
        // What is not declared to be working is judged as ordinary numbers, unless it holds.
        let holds =
            own.len() > working.expression.operands().len() && own.values().all(Option::is_none);
        if working.is_declared || holds {
            verdicts.extend(own);
        }
    }
    verdicts
}

struct Worked<'a> {
    sentence: &'a Sentence,
    working: &'a Working,
    operands: Vec<&'a Operand>,
    /// Each operand that could be traced, with the values that it restates, by where it starts.
    inputs: BTreeMap<usize, (Input, Vec<Match<'a>>)>,
}

impl<'a> Worked<'a> {
    fn new(numbers: &'a Numbers, sentence: &'a Sentence, working: &'a Working) -> Self {
        let operands = working.expression.operands();
        let mut worked = Self { sentence, working, operands, inputs: BTreeMap::new() };
        let found = |it: &&Operand| Some((it.at, given(numbers, sentence, it)?));
        worked.inputs = worked.operands.iter().filter_map(found).collect();
        let constants: Vec<_> =
            worked.untraced().filter_map(|it| Some((it.at, worked.constant(it)?))).collect();
        worked.inputs.extend(constants.into_iter().map(|(at, input)| (at, (input, Vec::new()))));
        worked
    }

    fn untraced(&self) -> impl Iterator<Item = &&'a Operand> {
        self.operands.iter().filter(|operand| !self.inputs.contains_key(&operand.at))
    }

    fn matches(&self) -> impl Iterator<Item = &Match<'a>> {
        self.inputs.values().flat_map(|(_, matches)| matches)
    }

    fn constant(&self, operand: &Operand) -> Option<Input> {
        let results = self.results().map(|(_, number)| number.quantity);
        let numbers: Vec<_> = results.chain(self.matches().map(|it| it.value.quantity)).collect();
        let addends = arithmetic::addends(&self.working.expression);
        let input = Input::constant(operand.quantity, &numbers, addends)?;
        // "212,440 requests in 7 days" may not be spread over 30.
        let is_period = |it: &Match, period| it.value.quantity.seconds() == Some(period);
        let skips_period = self.matches().any(|counted| {
            counted.value.quantity.per.is_some_and(|period| {
                counted.record.values.iter().any(|it| it.quantity.seconds() == Some(period))
                    && !self.matches().any(|it| is_period(it, period))
                    && operand.quantity.value * 86_400.0 != period
            })
        });
        (!(skips_period && matches!(input, Input::Conversion(_)))).then_some(input)
    }

    /// The numbers that may be its result, the likeliest first.
    fn results(&self) -> impl Iterator<Item = (usize, &'a Number)> {
        let places = self.working.result.iter().chain(&self.working.earlier);
        let numbers = places.filter_map(|at| Some((*at, self.sentence.number(*at)?)));
        numbers.filter(|(_, number)| !matches!(number.role, Role::Identifier | Role::Guest))
    }

    fn verdicts(&self) -> Verdicts {
        let mut verdicts: Verdicts = self.operands.iter().map(|it| (it.at, None)).collect();
        let first = self.results().next();
        if first.is_some_and(|(_, result)| result.role == Role::Proposed) {
            return verdicts;
        }
        if self.untraced().next().is_some() {
            verdicts.extend(self.untraced().map(|it| (it.at, Some(NOT_CITED.into()))));
            // The operand is the one thing to mend.
            verdicts.extend(first.map(|(at, _)| (at, Some(String::new()))));
            return verdicts;
        }
        let check = |it: &Number| self.check(it.quantity);
        let right: Vec<_> = self.results().filter(|(_, result)| check(result).is_ok()).collect();
        let is_settled = right.iter().any(|(at, _)| self.working.result.is_none_or(|it| it == *at));
        verdicts.extend(right.iter().map(|(at, result)| (*at, self.misbound(result))));
        if let Some((at, result)) = first.filter(|_| !is_settled) {
            verdicts.insert(at, check(result).err().map(|fault| wrong(&fault, result.quantity)));
        }
        verdicts
    }

    /// Whether it comes to `result`. An operand may leave out the period that its source gives.
    fn check(&self, result: Quantity) -> Result<(), Fault> {
        let check = |with_periods: bool| {
            let input = |operand: &Operand| match self.inputs.get(&operand.at) {
                Some((Input::Given(written), matches)) if with_periods => {
                    let per = written.per.or_else(|| matches.first()?.value.quantity.per);
                    Input::Given(Quantity { per, ..*written })
                }
                Some((input, _)) => *input,
                None => Input::Plain(0.0),
            };
            arithmetic::check(&self.working.expression, &input, result)
        };
        // A bare 12 may be the months of a year, although the section has another 12.
        let with_constants = |operand: &Operand| {
            let constant = self.constant(operand).filter(|_| operand.quantity.is_bare());
            constant.or_else(|| Some(self.inputs.get(&operand.at)?.0)).unwrap_or(Input::Plain(0.0))
        };
        let checked = match check(false) {
            Err(Fault::Units) => check(true),
            settled => settled,
        };
        checked.or_else(|fault| {
            arithmetic::check(&self.working.expression, &with_constants, result).or(Err(fault))
        })
    }

    /// Why the operands are not of the subject, or do not have the label, that `result` names.
    fn misbound(&self, result: &Number) -> Option<String> {
        let quoted: Vec<_> = self.operands.iter().map(|operand| operand.quantity).collect();
        let mislabelled = |it: &Match| {
            // What the whole fact is about names no one of its values.
            let mut words = result.label.sure.clone();
            words.retain(|word| !it.record.topic.words.contains(word));
            let other = it.carried_rival(&words, &quoted)?;
            Some(it.mislabelled_operand(&format!("the words here name {}", quote(&other.text))))
        };
        let each = |matches: &[Match], wrong: &dyn Fn(&Match) -> Option<String>| {
            matches.iter().map(wrong).collect::<Option<Vec<_>>>()?.into_iter().next()
        };
        let parts: Vec<_> = self.matches().filter(|it| !it.value.is_whole).copied().collect();
        each(&parts, &|it| it.wrong_subject(&result.owner, it.value.quantity, &parts))
            .or_else(|| self.inputs.values().find_map(|(_, matches)| each(matches, &mislabelled)))
            .or_else(|| each(self.share(result)?, &|it| it.contrary_share(&result.label)))
    }

    /// The values above the line, if `result` is a plain share.
    fn share(&self, result: &Number) -> Option<&[Match<'a>]> {
        let Expression::Binary(part, Operator::Over, _) = &self.working.expression else {
            return None;
        };
        let Expression::Operand(part) = &**part else { return None };
        let (_, matches) = self.inputs.get(&part.at)?;
        (result.quantity.unit == units::PERCENT).then_some(matches)
    }
}

/// What `operand` restates: a value that its sentence cites, or a number that the section has shown.
fn given<'a>(
    numbers: &'a Numbers,
    sentence: &'a Sentence,
    operand: &Operand,
) -> Option<(Input, Vec<Match<'a>>)> {
    let written = operand.quantity;
    if operand.is_proposed {
        return Some((Input::Given(written), Vec::new()));
    }
    // A bare 100 is no rounded 96.5, and a bare 1 no 0.8%.
    let is_round = written.is_bare() && written.is_whole();
    let fits =
        |source: &Quantity| !is_round || source.value == written.value || written.value > 1024.0;
    let mut matches = numbers.operands(sentence, written);
    matches.retain(|it| fits(&it.value.quantity));
    let shown = || numbers.shown(sentence, written).filter(fits);
    let source = matches.first().map(|it| it.value.quantity).or_else(shown)?;
    let unit = if written.is_bare() { source.unit } else { written.unit };
    Some((Input::Given(Quantity { unit, ..written }), matches))
}

fn wrong(fault: &Fault, result: Quantity) -> String {
    match fault {
        Fault::Units => {
            "has a unit that its working cannot give; write each number of the working \
                         with its unit, and add only numbers of one kind"
                .into()
        }
        Fault::Value(value) => {
            let digits = (-result.step.log10()).round().clamp(0.0, 6.0) as usize + 1;
            format!(
                "is not what its working comes to, which in that unit is {value:.digits$}; write \
                 that, rounded if you like, or mend the working"
            )
        }
    }
}
