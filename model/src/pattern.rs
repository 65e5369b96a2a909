//! A pattern: a PDL pattern, or a tuning spec's matcher with its action.

use crate::annotation::{
    Annotated, Annotation, AnnotationValue, Config, Descriptor, DescriptorKind, Part,
};
use crate::condition::{
    AttributeTest, Condition, Contraction, Fill, SizeTest, Slot, Test, TypeTest, Unmodelled,
};
use crate::extent::{Bounds, ConditionId};
use crate::ir::{Loc, Text};
use crate::native::NativeCall;
use crate::op::{Family, Named, OpKind, OpName};
use crate::types::{AffineMap, Type};
use nanoserde::{DeBin, SerBin};

#[derive(Clone, Debug, SerBin, DeBin)]
pub struct Pattern {
    /// A PDL pattern may have none.
    pub name: Option<String>,
    pub at: Loc,
    pub form: Form,
    /// All of these hold of an op that it matches. A [`ConditionId`] is a position here.
    pub conditions: Vec<Condition>,
    pub annotations: Vec<Annotation>,
    /// What it does besides annotating.
    pub effects: Vec<Effect>,
    /// Every op that it names, the root among them.
    pub op_names: Vec<OpName>,
    pub natives: Vec<NativeCall>,
}

#[derive(Clone, Debug, SerBin, DeBin)]
pub enum Form {
    Pdl { benefit: i64 },
    Matcher(Box<Matcher>),
}

/// In a tuning spec, where the first that matches is applied, once.
#[derive(Clone, Debug, Default, SerBin, DeBin)]
pub struct Matcher {
    /// The sequence that is applied to what it matches.
    pub action: String,
    /// Whether it passes over an op that has a configuration already.
    pub spares_configured: bool,
    /// What its `lowering_strategy` does, if the file defines that sequence.
    pub strategy: Option<Strategy>,
    /// The symbols that it serialises for the strategy, if it does so and all are known.
    pub serialized: Option<Serialized>,
    pub dag: Option<Dag>,
}

/// The ops that a matcher requires the root and its producers to be like. The root is the last.
#[derive(Clone, Debug, SerBin, DeBin)]
pub struct Dag {
    /// The name and the type of each value that it starts from.
    pub inputs: Vec<(String, Type)>,
    /// In generic form.
    pub ops: String,
    pub op_names: Vec<String>,
    /// Each dictionary in `ops` of attributes that were put on an op, and are not its own.
    pub attributes: Vec<String>,
    /// Whether the body of one of its ops has a constant, or uses a value from outside.
    pub has_scalar_in_body: bool,
    /// These three are the root's.
    pub maps: Vec<AffineMap>,
    pub operands: Vec<(String, Type)>,
    pub results: Vec<(String, Type)>,
}

impl Dag {
    /// The keys of its `attributes`.
    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.attributes.iter().flat_map(|dictionary| Text(dictionary).body().split().map(Text::key))
    }

    /// The same ops without those attributes.
    pub fn without(&self, keys: &[&str]) -> Self {
        let mut bare = self.clone();
        for dictionary in &mut bare.attributes {
            let entries = Text(dictionary).body().split().filter(|it| !keys.contains(&it.key()));
            let kept = format!("{{{}}}", Vec::from_iter(entries.map(|it| it.0)).join(", "));
            // An op's type follows its attributes.
            bare.ops = bare.ops.replace(&format!(" {dictionary} : "), &format!(" {kept} : "));
            *dictionary = kept;
        }
        bare
    }
}

/// A named sequence that lowers the op, apart from the rest of its tuning spec.
#[derive(Clone, Debug, Default, SerBin, DeBin)]
pub struct Strategy {
    /// The function that it calls with the op's operands.
    pub kernel: Option<Named>,
    /// Itself, and the symbols that it includes or looks up.
    pub needs: Vec<Named>,
}

/// A `create_serialized_module`.
#[derive(Clone, Debug, SerBin, DeBin)]
pub struct Serialized {
    pub at: Loc,
    pub symbols: Vec<String>,
}

/// Something that a pattern does, and that is not modelled.
#[derive(Clone, Debug, SerBin, DeBin)]
pub struct Effect {
    pub at: Loc,
    /// In words, such as "the creation of an op".
    pub what: String,
    /// Whether it may replace, erase or annotate the root.
    pub may_change_root: bool,
}

/// What it requires.
impl Pattern {
    pub fn new(name: Option<String>, at: Loc, form: Form) -> Self {
        Self {
            name,
            at,
            form,
            conditions: Vec::new(),
            annotations: Vec::new(),
            effects: Vec::new(),
            op_names: Vec::new(),
            natives: Vec::new(),
        }
    }

    pub fn require(&mut self, at: Loc, test: Test) {
        self.conditions.push(Condition { at, test });
    }

    pub fn place_of(&self, id: ConditionId) -> Loc {
        self.conditions[id.0].at
    }

    pub fn tests(&self) -> impl Iterator<Item = (ConditionId, &Test)> {
        self.conditions.iter().enumerate().map(|(i, condition)| (ConditionId(i), &condition.test))
    }

    pub fn root_name(&self) -> Option<&OpName> {
        self.tests().find_map(|(_, test)| match test {
            Test::Name(name) => Some(name),
            _ => None,
        })
    }

    pub fn root_kind(&self) -> Option<OpKind> {
        self.root_name().map(|name| name.kind)
    }

    pub fn contraction(&self) -> Option<(ConditionId, &Contraction)> {
        self.tests().find_map(|(id, test)| match test {
            Test::Contraction(contraction) => Some((id, contraction)),
            _ => None,
        })
    }

    pub fn family(&self) -> Option<Family> {
        self.contraction().map(|(_, contraction)| contraction.family)
    }

    /// Its maps, if it matches a plain contraction of two inputs.
    pub fn plain_maps(&self) -> Option<&[AffineMap]> {
        let (_, contraction) = self.contraction()?;
        let is_plain = contraction.family == Family::Matmul
            && (contraction.maps.len(), contraction.elements.len()) == (3, 3)
            && contraction.maps.iter().all(|map| !map.results.contains(&None));
        is_plain.then_some(&contraction.maps)
    }

    pub fn type_tests(&self) -> impl Iterator<Item = (ConditionId, &TypeTest)> {
        self.tests().filter_map(|(id, test)| match test {
            Test::Type(test) => Some((id, test)),
            _ => None,
        })
    }

    pub fn size_tests(&self) -> impl Iterator<Item = (ConditionId, &SizeTest)> {
        self.tests().filter_map(|(id, test)| match test {
            Test::Size(test) => Some((id, test)),
            _ => None,
        })
    }

    pub fn attribute_tests(&self) -> impl Iterator<Item = (ConditionId, &AttributeTest)> {
        self.tests().filter_map(|(id, test)| match test {
            Test::Attribute(test) => Some((id, test)),
            _ => None,
        })
    }

    /// The attributes that the root must lack.
    pub fn guards(&self) -> impl Iterator<Item = &str> {
        let tests = self.attribute_tests().map(|(_, test)| test);
        tests.filter(|test| test.on_root && !test.present).map(|test| test.key.as_str())
    }

    pub fn fill(&self) -> Option<(ConditionId, &Fill)> {
        self.tests().find_map(|(id, test)| match test {
            Test::Fill(fill) => Some((id, fill)),
            _ => None,
        })
    }

    pub fn unmodelled_conditions(&self) -> impl Iterator<Item = (ConditionId, &Unmodelled)> {
        self.tests().filter_map(|(id, test)| match test {
            Test::Unmodelled(unmodelled) => Some((id, unmodelled)),
            _ => None,
        })
    }

    /// Its first condition or effect that is not modelled, in words.
    pub fn first_unmodelled(&self) -> Option<&str> {
        let conditions = self.unmodelled_conditions().map(|(_, condition)| &condition.what);
        conditions.chain(self.effects.iter().map(|effect| &effect.what)).next().map(String::as_str)
    }

    /// How many operands it lists for the root, unless it lists a range of them.
    pub fn stated_operand_count(&self) -> Option<usize> {
        self.tests().find_map(|(_, test)| match test {
            Test::OperandCount(count) => Some(*count),
            _ => None,
        })
    }

    /// Likewise for results.
    pub fn stated_result_count(&self) -> Option<(ConditionId, usize)> {
        self.tests().find_map(|(id, test)| match test {
            Test::ResultCount(count) => Some((id, *count)),
            _ => None,
        })
    }

    /// How many operands the root has, if its operands or its maps say so.
    pub fn operand_count(&self) -> Option<usize> {
        let maps = self.contraction().map(|(_, contraction)| contraction.maps.len());
        self.stated_operand_count().or(maps.filter(|count| *count > 0))
    }

    /// How many results the root has on tensors, going by what kind of op it is.
    pub fn implied_result_count(&self) -> Option<usize> {
        match self.family() {
            Some(Family::Matmul | Family::Convolution) => Some(1),
            _ => self.root_kind()?.result_count(),
        }
    }

    pub fn result_count(&self) -> Option<usize> {
        self.stated_result_count().map(|(_, count)| count).or(self.implied_result_count())
    }

    /// Whether the root adds products to its last operand. Another op's may be no more than room
    /// for the result.
    pub fn accumulates(&self) -> bool {
        matches!(self.family(), Some(Family::Matmul | Family::Convolution))
            || self.root_kind().is_some_and(OpKind::accumulates)
    }

    /// Whether each of the root's results has the type of one of its last operands. IREE can tile
    /// no other op for a kernel.
    pub fn has_destinations(&self) -> bool {
        match self.root_kind() {
            Some(kind) => kind.has_destinations(),
            None => {
                self.contraction().is_some() || self.fill().is_some() || self.kernel().is_some()
            }
        }
    }

    /// The operand that has the shape of `slot`.
    pub fn operand_like(&self, slot: Slot) -> Option<usize> {
        let result = match slot {
            Slot::Operand(operand) => return Some(operand),
            Slot::Result(result) => result,
        };
        let operands = self.operand_count()?;
        let results = self.result_count()?;
        let first_destination = operands.checked_sub(results)?;
        (self.has_destinations() && result < results).then(|| first_destination + result)
    }
}

/// What it does.
impl Pattern {
    /// `None` in a tuning spec.
    pub fn benefit(&self) -> Option<i64> {
        match self.form {
            Form::Pdl { benefit } => Some(benefit),
            Form::Matcher(_) => None,
        }
    }

    pub fn matcher(&self) -> Option<&Matcher> {
        let Form::Matcher(matcher) = &self.form else { return None };
        Some(matcher)
    }

    pub fn is_pdl(&self) -> bool {
        self.benefit().is_some()
    }

    /// The last one of that part, which is the one that stays.
    pub fn annotation(&self, part: Part) -> Option<&Annotation> {
        self.annotations.iter().rfind(|annotation| annotation.part == Some(part))
    }

    /// What it leaves on the root: the last annotation under each key.
    pub fn final_annotations(&self) -> Vec<&Annotation> {
        let mut last: Vec<&Annotation> = Vec::new();
        for annotation in self.annotations.iter().filter(|set| set.op == Annotated::Root) {
            last.retain(|earlier| earlier.key != annotation.key);
            last.push(annotation);
        }
        last
    }

    /// The keys of the attributes that it leaves on the root.
    pub fn keys(&self) -> Vec<&str> {
        self.final_annotations().iter().map(|annotation| annotation.key.as_str()).collect()
    }

    pub fn sets(&self, key: &str) -> bool {
        self.annotations.iter().any(|set| set.op == Annotated::Root && set.key == key)
    }

    pub fn shares_a_key_with(&self, other: &Self) -> bool {
        self.annotations.iter().any(|set| set.op == Annotated::Root && other.sets(&set.key))
    }

    /// Whether `other` can no longer match an op that this one has annotated.
    pub fn blocks(&self, other: &Self) -> bool {
        other.guards().any(|guard| self.sets(guard))
    }

    /// Whether it tells IREE's code generation anything.
    pub fn steers_code_generation(&self) -> bool {
        self.annotations.iter().any(|annotation| annotation.part.is_some())
    }

    /// Whether it does no more than attach specialisation ranges.
    pub fn only_specializes(&self) -> bool {
        self.effects.is_empty()
            && self.annotations.iter().all(|annotation| annotation.part == Some(Part::Ranges))
    }

    pub fn may_change_root(&self) -> bool {
        self.effects.iter().any(|effect| effect.may_change_root)
    }

    pub fn descriptor(&self) -> Option<&Descriptor> {
        match &self.annotation(Part::Kernel)?.value {
            AnnotationValue::Descriptor(descriptor) => Some(descriptor),
            _ => None,
        }
    }

    /// Its descriptor, if that names a function in an MLIR file.
    pub fn mlir_descriptor(&self) -> Option<&Descriptor> {
        self.descriptor().filter(|descriptor| descriptor.kind != DescriptorKind::Bitcode)
    }

    /// The function that its lowering strategy calls.
    pub fn strategy_kernel(&self) -> Option<&Named> {
        self.matcher()?.strategy.as_ref()?.kernel.as_ref()
    }

    pub fn dag(&self) -> Option<&Dag> {
        self.matcher()?.dag.as_ref()
    }

    /// The kernel that it selects: by a descriptor, or else through its lowering strategy.
    pub fn kernel(&self) -> Option<Descriptor> {
        self.descriptor().cloned().or_else(|| {
            let Named { name, at } = self.strategy_kernel()?.clone();
            Some(Descriptor { at, function: name, kind: DescriptorKind::Tensor })
        })
    }

    /// The file that holds its kernel.
    pub fn kernel_file(&self) -> Option<Named> {
        let annotation = self.annotation(Part::File)?;
        match &annotation.value {
            AnnotationValue::String(name) => Some(Named { name: name.clone(), at: annotation.at }),
            _ => None,
        }
    }

    pub fn config(&self) -> Option<&Config> {
        match &self.annotation(Part::Config)?.value {
            AnnotationValue::Config(config) => Some(config),
            _ => None,
        }
    }

    /// The specialisation ranges that it attaches, and where.
    pub fn ranges(&self) -> Option<(Loc, &[Vec<Bounds>])> {
        let annotation = self.annotation(Part::Ranges)?;
        match &annotation.value {
            AnnotationValue::Ranges(rows) => Some((annotation.at, rows)),
            _ => None,
        }
    }
}
