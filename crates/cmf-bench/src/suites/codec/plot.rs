//! Size against decoding time, as an SVG picture with a panel for each class of mesh.

use super::contestants::NAMES;

const COLORS: [&str; 4] = ["#c2410c", "#1d4ed8", "#6b7280", "#047857"];
const PANEL_WIDTH: f64 = 290.0;
const LEFT: f64 = 62.0;
const TOP: f64 = 64.0;
/// The size of a panel's axes.
const SIZE: [f64; 2] = [262.0, 230.0];
/// The axes end at these times, and at 0 and this size.
const TIMES: [f64; 2] = [0.01, 2.0];
const MOST_SIZE: f64 = 3.0;

fn text(x: f64, y: f64, anchor: &str, style: &str, words: &str) -> String {
    format!(r#"<text x="{x:.1}" y="{y:.1}" text-anchor="{anchor}" {style}>{words}</text>"#)
}

fn dot(x: f64, y: f64, color: &str) -> String {
    format!(r#"<circle cx="{x:.1}" cy="{y:.1}" r="5" fill="{color}"/>"#)
}

/// Each panel has, for each codec, its time and its size over Draco's.
pub fn svg(panels: &[(&str, [[f64; 2]; 4])]) -> String {
    let (width, bottom) = (LEFT + PANEL_WIDTH * panels.len() as f64 - 10.0, TOP + SIZE[1]);
    let mut lines = vec![
        format!(
            r##"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} 345" font-family="sans-serif" font-size="12" fill="#111">"##
        ),
        r##"<rect width="100%" height="100%" fill="#fff"/>"##.to_owned(),
        text(
            width / 2.0,
            bottom + 40.0,
            "middle",
            "",
            "Time to decode on one core, over Draco's (further left is better)",
        ),
        text(-TOP - SIZE[1] / 2.0, 20.0, "middle", r#"transform="rotate(-90)""#, "Size over Draco's (lower is better)"),
    ];
    for ((name, color), x) in NAMES.iter().zip(COLORS).zip([0.0, 80.0, 180.0, 320.0]) {
        lines.extend([dot(LEFT + 5.0 + x, 18.0, color), text(LEFT + 16.0 + x, 22.0, "start", "", name)]);
    }
    for (number, (class, points)) in panels.iter().enumerate() {
        let left = LEFT + PANEL_WIDTH * number as f64;
        let x = |time: f64| left + SIZE[0] * (time / TIMES[0]).log(TIMES[1] / TIMES[0]);
        let y = |size: f64| bottom - SIZE[1] * size / MOST_SIZE;
        let rule = |path: String| format!(r##"<path d="{path}" stroke="#ddd"/>"##);
        lines.push(text(left + SIZE[0] / 2.0, TOP - 12.0, "middle", r#"font-weight="bold""#, class));
        for time in [0.01, 0.03, 0.1, 0.3, 1.0] {
            lines.push(rule(format!("M{:.1} {TOP}V{bottom}", x(time))));
            lines.push(text(x(time), bottom + 16.0, "middle", "", &time.to_string()));
        }
        for size in (0..=2 * MOST_SIZE as u32).map(|halves| f64::from(halves) / 2.0) {
            lines.push(rule(format!("M{left} {:.1}h{}", y(size), SIZE[0])));
            lines.extend((number == 0).then(|| text(left - 8.0, y(size) + 4.0, "end", "", &size.to_string())));
        }
        for (&[time, size], color) in points.iter().zip(COLORS) {
            let label = text(x(time), y(size) - 9.0, "middle", &format!(r#"fill="{color}""#), &format!("{size:.2}"));
            lines.extend([dot(x(time), y(size), color), label]);
        }
    }
    lines.join("\n") + "\n</svg>\n"
}
