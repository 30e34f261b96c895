fn main() -> std::process::ExitCode {
    herma::validate::HOOK.main()
}
