use std::cell::Cell;
use std::collections::BTreeMap;
use std::panic;

thread_local!(static DROPS: Cell<u32> = Cell::new(0));

struct Counted(&'static str);

impl Drop for Counted {
    fn drop(&mut self) {
        DROPS.with(|drops| drops.set(drops.get() + 1));
        println!("dropped {}", self.0);
    }
}

fn pick(numbers: &[u64], index: usize) -> u64 {
    let _guard = Counted("a guard");
    numbers[index] * 2
}

fn main() {
    panic::set_hook(Box::new(|_| println!("panicking")));
    let numbers: Vec<u64> = (1..6).map(|n| n * n).collect();
    let mut outcomes = BTreeMap::new();
    for index in [4, 9, 0] {
        let outcome = panic::catch_unwind(|| pick(&numbers, index));
        outcomes.insert(index, outcome.map_err(|error| error.downcast_ref::<String>().cloned()));
    }
    println!("{:?}", outcomes);
    let joined = std::thread::spawn(|| {
        let _guard = Counted("a thread's guard");
        panic::panic_any(7_i32)
    })
    .join();
    println!("{:?}", joined.map(|()| 0).map_err(|error| error.downcast_ref::<i32>().copied()));
    println!("{} drops here", DROPS.with(Cell::get));
}
