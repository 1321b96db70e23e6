use super::*;

const ALL: &str = "vec3(vUv, .5 * vNormal.z + .25 * vTangent.x + .125 * vBitangent.y)";

#[test]
fn every_spelling_of_a_square_is_the_same() {
    let whole = format!("{SQUARE}vt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nvn 0 0 2\nf 1/1/1 2/2/1 3/3/1\nf 1/1/1 3/3/1 4/4/1\n");
    let expected = seen(&ok(read(&whole)), ALL);
    assert_near(expected.pixel(16, 16), [34, 221, 223, 255], 1);
    let utf16 = Vec::from_iter(format!("\u{feff}{whole}").encode_utf16().flat_map(u16::to_le_bytes));
    let texts = [
        format!("mtllib missing.mtl\nusemtl gold\n{SQUARE}f 1 2 3 4 # a quad"),
        format!("\u{feff}{SQUARE}f -4 -3 \\\n -2 -1\n").replace('\n', "\r\n"),
        format!("{SQUARE}vn 0 0 1\nf 1//1 2//1 3//1\ng other\nf 1 3 4").replace('\n', "\r"),
        "v 90 10 7\nv 110 10 7 1\nv\t110 30 7\nv 90 3e1 7\nv 999 0 0\nf 1 2 3 4".into(),
    ];
    for bytes in texts.map(String::into_bytes).into_iter().chain([utf16]) {
        let mesh = ok(read(&bytes));
        assert!(mesh.warnings().is_empty() && seen(&mesh, ALL) == expected, "{}", String::from_utf8_lossy(&bytes));
    }
}

#[test]
fn a_concave_face_keeps_its_notch() {
    let notched = seen(&ok(read(format!("{SQUARE}v 0 0 0\nf 4 1 2 3 5"))), FACING);
    let whole = area(&seen(&ok(read(format!("{SQUARE}f 1 2 3 4"))), FACING));
    assert!((area(&notched) / whole - 0.75).abs() < 0.01);
    assert_eq!([notched.pixel(32, 18), notched.pixel(46, 30)], [CLEAR, GREEN]);
}

#[test]
fn colours_are_kept() {
    for red in ["1", "255"] {
        let mesh = ok(read(format!("{}f 1 2 3 4", SQUARE.replace('\n', &format!(" {red} 0 0\n")))));
        assert_eq!(seen(&mesh, "vColor").pixel(32, 32), RED);
    }
}

#[test]
fn missing_normals_follow_the_smoothing() {
    let roof = "v -1 -1 0\nv 0 -1 .2\nv 1 -1 0\nv -1 1 0\nv 0 1 .2\nv 1 1 0\nf 1 2 5 4\nf 2 3 6 5";
    let near_ridge = |start: &str| seen(&ok(read(format!("{start}\n{roof}"))), "abs(vNormal)").pixel(32, 32)[0];
    assert_eq!([near_ridge("s off"), near_ridge("")], [50; 2]);
    assert!(near_ridge("s 1") < 3);
}

#[test]
fn a_mistake_names_its_line() {
    for (line, start, word) in [
        ("v 1 2x 3", "`2x` is not a finite number", "2x"),
        ("vn 0 inf 1", "`inf` is not", "inf"),
        ("vt 1e39 0", "`1e39` is not", "1e39"),
        ("v 1 2", "a vertex takes 3 numbers", "v"),
        ("f 1 2 9", "there is no vertex 9: the file has 4", "9"),
        ("f 1 2 -5", "there is no vertex -5", "-5"),
        ("f 0 1 2", "there is no vertex 0", "0"),
        ("f 1/1 2/1 3/1", "there is no texture coordinate 1", "1"),
        ("f 1 2 3//7", "there is no normal 7", "7"),
        ("f 1 two 3", "`two` is not a corner", "two"),
        ("f 1 2", "a face takes from 3", "f"),
        ("1 2 3", "a line cannot start", "1"),
    ] {
        let error = read(format!("{SQUARE}{line}\nf 1 2 3")).unwrap_err();
        let (message, line, text) = place(&error);
        assert!(message.starts_with(start) && (line, text) == (5, word), "{error}");
        assert!(error.to_string().contains("model:5:") && error.kind() == ErrorKind::Input);
    }
    assert!(message(&read(png(flat(RED))).unwrap_err()).ends_with("neither an OBJ nor a glTF file"));
    assert!(message(&read(SQUARE).unwrap_err()).ends_with("it has no faces"));
    assert!(message(&read("v 1 1 1\nf 1 1 1").unwrap_err()).ends_with("one point"));
}

#[test]
fn what_is_not_drawn_is_named() {
    let job = on(ok(read(format!("{SQUARE}l 1 2\nl 2 3\nf 1 2 3"))), Job::new(flat(RED)));
    assert_eq!(warnings(job), ["`l` is left out: only faces are drawn"]);
}

#[test]
fn a_caller_gives_arrays() {
    let positions = &[[-1.0, -1.0, 0.0], [1.0, -1.0, 0.0], [1.0, 1.0, 0.0], [-1.0, 1.0, 0.0]];
    let arrays = MeshArrays { positions, triangles: &[[0, 1, 2], [0, 2, 3]], ..Default::default() };
    assert!(seen(&ok(Mesh::from_arrays("own", arrays)), ALL) == seen(&ok(read(format!("{SQUARE}f 1 2 3 4"))), ALL));
    for (arrays, end) in [
        (MeshArrays { triangles: &[[0, 1, 4]], ..arrays }, "`triangles[0]` has a corner past the 4 positions"),
        (MeshArrays { uvs: &[[0.0; 2]], ..arrays }, "it has 4 positions, but 1 uvs"),
        (MeshArrays { normals: &[[f32::NAN; 3]; 4], ..arrays }, "`normals[0]` is not finite"),
        (MeshArrays::default(), "it has no triangles"),
    ] {
        assert!(message(&Mesh::from_arrays("own", arrays).unwrap_err()).ends_with(end), "{end}");
    }
}

#[test]
fn a_normal_of_nan_is_a_missing_one() {
    let [given, missing] = ["vn nan -nan(ind) NaN\nf 1//1 2//1 3//1", "f 1 2 3"].map(|face| {
        let text = format!("v 0 0 0\nv 1 0 0\nv 1 1 0\n{face}");
        let mesh = ok(Mesh::read("a.obj", text.as_bytes(), &Default::default()));
        render(Job { mesh: Some(mesh), ..Job::new(flat(RED)) })
    });
    assert!(given == missing);
}
