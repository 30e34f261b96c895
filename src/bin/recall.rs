fn main() -> std::process::ExitCode {
    herma::recall::HOOK.main()
}
