//! Runs small pieces of assembly through the public interface.

mod allocations;
mod arithmetic;
mod atomics;
mod barriers;
mod bounds;
mod cdna5;
mod cost;
mod cross_lane;
mod fuzz;
mod half_floats;
mod launch;
mod matrix;
mod program;
mod races;
mod symbols;
mod transfers;
mod waits;
