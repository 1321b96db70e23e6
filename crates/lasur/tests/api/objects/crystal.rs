use super::*;
use crate::references::*;

fn at(time: &str, job: Job) -> Image {
    render(lasting(1, Job { timing: Timing { time: ok(time.parse()), ..Default::default() }, ..job }))
}

#[test]
fn it_turns_by_itself_unless_the_job_says_otherwise() {
    let job = filtered(photo("48x36"), "custom(crystal)");
    let start = at("0", job.clone());
    assert!(at("1s", job.clone()) != start && at("8s", job.clone()) == start);
    assert!(at("1s", Job { spin: Some(Time::default()), ..job.clone() }) == start);
    assert_eq!(prepare(job).frames(), 0..1);
}

#[test]
fn it_takes_any_object_and_another_picture() {
    let job = filtered(photo("80x60"), "custom(crystal)");
    assert_matches_reference("objects/crystal", &render(Job { mesh: Some(built_in("torus")), ..job.clone() }));
    let other = job.set("u_texture", flat(GREEN));
    assert!(render(other) == render(filtered(drawn(80, 60, |_, _| GREEN), "custom(crystal)")));
}

#[test]
fn its_amount_fades_the_picture_into_the_gem() {
    let job = filtered(flat(RED), "custom(crystal)");
    assert_eq!([0.0, 0.4, 1.0].map(|amount| pixel(job.clone().set("amount", amount))), [RED, [255, 0, 0, 153], CLEAR]);
}

#[test]
fn a_brighter_mark_lies_deeper() {
    let shift = |level: u8| {
        let stripe = drawn(64, 64, |x, _| if (30..34).contains(&x) { [level, level, level, 255] } else { BLACK });
        let [deep, flat] = [1, 0].map(|depth| {
            let job = filtered(stripe.clone(), &format!("custom(crystal, sparkle 0, fire 0, depth {depth})"));
            let job = Job { orbit: ok("30,0,3".parse()), ..on(built_in("plane"), job) };
            let line = row(&render(job), 32);
            (12..52).max_by_key(|&x: &i32| line[x as usize][1]).unwrap()
        });
        deep - flat
    };
    assert!(shift(255) > shift(100) && shift(100) > 0, "{} {}", shift(255), shift(100));
}
