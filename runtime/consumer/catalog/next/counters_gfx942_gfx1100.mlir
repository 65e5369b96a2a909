module attributes {test.file = "next"} {}
