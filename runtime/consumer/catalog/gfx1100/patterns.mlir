module attributes {test.file = "gfx1100"} {}
