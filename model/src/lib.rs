//! What a file means to IREE: typed patterns, kernels and configurations, and the shapes that they
//! admit. [`evaluate()`] says whether a pattern takes an op. It starts no process and opens no file.
//!
//! [`Module::read`] parses everything once, so that nothing outside `read/` and [`ir`] looks into
//! IREE's syntax. The names that differ between releases come in a [`Vocabulary`].
//!
//! This crate is a part of ukembed's implementation. Its interface may change in any release.

mod annotation;
mod condition;
mod constant;
mod dispatch_op;
mod evaluate;
mod extent;
mod function;
mod index;
mod intrinsic;
pub mod ir;
mod kernel_info;
mod meeting;
mod module;
mod native;
mod op;
mod pattern;
mod read;
mod space;
mod succession;
mod types;
mod vocabulary;

pub use annotation::{
    Annotated, Annotation, AnnotationValue, Config, Descriptor, DescriptorKind, Part,
};
pub use condition::{
    AttributeTest, Condition, Contraction, Fill, Impossible, SizeTest, Slot, Test, TypeTest,
    Unmodelled,
};
pub use constant::{Constant, Literal};
pub use dispatch_op::{DispatchOp, OpValue, Size};
pub use evaluate::{Aspect, Evaluation, Mismatch, evaluate};
pub use extent::{Bounds, ConditionId, Extent, greatest_common_divisor};
pub use function::{Allocation, Function, Rows};
pub use index::PatternIndex;
pub use intrinsic::{
    Intrinsic, IntrinsicFamily, IntrinsicUse, MatmulRole, MatrixSizes, MatrixTypes,
};
pub use kernel_info::{Archs, KernelInfo, Layout, LoopBounds, Unrolling};
pub use meeting::{Meeting, meet};
pub use module::Module;
pub use native::{Argument, Builtin, Meaning, NativeCall, NativeKind, Parameter, Pass};
pub use op::{Family, Named, OpKind, OpName};
pub use pattern::{Dag, Effect, Form, Matcher, Pattern, Serialized, Strategy};
pub use read::{
    Generic, ParameterAccess, ParameterUses, allocations_in_ir, allocations_used_at, function_text,
    parameter_uses,
};
pub use space::{Conflict, Space};
pub use succession::for_each_succession;
pub use types::{AffineMap, Element, Shaped, Type, TypeKind};
pub use vocabulary::{ConfigKeys, InfoKeys, LayoutNames, MatchOp, Vocabulary};
