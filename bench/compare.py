"""Times Lasur beside Mesa's llvmpipe, on the same shaders, texture, size and number of threads."""

import argparse
import os
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean

import moderngl
import numpy as np
from PIL import Image

ROOT = Path(__file__).resolve().parents[1]
LASUR = ROOT / "target/release/lasur"
PHOTO = ROOT / "examples/lake.jpg"
FPS = 30
TRIES = 3

VERTEX = """#version 300 es
in vec2 corner;
void main() { gl_Position = vec4(corner, 0, 1); }
"""
HOST = """#version 300 es
precision highp float; precision highp int; precision highp sampler2D;
uniform vec3 iResolution; uniform float iTime; uniform sampler2D iChannel0;
out vec4 result;
%s
void main() { mainImage(result, gl_FragCoord.xy); result.a = 1.; }
"""


@dataclass
class Job:
    shader: Path
    size: tuple[int, int]
    threads: int


class Llvmpipe:
    """A shader, compiled and ready to draw."""

    def __init__(self, context: moderngl.Context, job: Job) -> None:
        self.context = context
        self.program = context.program(VERTEX, HOST % job.shader.read_text())
        photo = Image.open(PHOTO).convert("RGBA").transpose(Image.Transpose.FLIP_TOP_BOTTOM)
        self.texture = context.texture(photo.size, 4, photo.tobytes())
        self.texture.build_mipmaps()
        self.texture.use()
        self.target = context.framebuffer([context.texture(job.size, 4)])
        self.target.use()
        corners = context.buffer(np.array([-1, -1, 3, -1, -1, 3], "f4").tobytes())
        self.triangle = context.vertex_array(self.program, [(corners, "2f", "corner")])
        self.set("iResolution", (*job.size, 1))

    def set(self, name: str, value: object) -> None:
        uniform = self.program[name]
        assert isinstance(uniform, moderngl.Uniform)
        uniform.value = value

    def draw(self, frames: int) -> None:
        for frame in range(frames):
            self.set("iTime", frame / FPS)
            self.triangle.render()
            self.context.finish()

    def first_frame(self) -> bytes:
        self.draw(1)
        pixels = np.frombuffer(self.target.read(components=4), np.uint8)
        return pixels.reshape(self.target.height, -1)[::-1].tobytes()


def lasur(job: Job, frames: int, options: list[str], output: int = subprocess.DEVNULL) -> bytes:
    command = [str(LASUR), "render", str(job.shader), "--size", "{}x{}".format(*job.size), "--fps", str(FPS)]
    command += ["--frames", str(frames), "--threads", str(job.threads), "--format", "rgba", "-o", "-", *options]
    if "iChannel0" in job.shader.read_text():
        command += ["--set", f"iChannel0={PHOTO}"]
    return subprocess.run(command, stdout=output, check=True).stdout


def seconds(work: Callable[[], object]) -> float:
    """The least of a few tries."""

    def once() -> float:
        began = time.perf_counter()
        work()
        return time.perf_counter() - began

    return min(once() for _ in range(TRIES))


def compare(context: moderngl.Context, job: Job, options: list[str]) -> float:
    """Prints one row of the table, and gives how many times faster Lasur is."""
    peer = Llvmpipe(context, job)
    pictures = (peer.first_frame(), lasur(job, 1, options, subprocess.PIPE))
    expected, actual = (np.frombuffer(picture, np.uint8).reshape(-1, 4).astype(int) for picture in pictures)
    agreement = (abs(expected - actual).max(axis=1) <= 4).mean()

    frames = max(4, min(100, round(1 / seconds(lambda: peer.draw(1)))))
    theirs = seconds(lambda: peer.draw(frames)) / frames
    # Starting, decoding and compiling are the same in both runs, and cancel.
    ours = (seconds(lambda: lasur(job, 1 + frames, options)) - seconds(lambda: lasur(job, 1, options))) / frames
    print(
        f"{job.shader.stem:12}{theirs * 1e3:9.2f} ms{ours * 1e3:9.2f} ms{theirs / ours:8.1f}x{agreement:13.1%}",
        flush=True,
    )
    return theirs / ours


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other options, such as --isa avx2, go to lasur.")
    parser.add_argument("--width", type=int, default=1920)
    parser.add_argument("--height", type=int, default=1080)
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    args, options = parser.parse_known_args()

    os.environ.update(EGL_PLATFORM="surfaceless", GALLIUM_DRIVER="llvmpipe", LP_NUM_THREADS=str(args.threads))
    context = moderngl.create_context(standalone=True, backend="egl")  # type: ignore[arg-type]
    print(
        f"{context.info['GL_RENDERER']}, {context.info['GL_VERSION']}; {args.width}x{args.height}, {args.threads} threads"
    )
    print(f"{'shader':12}{'llvmpipe':>12}{'Lasur':>12}{'ratio':>9}{'same pixels':>13}")
    jobs = [
        Job(shader, (args.width, args.height), args.threads) for shader in sorted(ROOT.glob("bench/shaders/*.frag"))
    ]
    print(f"geometric mean: {geometric_mean([compare(context, job, options) for job in jobs]):.1f}x")


if __name__ == "__main__":
    main()
