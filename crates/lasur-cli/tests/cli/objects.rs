use crate::Place;

#[test]
fn a_shader_is_drawn_on_a_model_that_turns() {
    let place = Place::new();
    place.write("sheet.OBJ", "v -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\nf 1 2 3 4");
    place.write("side.frag", "void main() { gl_FragColor = vec4(gl_FrontFacing, 0, !gl_FrontFacing, 1); }");
    place.write("flip.glsl", "void main() { gl_Position = vec4(-2. * position.x, 2. * position.yz, 1); }");
    let line = "render side.frag --mesh sheet.OBJ --orbit -10,5deg,1.5 --size 1x1 --format rgba -o -";
    assert_eq!(place.run(&format!("{line} --spin 1s --fps 2")).data(), [255, 0, 0, 255, 0, 0, 255, 255]);
    assert_eq!(place.run(&format!("{line} --vertex flip.glsl")).data(), [0, 0, 255, 255]);
}

#[test]
fn a_mistake_about_an_object_is_explained() {
    let place = Place::new();
    place.write("broken.obj", "v 0 0 0\nv 1 0 0\nf 1 2 3");
    for (arguments, status, part) in [
        ("red.png --mesh broken.obj", 1, "broken.obj:3:7"),
        ("red.png --mesh teapot", 1, "cube, sphere, gem"),
        ("broken.obj", 1, "--mesh broken.obj"),
        ("red.png --mesh cube --orbit left", 2, "not an orbit"),
        ("red.png --spin 2s", 0, "`--spin` has no effect"),
    ] {
        let outcome = place.run(&format!("render {arguments} -o out.png"));
        assert!(outcome.status == status && outcome.stderr.contains(part), "{}", outcome.stderr);
    }
}
