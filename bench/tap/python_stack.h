#pragma once

#include <span>
#include <string>

namespace graphbench::tap {

/// A function that Python is running. It is valid until the thread returns to Python.
struct PythonFrame {
  /// These point to Python string objects, which python_text() reads.
  const void* file = nullptr;
  const void* function = nullptr;
  int line = 0;
};

/// Fills `frames` with the calling thread's Python frames, the innermost first, and returns how
/// many there are. That is 0 unless the thread runs CPython 3.9 to 3.14 with a GIL. It never takes
/// the GIL: only this thread changes its frames, and they keep their code alive.
std::size_t read_python_stack(std::span<PythonFrame> frames);

/// Returns a Python string object as UTF-8.
std::string python_text(const void* text);

}  // namespace graphbench::tap
