fn main() -> std::process::ExitCode {
    cmf_cli::cmf()
}
