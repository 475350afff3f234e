//! Gathers the declarations of one function and the facts about them, in any order.

mod numeric;

use std::collections::BTreeMap;

use crate::collect::vec_of;
use crate::model::{ClassDeclaration, Declaration, whole_contract, written_name};
use crate::outcome::keep_least;
use crate::record::{Evidence, Fact, NO_CLASS};
use crate::report::{self, ClassReport, ClassStatus, Disagreement, SpaceReport, Values};
use crate::sorted;
use numeric::{NumericFact, NumericFacts, classes_of};

/// All that is known of one space.
///
/// Hits add up, so the caller applies the facts of each process once.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Space {
    declarations: Vec<Declaration>,
    tallies: BTreeMap<String, Tally>,
    called: Vec<String>,
    numeric: NumericFacts,
}

#[derive(Clone, Debug, Default, PartialEq)]
struct Tally {
    hits: u64,
    /// The hits that were taken back, since the function did not run for them.
    empty_hits: u64,
    evidence: Option<Evidence>,
    failed_at: Option<String>,
    /// Whether a passing hit checked a call of the function itself.
    ran: bool,
}

impl Tally {
    fn count(&mut self, hits: u64) {
        self.hits = self.hits.saturating_add(hits);
    }
}

impl Space {
    /// Adds a declaration, unless the space has it already.
    pub fn declare(&mut self, declaration: Declaration) {
        if let Err(at) = self.declarations.binary_search_by(|known| {
            (&known.place, known).cmp(&(&declaration.place, &declaration))
        }) {
            self.declarations.insert(at, declaration);
        }
    }

    /// Adds a fact.
    pub fn apply(&mut self, fact: Fact) {
        match fact {
            Fact::Hit { class, evidence } => {
                let tally = self.tally(class);
                tally.count(1);
                keep_least(&mut tally.evidence, Some(evidence));
            }
            Fact::Repeats { class, count } => self.tally(class).count(count),
            Fact::Failure { class, place } => {
                keep_least(&mut self.tally(class).failed_at, Some(place))
            }
            Fact::Ran { class } => self.tally(class).ran = true,
            Fact::Called(function) => _ = sorted::insert(&mut self.called, function, String::cmp),
            Fact::Typed { subject, ty } => self.numeric.add(NumericFact::Typed(subject, ty)),
            Fact::Border(border) => self.numeric.add(NumericFact::Border(border)),
            Fact::Seen { subject, value } => self.numeric.add(NumericFact::Seen(subject, value)),
            Fact::Related {
                relation,
                below,
                above,
            } => self.numeric.relate(&relation, below, above),
            Fact::Found { subject, value } => self.numeric.add(NumericFact::Found(subject, value)),
        }
    }

    /// Takes back hits of a class that passed although the function did not run for them.
    #[inline]
    pub fn discount(&mut self, class: String, empty_hits: u64) {
        let tally = self.tally(class);
        tally.empty_hits = empty_hits.min(tally.hits);
        tally.hits -= tally.empty_hits;
    }

    /// How many hits of a class passed.
    #[must_use]
    pub fn hits(&self, class: &str) -> u64 {
        self.tallies.get(class).map_or(0, |tally| tally.hits)
    }

    /// Adds the declarations and facts of another space of the same function.
    #[inline]
    pub fn merge(&mut self, other: Self) {
        self.absorb(other, u64::saturating_add);
    }

    /// Like [`merge`](Self::merge), for what may be the same tests run again: each class keeps
    /// the larger number of hits.
    #[inline]
    pub fn unite(&mut self, other: Self) {
        self.absorb(other, u64::max);
    }

    #[inline]
    fn absorb(&mut self, other: Self, combine_hits: fn(u64, u64) -> u64) {
        for declaration in other.declarations {
            self.declare(declaration);
        }
        for (class, tally) in other.tallies {
            let ours = self.tally(class);
            ours.hits = combine_hits(ours.hits, tally.hits);
            ours.empty_hits = combine_hits(ours.empty_hits, tally.empty_hits);
            ours.ran |= tally.ran;
            keep_least(&mut ours.evidence, tally.evidence);
            keep_least(&mut ours.failed_at, tally.failed_at);
        }
        for function in other.called {
            self.apply(Fact::Called(function));
        }
        for fact in other.numeric.0 {
            self.numeric.add(fact);
        }
    }

    /// The declarations, sorted by place.
    #[must_use]
    pub fn declarations(&self) -> &[Declaration] {
        &self.declarations
    }

    /// The functions that checked hits called, as `std::any::type_name` writes them.
    #[must_use]
    pub fn called(&self) -> &[String] {
        &self.called
    }

    /// Whether a passing hit checked a call of the function itself, and so proved that it ran.
    #[must_use]
    pub fn function_ran(&self) -> bool {
        self.tallies.values().any(|tally| tally.ran)
    }

    /// Whether any hit passed or failed.
    #[must_use]
    pub fn is_touched(&self) -> bool {
        !self.tallies.is_empty()
    }

    /// Scores the space under the name `function`.
    #[must_use]
    pub fn report(&self, function: &str) -> SpaceReport {
        let mut classes: Vec<ClassReport> = Vec::new();
        // By name, the position of each class and its first declaration.
        let mut firsts: Vec<(&str, usize, &Declaration)> = Vec::new();
        let find = |firsts: &[(&str, usize, &Declaration)], name: &str| {
            firsts.binary_search_by(|it| it.0.cmp(name))
        };
        let mut disagreements = Vec::new();
        for declaration in &self.declarations {
            for class in &declaration.classes {
                let at = find(&firsts, &class.name).unwrap_or_else(|at| {
                    firsts.insert(at, (&class.name, classes.len(), declaration));
                    classes.push(self.class_report(class));
                    at
                });
                let (_, index, first) = firsts[at];
                let known = &mut classes[index];
                known.at_least = known.at_least.max(class.at_least);
                known.checked &= class.is_checked();
                if known.contract == class.contract && known.parts == class.parts {
                    continue;
                }
                let ours = whole_contract(&known.contract, &known.parts);
                let theirs = whole_contract(&class.contract, &class.parts);
                if essence(&ours) != essence(&theirs) {
                    disagreements.push(Disagreement {
                        class: class.name.clone(),
                        contracts: [ours, theirs],
                        places: [place(first), place(declaration)],
                    });
                }
            }
        }
        for class in &mut classes {
            let disputed = disagreements.iter().any(|d| d.class == class.name);
            if class.failed_at.is_some() {
                class.status = ClassStatus::Failed;
            } else if class.hits >= class.at_least.max(1) && !disputed {
                class.status = ClassStatus::Swept;
            }
        }

        let mut outcome = report::outcome(function, &classes, Values::Withheld);
        let undeclared = |(name, _): &(&String, _)| find(&firsts, name).is_err();
        for (name, tally) in self.tallies.iter().filter(undeclared) {
            if tally.failed_at.is_some() {
                // A hit of a split class can fail before it has a cell, and a hand-built outcome can
                // fail a class that it never declared.
                let mut declared = classes_of(&self.declarations).into_iter();
                let contract = match declared.find(|it| written_name(&it.name, &it.parts) == name) {
                    Some(cell) => &cell.contract,
                    None if name == NO_CLASS => "a hit or sweep failed before it had a class",
                    None => "",
                };
                outcome.fail(name);
                classes.push(ClassReport {
                    status: ClassStatus::Failed,
                    checked: !contract.is_empty(),
                    ..self.class_report(&ClassDeclaration::described(name, contract))
                });
            } else if tally.hits > 0 {
                outcome.hit(name, "");
            }
        }
        let number_line = self.numeric.number_line(&self.declarations);
        let ranges = number_line
            .as_ref()
            .map_or(&[][..], |line| &line.ranges)
            .iter();
        let gaps = ranges.filter(|range| range.classes.is_empty());
        let mut places: Vec<String> = vec_of(self.declarations.iter().map(place));
        places.dedup();
        SpaceReport {
            summary: outcome.summary(),
            classes,
            boundaries: self.numeric.boundaries(&self.declarations),
            gaps: vec_of(gaps.map(|range| range.label.clone())),
            number_line,
            places,
            disagreements,
            branches: None,
        }
    }

    fn tally(&mut self, class: String) -> &mut Tally {
        self.tallies.entry(class).or_default()
    }

    fn class_report(&self, class: &ClassDeclaration) -> ClassReport {
        let tally = self.tallies.get(&class.name).cloned().unwrap_or_default();
        let by_hand = tally.evidence.as_ref().is_some_and(|e| e.source.is_empty());
        let (evidence, values) = match tally.evidence {
            Some(evidence) if by_hand => (Some(evidence.values), None),
            evidence => evidence.map(|e| (e.source, e.values)).unzip(),
        };
        ClassReport {
            name: class.name.clone(),
            contract: class.contract.clone(),
            status: ClassStatus::Unswept,
            checked: class.is_checked(),
            hits: tally.hits,
            empty_hits: tally.empty_hits,
            at_least: class.at_least,
            evidence,
            values: values.filter(|values| !values.is_empty()),
            by_hand,
            failed_at: tally.failed_at,
            parts: class.parts.clone(),
        }
    }
}

fn place(declaration: &Declaration) -> String {
    format!("{}:{}", declaration.place.file, declaration.place.line)
}

/// What two contracts must share to be the same. Spacing is no difference, except within quotes.
#[must_use]
pub fn essence(contract: &str) -> String {
    let mut quoted = false;
    let is_essential = |c: &char| {
        quoted ^= *c == '"';
        quoted || !c.is_whitespace()
    };
    contract.chars().filter(is_essential).collect()
}
