"""Times 3D objects beside Mesa's llvmpipe, both with four samples to a pixel."""

import argparse
import os
import tempfile
from collections.abc import Mapping
from pathlib import Path

import moderngl
import numpy as np
from numpy.typing import NDArray
from PIL import Image

import compare
import llvmpipe

Floats = NDArray[np.float64]
Shape = tuple[Floats, Floats, NDArray[np.int64]]

# The host declares these for three.js, and the camera is the default one at `--orbit 0,0`.
DECLARATIONS = """attribute vec3 position, normal; uniform float turn, distance; uniform vec2 zoom;
#define normalMatrix mat3(cos(turn), 0, -sin(turn), 0, 1, 0, sin(turn), 0, cos(turn))
#define modelViewMatrix (mat4(1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, -distance, 1) * mat4(normalMatrix))
#define projectionMatrix mat4(zoom.x, 0, 0, 0, 0, zoom.y, 0, 0, 0, 0, -1, -1, 0, 0, -distance / 8., 0)
"""
VERTEX = """varying vec3 vNormal, vViewPosition;
void main() {
    vec4 seen = modelViewMatrix * vec4(position, 1.);
    vNormal = normalMatrix * normal;
    vViewPosition = -seen.xyz;
    gl_Position = projectionMatrix * seen;
}"""
FRAGMENT = """varying vec3 vNormal, vViewPosition;
void main() {
    vec3 normal = normalize(vNormal), light = normalize(vec3(-.5, .6, .6));
    float gleam = pow(max(dot(normal, normalize(light + normalize(vViewPosition))), 0.), 30.);
    gl_FragColor = vec4(vec3(.9, .4, .2) * (.55 + .45 * dot(normal, light)) + .4 * gleam, 1.);
}"""


def unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True))


def ball(columns: int, rows: int) -> Shape:
    """Positions, normals and triangles."""
    across, down = np.meshgrid(np.linspace(0, 2 * np.pi, columns + 1), np.linspace(0, np.pi, rows + 1))
    points = np.stack([np.sin(down) * np.sin(across), np.cos(down), np.sin(down) * np.cos(across)], -1).reshape(-1, 3)
    top_lefts = np.add.outer(np.arange(rows) * (columns + 1), np.arange(columns))
    return points, points, np.add.outer(top_lefts, [0, columns + 1, columns + 2, 0, columns + 2, 1]).reshape(-1, 3)


def gem() -> Shape:
    """Two pyramids of ten flat faces each."""
    points, _, triangles = ball(10, 2)
    corners = points[np.concatenate([triangles[0:20:2], triangles[21::2]])]
    normals = unit(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]))
    positions = corners.reshape(-1, 3)
    return positions, normals.repeat(3, axis=0), np.arange(len(positions)).reshape(-1, 3)


def write_obj(path: Path, shape: Shape) -> None:
    with path.open("w") as file:
        np.savetxt(file, shape[0], "v %.7f %.7f %.7f")
        np.savetxt(file, shape[1], "vn %.7f %.7f %.7f")
        np.savetxt(file, shape[2].repeat(2, axis=1) + 1, "f %d//%d %d//%d %d//%d")


class Object(llvmpipe.Scene):
    """It culls nothing and blends nothing."""

    def __init__(self, context: moderngl.Context, shape: Shape, size: llvmpipe.Size, distance: float) -> None:
        shaders = (f"#version 120\n{DECLARATIONS}{VERTEX}", f"#version 120\n{FRAGMENT}")
        super().__init__(context, shaders, Image.new("RGBA", (1, 1)), size)
        context.enable_only(moderngl.DEPTH_TEST)
        colours, depths = context.renderbuffer(size, samples=4), context.depth_renderbuffer(size, samples=4)
        self.samples = context.framebuffer([colours], depths)
        vertices = context.buffer(np.hstack(shape[:2]).astype("f4").tobytes())
        corners = context.buffer(shape[2].astype("u4").tobytes())
        self.geometry = context.vertex_array(self.program, [(vertices, "3f 3f", "position", "normal")], corners)
        zoom = tuple(min(size) / side / np.tan(np.radians(15)) for side in size)
        self.set({"distance": distance, "zoom": zoom})

    def draw(self, uniforms: Mapping[str, object]) -> None:
        self.samples.use()
        self.samples.clear()
        super().draw(uniforms)
        self.context.copy_framebuffer(self.target, self.samples)
        self.context.finish()

    def pixels(self) -> llvmpipe.Pixels:
        return super().pixels()[::-1]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other options, such as --isa avx2, go to lasur.")
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    args, options = parser.parse_known_args()

    context, size = llvmpipe.open_context(args.threads), (1920, 1080)
    print(f"{'triangles':14}{'llvmpipe':>12}{'Lasur':>12}{'ratio':>9}{'same pixels':>13}")
    with tempfile.TemporaryDirectory() as name:
        model, vertex, fragment = (Path(name) / file for file in ("model.obj", "shiny.vert", "shiny.frag"))
        vertex.write_text(VERTEX)
        fragment.write_text(FRAGMENT)
        for shape, distance in [(gem(), 1.5), (ball(100, 50), 4), (ball(1000, 250), 4)]:
            write_obj(model, shape)
            arguments = [str(fragment), "--vertex", str(vertex), "--mesh", str(model), "--size", "1920x1080"]
            arguments += ["--orbit", f"0,0,{distance}", "--spin", "3s"]
            peer = Object(context, shape, size, distance)
            job = compare.Job(f"{len(shape[2]):,}", peer, lambda time: {"turn": 2 * np.pi * time / 3}, arguments)
            compare.compare(job, [*options, "--threads", str(args.threads)])


if __name__ == "__main__":
    main()
