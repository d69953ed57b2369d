/// musl's own allocator has one lock, which the threads of a fleet would queue for.
#[cfg(target_env = "musl")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    pgkube::cli::main()
}
