module attributes {test.file = "gfx942"} {}
