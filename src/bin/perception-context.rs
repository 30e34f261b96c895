fn main() -> std::process::ExitCode {
    herma::perception::HOOK.main()
}
