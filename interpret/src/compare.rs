//! What a workgroup wrote, against a plain matmul of its tile.

use crate::data::Data;
use crate::fault::{Fault, Kind};
use crate::memory::Buffer;
use crate::{Expected, Result};
use std::collections::{BTreeMap, HashMap};

/// The side of each of the two pictures.
const SIDE: usize = 16;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Mark {
    Right,
    Wrong,
    Unwritten,
}

pub(crate) fn compare(data: &Data<'_>, output: &Buffer, accepted: Expected) -> Result<Vec<Fault>> {
    let number = data.numbers[2];
    let mut written: HashMap<_, _> = output.written(number.bytes()).collect();
    // IREE may deal tiles to workgroups in any order, so a workgroup's is the one that it wrote in.
    let Some(first) = written.keys().min().copied() else {
        return Ok(vec![Fault::new(Kind::UnwrittenOutput, "writes nothing".into())]);
    };
    let tile = tile_around(data, first);
    let [rows, columns] = [0, 1].map(|operand| lines(data, operand, &tile));
    let mut marks = vec![vec![Mark::Right; columns.len()]; rows.len()];
    let (mut wrong, mut unwritten) = (Vec::new(), Vec::new());
    let mut is_product = true;
    for position in &tile {
        let [(row, lhs), (column, rhs)] = [(0, &rows), (1, &columns)]
            .map(|(operand, lines)| &lines[&line_start(data, operand, *position)]);
        let start = data.value(2, *position);
        let (sum, bound) = lhs
            .iter()
            .zip(rhs)
            .fold((0, 0), |(sum, bound), (a, b)| (sum + a * b, bound + (a * b).abs()));
        if f64::from(bound) + start.abs() > number.exact_to() || start.fract() != 0.0 {
            return Err("a sum that the accumulator's type cannot hold exactly".into());
        }
        let expected = start + f64::from(sum);
        let got = written.remove(position).map(|bits| number.decode(bits));
        is_product &= got.is_none_or(|got| got == f64::from(sum));
        match got {
            Some(got) if got == expected => {}
            Some(got) => {
                marks[*row][*column] = Mark::Wrong;
                wrong.push((*position, [*row, *column], got, expected, start));
            }
            None => {
                marks[*row][*column] = Mark::Unwritten;
                unwritten.push((*position, [*row, *column]));
            }
        }
    }

    let (total, index) = (tile.len(), |position| format!("{:?}", coordinates(data, position)));
    let mut faults = Vec::new();
    let is_accepted = is_product && accepted == Expected::SumOrProduct;
    if let Some((position, cell, got, expected, _)) = wrong.first().filter(|_| !is_accepted) {
        let lacks_start = wrong.iter().all(|(.., got, expected, start)| got + start == *expected);
        let message = format!(
            "computes {} of a tile's {total} elements wrongly: {} is {got}, and should be {expected}{}",
            wrong.len(),
            index(*position),
            if lacks_start { ". Each lacks just what the accumulator held" } else { "" }
        );
        faults.push(Fault {
            map: Some(map(&marks, *cell)),
            ..Fault::new(Kind::WrongResult, message)
        });
    }
    if let Some((position, cell)) = unwritten.first() {
        let message = format!(
            "never writes {} of a tile's {total} elements, such as {}",
            unwritten.len(),
            index(*position)
        );
        faults.push(Fault {
            map: Some(map(&marks, *cell)),
            ..Fault::new(Kind::UnwrittenOutput, message)
        });
    }
    let stray = written.keys().min().map(|position| {
        format!(
            "writes out of bounds: {} is in another tile than {}",
            index(*position),
            index(first)
        )
    });
    faults.extend(stray.map(|message| Fault::new(Kind::OutOfBounds, message)));
    Ok(faults)
}

fn coordinates(data: &Data<'_>, mut position: usize) -> Vec<usize> {
    let mut all = Vec::new();
    for (size, _) in data.output_dims().iter().rev() {
        all.push(position % size);
        position /= size;
    }
    all.reverse();
    all
}

/// The position of each element of the tile that holds `position`, in order.
fn tile_around(data: &Data<'_>, position: usize) -> Vec<usize> {
    data.output_dims().into_iter().zip(coordinates(data, position)).fold(
        vec![0],
        |positions, ((size, tile), index)| {
            let start = index / tile * tile;
            positions
                .iter()
                .flat_map(|outer| (start..size.min(start + tile)).map(move |i| outer * size + i))
                .collect()
        },
    )
}

/// Where in an input the numbers start that go into one element of the result.
fn line_start(data: &Data<'_>, operand: usize, position: usize) -> usize {
    data.axes
        .iter()
        .filter_map(|axis| {
            Some(position.checked_div(axis.strides[2])? % axis.size * axis.strides[operand])
        })
        .sum()
}

/// Each line of an input that the tile uses, by its start: its number, counting from 0, and its values.
fn lines(data: &Data<'_>, operand: usize, tile: &[usize]) -> BTreeMap<usize, (usize, Vec<i32>)> {
    let steps =
        data.axes.iter().filter(|axis| axis.strides[2] == 0).fold(vec![0], |steps, axis| {
            steps
                .iter()
                .flat_map(|step| (0..axis.size).map(move |i| step + i * axis.strides[operand]))
                .collect()
        });
    let starts: std::collections::BTreeSet<_> =
        tile.iter().map(|position| line_start(data, operand, *position)).collect();
    let line =
        |start: usize| steps.iter().map(|step| data.value(operand, start + step) as i32).collect();
    starts.into_iter().enumerate().map(|(number, start)| (start, (number, line(start)))).collect()
}

/// The whole tile, scaled down, beside the block of single elements that holds `cell`.
fn map(marks: &[Vec<Mark>], cell: [usize; 2]) -> String {
    let sizes = [marks.len(), marks[0].len()];
    let draw = |origin: [usize; 2], scale: [usize; 2], y: usize| -> String {
        let symbol = |x: usize| {
            let rows = marks.iter().skip(origin[0] + y * scale[0]).take(scale[0]);
            let block: Vec<_> = rows
                .flat_map(|row| row.iter().skip(origin[1] + x * scale[1]).take(scale[1]))
                .collect();
            match block.first() {
                None => ' ',
                Some(first) if block.iter().any(|mark| mark != first) => 'x',
                Some(Mark::Right) => '.',
                Some(Mark::Wrong) => '#',
                Some(Mark::Unwritten) => '_',
            }
        };
        (0..SIDE).map(symbol).collect()
    };
    let (scale, origin) =
        (sizes.map(|size| size.div_ceil(SIDE)), cell.map(|index| index / SIDE * SIDE));
    let mut text = format!("the {} x {} tile", sizes[0], sizes[1]);
    if scale != [1, 1] {
        text +=
            &format!(", and beside it its elements from row {}, column {}", origin[0], origin[1]);
    }
    text += " (. right, # wrong, _ not written, x mixed):";
    for y in 0..SIDE.min(sizes[0]) {
        let detail = if scale == [1, 1] { String::new() } else { draw(origin, [1, 1], y) };
        text += format!("\n{}   {detail}", draw([0, 0], scale, y)).trim_end();
    }
    text
}
