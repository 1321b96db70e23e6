//! Code that never runs, loops that do not end, and cancelling.

use lasur_cpu::{Backend, Cancel, Error};
use lasur_ir::{Builder, Program, Rate, Type, Value, optimise};

use crate::harness::Scene;

/// Counts from each pixel's column up to what `end` gives.
fn counting_to(end: impl Fn(&Builder, Value) -> Value) -> Program {
    let b = Builder::new();
    let column = b.floor(b.input(Type::Float, Rate::COLUMN));
    let (counter, end) = (b.variable(Type::Float, 1), end(&b, column));
    b.set(counter, column);
    let counting = b.begin_loop();
    b.when(b.equal(b.get(counter), end), || b.exit(counting));
    b.set(counter, b.add(b.get(counter), 1.0));
    b.end_loop();
    let outputs = vec![b.get(counter)];
    optimise(&b.finish(outputs)).unwrap()
}

#[test]
fn one_endless_pixel_is_an_error() {
    let program = counting_to(|b, column| b.select(b.equal(column, 5.0), -1.0, column));
    for backend in Backend::available() {
        assert!(matches!(Scene::blank(9, 1).run_on(&program, backend, &Cancel::default()), Err(Error::EndlessLoop)));
    }
}

#[test]
fn spare_lanes_do_not_run_outside_the_picture() {
    assert_eq!(Scene::blank(3, 1).floats(&counting_to(|b, _| b.value(2.0))), [[2.0]; 3]);
}

#[test]
fn a_million_honest_iterations_are_allowed() {
    let program = counting_to(|b, _| b.value(1e6));
    for backend in Backend::available() {
        assert_eq!(Scene::blank(1, 1).run_on(&program, backend, &Cancel::default()).unwrap(), [[1e6f32.to_bits()]]);
    }
}

#[test]
fn cancelling_reaches_into_a_loop() {
    // Within the budget for each group, but hours for the picture.
    let program = counting_to(|b, _| b.value(1e7));
    for backend in Backend::available() {
        let cancel = Cancel::default();
        std::thread::scope(|scope| {
            let run = scope.spawn(|| Scene::blank(4000, 1000).run_on(&program, backend, &cancel));
            std::thread::sleep(std::time::Duration::from_millis(30));
            cancel.cancel();
            assert!(matches!(run.join().unwrap(), Err(Error::Cancelled)));
        });
    }
}

#[test]
fn code_after_an_exit_is_not_mistaken_for_the_same_code_later() {
    let b = Builder::new();
    let x = b.input(Type::Float, Rate::COLUMN);
    let function = b.begin_block();
    b.exit(function);
    b.mul(x, 3.0);
    b.end_block();
    let outputs = vec![b.mul(x, 3.0)];
    assert_eq!(Scene::blank(2, 1).floats(&optimise(&b.finish(outputs)).unwrap()), [[1.5], [4.5]]);
}
