//! The transform dialect's types.

pub(super) const OP: &str = "!transform.any_op";
pub(super) const VALUE: &str = "!transform.any_value";
pub(super) const PARAM: &str = "!transform.any_param";
pub(super) const NUMBER: &str = "!transform.param<i64>";
