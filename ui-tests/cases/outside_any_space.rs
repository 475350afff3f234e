fn main() {
    utfallsrum::hit!(neg, f32::abs(-0.5) == 0.5);
}
