module attributes {test.file = "gfx9-4-generic", test.kernel = "narrow.mlir"} {}
