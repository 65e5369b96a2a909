//! The tables that this crate's tests read.

#![no_std]
#![forbid(unsafe_code)]

pub mod full {
    ukembed::include_table!("full");
}

pub mod rdna {
    ukembed::include_table!("rdna");
}

pub mod generic {
    ukembed::include_table!("generic");
}

pub mod none {
    ukembed::include_table!("none");
}

pub mod empty {
    ukembed::include_table!("empty");
}
