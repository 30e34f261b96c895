fn main() -> std::process::ExitCode {
    herma::cli::main()
}
