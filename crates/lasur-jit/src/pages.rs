//! Executable memory, which is all that depends on the operating system.
//!
//! No thread can ever both write the pages and run them.

pub(crate) use self::system::Pages;

#[cfg(not(all(target_os = "macos", target_arch = "aarch64")))]
mod system {
    use std::io;

    use memmap2::{Mmap, MmapMut};

    #[derive(Debug)]
    pub(crate) struct Pages(Mmap);

    impl Pages {
        pub(crate) fn new(bytes: &[u8]) -> io::Result<Self> {
            let mut pages = MmapMut::map_anon(bytes.len())?;
            pages.copy_from_slice(bytes);
            let pages = pages.make_exec()?;
            dynasmrt::cache_control::synchronize_icache(&pages);
            Ok(Self(pages))
        }

        pub(crate) fn start(&self) -> *const u8 {
            self.0.as_ptr()
        }
    }
}

/// Apple silicon's hardened runtime lets only `MAP_JIT` pages run. Each thread chooses to write them or to run them.
#[cfg(all(target_os = "macos", target_arch = "aarch64"))]
#[expect(unsafe_code, reason = "no library maps memory so")]
mod system {
    use std::{io, ptr};

    use libc::{MAP_ANON, MAP_FAILED, MAP_JIT, MAP_PRIVATE, PROT_EXEC, PROT_READ, PROT_WRITE};

    #[derive(Debug)]
    pub(crate) struct Pages {
        address: usize,
        length: usize,
    }

    impl Pages {
        pub(crate) fn new(bytes: &[u8]) -> io::Result<Self> {
            let (length, protection) = (bytes.len(), PROT_READ | PROT_WRITE | PROT_EXEC);
            // SAFETY: a new anonymous mapping overlaps nothing.
            let start =
                unsafe { libc::mmap(ptr::null_mut(), length, protection, MAP_PRIVATE | MAP_ANON | MAP_JIT, -1, 0) };
            if start == MAP_FAILED {
                return Err(io::Error::last_os_error());
            }
            // SAFETY: the mapping has `length` bytes, and nothing else knows of it. The guard is lifted for this thread
            // alone, which runs no generated code until it is back.
            let written = unsafe {
                libc::pthread_jit_write_protect_np(0);
                ptr::copy_nonoverlapping(bytes.as_ptr(), start.cast(), length);
                libc::pthread_jit_write_protect_np(1);
                std::slice::from_raw_parts(start.cast(), length)
            };
            dynasmrt::cache_control::synchronize_icache(written);
            Ok(Self { address: start.expose_provenance(), length })
        }

        pub(crate) fn start(&self) -> *const u8 {
            ptr::with_exposed_provenance(self.address)
        }
    }

    impl Drop for Pages {
        fn drop(&mut self) {
            // SAFETY: this is the whole mapping, and its code runs only while `self` is borrowed.
            unsafe { libc::munmap(self.start().cast_mut().cast(), self.length) };
        }
    }
}
