use rstest::rstest;
use utfallsrum_core::gate::{KeyError, SurfaceKey, workspace_surface_key};

#[rstest]
#[case("function:demo::Stack::pop@na", ["function", "demo::Stack::pop", "na"])]
#[case("function:demo::<Id as From<u8>>::from", ["function", "demo::<Id as From<u8>>::from", "na"])]
#[case("function:demo[bin:todo]::main", ["function", "demo[bin:todo]::main", "na"])]
#[case(" cli_command: todo db init ", ["cli_command", "todo db init", "na"])]
#[case("viz_tab:Bench@thin", ["viz_tab", "Bench", "thin"])]
#[case("mcp_tool:search@v2@na", ["mcp_tool", "search@v2", "na"])]
fn a_key_parses_and_both_its_spellings_parse_back(#[case] text: &str, #[case] parts: [&str; 3]) {
    let key: SurfaceKey = text.parse().unwrap();
    assert_eq!([&key.kind, &key.id, &key.mode], parts);
    assert_eq!(key.to_string().parse(), Ok(key.clone()));
    assert_eq!(key.short().parse(), Ok(key));
}

#[rstest]
#[case("legacy", KeyError::NoKind)]
#[case("demo::legacy", KeyError::NoKind)]
#[case("demo[bin:todo]::main", KeyError::NoKind)]
#[case(":legacy", KeyError::NoKind)]
#[case("function:", KeyError::NoId)]
#[case("function:@na", KeyError::NoId)]
#[case("viz_tab:Bench@", KeyError::NoMode)]
fn a_malformed_key_says_what_it_lacks(#[case] text: &str, #[case] error: KeyError) {
    assert_eq!(text.parse::<SurfaceKey>(), Err(error));
}

#[test]
fn an_error_shows_the_form_of_a_key() {
    assert_eq!(
        KeyError::NoId.to_string(),
        "a key is `kind:id@mode`, and this one has no id"
    );
}

#[test]
fn a_workspace_key_starts_with_the_workspace() {
    let key = SurfaceKey::new("viz_tab", "Bench").in_mode("fat");
    assert_eq!(workspace_surface_key("shop", key), "shop/viz_tab:Bench@fat");
}
