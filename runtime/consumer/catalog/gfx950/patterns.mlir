module attributes {test.file = "gfx950", test.kernel = "wide.mlir"} {}
