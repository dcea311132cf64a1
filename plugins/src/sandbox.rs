//! The child's side. QuickJS gets no module loader and none of its `std` or `os`, so a plugin can reach only the two
//! functions given here. The kernel's limits stand behind that.

use std::{
    convert::Infallible,
    io::{self, Write},
    process::ExitCode,
};

use rquickjs::{CatchResultExt, Context, Ctx, Function, Module, Object, Runtime, Value};

use crate::protocol::Load;

pub const SANDBOX_COMMAND: &str = "plugin-sandbox";
pub(crate) const MEMORY_BYTES: usize = 64 << 20;
const STACK_BYTES: usize = 2 << 20;
const PRELUDE: &str = include_str!("prelude.js");
/// The global through which the engine tells the prelude of promises that no one handles.
const REJECTION_HOOK: &str = "__daybookRejection";

/// Serves the parent on standard input and output, until it hangs up.
pub fn be_the_sandbox() -> ExitCode {
    match serve() {
        Ok(()) => ExitCode::SUCCESS,
        Err(_) => ExitCode::FAILURE,
    }
}

fn serve() -> Result<(), Box<dyn std::error::Error>> {
    limits::confine()?;
    let Load { code, cpu_seconds, settings } = serde_json::from_str(&receive())?;
    let settings = serde_json::to_string(&settings)?;
    let runtime = Runtime::new()?;
    runtime.set_memory_limit(MEMORY_BYTES);
    runtime.set_max_stack_size(STACK_BYTES);
    runtime.set_host_promise_rejection_tracker(Some(Box::new(note_rejection)));
    let Err(error) = Context::full(&runtime)?.with(|ctx| take_jobs(&ctx, code, settings, cpu_seconds));
    // The prelude catches everything else, but no code can catch the engine's want of memory.
    if error.is_exception() {
        send(r#""outOfMemory""#.to_owned());
    }
    Err(error.into())
}

fn take_jobs(ctx: &Ctx<'_>, code: String, settings: String, cpu_seconds: u8) -> rquickjs::Result<Infallible> {
    let connect: Function = ctx.eval(PRELUDE)?;
    let (sender, receiver) = (Function::new(ctx.clone(), send)?, Function::new(ctx.clone(), receive)?);
    let prelude: Object = connect.call((sender, receiver, settings))?;
    let step = |name: &str| prelude.get::<_, Function>(name);

    limits::allow_processor_time(cpu_seconds)?;
    match Module::declare(ctx.clone(), "main.js", code).and_then(Module::eval) {
        Ok((module, evaluated)) => step("load")?.call::<_, ()>((evaluated, module.namespace()?))?,
        Err(_) => step("fail")?.call::<_, ()>((ctx.catch(),))?,
    }
    loop {
        ctx.drain_jobs().map_err(|_| rquickjs::Error::Exception)?;
        send(step("finish")?.call(())?);
        let job = receive();
        limits::allow_processor_time(cpu_seconds)?;
        step("begin")?.call::<_, ()>((job,))?;
    }
}

fn note_rejection<'js>(ctx: Ctx<'js>, promise: Value<'js>, reason: Value<'js>, is_handled: bool) {
    let hook = ctx.globals().get::<_, Function>(REJECTION_HOOK);
    _ = hook.and_then(|hook| hook.call::<_, ()>((promise, reason, is_handled))).catch(&ctx);
}

fn send(mut line: String) {
    line.push('\n');
    if io::stdout().write_all(line.as_bytes()).is_err() {
        std::process::exit(0);
    }
}

fn receive() -> String {
    let mut line = String::new();
    if io::stdin().read_line(&mut line).unwrap_or(0) == 0 {
        std::process::exit(0);
    }
    line
}

#[cfg(unix)]
mod limits {
    use std::io;

    use rustix::{
        process::{Resource, Rlimit, getrlimit, nice, setrlimit},
        time::{ClockId, clock_gettime},
    };

    /// Far enough below the server that a plugin which spins does not take its processor.
    const NICENESS: i32 = 5;

    /// From here on it can open no file or socket, write to no file, and start no process.
    pub fn confine() -> io::Result<()> {
        nice(NICENESS)?;
        let nothing = Rlimit { current: Some(0), maximum: Some(0) };
        let resources = [Resource::Nofile, Resource::Fsize, Resource::Nproc, Resource::Core];
        Ok(resources.into_iter().try_for_each(|resource| setrlimit(resource, nothing))?)
    }

    /// The kernel ends the process after that, also inside a native call and after its parent has died.
    pub fn allow_processor_time(seconds: u8) -> io::Result<()> {
        // The kernel counts whole seconds. Starting up is not worth another one.
        let used = clock_gettime(ClockId::ProcessCPUTime);
        let used = used.tv_sec.unsigned_abs() + u64::from(used.tv_nsec > 100_000_000);
        let maximum = getrlimit(Resource::Cpu).maximum;
        let current = (used + u64::from(seconds)).min(maximum.unwrap_or(u64::MAX));
        Ok(setrlimit(Resource::Cpu, Rlimit { current: Some(current), maximum })?)
    }
}

/// Only the parent's clock limits a plugin here.
#[cfg(not(unix))]
mod limits {
    pub fn confine() -> std::io::Result<()> {
        Ok(())
    }

    pub fn allow_processor_time(_: u8) -> std::io::Result<()> {
        Ok(())
    }
}
