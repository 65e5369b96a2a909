//! A function on tensors, as a program would have it.

use super::ops::{self, Input};
use super::tensor::Tensor;
use ukembed_host::join;
use ukembed_model::Element;

#[derive(Clone, Default, PartialEq)]
pub(crate) struct Function {
    /// Each with its type.
    pub parameters: Vec<String>,
    pub body: String,
    /// The name and the type of each.
    pub results: Vec<(String, String)>,
}

impl Function {
    /// One that takes `inputs` as `%operand0` and so on, and whose `body` defines `%result`.
    pub(crate) fn of(inputs: &[Tensor], body: &str, result: &Tensor) -> Self {
        let mut function = Self::default();
        for (position, input) in inputs.iter().enumerate() {
            function.take(&format!("%operand{position}"), input);
        }
        function.body += body;
        function.results.push(("%result".into(), result.to_string()));
        function
    }

    /// Defines `name` as a new parameter. Its dynamic sizes must have been defined.
    pub(crate) fn take(&mut self, name: &str, tensor: &Tensor) {
        let sizes = tensor.dynamic_sizes();
        if sizes.is_empty() {
            self.parameters.push(format!("{name}: {tensor}"));
        } else {
            self.parameters.push(format!("{name}_given: {tensor}"));
            self.body +=
                &format!("{name} = flow.tensor.tie_shape {name}_given : {tensor}{{{sizes}}}\n");
        }
    }

    /// Defines `name` as `value`, converted to `element`, times a new parameter along each dimension.
    ///
    /// IREE joins dimensions that every op of a dispatch treats alike. Such factors, as a quantised
    /// model has, keep them apart.
    pub(crate) fn scale(&mut self, name: &str, value: &str, tensor: &Tensor, element: &Element) {
        let dimensions = Vec::from_iter(0..tensor.sizes.len());
        let names = Vec::from_iter(dimensions.iter().map(|dim| format!("{name}_factors{dim}")));
        let mut factors = Vec::new();
        let (mut body, mut product) = ops::convert("%in0", &tensor.element, element);
        for (dim, factor) in names.iter().enumerate() {
            self.take(factor, &tensor.with_element(element).select(&[dim]));
            factors.push(Input { value: factor, dimensions: &dimensions[dim..=dim] });
            let multiply = ops::arithmetic("mul", &product, &format!("%in{}", dim + 1), element);
            product = format!("%scaled{dim}");
            body += &format!("{product} = {multiply}\n");
        }
        body += &format!("linalg.yield {product} : {element}");
        self.body += &ops::elementwise(name, (value, tensor), &factors, element, &body);
    }

    /// Returns its first result [scaled](Self::scale). `tensor` is that result, with every size known.
    pub(crate) fn scale_result(&mut self, tensor: &Tensor) {
        let scaled = ("%output".into(), tensor.to_string());
        let (name, stated) = std::mem::replace(&mut self.results[0], scaled);
        self.body += &format!("%sized = tensor.cast {name} : {stated} to {tensor}\n");
        self.scale("%output", "%sized", tensor, &tensor.element);
    }

    pub(crate) fn text(&self, name: &str) -> String {
        let types = join(self.results.iter().map(|(_, kind)| kind));
        format!(
            "func.func @{name}({}) -> ({types}) {{\n{}return {} : {types}\n}}\n",
            join(&self.parameters),
            self.body,
            join(self.results.iter().map(|(name, _)| name))
        )
    }
}
