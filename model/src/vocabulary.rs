//! The names by which IREE's releases know things. `ukembed-iree` fills them in.

use crate::annotation::Part;
use crate::native::Builtin;
use crate::op::OpKind;

pub struct Vocabulary {
    /// The key under which IREE looks for a part of an annotation.
    pub key_of: fn(Part) -> &'static str,
    /// How the attributes that hold a descriptor, a configuration and specialisation ranges start.
    pub descriptor: &'static str,
    pub config: &'static str,
    pub ranges: &'static str,
    /// The key under which attention's two matmuls are configured.
    pub attention_config_key: &'static str,
    /// A kernel's attribute, and its key.
    pub kernel_info: &'static str,
    pub kernel_info_key: &'static str,
    pub info_keys: InfoKeys,
    /// The attribute that bounds a loop in a kernel's info, as the newest release spells it first.
    pub loop_bounds: &'static [&'static str],
    pub natives: &'static [Builtin],
    pub kind_of_op: fn(&str) -> OpKind,
}

/// The keys of the `match` in a kernel's info.
pub struct InfoKeys {
    pub archs: &'static str,
    pub types: &'static str,
    pub loop_bounds: &'static str,
}

impl InfoKeys {
    pub fn all(&self) -> [&'static str; 3] {
        [self.archs, self.types, self.loop_bounds]
    }
}
