//! Functions of whole vectors and matrices. Matrices are in column order.

use lasur_ir::{Builder, Compound, Value};
use smallvec::{SmallVec, smallvec};

use super::Scalars;
use crate::types::Shape;

fn pairwise(x: &[Value], y: &[Value], combine: impl Fn(Value, Value) -> Value) -> Scalars {
    x.iter().zip(y).map(|(&x, &y)| combine(x, y)).collect()
}

pub fn length(b: &Builder, vector: &[Value]) -> Value {
    if let [single] = *vector { b.abs(single) } else { b.sqrt(b.dot(vector, vector)) }
}

pub fn distance(b: &Builder, _: Shape, x: &[Scalars]) -> Scalars {
    smallvec![length(b, &pairwise(&x[0], &x[1], |from, to| b.sub(from, to)))]
}

pub fn cross(b: &Builder, _: Shape, x: &[Scalars]) -> Scalars {
    let term = |i: usize, j: usize| b.mul(x[0][i], x[1][j]);
    [(1, 2), (2, 0), (0, 1)].into_iter().map(|(i, j)| b.sub(term(i, j), term(j, i))).collect()
}

pub fn normalise(b: &Builder, _: Shape, x: &[Scalars]) -> Scalars {
    let scale = b.op(Compound::InverseSqrt, &[b.dot(&x[0], &x[0])]);
    x[0].iter().map(|&component| b.mul(component, scale)).collect()
}

pub fn face_forward(b: &Builder, _: Shape, x: &[Scalars]) -> Scalars {
    let faces = b.less(b.dot(&x[2], &x[1]), 0.0);
    x[0].iter().map(|&normal| b.select(faces, normal, b.neg(normal))).collect()
}

pub fn reflect(b: &Builder, _: Shape, x: &[Scalars]) -> Scalars {
    let twice = b.mul(2.0, b.dot(&x[1], &x[0]));
    pairwise(&x[0], &x[1], |incident, normal| b.sub(incident, b.mul(twice, normal)))
}

pub fn refract(b: &Builder, _: Shape, x: &[Scalars]) -> Scalars {
    let (cosine, eta) = (b.dot(&x[1], &x[0]), x[2][0]);
    let squared = b.sub(1.0, b.mul(b.mul(eta, eta), b.sub(1.0, b.mul(cosine, cosine))));
    let (is_reflected, bend) = (b.less(squared, 0.0), b.add(b.mul(eta, cosine), b.sqrt(squared)));
    pairwise(&x[0], &x[1], |incident, normal| {
        b.select(is_reflected, 0.0, b.sub(b.mul(eta, incident), b.mul(bend, normal)))
    })
}

pub fn outer_product(b: &Builder, _: Shape, x: &[Scalars]) -> Scalars {
    x[1].iter().flat_map(|&across| x[0].iter().map(move |&down| b.mul(down, across))).collect()
}

pub fn transpose(_: &Builder, shape: Shape, x: &[Scalars]) -> Scalars {
    let rows = usize::from(shape.rows);
    (0..rows).flat_map(|row| x[0][row..].iter().step_by(rows).copied()).collect()
}

/// The determinant of `matrix` without one column and one row, with its sign.
fn cofactor(b: &Builder, matrix: &[Value], side: usize, column: usize, row: usize) -> Value {
    let kept = matrix.iter().enumerate().filter(|(at, _)| at / side != column && at % side != row);
    let minor: SmallVec<[Value; 9]> = kept.map(|(_, &value)| value).collect();
    let value = expand(b, &minor, side - 1);
    if (column + row).is_multiple_of(2) { value } else { b.neg(value) }
}

/// The determinant, by the first column. The builder merges the minors that repeat.
fn expand(b: &Builder, matrix: &[Value], side: usize) -> Value {
    if side == 1 {
        return matrix[0];
    }
    let cofactors: Scalars = (0..side).map(|row| cofactor(b, matrix, side, 0, row)).collect();
    b.dot(&matrix[..side], &cofactors)
}

pub fn determinant(b: &Builder, shape: Shape, x: &[Scalars]) -> Scalars {
    smallvec![expand(b, &x[0], shape.rows.into())]
}

pub fn inverse(b: &Builder, shape: Shape, x: &[Scalars]) -> Scalars {
    let side = usize::from(shape.rows);
    let determinant = expand(b, &x[0], side);
    (0..side * side).map(|at| b.div(cofactor(b, &x[0], side, at % side, at / side), determinant)).collect()
}
