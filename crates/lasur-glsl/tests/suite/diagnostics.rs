//! What mistakes say. Each case in `diagnostics.txt` is a shader, then its diagnostics on lines that start with `>`.

use crate::support::{attempt, summary};

#[test]
fn each_mistake_has_one_message_with_its_place() {
    let mut differences = String::new();
    for case in include_str!("diagnostics.txt").replace("\r\n", "\n").split("\n\n") {
        let (expected, source): (Vec<_>, Vec<_>) = case.lines().partition(|line| line.starts_with('>'));
        let source = source.join("\n");
        let actual: Vec<_> = summary(attempt(&source)).iter().map(|line| format!("> {line}")).collect();
        if actual != expected {
            differences += &format!("{source}\n{}\n\n", actual.join("\n"));
        }
    }
    assert!(differences.is_empty(), "these now read:\n\n{differences}");
}

#[test]
fn errors_show_the_line_and_a_caret() {
    let errors =
        attempt("uniform float amount;\nvoid main() {\n    gl_FragColor = vec4(amuont, mix(vec3(1), vec2(0), .5));\n}");
    let expected = "\
error: `amuont` is not declared
 --> a.frag:3:25
  |
3 |     gl_FragColor = vec4(amuont, mix(vec3(1), vec2(0), .5));
  |                         ^^^^^^
  |
  = help: did you mean `amount`?

error: no `mix` takes (vec3, vec2, float)
 --> a.frag:3:33
  |
3 |     gl_FragColor = vec4(amuont, mix(vec3(1), vec2(0), .5));
  |                                 ^^^
  |
  = help: there are:
          mix(genType, genType, genType)
          mix(genType, genType, float)
          mix(genType, genType, genBType)
          mix(genIType, genIType, genBType)
          mix(genUType, genUType, genBType)
          mix(genBType, genBType, genBType)";
    assert_eq!(errors.unwrap_err().to_string(), expected);
}
