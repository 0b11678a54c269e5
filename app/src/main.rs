fn main() -> std::process::ExitCode {
    precfix::run()
}
