//! The text of a matmul kernel, of its pattern and of a program for it.

use crate::fill::{RUN_LINE, Values, fill, numbers, texts};
use crate::hardware::{Family, Input, Instruction};

const KERNEL_FILE: &str = include_str!("text/kernel_file.mlir.in");
const KERNEL: &str = include_str!("text/kernel.mlir.in");
const ROTATED_ROWS: &str = include_str!("text/rotated_rows.mlir.in");
const PADDED_ROWS: &str = include_str!("text/padded_rows.mlir.in");
const PATTERN: &str = include_str!("text/pattern.mlir.in");
const PROGRAM: &str = include_str!("text/program.mlir.in");

/// What a lane loads, stores or reads at once. A step takes eight of each row.
const PIECE_BYTES: u32 = 16;

/// The op that a kernel is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Form {
    /// M x K by N x K.
    Plain,
    /// ? x 128 x K by N x K, which IREE makes of an M that is a dynamic multiple of 128.
    Blocked,
}

pub(crate) struct MatmulTemplate<'a> {
    pub instruction: Instruction,
    /// That of the plain kernel, and of the file that holds each form.
    pub name: String,
    pub forms: &'a [Form],
}

impl MatmulTemplate<'_> {
    pub(crate) fn kernel_file(&self) -> String {
        let head = fill(KERNEL_FILE, &self.values(Form::Plain));
        format!("{RUN_LINE}\n{head}{}", self.in_each_form(KERNEL))
    }

    pub(crate) fn pattern_file(&self) -> String {
        format!("{RUN_LINE}{}", self.in_each_form(PATTERN))
    }

    pub(crate) fn program(&self) -> String {
        fill(PROGRAM, &self.values(Form::Plain))
    }

    fn in_each_form(&self, template: &str) -> String {
        self.forms.iter().map(|form| format!("\n{}", fill(template, &self.values(*form)))).collect()
    }

    fn values(&self, form: Form) -> Values {
        let instruction = self.instruction;
        let own = vec![("name", self.name.clone()), ("intrinsic", instruction.intrinsic())];
        let parts = [types, waves, rows, reads].map(|part| part(instruction));
        [own, parts.concat(), op(form)].concat()
    }
}

fn types(Instruction { input, element, .. }: Instruction) -> Values {
    let (zero, add) = if input == Input::I8 { ("0", "arith.addi") } else { ("0.0", "arith.addf") };
    texts([("input", element), ("sum", input.sum()), ("zero", zero), ("add", add)])
}

/// How 256 threads share out a tile of 8 x 8 blocks.
fn waves(instruction: Instruction) -> Values {
    let lanes = instruction.lanes();
    let groups = lanes / 16;
    let waves_m = 256 / lanes / 2;
    let sizes = numbers([
        ("lanes", lanes),
        ("groups", groups),
        ("waves_m", waves_m),
        ("blocks_m", 8 / waves_m),
        ("results", 16 / groups),
    ]);
    // A lane's results are neighbours in their block, except on RDNA 3, where the groups alternate.
    let (rows, row_sizes) = match instruction.family {
        Family::Rdna3 => ("%element, %lane_group", "$results, $groups"),
        Family::Mfma | Family::Rdna4 | Family::Cdna5 => {
            ("%lane_group, %element", "$groups, $results")
        }
    };
    [sizes, texts([("rows", rows), ("row_sizes", row_sizes)])].concat()
}

/// The layout of a staged row. Each is free of bank conflicts on all that was measured of its family.
fn rows(instruction: Instruction) -> Values {
    let piece = PIECE_BYTES / instruction.input.bytes();
    let (staging, pieces) = match instruction.family {
        Family::Mfma => (ROTATED_ROWS, 8),
        Family::Rdna3 | Family::Rdna4 | Family::Cdna5 => (PADDED_ROWS, 9),
    };
    let sizes = [
        ("piece", piece),
        ("two_pieces", 2 * piece),
        ("half_step", 4 * piece),
        ("step", 8 * piece),
        ("row_length", pieces * piece),
    ];
    [numbers(sizes), texts([("staging", staging.trim_end())])].concat()
}

/// What a lane reads of a staged row in one turn: a piece, or two if one instruction takes that much.
fn reads(instruction: Instruction) -> Values {
    let piece = PIECE_BYTES / instruction.input.bytes();
    let in_lane = instruction.depth / instruction.lanes_in_a_row();
    let read = piece.max(in_lane);
    let sizes = numbers([
        ("in_lane", in_lane),
        ("read", read),
        ("instructions", read / in_lane),
        ("turn", read * instruction.lanes_in_a_row()),
    ]);
    let lane_piece = if instruction.lanes_in_a_row() == 1 { "%c0" } else { "%group" };
    [sizes, texts([("lane_piece", lane_piece)])].concat()
}

fn op(form: Form) -> Values {
    let is_blocked = form == Form::Blocked;
    // Each is nothing in the plain form.
    let outer = [
        ("suffix", "_blocked"),
        ("outer", "1x"),
        ("outer_index", "%c0, "),
        ("outer_offset", "0, "),
        ("outer_size", "1, "),
        ("outer_loop", "o, "),
        ("outer_iterator", "\"parallel\", "),
        ("kernel_remark", include_str!("text/blocked_kernel_remark.mlir.in")),
        ("pattern_remark", include_str!("text/blocked_pattern_remark.mlir.in")),
    ];
    let mut values = texts(outer.map(|(name, text)| (name, if is_blocked { text } else { "" })));
    let m_dimension = u32::from(is_blocked);
    values.extend(numbers([("m_dimension", m_dimension), ("k_dimension", m_dimension + 1)]));
    values
}
