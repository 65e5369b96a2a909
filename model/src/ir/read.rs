//! The parser of the generic form.

use super::text::{Text, position, unit_end};
use super::tree::{Block, Loc, Op, Value};

/// The name that MLIR's tools give their standard input.
pub const STDIN: &str = "<stdin>";

/// Far more than kernels nest, and far less than would overflow a thread's stack.
const MAX_DEPTH: usize = 100;
const MAX_RESULTS: u32 = 1 << 16;

/// Reads the first op of `text`. Its locations count `lines_before` lines that were not its file's.
/// With `None`, no op gets a place.
pub fn read(text: &str, lines_before: Option<usize>) -> Result<Op<'_>, String> {
    let mut reader = Reader { rest: text, lines_before };
    reader.op(0).map_err(|wanted| {
        let near: String = reader.rest.chars().take(40).collect();
        format!("expected {wanted} at {near:?}")
    })
}

/// The error is what was expected.
type Step<T> = Result<T, &'static str>;

struct Reader<'a> {
    rest: &'a str,
    lines_before: Option<usize>,
}

impl<'a> Reader<'a> {
    fn at(&mut self, start: &str) -> bool {
        loop {
            self.rest = self.rest.trim_ascii_start();
            // Block headers are followed by a comment that lists their predecessors.
            match self.rest.strip_prefix("//") {
                Some(comment) => self.rest = comment.split_once('\n').map_or("", |(_, rest)| rest),
                None => return self.rest.starts_with(start),
            }
        }
    }

    fn eat(&mut self, token: &str) -> bool {
        self.at(token) && self.take(token.len()).is_ok()
    }

    fn expect(&mut self, token: &'static str) -> Step<()> {
        if self.eat(token) { Ok(()) } else { Err(token) }
    }

    fn take(&mut self, length: usize) -> Step<&'a str> {
        let taken;
        (taken, self.rest) = self.rest.split_at_checked(length).ok_or("whole characters")?;
        Ok(taken)
    }

    /// The string or bracketed group that comes next, if it starts with `start`.
    fn group(&mut self, start: &str) -> Step<Text<'a>> {
        if self.at(start) {
            self.take(unit_end(self.rest.as_bytes(), 0)).map(Text)
        } else {
            Ok(Text(""))
        }
    }

    fn op(&mut self, depth: usize) -> Step<Op<'a>> {
        let mut op = Op::default();
        let has_results = self.at("%");
        let source = self.rest;
        if has_results {
            for item in Text(self.take(self.rest.find('=').ok_or("=")?)?).split() {
                let (name, count) = item.0.split_once(':').unwrap_or((item.0, "1"));
                let count = count.parse().ok().filter(|count| *count <= MAX_RESULTS);
                let count = count.ok_or("a count of results")?;
                op.results.extend((0..count).map(|index| Value { name, index }));
            }
            self.expect("=")?;
        }
        op.name = self.group("\"")?.0.trim_matches('"');
        if op.name.is_empty() {
            return Err("an op");
        }
        op.operands = self.group("(")?.body().split().map(value).collect::<Step<_>>()?;
        op.successors = self.group("[")?.body().split().map(|label| label.0).collect();
        op.properties = self.group("<")?;
        op.regions = if self.eat("(") { self.regions(depth)? } else { Vec::new() };
        op.attributes = self.group("{")?;
        self.expect(":")?;
        op.signature = self.signature()?;
        op.location = if self.eat("loc") { self.group("(")?.body() } else { Text("") };
        op.at = self.place(op.location).unwrap_or_default();
        op.source = source[..source.len() - self.rest.len()].trim_end();
        Ok(op)
    }

    fn signature(&mut self) -> Step<Text<'a>> {
        self.at("(");
        let start = self.rest;
        self.group("(")?;
        self.expect("->")?;
        self.at("");
        let end = position(self.rest, |byte| byte.is_ascii_whitespace());
        self.take(end.unwrap_or(self.rest.len()))?;
        Ok(Text(&start[..start.len() - self.rest.len()]))
    }

    /// Only a plain place in the input counts. A file can give its ops any other.
    fn place(&self, location: Text<'_>) -> Option<Loc> {
        let numbers = location.0.strip_prefix('"')?.strip_prefix(STDIN)?.strip_prefix("\":")?;
        let (line, column) = numbers.split_once(':')?;
        let line = line.parse::<usize>().ok()?.checked_sub(self.lines_before?)?;
        Some(Loc { line, column: column.parse().ok()? })
    }

    fn regions(&mut self, depth: usize) -> Step<Vec<Vec<Block<'a>>>> {
        if depth >= MAX_DEPTH {
            return Err("regions that nest less than 100 deep");
        }
        let mut regions = Vec::new();
        loop {
            self.expect("{")?;
            let mut blocks = Vec::new();
            while !self.eat("}") {
                blocks.push(self.block(depth)?);
            }
            regions.push(blocks);
            if !self.eat(",") {
                return self.expect(")").map(|()| regions);
            }
        }
    }

    fn block(&mut self, depth: usize) -> Step<Block<'a>> {
        let mut block = Block::default();
        if self.at("^") {
            block.label = self.take(self.rest.find(['(', ':']).ok_or(":")?)?;
            for argument in self.group("(")?.body().split() {
                let (name, typed) = argument.typed();
                let end = position(typed.0, |byte| byte == b' ')
                    .filter(|end| typed.0[*end..].starts_with(" loc("));
                let of_type = Text(&typed.0[..end.unwrap_or(typed.0.len())]);
                block.arguments.push((value(name)?, of_type));
            }
            self.expect(":")?;
        }
        while !self.at("^") && !self.at("}") {
            block.ops.push(self.op(depth + 1)?);
        }
        Ok(block)
    }
}

fn value(Text(text): Text<'_>) -> Step<Value<'_>> {
    let (name, index) = text.split_once('#').unwrap_or((text, "0"));
    let index = index.parse().ok().filter(|_| name.starts_with('%')).ok_or("a value")?;
    Ok(Value { name, index })
}
