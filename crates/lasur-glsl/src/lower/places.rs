//! Variables and their parts. What is never written stays a list of values, and the rest is one IR array for each leaf.

use std::rc::Rc;

use lasur_ir::{Value, Variable};
use smallvec::SmallVec;

use super::Lowering;
use crate::NO_VARYING;
use crate::builtins::Scalars;
use crate::context::{Note, Outcome};
use crate::tree::{ExpressionId, Home, Kind, Supplied, UniformScalar, VariableId};
use crate::types::{Scalar, Slot, Type};
use crate::{Dialect, Input};

/// Scalars that never change. They are fetched one by one, so that only those that are used become inputs.
#[derive(Clone)]
pub enum Origin<'a> {
    Values(Rc<[Value]>),
    Constant(&'a [(Scalar, u32)]),
    Uniforms,
    Varyings,
    Supplied(Supplied),
}

#[derive(Clone)]
pub enum Place<'a> {
    /// The scalars from this offset on.
    Fixed(Origin<'a>, usize),
    Stored(Stored),
}

#[derive(Clone)]
pub struct Stored {
    /// The leaves of each alternative, one after another.
    leaves: SmallVec<[Variable; 4]>,
    /// Which alternative it is, after a computed index into a vector or a matrix.
    choice: Option<Value>,
    /// Which element it is of the arrays round it, counted through all of them.
    element: Option<Value>,
}

impl Place<'_> {
    pub fn of(values: &[Value]) -> Self {
        Self::Fixed(Origin::Values(values.into()), 0)
    }
}

impl Stored {
    /// Keeps the leaves at `kept` in each alternative, which has `width` of them.
    fn narrow(mut self, width: usize, kept: impl Iterator<Item = usize> + Clone) -> Self {
        self.leaves = self.leaves.chunks(width).flat_map(|leaves| kept.clone().map(|at| leaves[at])).collect();
        self
    }
}

impl<'a> Lowering<'a> {
    pub(super) fn zeros(&mut self, ty: Type) -> Outcome<Scalars> {
        self.charge_for(ty)?;
        let mut zeros = Scalars::new();
        self.module.types.for_each_slot(ty, |slot| zeros.push(self.b.constant(slot.scalar.in_ir(), 0)));
        Ok(zeros)
    }

    /// A mutable place that holds zeros.
    pub(super) fn allocate(&mut self, ty: Type) -> Outcome<Place<'a>> {
        self.charge_for(ty)?;
        let mut leaves = SmallVec::new();
        self.module.types.for_each_slot(ty, |slot| {
            if slot.index == 0 {
                leaves.push(self.b.variable(slot.scalar.in_ir(), slot.length));
            }
        });
        Ok(Place::Stored(Stored { leaves, choice: None, element: None }))
    }

    /// Starts a variable's life, at `value` or at zero.
    pub(super) fn declare(&mut self, variable: VariableId, value: Option<Scalars>) -> Outcome<()> {
        let ty = self.module[variable].ty;
        let place = if self.module[variable].is_written {
            let place = self.allocate(ty)?;
            value.inspect(|value| self.write(&place, ty, value));
            place
        } else {
            Place::of(&value.map_or_else(|| self.zeros(ty), Ok)?)
        };
        self.bindings.insert(variable, place);
        Ok(())
    }

    fn fixed(&mut self, origin: &Origin<'a>, at: usize) -> Value {
        match origin {
            Origin::Values(values) => values[at],
            Origin::Constant(words) => self.b.constant(words[at].0.in_ir(), words[at].1),
            Origin::Supplied(supplied) => self.supplied(*supplied, at),
            Origin::Varyings => self.input(Input::Varying { word: at, flat: self.module.varying_words[at].1 }),
            Origin::Uniforms => match self.module.uniform_scalars[at] {
                UniformScalar::Word { index, component } => self.input(Input::Uniform { index, component }),
                UniformScalar::Sampler(sampler) => {
                    self.samplers_named.insert(sampler);
                    self.b.value(sampler)
                }
                UniformScalar::Unsupported => self.b.value(-1),
            },
        }
    }

    /// `inner` as one of `length` in the `outer`-th of several.
    fn flatten(&self, outer: Option<Value>, length: u32, inner: Value) -> Value {
        outer.map_or(inner, |outer| self.b.iadd(self.b.imul(outer, length), inner))
    }

    fn index_of(&self, stored: &Stored, slot: Slot) -> Value {
        self.flatten(stored.element, slot.length, self.b.value(slot.index))
    }

    pub(super) fn read(&mut self, place: &Place<'a>, ty: Type) -> Outcome<Scalars> {
        self.charge_for(ty)?;
        let size = self.module.types.size(ty);
        let stored = match place {
            Place::Fixed(origin, offset) => return Ok((0..size).map(|at| self.fixed(origin, offset + at)).collect()),
            Place::Stored(stored) => stored,
        };
        // Loads take memory, though the builder does not count them.
        self.charge(size + stored.leaves.len())?;
        let mut values = Scalars::with_capacity(size);
        self.module.types.for_each_slot(ty, |slot| {
            let index = self.index_of(stored, slot);
            let load = |&leaf| self.b.load(leaf, index);
            values.push(match stored.choice {
                None => load(&stored.leaves[slot.leaf]),
                Some(choice) => {
                    self.b.pick(&stored.leaves[slot.leaf..].iter().step_by(size).map(load).collect::<Scalars>(), choice)
                }
            });
        });
        Ok(values)
    }

    pub(super) fn write(&self, place: &Place<'a>, ty: Type, values: &[Value]) {
        let Place::Stored(stored) = place else { unreachable!("a variable that is written is stored") };
        let (b, mut at) = (self.b, 0);
        self.module.types.for_each_slot(ty, |slot| {
            let (index, value) = (self.index_of(stored, slot), values[at]);
            at += 1;
            let Some(choice) = stored.choice else { return b.store(stored.leaves[slot.leaf], index, value) };
            for (&leaf, alternative) in stored.leaves[slot.leaf..].iter().step_by(values.len()).zip(0..) {
                b.store(leaf, index, b.select(b.iequal(choice, alternative), value, b.load(leaf, index)));
            }
        });
    }

    /// Where the value of `id` is. Its indices are computed here, once.
    pub(super) fn place(&mut self, id: ExpressionId) -> Outcome<Place<'a>> {
        let module = self.module;
        let (base, index) = match module[id].kind {
            Kind::Variable(variable) => return self.variable(variable, id),
            Kind::Index(base, index) => (base, Some(index)),
            Kind::Member(base, _) | Kind::Swizzle(base, _) => (base, None),
            _ => return Ok(Place::of(&self.value(id)?)),
        };
        let whole = self.deeper(|this| this.place(base))?;
        self.charge(1)?;
        if let Some(index) = index {
            let index = self.value(index)?[0];
            return self.element(whole, module[base].ty, index);
        }
        let width = module.types.extent(module[base].ty).leaves as usize;
        Ok(match (&module[id].kind, whole) {
            (Kind::Member(_, member), Place::Fixed(origin, offset)) => {
                Place::Fixed(origin, offset + member.offset as usize)
            }
            (Kind::Member(_, member), Place::Stored(stored)) => {
                let first = member.first_leaf as usize;
                Place::Stored(stored.narrow(width, first..first + module.types.extent(member.ty).leaves as usize))
            }
            (Kind::Swizzle(_, picked), Place::Fixed(origin, offset))
                if picked.windows(2).all(|pair| pair[0] + 1 == pair[1]) =>
            {
                Place::Fixed(origin, offset + usize::from(picked[0]))
            }
            (Kind::Swizzle(_, picked), Place::Fixed(origin, offset)) => {
                Place::of(&picked.iter().map(|&at| self.fixed(&origin, offset + usize::from(at))).collect::<Scalars>())
            }
            (Kind::Swizzle(_, picked), Place::Stored(stored)) => {
                Place::Stored(stored.narrow(width, picked.iter().map(|&at| at.into())))
            }
            (_, whole) => whole,
        })
    }

    fn variable(&mut self, variable: VariableId, mention: ExpressionId) -> Outcome<Place<'a>> {
        let module = self.module;
        Ok(match &module[variable].home {
            Home::Constant(words) => Place::Fixed(Origin::Constant(words), 0),
            Home::Uniform(first) => Place::Fixed(Origin::Uniforms, *first),
            Home::Varying(first) => Place::Fixed(Origin::Varyings, *first),
            Home::Unmatched(note) => return Err(self.context.report(Note::clone(note))),
            Home::Supplied(Supplied::Unknown) => {
                let message = format!("{NO_VARYING} `{}` a value", self.context.text(module[variable].name.symbol));
                let hint = if module.dialect == Some(Dialect::Isf) {
                    "an ISF shader's vertex shader lies beside it, under the same name with `.vs`"
                } else {
                    "with no vertex shader there are only texture coordinates, as in `varying vec2 vUV;`, and on a \
                     `--mesh` also vNormal, vPosition, vViewPosition, vWorldPosition, vTangent, vColor and their like"
                };
                return Err(self.context.report(Note::error(module[mention].span, message).hint(hint)));
            }
            Home::Supplied(supplied) => Place::Fixed(Origin::Supplied(*supplied), 0),
            Home::Private { .. } => {
                // Copying the list of leaves is work too.
                self.charge(module.types.extent(module[variable].ty).leaves as usize / 16)?;
                self.bindings[&variable].clone()
            }
        })
    }

    fn element(&mut self, whole: Place<'a>, ty: Type, index: Value) -> Outcome<Place<'a>> {
        let b = self.b;
        let (element, length) = self.module.types.elements(ty).expect("only what has elements is indexed");
        let size = self.module.types.size(element);
        let clamped = || b.imin(b.imax(index, 0), length - 1);
        let known = b.constant_of(index).map(|index| index.cast_signed().clamp(0, length as i32 - 1) as usize);
        Ok(match (whole, known) {
            (Place::Fixed(origin, offset), Some(known)) => Place::Fixed(origin, offset + known * size),
            (fixed @ Place::Fixed(..), None) => {
                let all = self.read(&fixed, ty)?;
                let pick = |at| b.pick(&all[at..].iter().copied().step_by(size).collect::<Scalars>(), index);
                Place::of(&(0..size).map(pick).collect::<Scalars>())
            }
            (Place::Stored(stored), _) if matches!(ty, Type::Array(_)) => {
                // The IR clamps the index of a plain array by itself.
                let is_plain = stored.element.is_none() && self.module.types.extent(element).depth == 0;
                let element = if is_plain { index } else { self.flatten(stored.element, length, clamped()) };
                Place::Stored(Stored { element: Some(element), ..stored })
            }
            (Place::Stored(stored), Some(known)) => {
                Place::Stored(stored.narrow(size * length as usize, known * size..(known + 1) * size))
            }
            (Place::Stored(stored), None) => {
                Place::Stored(Stored { choice: Some(self.flatten(stored.choice, length, clamped())), ..stored })
            }
        })
    }
}
