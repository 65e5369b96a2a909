//! The boolean expressions of REQUIRES, UNSUPPORTED, XFAIL and `%if`.

use regex_lite::Regex;

type Result<T> = std::result::Result<T, String>;

/// Evaluates `text`, in which `true` and each of `features` are true.
pub(super) fn holds(text: &str, features: &[String]) -> Result<bool> {
    let mut parser = Parser { rest: text, features, depth: 0 };
    let value = parser.any().and_then(|value| match parser.rest.trim() {
        "" => Ok(value),
        rest => Err(format!("unexpected `{rest}`")),
    });
    value.map_err(|why| format!("invalid condition `{}`: {why}", text.trim()))
}

struct Parser<'a> {
    rest: &'a str,
    features: &'a [String],
    depth: usize,
}

impl Parser<'_> {
    fn eat(&mut self, token: &str) -> bool {
        self.rest.trim_start().strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    fn any(&mut self) -> Result<bool> {
        let mut value = self.all()?;
        while self.eat("||") {
            value |= self.all()?;
        }
        Ok(value)
    }

    fn all(&mut self) -> Result<bool> {
        let mut value = self.term()?;
        while self.eat("&&") {
            value &= self.term()?;
        }
        Ok(value)
    }

    fn term(&mut self) -> Result<bool> {
        let mut negated = false;
        while self.eat("!") {
            negated = !negated;
        }
        if !self.eat("(") {
            return Ok(self.feature()? != negated);
        }
        self.depth += 1;
        if self.depth > 100 {
            return Err("it is nested too deeply".into());
        }
        let value = self.any()?;
        self.depth -= 1;
        if self.eat(")") { Ok(value != negated) } else { Err("a `)` is missing".into()) }
    }

    /// A name, parts of which may be `{{regex}}`.
    fn feature(&mut self) -> Result<bool> {
        self.rest = self.rest.trim_start();
        let mut pattern = String::new();
        loop {
            let plain =
                self.rest.bytes().take_while(|b| b.is_ascii_alphanumeric() || b"-+=._".contains(b));
            let (plain, rest) = self.rest.split_at(plain.count());
            pattern += &regex_lite::escape(plain);
            self.rest = rest;
            let Some((regex, rest)) =
                rest.strip_prefix("{{").and_then(|rest| rest.split_once("}}"))
            else {
                break;
            };
            pattern += &format!("(?:{regex})");
            self.rest = rest;
        }
        if pattern.is_empty() {
            return Err("expected a feature's name".into());
        }
        let regex = Regex::new(&format!("^{pattern}$")).map_err(|error| error.to_string())?;
        Ok(regex.is_match("true") || self.features.iter().any(|name| regex.is_match(name)))
    }
}

#[test]
fn evaluates_as_lit_does() {
    let features = ["a".to_owned(), "target=x86_64-linux".to_owned()];
    for (text, expected) in [
        ("a", true),
        ("false", false),
        ("true && !b", true),
        ("a || b && c", true),
        ("!(a || b)", false),
        ("!!a", true),
        ("target={{.*}}-linux", true),
        ("target=x86", false),
    ] {
        assert_eq!(holds(text, &features), Ok(expected), "{text}");
    }
    for bad in ["", "a b", "a &", "(a", "*", "{{(}}", &"(".repeat(10_000)] {
        assert!(holds(bad, &features).is_err(), "{bad}");
    }
}
