//! A thread for a value that cannot move between threads.

use std::sync::mpsc::{self, Sender};
use std::thread::{self, JoinHandle};

use crate::{Error, guard};

/// Layout recurses, with large frames, as deep as the elements are nested. Only what is used of this takes memory.
const STACK: usize = 256 << 20;

/// It says whether the value is still sound.
type Task<T> = Box<dyn FnOnce(&mut T) -> bool + Send>;

pub struct Worker<T> {
    running: Option<(Sender<Task<T>>, JoinHandle<()>)>,
}

fn gone<E>(_: E) -> Error {
    "it has failed on an earlier frame".into()
}

impl<T: 'static> Worker<T> {
    pub fn new(make: impl FnOnce() -> Result<T, Error> + Send + 'static) -> Result<Self, Error> {
        let ((tasks, queue), (tell, told)) = (mpsc::channel::<Task<T>>(), mpsc::channel());
        let thread =
            thread::Builder::new().name("lasur-html".into()).stack_size(STACK).spawn(move || match guard(make) {
                Ok(mut value) => {
                    _ = tell.send(Ok(()));
                    _ = queue.into_iter().all(|task| task(&mut value));
                }
                Err(error) => _ = tell.send(Err(error)),
            })?;
        let worker = Self { running: Some((tasks, thread)) };
        told.recv().map_err(gone)?.map(|()| worker)
    }

    /// Does something to the value, and waits for that. After a failure, the value is not used again.
    pub fn run<R: Send + 'static>(
        &self,
        work: impl FnOnce(&mut T) -> Result<R, Error> + Send + 'static,
    ) -> Result<R, Error> {
        let (tell, told) = mpsc::channel();
        let task = move |value: &mut T| {
            let result = guard(|| work(value));
            let is_sound = result.is_ok();
            _ = tell.send(result);
            is_sound
        };
        self.running.as_ref().expect("it runs until it is dropped").0.send(Box::new(task)).map_err(gone)?;
        told.recv().map_err(gone)?
    }
}

impl<T> Drop for Worker<T> {
    fn drop(&mut self) {
        if let Some((tasks, thread)) = self.running.take() {
            drop(tasks);
            _ = thread.join();
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_panic_is_an_error_and_ends_the_work() {
        let worker = super::Worker::new(|| Ok(std::rc::Rc::new(3))).unwrap();
        assert_eq!(worker.run(|value| Ok(**value)).unwrap(), 3);
        assert!(worker.run::<()>(|_| panic!("no box")).unwrap_err().to_string().ends_with("no box"));
        assert!(worker.run(|value| Ok(**value)).is_err());
    }
}
