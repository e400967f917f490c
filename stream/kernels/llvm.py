"""Turns numba's output into an object file for this processor, and loads such a file."""

from contextlib import suppress

from llvmlite import binding

ENTRY = "kernel"
PROCESSOR = {"cpu": binding.get_host_cpu_name(), "features": ""}
with suppress(RuntimeError):  # On some systems LLVM knows the name alone.
    PROCESSOR["features"] = binding.get_host_cpu_features().flatten()

binding.initialize_native_target()
binding.initialize_native_asmprinter()
_engines: list[binding.ExecutionEngine] = []  # Each owns the memory of the code that it loaded.


def object_file(assembly: str, function: str) -> bytes:
    module = binding.parse_assembly(assembly)
    module.get_function(function).name = ENTRY
    return bytes(_machine().emit_object(module))


def load(code: bytes) -> int:
    """The address of an object file's function."""
    engine = binding.create_mcjit_compiler(binding.parse_assembly(""), _machine())
    engine.add_object_file(binding.ObjectFileRef.from_data(code))
    engine.finalize_object()
    _engines.append(engine)
    return int(engine.get_function_address(ENTRY))


def _machine() -> binding.TargetMachine:
    """As numba makes its own."""
    target = binding.Target.from_triple(binding.get_process_triple())
    relocation = "static" if target.name.startswith("x86") else "pic" if target.name.startswith("ppc") else "default"
    return target.create_target_machine(**PROCESSOR, opt=3, reloc=relocation, codemodel="jitdefault", jit=True)
