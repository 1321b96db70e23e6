"""Pages for `test_pages.py`. Each is 400 x 300, and shows one property in many of its uses."""

from dataclasses import dataclass

PRELUDE = """<!doctype html><meta charset="utf-8"><style>
body { margin: 0; font: 16px/20px "DejaVu Sans" }
.grid { display: flex; flex-wrap: wrap; gap: 20px; padding: 10px } .grid > * { width: 80px; height: 80px; flex: none }
.art { background: linear-gradient(120deg, #d24, #fc3 40%, #2a8 70%, #36d) }
.photo { background: url(lake.jpg) center / cover }
.at { position: absolute }
</style>"""


@dataclass
class Case:
    """`share` of the pixels that either side paints must be within `levels` of Chromium's."""

    markup: str
    share: float = 0.99
    levels: int = 4
    times: tuple[float, ...] = (0,)
    hover: str | None = None
    scale: int = 1


def grid(styles: str, inner: str = "", kind: str = "art") -> str:
    """A tile for each line of `styles`."""
    tiles = (f'<div class="{kind}" style="{style.strip()}">{inner}</div>' for style in styles.strip().splitlines())
    return f'<div class="grid">{"".join(tiles)}</div>'


BLENDS = (
    "multiply screen overlay darken lighten color-dodge color-burn hard-light difference hue luminosity plus-lighter"
)
FACES = "".join(
    f'<div class="at" style="inset: 0; background: {colour}; transform: {turn} translateZ(60px)"></div>'
    for colour, turn in [
        ("#e33c", ""),
        ("#3c3c", "rotateY(90deg)"),
        ("#33ec", "rotateY(180deg)"),
        ("#ec3c", "rotateY(270deg)"),
        ("#3ccc", "rotateX(90deg)"),
        ("#c3cc", "rotateX(-90deg)"),
    ]
)

CASES = {
    "filter": Case(
        grid("""
            filter: grayscale(1)
            -webkit-filter: sepia(.7) contrast(1.4)
            filter: blur(.25em)
            color: teal; filter: drop-shadow(6px 6px 2px)
            --turn: 120deg; filter: hue-rotate(var(--turn))
            filter: invert(1); filter: alpha(opacity=50)
            filter: opacity(.4) drop-shadow(0 0 4px currentColor); border-radius: 50%
            filter: blur(3px); transform: scale(.8)
            filter: url(#swap)
            filter: url(#missing)
            filter: brightness(1.3); box-shadow: 5px 5px red; outline: 2px solid blue
            filter: blur(4px); clip-path: circle(45%)
        """)
        + """<svg width=0 height=0 class=at><filter id=swap color-interpolation-filters=sRGB>
        <feColorMatrix values="0 0 1 0 0  1 0 0 0 0  0 1 0 0 0  0 0 0 1 0"/></filter></svg>""",
        share=0.97,
    ),
    "filter on the root": Case(
        "<html style='filter: invert(1) sepia(.5); background: #fda'><div class=art style='margin: 50px; height: 99px'>"
    ),
    "filter on the body": Case(
        "<body style='filter: invert(1); opacity: .8; background: linear-gradient(#fda, #adf)'>"
        "<div class=art style='margin: 50px; height: 100px'></div><div class='at art' style='inset: 20px 300px 0 9px'>"
    ),
    "pseudo-elements": Case(
        """<style>.art { position: relative }
        .art::before, .art::after { content: ""; position: absolute; inset: 20px -10px -10px 20px; background: navy }
        .art::before { z-index: -1; filter: blur(var(--b, 0)); opacity: .7; animation: spin 2s linear infinite }
        .art::after { inset: 30px; background: #8cf; mix-blend-mode: multiply; animation: grow 1s infinite alternate }
        @keyframes spin { to { rotate: 360deg } } @keyframes grow { to { inset: 10px; background: #f8c } }</style>"""
        + grid("--b: 3px\nisolation: isolate\n--b: 1px"),
        times=(0, 1),
        share=0.97,
    ),
    "inline elements": Case(
        """<p style="font-size: 40px; line-height: 50px; color: #c30; margin: 10px">██<span style="opacity: .4">██<b
        style="background: gold">&nbsp;█</b></span> <span style="filter: blur(3px) hue-rotate(90deg)">██ ███ ███ <i
        class=art style="display: inline-block; width: 40px; height: 40px"></i></span><span
        style="visibility: hidden">█<span style="visibility: visible; mix-blend-mode: difference">██</span></span>""",
        share=0.9,
        levels=12,
    ),
    "inline boxes": Case(
        """<style>span { background: gold; padding: 6px 20px; border: 3px solid navy; margin: 0 9px; border-radius: 9px }
        i::before { content: "█"; margin-right: 30px }</style><p style="font-size: 30px; line-height: 70px; margin: 0">
        █<span>██</span>█<span class=art style="background-color: red">█ <b>█</b></span><br><i>██</i>█""",
        share=0.92,
        levels=12,
    ),
    "inline svg": Case(
        """<style>.sun circle { fill: orange } svg { display: block; color: teal }</style>
        <svg style="display: none"><linearGradient id=fade><stop stop-color=red /><stop offset=1 stop-color=blue />
        </linearGradient><symbol id=box viewBox="0 0 1 1"><rect width=1 height=1 fill=currentColor /></symbol></svg>
        <svg class=sun width=200 height=100 viewBox="0 0 20 10" style="filter: saturate(.3)"><circle cx=5 cy=5 r=4 />
        <use href=#box x=11 y=1 width=8 height=8 /></svg>
        <svg viewBox="0 0 40 5" style="opacity: .5"><rect width=30 height=5 fill=green /></svg>
        <svg viewBox="0 0 2 1" style="height: 80px; transform: translate(30px, 9px)"><rect width=2 height=1 fill=peru />
        </svg><svg width=120 height=50><rect x=9 y=19 width=100 height=30 style="filter: blur(3px)" /></svg>""",
        share=0.97,
    ),
    "backdrop-filter": Case(
        "<body class=photo style='height: 300px'>"
        + grid(
            """
            backdrop-filter: blur(6px)
            backdrop-filter: invert(1); border-radius: 30px
            backdrop-filter: blur(3px) saturate(3); background: #fff4; opacity: .6
            backdrop-filter: grayscale(1); transform: rotate(20deg)
            backdrop-filter: sepia(1); clip-path: circle()
            backdrop-filter: blur(20px); border: 4px solid #0008; box-sizing: border-box
            """,
            kind="",
        )
        + grid(
            "opacity: .9\nposition: relative; z-index: 1\ntransform: translate(5px, 5px)\nfilter: blur(0)",
            "<div style='height: 70px; backdrop-filter: invert(1)'></div>",
            kind="",
        ),
        share=0.97,
        levels=8,
    ),
    "opacity": Case(
        grid(
            "opacity: .5\nopacity: 0\nopacity: .9; overflow: hidden\nopacity: 30%; box-shadow: 0 0 0 4px red",
            "<div style='margin: 30px -15px -15px 30px; height: 70px; background: navy; opacity: .8'></div>",
        )
    ),
    "mix-blend-mode": Case(
        "<body style='background: linear-gradient(#123, #e84c, #9cf4); height: 300px'>"
        + grid("\n".join(f"mix-blend-mode: {mode}" for mode in BLENDS.split()))
    ),
    "isolation": Case(
        "<body style='background: #fc6'>"
        + grid(
            "order: 0\nisolation: isolate\nz-index: 0\nopacity: .99\nposition: relative\nscale: 1",
            "<div style='height: 40px; background: #0cf'></div>"
            "<div class=art style='height: 50px; margin-top: -20px; mix-blend-mode: difference'></div>",
            kind="",
        )
    ),
    "transform": Case(
        grid("""
            transform: rotate(20deg)
            -webkit-transform: scale(.5, 1.1) skewX(10deg)
            transform: translate(-10%, 5px); transform-origin: 0 0
            translate: 5px 5px; rotate: 45deg; scale: .7
            transform: matrix(-1, 0, 0, 1, 0, 0)
            transform: rotate(-15deg); filter: invert(1); transform-origin: left bottom
            transform: rotateX(60deg)
            transform: scale(0)
            transform: scale3d(1, 1, 0)
            rotate: 1 1 0 50deg
        """),
        share=0.96,
    ),
    "perspective": Case(
        grid(
            """
            perspective: 100px
            -webkit-perspective: 150; perspective-origin: 0 0
            perspective: 100px; overflow: hidden; border-radius: 30px
            perspective: 100px; filter: invert(1)
            transform: perspective(200px) rotateX(40deg)
            perspective: 100px; opacity: .5
            """,
            "<div class=art style='height: 80px; transform: rotateY(40deg)'></div>",
            kind="",
        ),
        share=0.94,
    ),
    "preserve-3d": Case(
        f"""<style>.cube {{ inset: 90px auto auto 40px; width: 120px; height: 120px; transform-style: preserve-3d;
        animation: turn 4s linear infinite }} @keyframes turn {{ from {{ transform: rotateX(-25deg) rotateY(0deg) }}
        to {{ transform: rotateX(-25deg) rotateY(360deg) }} }}</style><body style="perspective: 600px; height: 300px">
        <div class="at cube">{FACES}</div><div class="at cube" style="left: 240px; opacity: .9">{FACES}</div>""",
        times=(0.4, 6.7),
        share=0.95,
    ),
    "intersecting planes": Case(
        """<body style="perspective: 500px; height: 300px">
        <div class=at style="inset: 60px 100px; transform-style: preserve-3d; transform: rotateX(-20deg); background: #8888">
        <div class="at art" style="inset: 10px; transform: rotateY(50deg)"></div>
        <div class=at style="inset: 30px -20px; background: #00fa; transform: rotateY(-40deg) rotateZ(10deg)"></div>
        <div class=at style="inset: 0 60px; background: #0a0; transform: rotateX(70deg)"></div></div>""",
        share=0.96,
    ),
    "clipping at the eye": Case(
        """<body style="perspective: 200px; height: 300px; overflow: hidden">
        <div class="at art" style="inset: -150px 50px -450px; transform: rotateX(80deg)"></div>
        <div class=at style="inset: 20px; background: red; transform: translateZ(250px)"></div>""",
        share=0.97,
    ),
    "backface-visibility": Case(
        "<style>.grid > * { transform-style: preserve-3d; position: relative } .face { inset: 0; "
        "-webkit-backface-visibility: hidden }</style>"
        + grid(
            """
            transform: rotateY(20deg)
            transform: rotateY(160deg)
            transform: rotateX(180deg)
            transform: scaleX(-1)
            transform: rotateY(180deg); transform-style: flat
            transform: rotateY(180deg); transform-style: flat; backface-visibility: hidden
            transform: rotateY(180deg); overflow: hidden
            """,
            "<div class='at face art'></div><div class='at face' style='background: teal; rotate: y 180deg'></div>",
            kind="",
        ),
        share=0.96,
    ),
    "paint order": Case(
        """<style>div { width: 120px; height: 60px }</style>
        <div style="background: red"><div style="margin: 0 30px; height: 90px; background: gold; filter: blur(0)"></div></div>
        <div style="margin: -20px 10px; background: teal"><div style="float: left; width: 50px; height: 99px; background: pink"></div></div>
        <div style="margin-top: 30px; background: navy"><div style="position: relative; z-index: -1; left: 50px; top: 9px; background: lime"></div></div>
        <div style="display: inline-block; margin: 0 20px -40px; background: peru; vertical-align: top"></div>
        <div style="background: plum"></div>
        <div class=at style="left: 200px; top: 10px; background: gray"><div class=at style="left: 20px; top: 20px; z-index: 2; background: orange"></div></div>
        <div class=at style="left: 240px; top: 40px; z-index: 1; background: green"><div class=at style="left: -30px; top: 30px; z-index: 9; background: cyan"></div></div>
        <div class=at style="left: 200px; top: 180px; display: flex; width: 190px"><div style="order: 2; margin-left: -40px; background: olive"></div>
        <div style="height: 80px; background: tan"></div><div style="order: 3; z-index: -1; margin: 9px -30px; background: blue"></div></div>"""
    ),
    "overflow": Case(
        grid(
            """
            overflow: hidden; position: relative
            overflow: hidden
            overflow: hidden; border-radius: 30px; position: relative; border: 5px solid; box-sizing: border-box
            overflow-x: clip; position: relative
            overflow: hidden; transform: rotate(10deg)
            contain: paint; border-radius: 50%
            overflow: hidden; position: relative; filter: drop-shadow(4px 4px 0 red)
            """,
            "<div style='opacity: .8'><div class=at style='z-index: 3; margin: 40px; padding: 28px; background: navy'></div></div>"
            "<div style='margin: -9px 30px 0 -9px; height: 40px; background: teal; filter: blur(2px)'></div>",
        ),
        share=0.97,
    ),
    "masks and clips": Case(
        grid("""
            clip-path: polygon(0 0, 100% 20%, 50% 100%)
            clip-path: inset(10px round 20px); filter: invert(1)
            mask-image: linear-gradient(#000, transparent)
            -webkit-mask: radial-gradient(#000 40%, #0000 70%); filter: hue-rotate(90deg)
            mask: url(star.svg) center / contain no-repeat
            mask: linear-gradient(#000 0 0) content-box exclude, linear-gradient(#000 0 0); padding: 9px; box-sizing: border-box
            position: absolute; top: 200px; clip: rect(9px, 60px, 70px, 20px)
        """),
        share=0.97,
    ),
    "gradients": Case(
        grid("""
            background: linear-gradient(to top right, red, blue); width: 180px
            background: linear-gradient(red -30%, gold, lime 50% 60%, 90%, blue)
            background: repeating-linear-gradient(45deg, red 5px, blue 30px)
            background: radial-gradient(circle at 20% 30%, red, transparent)
            background: repeating-radial-gradient(30px 20px, red 9px, gold 25px)
            background: conic-gradient(from 30deg at 40% 40%, red 10%, blue, gold 300deg)
            background: repeating-conic-gradient(red 0 25%, blue 0 50%) 0 0 / 4px 4px
            background: linear-gradient(in oklch, red, blue)
            background: -webkit-linear-gradient(left, red, blue)
            background: linear-gradient(gold, #0000), linear-gradient(90deg, red, blue); background-blend-mode: hue
        """),
        share=0.97,
    ),
    "images": Case(
        grid("""
            background: url(star.svg) 0 0 / 20px 20px
            background: url(star.svg) right 5px bottom 9px / 40px no-repeat, gold
            background: url(star.svg) 0 0 / 30px space
            background: url(star.svg) 0 0 / 30px round; border-radius: 20px
            background: url(lake.jpg) 40% 60%
            background: url(lake.jpg) center / contain no-repeat content-box teal; padding: 9px; box-sizing: border-box
        """)
        + """<div class=grid style="padding-top: 0"><img src=lake.jpg style="object-fit: cover; border-radius: 50%">
        <img src=star.svg><img src=lake.jpg style="object-fit: contain; object-position: top"><img src=turned.jpg></div>""",
        share=0.95,
        levels=16,
    ),
    "borders and shadows": Case(
        grid("""
            box-shadow: 0 4px 12px #0008
            box-shadow: 0 0 0 5px red, 4px 4px 6px 2px blue; border-radius: 16px; background: none
            box-shadow: inset 3px 3px 10px 2px navy; border-radius: 10px
            border: 8px solid; border-color: red green blue gold; box-sizing: border-box
            outline: 3px solid navy; outline-offset: 3px; border-radius: 20px
            border-radius: 60px 9px / 30px; border: 3px solid teal; box-sizing: border-box
        """),
        share=0.96,
        levels=6,
    ),
    "text": Case(
        """<body style="background: #fff; padding: 9px"><h2 style="margin: 9px 0">A heading</h2>
        <p>Some <b>bold</b>, <u>underlined</u> and <span style="background: gold">marked</span> words that run on for
        more than a line.<ul><li>One<li>Two</ul><p style="font: 30px Mine; margin: 0">A web font</p>
        <style>@font-face { font-family: Mine; src: url(gone.woff2), url(font.ttf) }</style>""",
        share=0.95,
        levels=40,
    ),
    "text effects": Case(
        """<body style="background: #789; font: bold 60px/70px 'DejaVu Sans'; padding: 9px">
        <div style="color: #fff; text-shadow: 3px 3px 8px #000, -4px 0 red">Shadow</div>
        <div class=art style="-webkit-background-clip: text; color: transparent">Gradient</div>
        <div style="-webkit-text-stroke: 3px navy; -webkit-text-fill-color: gold">Stroke</div>
        <div style="-webkit-text-stroke: 9px #000; paint-order: stroke; color: #fff">Under</div>""",
        share=0.93,
        levels=16,
    ),
    "layout": Case(
        """<body style="background: #fff; margin: 9px"><style>td, th { border: 1px solid; padding: 4px 9px }</style>
        <table><tr style="background: gold"><th>A<th>B<tr style="opacity: .4"><td>one<td>two</table>
        <p>Up<span style="position: relative; top: -6px; left: 4px">high</span>, <a href=#>a <span style="position: relative">link<i
        class="at art" style="inset: 100% 0 auto; height: 9px"></i></span></a>
        <div class=art style="height: 30px"><span></span></div>
        <div style="display: grid; grid-template-columns: 1fr 2fr; gap: 9px; margin-top: 9px"><div style="display: contents">
        <div class=art style="height: 30px"></div>Loose text</div></div>
        <div class=art style="position: fixed; right: 0; bottom: 0; padding: 30px; filter: invert(1)"></div>
        <div style="filter: opacity(.5); margin: 9px 50px; height: 50px"><div class=art style="position: fixed; inset: 0"></div></div>""",
        share=0.97,
        levels=40,
    ),
    "scale": Case(
        grid(
            "filter: blur(3px)\ntransform: perspective(200px) rotateY(30deg)\nborder-radius: 20px; box-shadow: 0 4px 9px"
        )
        + "<p style='font-size: 50px; margin: 20px'>Sharp",
        scale=2,
        share=0.92,
    ),
    "keyframes": Case(
        """<style>@property --turn { syntax: "<angle>"; inherits: false; initial-value: 0deg }
        @keyframes slide { from { translate: -9px } 30% { opacity: .3; animation-timing-function: steps(3) } to { translate: 9px } }
        @-webkit-keyframes tint { 50% { filter: sepia(1) blur(2px); background-color: red } }
        @keyframes turn { to { --turn: 360deg } } @keyframes size { to { height: 2em; border-radius: 50% } }
        @keyframes swap { from { transform: translateX(10%) } to { transform: rotate(90deg) scale(.5) } }
        @media (min-width: 999px) { @keyframes size { to { height: 0 } } }</style>"""
        + grid("""
            animation: slide 1s ease-in infinite alternate
            animation: slide 1s .5s reverse backwards
            animation: slide .3s 2.5 forwards
            animation: tint 2s -.3s infinite; background: teal
            animation: turn 3s linear infinite; background: conic-gradient(from var(--turn), red, blue, red)
            animation: size 2s both
            animation: swap 2s infinite, tint 1s 1s
            animation: slide 2s infinite; opacity: 1 !important
            animation: slide 2s infinite; translate: 0 9px; animation-composition: add
        """),
        times=(0.2, 1.35, 1000.6),
        share=0.93,
    ),
    "transitions": Case(
        """<style>.grid > * { color: red } .grid:hover > * { filter: invert(1); opacity: .6; transform: rotate(90deg);
        color: blue; margin-top: 10px } .grid > ::after { content: ""; display: block; height: 30px; background: currentColor }
        </style>"""
        + grid("""
            transition: all 1s
            -webkit-transition: -webkit-filter 1s ease-in
            transition: opacity 1s .5s, transform 2s cubic-bezier(.3, 2, .6, 1)
            transition: color 1s linear, margin 1s steps(2)
            transition: all 1s, filter 0s
        """),
        hover=".grid",
        times=(0.25, 0.8, 3),
        share=0.95,
    ),
    "columns": Case(
        "<div style='columns: 3; column-gap: 20px; padding: 10px; background: #eee'>"
        + "".join(
            f"<div class=art style='height: {h}px; margin-bottom: 9px; break-inside: avoid'></div>"
            for h in (50, 30, 70, 20, 40, 60)
        )
        + "</div><div style='column-width: 150px; font-size: 14px; background: #fed'>"
        + "Words that run on from one column into the next. " * 4,
        share=0.9,
        levels=40,
    ),
}
