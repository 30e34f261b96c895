fn main() -> std::process::ExitCode {
    herma::guard::HOOK.main()
}
