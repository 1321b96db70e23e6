//! Branches, loops, `switch`, `return` and `discard`.

use crate::support::{check, program, run_at, shader};

#[test]
fn the_first_true_arm_runs() {
    let sort = "int f(int x) { int r; if (x < 1) r = 1; else if (x < 2) r = 2; else if (x < 3) { r = 3; } else r = 4; return r; }";
    check(&[
        (sort, "", "f(one - 1), f(one), f(two), f(two + 1)", [1, 2, 3, 4]),
        (sort, "", "f(0), f(1), f(2), f(3)", [1, 2, 3, 4]),
        ("", "int r; if (one == 1) if (two == 1) r = 1; else r = 2;", "r", [2; 4]),
    ]);
}

#[test]
fn loops_break_and_continue() {
    check(&[
        ("", "int s; for (int i = 0; ; i++) { if (i == two) continue; if (i > 4) break; s += i; }", "s", [8; 4]),
        ("", "int s, i; do { if (++i == 1) continue; s += i; } while (i < 3); do s++; while (false);", "s", [6; 4]),
        ("", "int i; while (bool more = i < 3) i += int(more);", "i", [3; 4]),
        ("", "int s; for (int i; i++ < 3;) for (int j; j < 9; j++, s++) if (j == i) break;", "s", [6; 4]),
        ("", "int s; for (; s < 5; s += two); while (false) s = 0;", "s", [6; 4]),
    ]);
}

#[test]
fn return_leaves_any_depth() {
    let find = "int find(int n, out int steps) {
        for (int i = 0; i < 9; i++) for (int j = 0; j < 9; j++) { steps++; switch (i * j) { case 6: if (i == n) return j; } }
        return -1;
    }";
    check(&[(find, "int a, b;", "find(two, a), a, find(one + 4, b), b", [3, 22, -1, 81])]);
    let early =
        shader("void main() { gl_FragColor = vec4(1); if (gl_FragCoord.x < 1.) return; gl_FragColor = vec4(2); }");
    assert_eq!([0, 1].map(|column| run_at(&early, [column, 0]).0[0]), [1.0, 2.0]);
}

#[test]
fn cases_fall_through() {
    let choose = "int f(int x) { int r; switch (x) { case 0: r += 1; case 1: case 2: r += 2; break; default: r += 4; case -3: r += 8; } return r; }";
    check(&[
        (choose, "", "f(one - 1), f(two), f(two * 9), f(-one - two)", [3, 2, 12, 8]),
        (choose, "", "f(0), f(2), f(18), f(-3)", [3, 2, 12, 8]),
        (
            "",
            "int s; for (int i; i < 4; i++) { switch (i) { case 1: continue; case 2: break; default: s += 10; } s++; }",
            "s",
            [23; 4],
        ),
        ("", "int r; switch (one) { case 1: int a = two + 3; case 2: r = a; }", "r", [5; 4]),
        ("", "int r = 1; switch (two) { case 1: int a = 5; case 2: r = a; }", "r", [0; 4]),
    ]);
}

#[test]
fn a_discarded_fragment_runs_on() {
    let shader = shader(&program("", "if (gl_FragCoord.x > 1.) discard;", "3"));
    assert_eq!([0, 1].map(|column| run_at(&shader, [column, 0])), [([3.0; 4], false), ([3.0; 4], true)]);
}

#[test]
fn discard_ends_the_outermost_loop() {
    let text = program("void stop(int n) { if (n == two) discard; }", "int n; for (;;) for (;;) stop(++n);", "n");
    assert_eq!(run_at(&shader(&text), [0, 0]), ([2.0; 4], true));
}

#[test]
fn an_endless_loop_compiles() {
    let shader = shader(&program("float f() { for (;;) {} return 1.; }", "", "f() + f()"));
    assert_eq!(shader.program.outputs().len(), 5);
}
