//! A picture of which elements of a region are right.

/// The side of each of the two pictures.
const SIDE: usize = 16;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Mark {
    Right,
    Wrong,
    Unwritten,
}

/// The whole tile, scaled down, beside the block of single elements that holds the one at `index`.
/// `marks` has rows of `width`.
pub(crate) fn map(marks: &[Mark], width: usize, index: usize, noun: &str) -> String {
    let sizes = [marks.len() / width, width];
    let scale = sizes.map(|size| size.div_ceil(SIDE));
    let origin = [index / width, index % width].map(|index| index / SIDE * SIDE);
    let mut text = format!("the {} x {} {noun}", sizes[0], sizes[1]);
    if scale != [1, 1] {
        text +=
            &format!(", and beside it its elements from row {}, column {}", origin[0], origin[1]);
    }
    text += " (. right, # wrong, _ not written, x mixed):";
    for y in 0..SIDE.min(sizes[0]) {
        let mut line = draw_line(marks, width, [y * scale[0], 0], scale);
        if scale != [1, 1] {
            line += "   ";
            line += &draw_line(marks, width, [origin[0] + y, origin[1]], [1, 1]);
        }
        text += "\n";
        text += line.trim_end();
    }
    text
}

/// Each character stands for a block of `scale` elements, the first of which starts at `corner`.
fn draw_line(marks: &[Mark], width: usize, corner: [usize; 2], scale: [usize; 2]) -> String {
    let symbol = |x: usize| {
        let rows = marks.chunks(width).skip(corner[0]).take(scale[0]);
        let mut block =
            rows.flat_map(|row| row.iter().skip(corner[1] + x * scale[1]).take(scale[1]));
        match block.next() {
            None => ' ',
            Some(first) if block.any(|mark| mark != first) => 'x',
            Some(Mark::Right) => '.',
            Some(Mark::Wrong) => '#',
            Some(Mark::Unwritten) => '_',
        }
    };
    (0..SIDE).map(symbol).collect()
}
