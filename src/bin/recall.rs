fn main() -> std::process::ExitCode {
    herma::recall::main()
}
