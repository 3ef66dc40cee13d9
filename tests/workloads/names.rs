// A method, a trait's method, a generic function and a closure.
use std::hint::black_box;

mod grid {
    pub struct Cell(pub u64);
    impl Cell {
        #[inline(never)]
        pub fn relax(&self) -> u64 { super::twice(self.0) }
    }
    impl Clone for Cell {
        #[inline(never)]
        fn clone(&self) -> Cell { Cell(self.0 + 1) }
    }
}

#[inline(always)]
fn twice(value: u64) -> u64 { black_box(value) * 2 }

fn main() {
    black_box(grid::Cell(black_box(1)).clone().relax());
}
