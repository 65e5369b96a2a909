//! What the runtime and the hardware set up before a kernel's first instruction.

use crate::assembly::Descriptor;
use crate::bits::low_bits;
use crate::instruction::{EXEC, TTMP, VCC};
use crate::memory::{CONSTANTS, SCRATCH_APERTURE, WORKGROUP_APERTURE, buffer_address};
use crate::target::Family;
use crate::wave::Registers;
use crate::{Invocation, Unmodelled};

/// The constants start with HSA's dispatch packet, and the arguments follow it.
const PACKET_BYTES: usize = 64;
const ARGUMENTS: u64 = CONSTANTS + PACKET_BYTES as u64;

/// The resource for scratch: swizzled, of any size, and with the lane added to the index.
const SCRATCH_RESOURCE: [u64; 2] = [1 << 63 | SCRATCH_APERTURE, 1 << (32 + 23) | 0xffff_ffff];

pub(crate) fn constants<B>(
    descriptor: &Descriptor,
    invocation: &Invocation<'_, B>,
) -> Result<Vec<u8>, Unmodelled> {
    let mut bytes = dispatch_packet(descriptor, invocation.grid);
    let mut buffers = (0..invocation.buffers.len()).map(buffer_address);
    let mut constants = invocation.constants.iter().map(|constant| u64::from(*constant));
    let too_few = |what| Unmodelled(format!("a kernel that takes more {what} than it is given"));
    for argument in &descriptor.arguments {
        let value = match (argument.kind.as_str(), argument.size) {
            ("global_buffer", 8) => buffers.next().ok_or_else(|| too_few("buffers"))?,
            ("by_value", 1..=4) => constants.next().ok_or_else(|| too_few("constants"))?,
            ("by_value", 8) => {
                let halves = constants.next().zip(constants.next());
                halves.map(|(low, high)| high << 32 | low).ok_or_else(|| too_few("constants"))?
            }
            (kind, 1..=8) if kind.starts_with("hidden_") => {
                hidden(kind, descriptor, invocation.grid)
            }
            (kind, size) => return Err(Unmodelled(format!("a `{kind}` argument of {size} bytes"))),
        };
        let start = PACKET_BYTES + argument.offset;
        bytes.resize(bytes.len().max(start + argument.size), 0);
        bytes[start..][..argument.size].copy_from_slice(&value.to_le_bytes()[..argument.size]);
    }
    Ok(bytes)
}

fn hidden(kind: &str, descriptor: &Descriptor, grid: [u32; 3]) -> u64 {
    match kind {
        "hidden_block_count_x" => grid[0].into(),
        "hidden_block_count_y" => grid[1].into(),
        "hidden_block_count_z" => grid[2].into(),
        "hidden_group_size_x" => descriptor.workgroup_size[0].into(),
        "hidden_group_size_y" => descriptor.workgroup_size[1].into(),
        "hidden_group_size_z" => descriptor.workgroup_size[2].into(),
        "hidden_grid_dims" => 3,
        "hidden_shared_base" => WORKGROUP_APERTURE >> 32,
        "hidden_private_base" => SCRATCH_APERTURE >> 32,
        // Offsets, remainders, and pointers to services that there are none of.
        _ => 0,
    }
}

fn dispatch_packet(descriptor: &Descriptor, grid: [u32; 3]) -> Vec<u8> {
    let size = descriptor.workgroup_size;
    let (header, dimensions, reserved) = (0, 3, 0);
    let shorts = [header, dimensions, size[0], size[1], size[2], reserved];
    let threads = [0, 1, 2].map(|axis| grid[axis].wrapping_mul(size[axis]));
    let words = threads.into_iter().chain([descriptor.scratch_bytes, descriptor.workgroup_bytes]);
    let mut bytes = Vec::from_iter(shorts.iter().flat_map(|short| (*short as u16).to_le_bytes()));
    bytes.extend(words.flat_map(u32::to_le_bytes));
    bytes.extend([0, ARGUMENTS].into_iter().flat_map(u64::to_le_bytes));
    bytes.resize(PACKET_BYTES, 0);
    bytes
}

/// The first scalar registers, which are the same in every wave of a launch.
pub(crate) fn user_registers(descriptor: &Descriptor, constants: &[u8]) -> Vec<u32> {
    let pairs: [(&str, &[u64]); 6] = [
        ("user_sgpr_private_segment_buffer", &SCRATCH_RESOURCE),
        ("user_sgpr_dispatch_ptr", &[CONSTANTS]),
        ("user_sgpr_queue_ptr", &[0]),
        ("user_sgpr_kernarg_segment_ptr", &[ARGUMENTS]),
        ("user_sgpr_dispatch_id", &[0]),
        ("user_sgpr_flat_scratch_init", &[0]),
    ];
    let enabled = pairs.iter().filter(|(name, _)| descriptor.directive(name) != 0);
    let values = enabled.flat_map(|(_, values)| *values);
    let mut words = Vec::from_iter(values.flat_map(|value| [*value as u32, (value >> 32) as u32]));
    if descriptor.directive("user_sgpr_private_segment_size") != 0 {
        words.push(descriptor.scratch_bytes);
    }
    // Firmware that preloads arguments skips the prologue that loads them. Both are done here.
    let arguments =
        constants[PACKET_BYTES..].as_chunks().0.iter().map(|it| u32::from_le_bytes(*it));
    let preloaded =
        arguments.skip(descriptor.directive("user_sgpr_kernarg_preload_offset") as usize);
    words.extend(preloaded.take(descriptor.directive("user_sgpr_kernarg_preload_length") as usize));
    let count = (descriptor.directive("user_sgpr_count") as usize).max(words.len());
    words.resize(count.min(32), 0);
    words
}

pub(crate) fn set_up_wave(
    registers: &mut Registers,
    descriptor: &Descriptor,
    user_registers: &[u32],
    workgroup: [u32; 3],
    wave: usize,
) {
    let mut words = user_registers.to_vec();
    if descriptor.target.family.is_gfx12() {
        let temporaries = &mut registers.scalars.words[TTMP..];
        if descriptor.target.family == Family::Cdna5 {
            // The workgroup's place in its cluster. A launch has no clusters.
            temporaries[6] = 0;
        }
        temporaries[7] = workgroup[2] << 16 | workgroup[1] & 0xffff;
        temporaries[8] = (wave as u32) << 25;
        temporaries[9] = workgroup[0];
    } else {
        let system = [
            ("system_sgpr_workgroup_id_x", workgroup[0]),
            ("system_sgpr_workgroup_id_y", workgroup[1]),
            ("system_sgpr_workgroup_id_z", workgroup[2]),
            ("system_sgpr_private_segment_wavefront_offset", 0),
        ];
        words.extend(system.iter().filter(|it| descriptor.directive(it.0) != 0).map(|it| it.1));
    }
    registers.scalars.words[..words.len()].copy_from_slice(&words);
    let first_thread = wave * descriptor.target.lanes;
    let threads = (descriptor.threads() - first_thread).min(descriptor.target.lanes);
    registers.set_pair(EXEC, low_bits(threads as u32));
    registers.set_pair(VCC, 0);
    set_thread_ids(registers, descriptor, first_thread as u32);
}

fn set_thread_ids(registers: &mut Registers, descriptor: &Descriptor, first_thread: u32) {
    let [width, height, _] = descriptor.workgroup_size;
    let last_axis = descriptor.directive("system_vgpr_workitem_id") as usize;
    for (lane, thread) in (first_thread..first_thread + 64).enumerate() {
        let ids = [thread % width, thread / width % height, thread / width / height];
        let enabled = ids.into_iter().enumerate().filter(|(axis, _)| *axis <= last_axis);
        if descriptor.target.family == Family::Cdna1 {
            enabled.for_each(|(axis, id)| registers.vectors[axis][lane] = id);
        } else {
            registers.vectors[0][lane] = enabled.fold(0, |ids, (axis, id)| ids | id << (10 * axis));
        }
    }
}
