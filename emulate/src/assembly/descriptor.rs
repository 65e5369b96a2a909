//! What a kernel asks of the hardware: its `.amdhsa_*` directives and its metadata.

use std::collections::HashMap;

use super::{first_word, integer, without_comment};
use crate::Unmodelled;
use crate::target::{Family, Target};

/// Each of these changes what code does, in a way that is not modelled, unless it has this value.
const FIXED_DIRECTIVES: [(&str, u32); 7] = [
    ("float_round_mode_32", 0),
    ("float_round_mode_16_64", 0),
    ("float_denorm_mode_16_64", 3),
    ("fp16_overflow", 0),
    ("uses_dynamic_stack", 0),
    ("system_sgpr_workgroup_info", 0),
    ("tg_split", 0),
];

/// More than any processor has. Sizes come from the text, and memory is set aside by them.
const LARGEST_SEGMENT: u32 = 1 << 19;
const LARGEST_WORKGROUP: u32 = 1024;

#[derive(Debug, Default)]
pub(crate) struct Argument {
    /// Its `.value_kind`.
    pub kind: String,
    pub offset: usize,
    pub size: usize,
}

pub(crate) struct Descriptor {
    pub processor: String,
    pub target: Target,
    pub workgroup_size: [u32; 3],
    pub workgroup_bytes: u32,
    /// For each lane.
    pub scratch_bytes: u32,
    /// Those that the code uses, if the metadata says.
    pub vector_registers: Option<u32>,
    pub scalar_registers: Option<u32>,
    pub arguments: Vec<Argument>,
    directives: Directives,
}

/// By name, without `.amdhsa_`.
type Directives = HashMap<String, u32>;

impl Descriptor {
    pub(crate) fn read(assembly: &str, name: &str) -> Result<Self, Unmodelled> {
        let processor = processor(assembly).ok_or_else(|| lacking("`.amdgcn_target`"))?;
        let family = Family::of(processor)?;
        let directives = directives(assembly, name).ok_or_else(|| lacking("`.amdhsa_kernel`"))?;
        for (directive, modelled) in FIXED_DIRECTIVES {
            if let Some(value) = directives.get(directive).filter(|value| **value != modelled) {
                return Err(Unmodelled(format!("the directive `.amdhsa_{directive} {value}`")));
            }
        }
        let metadata = metadata(assembly, name).ok_or_else(|| lacking("metadata"))?;
        let is_wave32 = !family.is_gfx9() && directives.get("wavefront_size32") == Some(&1);
        let count = |key| entry(&metadata, key)?.value.parse().ok();
        Ok(Self {
            processor: processor.into(),
            vector_registers: count(".vgpr_count"),
            scalar_registers: count(".sgpr_count"),
            target: Target { family, lanes: if is_wave32 { 32 } else { 64 } },
            workgroup_size: workgroup_size(&metadata).ok_or_else(|| lacking("workgroup size"))?,
            workgroup_bytes: segment_size(&directives, "group_segment_fixed_size")?,
            scratch_bytes: segment_size(&directives, "private_segment_fixed_size")?,
            arguments: arguments(&metadata).ok_or_else(|| lacking("list of arguments"))?,
            directives,
        })
    }

    /// The value of `.amdhsa_NAME`, or the assembler's default for it.
    pub(crate) fn directive(&self, name: &str) -> u32 {
        let is_on_by_default =
            ["system_sgpr_workgroup_id_x", "workgroup_processor_mode", "ieee_mode"];
        self.directives.get(name).copied().unwrap_or(is_on_by_default.contains(&name).into())
    }

    /// All that a run depends on. That is the processor's family, and not its name.
    pub(crate) fn identity(&self) -> String {
        let mut directives =
            Vec::from_iter(self.directives.iter().map(|(name, value)| format!("{name} {value}")));
        directives.sort_unstable();
        format!("{:?} {:?} {:?} {directives:?}", self.target, self.workgroup_size, self.arguments)
    }

    pub(crate) fn threads(&self) -> usize {
        self.workgroup_size.iter().product::<u32>() as usize
    }

    /// Whether the waves of a workgroup can have two ways to memory, which keep no order between them:
    /// two compute units with a cache each or, on CDNA 5, two ports of one cache.
    pub(crate) fn spans_two_caches(&self) -> bool {
        !self.target.family.is_gfx9() && self.directive("workgroup_processor_mode") != 0
    }
}

fn lacking(what: &str) -> Unmodelled {
    Unmodelled(format!("a kernel with no valid {what}"))
}

fn processor(assembly: &str) -> Option<&str> {
    let target = assembly.lines().find_map(|line| line.trim().strip_prefix(".amdgcn_target"))?;
    target[target.find("gfx")?..].split([':', '"']).next()
}

fn directives(assembly: &str, name: &str) -> Option<Directives> {
    let mut lines = assembly.lines().map(without_comment).map(first_word);
    lines.find(|(word, rest)| *word == ".amdhsa_kernel" && rest.trim_matches('"') == name)?;
    let mut directives = Directives::new();
    for (word, rest) in lines.take_while(|(word, _)| *word != ".end_amdhsa_kernel") {
        if let Some(directive) = word.strip_prefix(".amdhsa_") {
            // An expression is not evaluated. It gets a value that no check accepts.
            let value = integer(rest).and_then(|value| value.try_into().ok());
            directives.insert(directive.to_owned(), value.unwrap_or(u32::MAX));
        }
    }
    Some(directives)
}

fn segment_size(directives: &Directives, name: &str) -> Result<u32, Unmodelled> {
    let size = directives.get(name).copied().unwrap_or(0);
    if size > LARGEST_SEGMENT { Err(lacking(&format!("`.amdhsa_{name}`"))) } else { Ok(size) }
}

/// A key of a kernel's metadata. LLVM indents its YAML in one way, so that is all that is read.
struct Entry<'a> {
    key: &'a str,
    value: &'a str,
    nested: Vec<&'a str>,
}

fn metadata<'a>(assembly: &'a str, name: &str) -> Option<Vec<Entry<'a>>> {
    let lines = assembly.lines().skip_while(|line| line.trim_end() != "amdhsa.kernels:").skip(1);
    let mut kernels: Vec<Vec<Entry<'_>>> = Vec::new();
    for line in lines.take_while(|line| line.starts_with(' ')) {
        if line.starts_with("  - ") {
            kernels.push(Vec::new());
        }
        let (entries, text) = (kernels.last_mut()?, line.get(4..)?);
        if text.starts_with(' ') {
            entries.last_mut()?.nested.push(text.trim());
        } else {
            let (key, value) = text.split_once(':')?;
            let value = value.trim().trim_matches(['\'', '"']);
            entries.push(Entry { key, value, nested: Vec::new() });
        }
    }
    kernels.into_iter().find(|kernel| entry(kernel, ".name").is_some_and(|it| it.value == name))
}

fn entry<'a>(metadata: &'a [Entry<'a>], key: &str) -> Option<&'a Entry<'a>> {
    metadata.iter().find(|entry| entry.key == key)
}

fn workgroup_size(metadata: &[Entry<'_>]) -> Option<[u32; 3]> {
    let size: [u32; 3] = match entry(metadata, ".reqd_workgroup_size") {
        Some(required) => {
            let sizes = required.nested.iter().map(|item| item.strip_prefix("- ")?.parse().ok());
            sizes.collect::<Option<Vec<_>>>()?.try_into().ok()?
        }
        None => [entry(metadata, ".max_flat_workgroup_size")?.value.parse().ok()?, 1, 1],
    };
    let threads = size[0].checked_mul(size[1])?.checked_mul(size[2])?;
    (1..=LARGEST_WORKGROUP).contains(&threads).then_some(size)
}

fn arguments(metadata: &[Entry<'_>]) -> Option<Vec<Argument>> {
    let mut arguments = Vec::new();
    for line in entry(metadata, ".args").map_or(&[][..], |entry| &entry.nested) {
        if line.starts_with("- ") {
            arguments.push(Argument::default());
        }
        let argument = arguments.last_mut()?;
        match first_word(line.trim_start_matches("- ")) {
            (".offset:", value) => argument.offset = value.parse::<u16>().ok()?.into(),
            (".size:", value) => argument.size = value.parse::<u16>().ok()?.into(),
            (".value_kind:", value) => argument.kind = value.to_owned(),
            _ => {}
        }
    }
    Some(arguments)
}
