module attributes {test.file = "legacy"} {}
